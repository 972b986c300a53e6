"""Stepping any kind of environment, and reading where it stands."""

import numpy as np

import hexgym
from common import legal


def step(env, rng):
    """One step of random legal actions."""
    if isinstance(env, hexgym.AECEnv):
        env.step(legal(env.infos[env.agent_selection]["action_mask"], rng))
    elif isinstance(env, hexgym.ParallelEnv):
        env.step({agent: legal(mask, rng) for agent, mask in env.action_masks().items()})
    elif isinstance(env, hexgym.VectorEnv):
        env.step([legal(mask, rng) for mask in env.action_masks()])
    else:
        env.step(legal(env.action_masks(), rng))


def position(env):
    """The whole state and the masks, as plain lists. Both come from the engine, not from a stored copy."""
    masks = env.action_masks()
    if isinstance(masks, dict):
        return env.state().tolist(), {agent: mask.tolist() for agent, mask in masks.items()}
    return env.state().tolist(), np.asarray(masks).tolist()
