"""The base class of the two PettingZoo environments."""

from typing import Any, Unpack

import numpy as np
from gymnasium import spaces

from hexgym import _options as shared
from hexgym._native import Parallel
from hexgym._options import Games, Mask, Observation, Options


class Agents(shared.FixedOptions):
    """The caller's agents, their spaces, and the game that they play."""

    def __init__(
        self,
        game: Games,
        ticks: int | None,
        max_cycles: int | None,
        render_mode: str | None,
        **options: Unpack[Options],
    ) -> None:
        setup = shared.make_setup(game, options, opponent="self")
        names = setup.agent_names
        own = {names[agent]: agent for agent in setup.own_agents}
        self.possible_agents = list(own)
        self.agents: list[str] = []
        self.observation_names = {name: setup.observation_names(own[name]) for name in own}
        self.action_names = {name: [*setup.action_names(own[name]), "continue"] for name in own}
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            name: shared.box(len(names)) for name, names in self.observation_names.items()
        }
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            name: spaces.Discrete(len(names)) for name, names in self.action_names.items()
        }
        self.state_space = shared.box(setup.state_size)
        self.max_cycles = None if max_cycles is None else shared.whole("max_cycles", max_cycles, 1)
        self.render_mode = shared.checked_mode(render_mode)
        self._last_tick = setup.last_tick
        self._game = Parallel(setup, None if ticks is None else shared.whole("ticks", ticks, 1))
        self._started, self._options = False, {"game": game, **options}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def action_masks(self) -> dict[str, Mask]:
        """Each agent's mask, with 1 for a legal action. A busy or dead agent can only continue."""
        return self._game.masks()

    def state(self) -> Observation:
        """The global state from the side of `seat`, including what its agents cannot see."""
        return np.asarray(self._game.show("state"))

    def render(self) -> Any:
        return shared.rendered(self._game.show, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _start(self, seed: int | None) -> list[dict[str, Any]]:
        report = self._game.reset(shared.next_seed(seed, self._started))
        self._started |= seed is not None
        self.agents = self.possible_agents.copy()
        if self.render_mode == "human":
            self.render()
        return report

    def _advance(self, actions: dict[str, Any]) -> list[dict[str, Any]]:
        report = self._game.step(actions, self.max_cycles)
        if self.render_mode == "human":
            self.render()
        return report
