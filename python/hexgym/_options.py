"""The options that every environment takes: the game, who plays it, seeds and rendering."""

import numbers
import operator
import os
import secrets
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypedDict

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from hexgym._native import Setup
from hexgym._policy import Policy

Name = str | os.PathLike[str]
Observation = NDArray[np.float32]
Mask = NDArray[np.int8]
MindLike = Name | Policy | Callable[[Observation, Mask], Any]
Games = Name | Sequence[Name]
Opponents = MindLike | Sequence[MindLike | Mapping[str, Any]]

_MOST_GAMES = 64
_MOST_OPPONENTS = 256
_WEIGHTS = (0.001, 1_000_000)

DUEL = "duel:soldier,soldier"
METADATA: dict[str, Any] = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 8}


class Options(TypedDict, total=False):
    """The keywords of every environment."""

    opponent: Opponents
    """The mind of every other faction, a list to draw it from, or "self" for the caller."""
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


def make_setup(game: Games, options: Options, opponent: str = "random") -> Setup:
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
    given |= options
    return Setup(given | {"game": _games(game), "opponent": _pool(given["opponent"])}, None)


def _games(game: Any) -> str | list[str]:
    if not isinstance(game, list | tuple):
        return path_text("game", game)
    if not 1 <= len(game) <= _MOST_GAMES:
        raise ValueError(f"game lists {len(game)} games; it must have from 1 to {_MOST_GAMES}")
    return [path_text("each game", name) for name in game]


def _pool(opponent: Any) -> Any:
    """A list of opponents as pairs of a mind and its weight. A single mind is returned as it is."""
    if not isinstance(opponent, list | tuple):
        return opponent
    if not 1 <= len(opponent) <= _MOST_OPPONENTS:
        raise ValueError(
            f"opponent lists {len(opponent)} minds; it must have from 1 to {_MOST_OPPONENTS}"
        )
    pool = []
    for entry in opponent:
        keys = entry if isinstance(entry, Mapping) else {"mind": entry}
        if "mind" not in keys or keys.keys() - {"mind", "weight"}:
            raise ValueError(f"an opponent's keys are 'mind' and 'weight', not {list(keys)}")
        mind, weight = keys["mind"], keys.get("weight", 1)
        if not isinstance(weight, numbers.Real) or not _WEIGHTS[0] <= float(weight) <= _WEIGHTS[1]:
            raise ValueError(
                f"a weight is {weight!r}; it must be from {_WEIGHTS[0]} to {_WEIGHTS[1]}"
            )
        if isinstance(mind, str) and mind == "self":
            raise ValueError("'self' gives the caller other agents, so it cannot be in a list")
        pool.append((mind, float(weight)))
    return pool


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


def reset_plan(
    seed: Any, options: Mapping[str, Any] | None, started: NDArray[np.bool_]
) -> tuple[list[int | None], NDArray[np.bool_], NDArray[np.bool_]]:
    """Read the arguments of a vector's reset, given which of its games have ever been seeded.

    The result is each game's seed, which games to reset, and which will then have been seeded.
    """
    options, count = dict(options or {}), len(started)
    chosen = np.asarray(options.pop("reset_mask", np.ones(count, np.bool_)))
    ignore(options, stacklevel=4)
    if chosen.dtype != np.bool_ or chosen.shape != started.shape:
        raise ValueError(f"reset_mask must be {count} booleans, not {chosen!r}")
    each: Any = [None] * count if seed is None else seed
    if not isinstance(each, Sequence | np.ndarray):
        first = whole("seed", each)
        each = range(first, first + count)
    if len(each) != count:
        raise ValueError(f"expected {count} seeds, one for each game, not {len(each)}")
    seeds = [next_seed(one, own) for one, own in zip(each, started, strict=True)]
    return seeds, chosen, started | (chosen & np.array([one is not None for one in each]))


def checked_actions(actions: Any, shape: tuple[int, ...]) -> NDArray[np.int64]:
    """A vector's actions in one row."""
    try:
        given = np.asarray(actions)
    except ValueError:
        raise ValueError(f"actions must have the shape {shape}, but their rows differ") from None
    if given.dtype.kind not in "iu":
        raise TypeError(f"actions must be integers, not {given.dtype}")
    if given.shape != shape:
        raise ValueError(f"actions must have the shape {shape}, not {given.shape}")
    return np.ascontiguousarray(given, np.int64).ravel()


def ignore(options: Mapping[str, Any] | None, stacklevel: int = 3) -> None:
    if options:
        warnings.warn(f"unknown reset options are ignored: {list(options)}", stacklevel=stacklevel)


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
