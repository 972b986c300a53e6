import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import hexgym
from common import DUEL, SLASHER, legal, pacifist
from hexgym.smac import MultiAgentEnv, SmacEnv


@pytest.fixture
def sb3():
    return pytest.importorskip(
        "hexgym.sb3", reason="needs Stable-Baselines3, which .ci/full installs"
    )


@pytest.mark.parametrize("cut_off", [False, True])
def test_sb3_sees_what_its_own_vec_env_gives(sb3, cut_off, tmp_path):
    from sb3_contrib.common.maskable.utils import get_action_masks, is_masking_supported
    from stable_baselines3.common.vec_env import DummyVecEnv

    game = pacifist(tmp_path) if cut_off else "duel:soldier,brute"
    ours, theirs = sb3.VecEnv(game, 4), DummyVecEnv([lambda: hexgym.Env(game)] * 4)
    assert ours.seed(3) == theirs.seed(3) and np.array_equal(ours.reset(), theirs.reset())
    assert is_masking_supported(ours) and not ours.has_attr("nothing")
    assert ours.get_attr("action_space") == theirs.get_attr("action_space")
    rng, endings = np.random.default_rng(0), []
    for _ in range(45):
        masks = get_action_masks(ours)
        assert np.array_equal(masks, get_action_masks(theirs))
        actions = np.array([legal(mask, rng) for mask in masks])
        step = ours.step(actions)
        assert data_equivalence(step, theirs.step(actions), exact=True)
        assert data_equivalence(ours.reset_infos, theirs.reset_infos, exact=True)
        endings += [one["TimeLimit.truncated"] for one in step[3] if "terminal_observation" in one]
    assert set(endings) == {cut_off}


def test_maskable_ppo_takes_only_legal_actions(sb3):
    from sb3_contrib import MaskablePPO

    env = sb3.VecEnv("duel:soldier,brute", 4, opponent="prefer:cleave,rest", strict=True)
    assert MaskablePPO("MlpPolicy", env, n_steps=32, seed=0).learn(256).num_timesteps == 256


def test_tensors_do_for_arrays(sb3):
    import torch

    solved = hexgym.solve("matching-pennies", lambda *seen: torch.tensor([0.7, 0.3]))
    assert solved["exploitability"] == pytest.approx(0.4)
    mind, (observation, info) = hexgym.load_mind("veteran", DUEL), hexgym.Env(DUEL).reset(seed=0)
    seen = observation, info["action_mask"]
    assert mind(*map(torch.tensor, seen)) == mind(*seen)


def smac_episode(env):
    rng, steps = np.random.default_rng(0), []
    env.reset()
    while not steps or not (steps[-1][2] or steps[-1][3]):
        steps.append(env.step([legal(mask, rng) for mask in env.get_avail_actions()]))
    return steps


def test_smac_shapes_and_masks():
    env = MultiAgentEnv("skirmish-3v3", seed=1, opponent="veteran", strict=True)
    shapes = env.get_env_info()
    assert np.shape(env.get_obs()) == (3, shapes["obs_shape"])
    assert np.shape(env.get_avail_actions()) == (3, shapes["n_actions"])
    assert env.get_state().shape == (shapes["state_shape"],)
    assert not env.get_avail_agent_actions(0).all()
    steps = smac_episode(env)
    assert steps[-1][1:4] == (-1.0, True, False) and len(steps) <= env.episode_limit
    assert not steps[-1][4]["episode_limit"] and not steps[-1][4]["battle_won"]
    assert data_equivalence(steps, smac_episode(MultiAgentEnv(seed=1, opponent="veteran")))
    assert not data_equivalence(steps, smac_episode(env))


@pytest.mark.parametrize(("limit", "steps"), [(7, 7), (None, 20)])
def test_episode_limit_counts_steps_and_any_cut_off_sets_it(limit, steps, tmp_path):
    played = smac_episode(MultiAgentEnv(pacifist(tmp_path), episode_limit=limit))
    assert [step[4]["episode_limit"] for step in played] == [False] * (steps - 1) + [True]
    assert played[-1][2:4] == (False, True)


def test_the_original_smac_interface():
    env = SmacEnv("duel:soldier,soldier", seed=0, opponent="prefer:rest", common_reward=False)
    mind, done = hexgym.load_mind(SLASHER, "duel:soldier,soldier"), False
    env.reset()
    while not done:
        reward, done, info = env.step([mind(env.get_obs_agent(0), env.get_avail_agent_actions(0))])
    assert (reward, info["battle_won"], env.get_stats()["battles_won"]) == ([1.0], True, 1)
