"""The PettingZoo AEC environment."""

from typing import Any, Unpack

import pettingzoo

from hexgym import _options as shared
from hexgym._agents import Agents
from hexgym._options import DUEL, Games, Observation, Options


class AECEnv(Agents, pettingzoo.AECEnv[str, Observation, Any]):
    """A PettingZoo AEC environment, in which each step is the action of the next free agent.

    Agents that are free in the same tick do not see each other's actions.
    An agent's reward and info cover the time since it last chose.
    """

    metadata = shared.METADATA | {"name": "hexgym_v0", "is_parallelizable": False}

    def __init__(
        self,
        game: Games = DUEL,
        *,
        max_cycles: int | None = None,
        render_mode: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(game, None, max_cycles, render_mode, **options)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        shared.ignore(options)
        report = self._start(seed)
        self._observations, self.rewards, self.terminations, self.truncations, self.infos = report
        self._cumulative_rewards = self.rewards.copy()
        vars(self).pop("_skip_agent_selection", None)
        self._begin_tick()

    def observe(self, agent: str) -> Observation:
        observation: Observation = self._observations[agent]
        return observation.copy()

    def step(self, action: Any) -> None:
        if not self.agents:
            raise RuntimeError("no episode is running: call reset")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        self._chosen[agent] = self._game.check(agent, action)
        self._cumulative_rewards[agent] = 0.0
        if len(self._chosen) < len(self._free):
            self.rewards = dict.fromkeys(self.agents, 0.0)
            self.agent_selection = self._free[len(self._chosen)]
            return
        report = self._advance(self._chosen)
        self._observations, self.rewards, self.terminations, self.truncations, infos = report
        for waiting in infos.keys() - self._chosen.keys():
            so_far, info = self.infos[waiting], infos[waiting]
            self.rewards[waiting] *= so_far["discount"]
            info["ticks"] += so_far["ticks"]
            info["discount"] *= so_far["discount"]
            info["illegal"] = so_far["illegal"]
        self.infos = infos
        self._accumulate_rewards()
        self._begin_tick()

    def _begin_tick(self) -> None:
        self._free = self._game.free
        self._chosen: dict[str, int] = {}
        self.agent_selection = (self._free or self.agents)[0]
