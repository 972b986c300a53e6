"""hexgym's own Python package, with random legal actions: `vector` or `parallel`."""

import sys

import hexgym
from timing import report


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


{"vector": vector, "parallel": parallel}[sys.argv[1]]()
