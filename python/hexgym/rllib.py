"""An environment for RLlib, with the masks inside the observations, where its modules read them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from ray.rllib.env import multi_agent_env

from hexgym._parallel import ParallelEnv

__all__ = ["MultiAgentEnv"]

ByAgent = dict[str, Any]


class MultiAgentEnv(multi_agent_env.MultiAgentEnv):  # type: ignore[misc]
    """A game for RLlib, whose `env_config` has `game` and the keywords of `ParallelEnv`.

    Only the agents that must choose are given an observation, so RLlib learns from real decisions
    alone. It adds up the rewards that an agent earns in between.
    """

    def __init__(self, config: Mapping[str, Any] | None = None) -> None:
        super().__init__()
        self._env = env = ParallelEnv(**(config or {}))
        self.possible_agents, self.agents = env.possible_agents, list[str]()
        self.action_spaces = env.action_spaces
        self.observation_spaces = {
            agent: spaces.Dict(
                observations=env.observation_spaces[agent],
                action_mask=spaces.Box(0, 1, (len(env.action_names[agent]),), np.float32),
            )
            for agent in env.possible_agents
        }

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        observations, infos = self._env.reset(seed, options)
        self.agents = self._env._game.free
        return _with_masks(self.agents, observations, infos), {}

    def step(self, action_dict: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        observations, rewards, terminated, truncated, infos = self._env.step(action_dict)
        # An agent joins at its first decision, so one that a drawn army leaves out never does.
        rewards, free = {agent: rewards[agent] for agent in self.agents}, self._env._game.free
        self.agents = self.agents + [agent for agent in free if agent not in rewards]
        shown = free if self._env.agents else self.agents
        ended, cut = (
            {agent: flags[agent] for agent in shown} | {"__all__": any(flags.values())}
            for flags in (terminated, truncated)
        )
        return _with_masks(shown, observations, infos), rewards, ended, cut, {}


def _with_masks(agents: list[str], observations: ByAgent, infos: ByAgent) -> ByAgent:
    return {
        agent: {
            "observations": observations[agent],
            "action_mask": infos[agent]["action_mask"].astype(np.float32),
        }
        for agent in agents
    }
