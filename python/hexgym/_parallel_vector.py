"""The vector of multi-agent games."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike, NDArray

from hexgym import _options as shared
from hexgym._native import TeamVector
from hexgym._options import DUEL, Games, Mask, Observation, Options

Flags = NDArray[np.bool_]
Info = dict[str, Any]


class ParallelVectorEnv(shared.FixedOptions):
    """Many copies of `ParallelEnv`, as arrays of the shape (games, agents, ...).

    One call steps them all, and releases the interpreter lock. The results do not depend on
    `threads`. With `copy=False`, the observations are one read-only array that each step updates.
    """

    def __init__(
        self,
        game: Games = DUEL,
        num_envs: int = 1,
        *,
        ticks: int | None = None,
        max_cycles: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int = 1,
        copy: bool = True,
        render_mode: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        setup = shared.make_setup(game, options, opponent="self")
        self.observation_names, actions = shared.one_role(setup)
        self.action_names = [*actions, "continue"]
        self.possible_agents = [setup.agent_names[agent] for agent in setup.own_agents]
        self.num_envs = shared.whole("num_envs", num_envs, 1)
        self.num_agents = len(self.possible_agents)
        self.single_observation_space = shared.box(len(self.observation_names))
        self.single_action_space = spaces.Discrete(len(self.action_names))
        self.single_state_space = shared.box(setup.state_size)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.render_mode = shared.checked_mode(render_mode)
        if render_mode == "human":
            raise ValueError("render_mode 'human' shows one game; use 'ansi' or 'rgb_array'")
        self._games = TeamVector(
            setup,
            self.num_envs,
            None if ticks is None else shared.whole("ticks", ticks, 1),
            shared.whole("threads", threads, 1),
            None if max_cycles is None else shared.whole("max_cycles", max_cycles, 1),
        )
        self._copy, self._last_tick = copy, setup.last_tick
        self._started = np.zeros(self.num_envs, np.bool_)
        self._options = {"game": game, **options}

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, Info]:
        """Game i gets `seed + i`, or `seed[i]`. `options["reset_mask"]` picks which to reset."""
        seeds, chosen, started = shared.reset_plan(seed, options, self._started)
        info = self._games.reset(seeds, chosen.tolist())
        self._started = started
        return self._observations(), info

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, NDArray[np.float32], Flags, Flags, Info]:
        """Take an action for each agent of each game. That of a busy or dead one has no effect."""
        rewards, terminated, truncated, info = self._games.step(
            shared.checked_actions(actions, (self.num_envs, self.num_agents)),
            self.autoreset_mode is AutoresetMode.NEXT_STEP,
        )
        if (
            self.autoreset_mode is AutoresetMode.SAME_STEP
            and (over := terminated[:, 0] | truncated[:, 0]).any()
        ):
            info |= {
                "final_obs": self._games.observations[over],
                "final_state": self.state()[over],
                "final_action_mask": info["action_mask"][over],
            }
            first = self._games.reset([None] * self.num_envs, over.tolist())
            info |= {key: first[key] for key in ("action_mask", "alive")}
        return self._observations(), rewards, terminated, truncated, info

    def action_masks(self) -> Mask:
        """Each agent's mask, with 1 for a legal action. A busy or dead agent can only continue."""
        return self._games.masks()

    def sample_actions(self) -> NDArray[np.int64]:
        """Sample a legal action uniformly for each agent."""
        return self._games.sample()

    def state(self) -> Observation:
        """Each game's global state from the side of `seat`, with what its agents cannot see."""
        return self._games.state()

    def render(self) -> tuple[Any, ...] | None:
        frames = shared.rendered(self._games.show, self.render_mode)
        return frames and tuple(frames)

    def close(self) -> None:
        """There is nothing to release."""

    def _observations(self) -> Observation:
        if self._copy:
            return self._games.observations.copy()
        # A busy agent's row is kept from step to step, so the caller must not change it.
        view = self._games.observations.view()
        view.flags.writeable = False
        return view
