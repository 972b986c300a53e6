"""The Gymnasium environment."""

import operator
from typing import Any, SupportsIndex, Unpack

import gymnasium
from gymnasium import spaces

from hexgym import _options as shared
from hexgym._native import Single
from hexgym._options import DUEL, Games, Mask, Observation, Options


class Env(shared.FixedOptions, gymnasium.Env[Observation, SupportsIndex]):
    """A game from one learner's side. A step runs to the learner's next decision.

    The learner controls all of a faction's combatants, and `info["agent"]` says which is deciding.
    """

    metadata = shared.METADATA

    def __init__(
        self, game: Games = DUEL, *, render_mode: str | None = None, **options: Unpack[Options]
    ) -> None:
        setup = shared.make_setup(game, options)
        self.observation_names, self.action_names = shared.one_role(setup)
        self.agent_names = setup.agent_names
        self.observation_space = shared.box(len(self.observation_names))
        self.action_space = spaces.Discrete(len(self.action_names))
        self.state_space = shared.box(setup.state_size)
        self.render_mode = shared.checked_mode(render_mode)
        self._game, self._options = Single(setup), {"game": game, **options}
        self._started = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        shared.ignore(options)
        drawn = shared.next_seed(seed, self._started)
        super().reset(seed=drawn)
        observation, _, _, _, info = self._game.reset(drawn)
        self._started |= seed is not None
        if self.render_mode == "human":
            self.render()
        return observation, info

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        try:
            index = operator.index(action)
        except TypeError:
            raise TypeError(f"the action must be one integer, not {action!r}") from None
        result = self._game.step(index)
        if self.render_mode == "human":
            self.render()
        return result

    def action_masks(self) -> Mask:
        """The action mask, with 1 for each legal action."""
        return self._game.mask()

    def state(self) -> Observation:
        """The global state from the learner's side, including what its agents cannot see."""
        state: Observation = self._game.show("state")
        return state

    def render(self) -> Any:
        return shared.rendered(self._game.show, self.render_mode)
