"""sb3-contrib's MaskablePPO on CartPole: two 64×64 networks, minibatch 2048, 4 epochs, 64 environments."""

from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from timing import report

ENVIRONMENTS, STEPS = 64, 128


def cart_pole() -> Any:
    env: Any = gymnasium.make("CartPole-v1")
    legal = np.ones(2, dtype=bool)
    env.action_masks = lambda: legal
    return env


torch.set_num_threads(1)
model = MaskablePPO(
    "MlpPolicy",
    make_vec_env(cart_pole, ENVIRONMENTS, seed=0),
    n_steps=STEPS,
    batch_size=2048,
    n_epochs=4,
    # The same activation as ours, which is also quicker than its default.
    policy_kwargs={"activation_fn": torch.nn.ReLU},
    device="cpu",
    seed=0,
)


def collect_and_update() -> int:
    model.learn(ENVIRONMENTS * STEPS, reset_num_timesteps=False)
    return ENVIRONMENTS * STEPS


report(collect_and_update, observation_size=4, seconds=3)
