"""The vector environment for Stable-Baselines3 and sb3-contrib: `pip install "./python[sb3]"`."""

from collections.abc import Sequence
from typing import Any, Unpack

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import base_vec_env as base

from hexgym._options import DUEL, Games, Observation, Options
from hexgym._vector import VectorEnv

__all__ = ["VecEnv"]


class VecEnv(base.VecEnv):
    """`hexgym.VectorEnv` behind Stable-Baselines3's interface. MaskablePPO finds its masks."""

    def __init__(
        self,
        game: Games = DUEL,
        num_envs: int = 1,
        *,
        max_episode_steps: int | None = None,
        threads: int = 1,
        render_mode: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        self._games = games = VectorEnv(
            game,
            num_envs,
            autoreset_mode=AutoresetMode.SAME_STEP,
            max_episode_steps=max_episode_steps,
            threads=threads,
            render_mode=render_mode,
            **options,
        )
        super().__init__(games.num_envs, games.single_observation_space, games.single_action_space)

    def reset(self) -> Observation:
        observations, info = self._games.reset(seed=self._seeds, options=self._options[0])
        self.reset_infos = _by_game(info)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> base.VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self._games.step(self._actions)
        infos, done = _by_game(info), terminated | truncated
        finals = _by_game(info["final_info"]) if done.any() else []
        for game in np.flatnonzero(done):
            self.reset_infos[game] = infos[game]
            infos[game] = finals[game] | {"terminal_observation": info["final_obs"][game]}
        for own, cut_off in zip(infos, (truncated & ~terminated).tolist(), strict=True):
            own["TimeLimit.truncated"] = cut_off
        return observations, rewards.astype(np.float32), done, infos

    def close(self) -> None:
        self._games.close()

    def get_images(self) -> Sequence[Any]:
        return self._games.render() or [None] * self.num_envs

    def get_attr(self, attr_name: str, indices: base.VecEnvIndices = None) -> list[Any]:
        name = f"single_{attr_name}" if attr_name.endswith("_space") else attr_name
        return [getattr(self._games, name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: base.VecEnvIndices = None) -> None:
        if indices is not None:
            raise ValueError(f"the games share their attributes, so set {attr_name!r} for all")
        self._games.set_attr(attr_name, [value] * self.num_envs)
        setattr(self._games, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: base.VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name not in ("action_masks", "state", "render"):
            raise AttributeError(f"the games have no method {method_name!r} of their own")
        results = getattr(self._games, method_name)(*args, **kwargs)
        return [results[game] for game in self._get_indices(indices)]

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: base.VecEnvIndices = None,
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def _by_game(info: dict[str, Any]) -> list[dict[str, Any]]:
    columns = {
        key: values if values.ndim > 1 else values.tolist()
        for key, values in info.items()
        if not key.startswith(("_", "final_"))
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
