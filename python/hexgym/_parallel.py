"""The PettingZoo Parallel environment."""

from typing import Any, Unpack

import pettingzoo

from hexgym import _options as shared
from hexgym._agents import Agents
from hexgym._options import DUEL, Games, Observation, Options

Infos = dict[str, dict[str, Any]]


class ParallelEnv(Agents, pettingzoo.ParallelEnv[str, Observation, Any]):
    """A PettingZoo Parallel environment, in which all free agents act at once.

    A step runs until one of the caller's agents is free to act, or for exactly `ticks` if given.
    Every agent stays in `agents` until the episode ends. A busy or dead agent has one legal
    action, "continue", which is the last in its action space.
    """

    metadata = shared.METADATA | {"name": "hexgym_v0"}

    def __init__(
        self,
        game: Games = DUEL,
        *,
        ticks: int | None = None,
        max_cycles: int | None = None,
        render_mode: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(game, ticks, max_cycles, render_mode, **options)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        shared.ignore(options)
        observations, _, _, _, infos = self._start(seed)
        return observations, infos

    def step(
        self, actions: dict[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if not isinstance(actions, dict):
            raise TypeError(f"actions must be a dict by agent, not {type(actions).__name__}")
        observations, rewards, terminations, truncations, infos = self._advance(actions)
        if not self._game.running:
            self.agents = []
        return observations, rewards, terminations, truncations, infos

    def sample_actions(self) -> dict[str, int]:
        """Sample a legal action uniformly for each agent."""
        return self._game.sample()
