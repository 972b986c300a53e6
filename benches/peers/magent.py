"""MAgent2's battle_v4 through PettingZoo, 49 against 49, with random actions. All 21 are always legal."""

import numpy as np
from magent2.environments import battle_v4

from timing import report

env, rng = battle_v4.parallel_env(map_size=36), np.random.default_rng(0)
observations, _ = env.reset(seed=0)


def step() -> int:
    if not env.agents:
        env.reset()
    living = env.agents
    env.step(dict(zip(living, rng.integers(21, size=len(living)).tolist(), strict=True)))
    return len(living)


report(step, observation_size=next(iter(observations.values())).size)
