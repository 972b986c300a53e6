"""hexgym's games as a TorchRL environment and a BenchMARL task, in which a faction is one group."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from benchmarl.environments.common import TaskClass
from tensordict import TensorDict
from torchrl.data import Bounded, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase

from hexgym._options import Games, whole
from hexgym._parallel_vector import ParallelVectorEnv

__all__ = ["Task", "TorchEnv"]

GROUP = "agents"


class TorchEnv(EnvBase):  # type: ignore[misc]
    """A batch of games in which one faction plays against a mind. It takes the vector's keywords."""

    def __init__(
        self,
        game: Games,
        num_envs: int,
        seed: int | None = None,
        device: Any = "cpu",
        **options: Any,
    ) -> None:
        super().__init__(device=device, batch_size=[num_envs])
        if options.setdefault("opponent", "random") == "self":
            raise ValueError("the agents are one team: name an opponent")
        self.games = games = ParallelVectorEnv(game, num_envs, autoreset_mode="Disabled", **options)
        # Every step takes a tick or more, so the game's clock bounds the steps.
        longest = -(-(games._last_tick or 0) // (options.get("ticks") or 1))
        self.max_steps = whole("max_cycles", options.get("max_cycles") or longest, 1)
        self._set_seed(seed)
        shape, actions = (num_envs, games.num_agents), len(games.action_names)
        self.observation_spec = self._whole(
            {
                "observation": Bounded(-1, 1, (*shape, len(games.observation_names))),
                "action_mask": Categorical(2, (*shape, actions), dtype=torch.bool),
            },
            state=Bounded(-1, 1, (num_envs, games.single_state_space.shape[0])),
            info=Composite(won=Unbounded((num_envs, 1)), shape=[num_envs]),
        )
        self.action_spec = self._whole({"action": Categorical(actions, shape)})
        self.reward_spec = self._whole({"reward": Unbounded((*shape, 1))})
        flag = Categorical(2, (num_envs, 1), dtype=torch.bool)
        self.done_spec = Composite(
            {key: flag.clone() for key in ("done", "terminated", "truncated")}, shape=[num_envs]
        )

    def _whole(self, group: dict[str, Any], **shared: Any) -> Any:
        own = Composite(group, shape=(self.games.num_envs, self.games.num_agents))
        return Composite({GROUP: own, **shared}, shape=[self.games.num_envs])

    def _set_seed(self, seed: int | None) -> None:
        """Seed the next reset. Game i gets `seed * 2**20 + i`, so that two seeds share no game."""
        self._next_seed = None if seed is None else (seed << 20) % 2**63

    def _reset(self, tensordict: Any = None, **_: Any) -> Any:
        chosen = None if tensordict is None else tensordict.get("_reset", None)
        options = None if chosen is None else {"reset_mask": chosen.cpu().numpy().reshape(-1)}
        seed, self._next_seed = self._next_seed, None
        return self._observed(*self.games.reset(seed=seed, options=options))

    def _step(self, tensordict: Any) -> Any:
        step = self.games.step(tensordict.get((GROUP, "action")).cpu().numpy())
        observations, rewards, terminated, truncated, info = step
        ended = {"terminated": terminated, "truncated": truncated, "done": terminated | truncated}
        result = self._observed(observations, info)
        result.set((GROUP, "reward"), rewards[..., None])
        return result.update({key: flags[:, :1].copy() for key, flags in ended.items()})

    def _observed(self, observations: Any, info: dict[str, Any]) -> Any:
        group = {"observation": observations, "action_mask": info["action_mask"].astype(np.bool_)}
        return TensorDict(
            {
                GROUP: TensorDict(group, batch_size=observations.shape[:2]),
                "state": self.games.state(),
                "info": {"won": info["won"][:, None].astype(np.float32)},
            },
            batch_size=self.batch_size,
            device=self.device,
        )


def _part(env: Any, kept: str | tuple[str, str]) -> Any:
    """One game's observation spec, with only this key."""
    spec = env.full_observation_spec_unbatched.clone()
    if isinstance(kept, str):
        return Composite({kept: spec[kept]})
    return Composite({GROUP: Composite({kept[1]: spec[kept]}, shape=spec[GROUP].shape)})


class Task(TaskClass):  # type: ignore[misc]
    """A game as BenchMARL's `Experiment` takes it, with the keywords of `ParallelVectorEnv`."""

    def __init__(self, game: Games = "arena-3v3", **options: Any) -> None:
        names = game if isinstance(game, list | tuple) else [game]
        # BenchMARL puts the task's name into the names of folders.
        name = "".join(sign if sign.isalnum() else "_" for sign in "_".join(map(str, names)))
        super().__init__(name, {"game": game, **options})

    def get_env_fun(
        self, num_envs: int, continuous_actions: bool, seed: int | None, device: Any
    ) -> Callable[[], TorchEnv]:
        return lambda: TorchEnv(num_envs=num_envs, seed=seed, device=device, **self.config)

    def supports_continuous_actions(self) -> bool:
        return False

    def supports_discrete_actions(self) -> bool:
        return True

    def has_render(self, env: Any) -> bool:
        return False

    def max_steps(self, env: Any) -> int:
        return int(env.max_steps)

    def group_map(self, env: Any) -> dict[str, list[str]]:
        return {GROUP: env.games.possible_agents}

    def observation_spec(self, env: Any) -> Any:
        return _part(env, (GROUP, "observation"))

    def action_mask_spec(self, env: Any) -> Any:
        return _part(env, (GROUP, "action_mask"))

    def state_spec(self, env: Any) -> Any:
        return _part(env, "state")

    def info_spec(self, env: Any) -> Any:
        return _part(env, "info")

    def action_spec(self, env: Any) -> Any:
        return env.full_action_spec_unbatched

    @staticmethod
    def log_info(batch: Any) -> dict[str, float]:
        won = batch.get(("next", "info", "won"))[batch.get(("next", "done"))]
        return {"collection/info/win_rate": won.mean().item()}

    @staticmethod
    def env_name() -> str:
        return "hexgym"
