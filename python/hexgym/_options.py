"""The options that every environment takes: the game, who plays it, seeds and rendering."""

import operator
import os
import secrets
import warnings
from collections.abc import Callable, Mapping
from typing import Any, TypedDict

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from hexgym._native import Setup

Name = str | os.PathLike[str]
Observation = NDArray[np.float32]
Mask = NDArray[np.int8]
MindLike = Name | Callable[[Observation, Mask], Any]

DUEL = "duel:soldier,soldier"
METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 8}


class Options(TypedDict, total=False):
    """The keywords of every environment."""

    opponent: MindLike
    """The mind of every other faction, or "self" to leave them to the caller."""
    seat: str | int
    """The caller's faction."""
    role: str
    """The caller's role in it, or "faction" for every role."""
    ally: MindLike | None
    """The mind of the other role, in place of the game's default."""
    discount: float
    """The discount factor per tick."""
    shaping: float
    """The weight of potential-based reward shaping, which pays for progress such as an hp lead."""
    strict: bool
    """Whether an illegal action raises an exception instead of becoming a one-tick wait."""


def make_setup(game: Name, options: Options, opponent: str = "random") -> Setup:
    given: dict[str, Any] = {
        "opponent": opponent,
        "seat": 0,
        "role": 0,
        "ally": None,
        "discount": 1.0,
        "shaping": 0.0,
        "strict": False,
    }
    for key in options.keys() - given.keys():
        # TorchRL probes for keywords, and recognises a refusal by Python's usual wording.
        raise TypeError(
            f"got an unexpected keyword argument {key!r}; every environment takes {', '.join(given)}"
        )
    return Setup({**given, **options, "game": path_text("game", game)}, None)


class _Fixed:
    """A read-only attribute for an option. Setting it would have no effect, so it raises."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, env: object, owner: type) -> Any:
        if env is None:
            return self
        if self._name not in vars(env).get("_options", {}):
            raise AttributeError(f"the option {self._name!r} was not given")
        return vars(env)["_options"][self._name]

    def __set__(self, env: object, value: object) -> None:
        raise AttributeError(
            f"{self._name!r} is fixed when an environment is made; make another with {self._name}={value!r}"
        )


class FixedOptions:
    """The options that an environment was made with, which it keeps in `_options`."""

    game, opponent, seat, role = _Fixed(), _Fixed(), _Fixed(), _Fixed()
    ally, discount, shaping, strict = _Fixed(), _Fixed(), _Fixed(), _Fixed()


def path_text(what: str, name: Name) -> str:
    if not isinstance(name, str | os.PathLike):
        raise TypeError(f"{what} must be a name or a path, not {name!r}")
    return os.fspath(name)


def whole(what: str, number: Any, least: int = 0) -> int:
    try:
        checked = operator.index(number)
    except TypeError:
        raise TypeError(f"{what} must be an integer, not {number!r}") from None
    if not least <= checked < 2**64:
        raise ValueError(f"{what} is {checked}; it must be at least {least}, and fit in 64 bits")
    return checked


def next_seed(seed: int | None, started: bool) -> int | None:
    """The seed for a reset, or None to go on to the next episode of the current seed.

    `started` says whether the environment has ever been seeded. If not, each reset without a
    seed draws a random one, so that copies of the environment diverge.
    """
    if seed is None:
        return None if started else secrets.randbits(63)
    return whole("seed", seed)


def ignore(options: Mapping[str, Any] | None) -> None:
    if options:
        warnings.warn(f"unknown reset options are ignored: {list(options)}", stacklevel=3)


def checked_mode(render_mode: str | None) -> str | None:
    if render_mode not in (None, *METADATA["render_modes"]):
        raise ValueError(f"render_mode is {render_mode!r}, not one of {METADATA['render_modes']}")
    return render_mode


def rendered(show: Callable[[str], Any], render_mode: str | None) -> Any:
    if render_mode is None:
        warnings.warn("render() needs a render_mode when the environment is made", stacklevel=3)
        return None
    if render_mode == "human":
        print(show("ansi"))
        return None
    return show(render_mode)


def box(size: int) -> "spaces.Box[Any]":
    return spaces.Box(-1.0, 1.0, (size,), np.float32)


def one_role(setup: Setup) -> tuple[list[str], list[str]]:
    """The caller's observation names and action names. All of its agents must share one role."""
    first, last = setup.own_agents[0], setup.own_agents[-1]
    if setup.action_names(first) != setup.action_names(last):
        raise ValueError("role='faction' mixes two spaces, which only the PettingZoo views can do")
    return setup.observation_names(first), setup.action_names(first)
