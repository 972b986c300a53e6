"""PufferLib 3.0's C environments: the native vector step, with random actions drawn beforehand.

usage: puffer.py pong|school-3v3|school-50v50
"""

import importlib
import itertools
import os
import sys
import tempfile

import numpy as np

from timing import report

ARENA = {"num_armies": 2, "size_x": 2, "size_y": 2, "size_z": 2}
CASES: dict[str, tuple[str, dict[str, int]]] = {
    "pong": ("pong", {"num_envs": 4096}),
    "school-3v3": ("school", {"num_envs": 128, "num_agents": 6, **ARENA}),
    "school-50v50": ("school", {"num_envs": 16, "num_agents": 100, **ARENA}),
}


def measure(name: str, settings: dict[str, int]) -> None:
    """Every agent acts on every step, since the dead respawn at once."""
    module = importlib.import_module(f"pufferlib.ocean.{name}.{name}")
    env = getattr(module, name.capitalize())(**settings)
    space, shape = env.single_action_space, (257, *env.actions.shape)
    rng = np.random.default_rng(0)
    drawn = (
        rng.integers(space.n, size=shape)
        if hasattr(space, "n")
        else rng.uniform(space.low, space.high, shape)
    )
    actions = itertools.cycle(drawn.astype(env.actions.dtype))
    observations, _ = env.reset(seed=0)

    def step() -> int:
        env.step(next(actions))
        return int(env.num_agents)

    report(step, observation_size=observations[0].size)


# Importing pufferlib makes a link in the working directory.
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    measure(*CASES[sys.argv[1]])
