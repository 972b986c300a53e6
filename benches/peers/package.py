"""hexgym's own Python package, with random legal actions: for the case that is named."""

import sys

import numpy as np

import hexgym
from timing import report


def duel() -> None:
    """As many games as pong has, into a reused array as pong's. A reset is not a decision."""
    env = hexgym.VectorEnv("duel:soldier,soldier", 4096, copy=False)
    observations, _ = env.reset(seed=0)

    def step() -> int:
        _, _, terminated, truncated, _ = env.step(env.sample_actions())
        return env.num_envs - int(np.count_nonzero(terminated | truncated))

    report(step, observation_size=observations.shape[1])


def vector() -> None:
    env = hexgym.VectorEnv("skirmish-3v3", 1024, opponent="self", autoreset_mode="SameStep")
    observations, _ = env.reset(seed=0)

    def step() -> int:
        env.step(env.sample_actions())
        return env.num_envs

    report(step, observation_size=observations.shape[1])


def parallel() -> None:
    env = hexgym.ParallelEnv("battle-50v50")
    observations, _ = env.reset(seed=0)
    forced = env.action_names[env.agents[0]].index("continue")

    def step() -> int:
        if not env.agents:
            env.reset()
        actions = env.sample_actions()
        env.step(actions)
        return len(actions) - list(actions.values()).count(forced)

    report(step, observation_size=next(iter(observations.values())).size)


def teams(copy: bool) -> None:
    """As many games as the Rust case has. Only the decisions of agents that are free count."""
    env = hexgym.ParallelVectorEnv("battle-50v50", 16, copy=copy)
    observations, _ = env.reset(seed=0)
    forced = env.action_names.index("continue")

    def step() -> int:
        actions = env.sample_actions()
        env.step(actions)
        return int(np.count_nonzero(actions != forced))

    report(step, observation_size=observations.shape[2])


if sys.argv[1].startswith("teams"):
    teams(copy=sys.argv[1] == "teams-copied")
else:
    {"duel": duel, "vector": vector, "parallel": parallel}[sys.argv[1]]()
