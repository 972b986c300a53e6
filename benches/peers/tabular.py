"""Plain numpy Q-learning on Gymnasium's cliff."""

from typing import Any

import gymnasium as gym
import numpy as np

from timing import report

STEPS = 200_000
ALPHA, GAMMA, EPSILON = 0.1, 0.99, 0.1


def learn() -> int:
    """Learn from nothing for `STEPS` updates."""
    env: Any = gym.make("CliffWalking-v1")
    rng, actions = np.random.default_rng(0), int(env.action_space.n)
    q = np.zeros((env.observation_space.n, actions))
    state, _ = env.reset(seed=0)
    for _ in range(STEPS):
        action = int(rng.integers(actions) if rng.random() < EPSILON else q[state].argmax())
        after, reward, terminated, truncated, _ = env.step(action)
        target = reward if terminated else reward + GAMMA * q[after].max()
        q[state, action] += ALPHA * (target - q[state, action])
        state = env.reset()[0] if terminated or truncated else after
    return STEPS


report(learn, observation_size=1)
