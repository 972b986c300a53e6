"""CPU seconds until sb3-contrib's MaskablePPO beats `veteran` in a battle, through hexgym's adapter.

usage: package_sb3.py GAME WIN_SHARE TEST_EPISODES DECISIONS_TO_A_TEST
"""

import json
import sys
import time

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecNormalize

import hexgym
from hexgym.sb3 import VecEnv

GAME, WIN_SHARE, TEST_EPISODES, DECISIONS = sys.argv[1], float(sys.argv[2]), *map(int, sys.argv[3:])
MOST_SECONDS = 600

torch.set_num_threads(1)
# Like our own trainer, it learns from shaped rewards and standardised observations.
env = VecNormalize(VecEnv(GAME, 128, opponent="veteran", shaping=1.0), norm_reward=False)
model = MaskablePPO(
    "MlpPolicy",
    env,
    n_steps=64,
    batch_size=1024,
    n_epochs=2,
    learning_rate=0.002,
    gamma=0.995,
    ent_coef=0.01,
    policy_kwargs={"activation_fn": torch.nn.ReLU},
    device="cpu",
    seed=0,
)


def win_share(seed: int) -> float:
    """Play one episode in each of many games, with the likeliest actions."""
    games = hexgym.VectorEnv(GAME, TEST_EPISODES, opponent="veteran")
    observations, info = games.reset(seed=seed)
    playing, wins = np.ones(TEST_EPISODES, dtype=bool), 0
    while playing.any():
        standardised = np.asarray(env.normalize_obs(observations))
        actions, _ = model.predict(
            standardised, action_masks=info["action_mask"], deterministic=True
        )
        observations, rewards, terminated, truncated, info = games.step(actions)
        wins += int((playing & (rewards > 0)).sum())
        playing &= ~(terminated | truncated)
    return wins / TEST_EPISODES


seconds, share = 0.0, 0.0
while share < WIN_SHARE and seconds < MOST_SECONDS:
    started = time.process_time()
    model.learn(DECISIONS, reset_num_timesteps=False)
    seconds += time.process_time() - started
    share = win_share(model.num_timesteps)
    print(
        json.dumps(
            {"seconds": round(seconds, 1), "decisions": model.num_timesteps, "win_share": share}
        ),
        flush=True,
    )
