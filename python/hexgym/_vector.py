"""The Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any, Unpack

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from hexgym import _options as shared
from hexgym._native import Vector
from hexgym._options import DUEL, Games, Mask, Observation, Options

Flags = NDArray[np.bool_]

# For `call`: methods that return a row for each game, and attributes that all games share.
_METHODS = ("action_masks", "state", "render")
_SHARED = ("observation_names", "action_names", "agent_names", "render_mode", "metadata", "spec")


class VectorEnv(
    shared.FixedOptions, gymnasium.vector.VectorEnv[Observation, ArrayLike, NDArray[Any]]
):
    """Many copies of `Env`, stepped in one call that releases the interpreter lock.

    Its results equal those of `SyncVectorEnv` over the copies, for any number of `threads`.
    With `copy=False`, every reset and step writes its observations into the same array.
    """

    metadata = shared.METADATA | {
        "render_modes": ["ansi", "rgb_array"],
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }
    # The array that observations are written into, if they are not copied.
    _out: Observation | None = None

    def __init__(
        self,
        game: Games = DUEL,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        threads: int = 1,
        copy: bool = True,
        render_mode: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        setup = shared.make_setup(game, options)
        self.observation_names, self.action_names = shared.one_role(setup)
        self.agent_names = setup.agent_names
        self.num_envs = shared.whole("num_envs", num_envs, 1)
        limit = (
            None
            if max_episode_steps in (None, -1)
            else shared.whole("max_episode_steps", max_episode_steps, 1)
        )
        self._games = Vector(setup, self.num_envs, shared.whole("threads", threads, 1), limit)
        self._options = {"game": game, **options}
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.render_mode = shared.checked_mode(render_mode)
        if render_mode == "human":
            raise ValueError("render_mode 'human' shows one game; use 'ansi' or 'rgb_array'")
        self.single_observation_space = shared.box(len(self.observation_names))
        self.single_action_space = spaces.Discrete(len(self.action_names))
        self.single_state_space = shared.box(setup.state_size)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.state_space = batch_space(self.single_state_space, self.num_envs)
        self._all = np.ones(self.num_envs, np.bool_)
        self._started = ~self._all
        if not copy:
            self._out = np.zeros((self.num_envs, len(self.observation_names)), np.float32)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """Game i gets `seed + i`, or `seed[i]`. `options["reset_mask"]` picks which to reset."""
        seeds, chosen, started = shared.reset_plan(seed, options, self._all & self._started)
        if seed is not None and not isinstance(seed, Sequence | np.ndarray):
            super().reset(seed=seeds[0])
        observations, _, _, _, info = self._games.reset(seeds, chosen.tolist(), self._out)
        self._started = started
        return observations, _only(info, chosen)

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        observations, rewards, terminated, truncated, info = self._games.step(
            shared.checked_actions(actions, self._all.shape),
            self.autoreset_mode is AutoresetMode.NEXT_STEP,
            self._out,
        )
        final: dict[str, Any] = {}
        if (
            self.autoreset_mode is AutoresetMode.SAME_STEP
            and (over := terminated | truncated).any()
        ):
            last = np.full(self.num_envs, None)
            for game in np.flatnonzero(over):
                last[game] = observations[game].copy()
            final = {"final_obs": last, "final_info": _only(info, over)}
            final |= {"_final_obs": over, "_final_info": over.copy()}
            info = self._games.restart(observations)
        info |= {f"_{key}": self._all.copy() for key in info} | final
        return observations, rewards, terminated, truncated, info

    def action_masks(self) -> Mask:
        """A row for each game, with 1 for each legal action."""
        return self._games.masks()

    def sample_actions(self) -> NDArray[np.int64]:
        """Sample a legal action uniformly for each game."""
        return self._games.sample()

    def state(self) -> Observation:
        """The global states, with a row for each game; see `Env.state`."""
        return np.stack(self._games.show("state"))

    def render(self) -> tuple[Any, ...] | None:
        frames = shared.rendered(self._games.show, self.render_mode)
        return frames and tuple(frames)

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """For each game, the result of `Env`'s method `name`, or the value of that attribute."""
        if name in _METHODS:
            rows = getattr(self, name)(*args, **kwargs)
            return (None,) * self.num_envs if rows is None else tuple(rows)
        if name in (own := vars(self).get("_attributes", {})):
            return tuple(
                value(*args, **kwargs) if callable(value) else value for value in own[name]
            )
        if name.endswith("_space"):
            return (getattr(self, f"single_{name}"),) * self.num_envs
        if name in _SHARED or name in vars(shared.FixedOptions):
            return (getattr(self, name),) * self.num_envs
        raise AttributeError(f"the games have no {name!r} of their own")

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Each game's value of `name`. As in `SyncVectorEnv`, this is `call` with no arguments."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set a custom attribute on every game. A list or a tuple gives one value per game."""
        if name in (*_METHODS, *_SHARED, *vars(shared.FixedOptions)) or name.endswith("_space"):
            raise AttributeError(
                f"{name!r} is fixed when an environment is made; make another with it"
            )
        each = list(values) if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(each) != self.num_envs:
            raise ValueError(f"expected {self.num_envs} values, one for each game, not {len(each)}")
        vars(self).setdefault("_attributes", {})[name] = each


def _only(info: dict[str, Any], games: Flags) -> dict[str, Any]:
    """Restrict `info` to `games`, in Gymnasium's form: zeros elsewhere, and `_key` masks."""
    for key, values in info.items():
        info[key] = np.zeros(values.shape, values.dtype)
        info[key][games] = values[games]
    return info | {f"_{key}": games.copy() for key in info}
