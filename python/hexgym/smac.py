"""Environments for code that was written for SMAC, such as EPyMARL and PyMARL."""

from collections.abc import Iterable
from typing import Any, Unpack

from hexgym import _options as shared
from hexgym._options import Games, Mask, Observation, Options
from hexgym._parallel import ParallelEnv

__all__ = ["MultiAgentEnv", "SmacEnv"]


class _Team:
    def __init__(
        self,
        map_name: Games = "skirmish-3v3",
        *,
        seed: int | None = None,
        episode_limit: int | None = None,
        ticks: int | None = None,
        common_reward: bool = True,
        reward_scalarisation: str = "sum",
        **options: Unpack[Options],
    ) -> None:
        """EPyMARL passes `reward_scalarisation`, which is ignored: a team has one reward."""
        options.setdefault("opponent", "random")
        if options["opponent"] == "self" or options.get("role") == "faction":
            raise ValueError("the agents are one role of one team: name an opponent and a role")
        self._env = env = ParallelEnv(map_name, ticks=ticks, **options)
        # Every step takes a tick or more, so the game's clock bounds the steps.
        longest = -(-(env._last_tick or 0) // (ticks or 1))
        limit = longest if episode_limit is None else episode_limit
        self.episode_limit = env.max_cycles = shared.whole("episode_limit", limit, 1)
        self.n_agents = len(env.possible_agents)
        self._common_reward = common_reward
        self._stats = {"battles_game": 0, "battles_won": 0, "timeouts": 0}
        # Callers ask for observations before their first reset, which must still get the seed.
        self._seed = seed
        self._observations, self._infos = env.reset(seed=self._seed)

    def _reset(self, seed: int | None) -> None:
        self._observations, self._infos = self._env.reset(self._seed if seed is None else seed)
        self._seed = None

    def _step(self, actions: Iterable[Any]) -> tuple[Any, bool, bool, dict[str, Any]]:
        agents, chosen = self._env.possible_agents, list(actions)
        if len(chosen) != self.n_agents:
            raise ValueError(f"expected {self.n_agents} actions, not {len(chosen)}")
        report = self._env.step(dict(zip(agents, chosen, strict=True)))
        self._observations, self._infos = report[0], report[4]
        reward, terminated, truncated = (part[agents[0]] for part in report[1:4])
        info = {
            "battle_won": self._env._game.won,
            "episode_limit": truncated,
            "ticks": self._infos[agents[0]]["ticks"],
            "illegal": sum(own["illegal"] for own in self._infos.values()),
        }
        self._stats["battles_game"] += bool(terminated or truncated)
        self._stats["battles_won"] += self._env._game.won
        self._stats["timeouts"] += bool(truncated)
        rewards = reward if self._common_reward else [reward] * self.n_agents
        return rewards, bool(terminated), bool(truncated), info

    def get_obs(self) -> list[Observation]:
        return [observation.copy() for observation in self._observations.values()]

    def get_obs_agent(self, agent_id: int) -> Observation:
        return self._observations[self._env.possible_agents[agent_id]].copy()

    def get_obs_size(self) -> int:
        return len(self._env.observation_names[self._env.possible_agents[0]])

    def get_state(self) -> Observation:
        return self._env.state()

    def get_state_size(self) -> int:
        return self._env.state_space.shape[0]

    def get_avail_actions(self) -> list[Mask]:
        return list(self._env.action_masks().values())

    def get_avail_agent_actions(self, agent_id: int) -> Mask:
        mask: Mask = self._infos[self._env.possible_agents[agent_id]]["action_mask"]
        return mask.copy()

    def get_total_actions(self) -> int:
        return len(self._env.action_names[self._env.possible_agents[0]])

    def get_env_info(self) -> dict[str, int]:
        return {
            "state_shape": self.get_state_size(),
            "obs_shape": self.get_obs_size(),
            "n_actions": self.get_total_actions(),
            "n_agents": self.n_agents,
            "episode_limit": self.episode_limit,
        }

    def get_stats(self) -> dict[str, int]:
        return self._stats.copy()

    def seed(self, seed: int | None = None) -> None:
        """Sets the seed of the next reset."""
        self._seed = seed

    def render(self) -> None:
        shared.rendered(self._env._game.show, "human")

    def save_replay(self) -> None:
        raise NotImplementedError("hexgym keeps replays with `hexgym eval --replays`")

    def close(self) -> None:
        self._env.close()


class MultiAgentEnv(_Team):
    """One faction against a mind, with the `reset` and `step` that EPyMARL calls."""

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[list[Observation], dict[str, Any]]:
        shared.ignore(options)
        self._reset(seed)
        return self.get_obs(), {}

    def step(
        self, actions: Iterable[Any]
    ) -> tuple[list[Observation], Any, bool, bool, dict[str, Any]]:
        reward, terminated, truncated, info = self._step(actions)
        return self.get_obs(), reward, terminated, truncated, info


class SmacEnv(_Team):
    """One faction against a mind, with the `reset` and `step` of SMAC itself and of PyMARL."""

    def reset(self) -> tuple[list[Observation], Observation]:
        self._reset(None)
        return self.get_obs(), self.get_state()

    def step(self, actions: Iterable[Any]) -> tuple[Any, bool, dict[str, Any]]:
        reward, terminated, truncated, info = self._step(actions)
        return reward, terminated or truncated, info
