import gymnasium
import numpy as np
import pytest

import hexgym
from common import DUEL, GAMES, IGNORING_ILLEGAL, SLASHER, legal, pacifist


@pytest.mark.parametrize("game", GAMES)
def test_types_spaces_and_masks_hold_to_the_end(game):
    env, rng = hexgym.Env(game), np.random.default_rng(0)
    spaces, (_, info), done = (env.observation_space, env.action_space), env.reset(seed=1), False
    while not done:
        observation, reward, terminated, truncated, info = env.step(legal(info["action_mask"], rng))
        assert [type(one) for one in (reward, terminated, truncated)] == [float, bool, bool]
        assert observation in env.observation_space and info["illegal"] is False
        assert info["action_mask"].dtype == np.int8 and info["action_mask"].any()
        assert np.array_equal(info["action_mask"], env.action_masks())
        done = terminated or truncated
    assert env.state() in env.state_space
    assert spaces[0] is env.observation_space and spaces[1] is env.action_space
    assert env.action_space == gymnasium.spaces.Discrete(len(env.action_names))
    assert len(env.observation_names) == len(observation)


@pytest.mark.parametrize("game", ["duel:soldier,brute", "hunt-1v1"])
@IGNORING_ILLEGAL
def test_an_illegal_action_waits_one_tick_or_if_strict_raises(game):
    lenient, strict = hexgym.Env(game), hexgym.Env(game, strict=True)
    before, info = lenient.reset(seed=0)
    action = int(np.flatnonzero(info["action_mask"] == 0)[-1])
    after, reward, *_, info = lenient.step(action)
    assert (info["illegal"], info["ticks"], reward) == (True, 1, 0.0)
    assert np.array_equal(before[:2], after[:2])

    strict.reset(seed=0)
    with pytest.raises(hexgym.IllegalActionError, match=strict.action_names[action]):
        strict.step(action)
    assert strict.step(int(np.argmax(strict.action_masks())))[4]["illegal"] is False


@IGNORING_ILLEGAL
def test_a_duellist_who_only_waits_loses():
    env = hexgym.Env("duel:soldier,brute", opponent="veteran")
    env.reset(seed=0)
    while not (step := env.step(env.action_names.index("cleave")))[2]:
        assert step[0] in env.observation_space
    assert step[1] == -1.0 and step[0] in env.observation_space


def test_a_cut_off_is_a_truncation_and_the_discount_is_by_the_tick(tmp_path):
    env = hexgym.Env(pacifist(tmp_path), discount=0.99)
    env.reset(seed=0)
    steps = [env.step(0) for _ in range(20)]
    assert [step[2:4] for step in steps] == [(False, False)] * 19 + [(False, True)]
    assert all(step[4]["ticks"] == 100 for step in steps)
    assert steps[-1][4]["discount"] == pytest.approx(0.99**100)


def test_shaping_adds_nothing_over_an_episode():
    env, rewards = hexgym.Env(DUEL, opponent=SLASHER, shaping=1.0), []
    (_, info), rng = env.reset(seed=3), np.random.default_rng(0)
    while not (step := env.step(legal(info["action_mask"], rng)))[2]:
        rewards, info = [*rewards, step[1]], step[4]
    assert any(rewards) and abs(sum(rewards) + step[1]) == pytest.approx(1, abs=1e-5)


def test_with_no_seed_two_environments_differ():
    states = set()
    for _ in range(4):
        env = hexgym.Env("skirmish-10v10")
        env.reset()
        states.add(env.state().tobytes())
    assert len(states) == 4


def test_make_passes_its_keywords():
    env = gymnasium.make("hexgym/Duel-v0", game="duel:brute,soldier", seat="second")
    assert env.reset(seed=0)[1]["agent"] == 1
    assert env.get_wrapper_attr("action_masks")()[env.unwrapped.action_names.index("slash")]


@pytest.mark.parametrize("game", [DUEL, "skirmish-3v3", "cliff"])
def test_frames_keep_their_size_and_follow_the_game(game):
    env = hexgym.Env(game, render_mode="rgb_array")
    env.reset(seed=0)
    first = env.render()
    for _ in range(3):
        env.step(int(np.argmax(env.action_masks())))
    later = env.render()
    assert (first.dtype, first.shape[2], first.shape) == (np.uint8, 3, later.shape)
    assert (first != later).any()
