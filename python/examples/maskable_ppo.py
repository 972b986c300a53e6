"""Train sb3-contrib's MaskablePPO on a duel, and work out exactly how good it is."""

import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO

import hexgym
from hexgym.sb3 import VecEnv

GAME, OPPONENT = "duel:soldier,soldier", "prefer:slash,rest"

torch.set_num_threads(1)
env = VecEnv(GAME, 64, opponent=OPPONENT)
model = MaskablePPO("MlpPolicy", env, n_steps=64, batch_size=512, seed=0)
model.learn(300_000)


def policy(observation: NDArray[np.float32], mask: NDArray[np.int8]) -> int:
    return int(model.predict(observation, action_masks=mask, deterministic=True)[0])


result = hexgym.solve(GAME, policy, OPPONENT)
print(f"It wins {result['win']:.1%} and loses {result['loss']:.1%}: a value of {result['value']}.")
print(f"The best possible is {hexgym.solve(GAME, against=OPPONENT)['value']}.")
