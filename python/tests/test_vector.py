import threading
import time

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import hexgym
from common import DUEL, IGNORING_ILLEGAL, pacifist, script


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    ("game", "count", "threads"),
    [
        ("duel:soldier,brute", 70, 2),
        ("skirmish-3v3", 4, 1),
        ("matching-pennies", 3, 1),
        (None, 3, 1),
    ],
)
@IGNORING_ILLEGAL
def test_it_equals_sync_vector_env(game, count, threads, mode, tmp_path):
    game = game or pacifist(tmp_path)
    options = {
        "opponent": "veteran" if "3v3" in game else "random",
        "discount": 0.9,
        "shaping": 0.5,
    }
    ours = hexgym.VectorEnv(game, count, autoreset_mode=mode, threads=threads, **options)
    theirs = SyncVectorEnv([lambda: hexgym.Env(game, **options)] * count, autoreset_mode=mode)
    assert ours.metadata["autoreset_mode"] is mode
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    assert data_equivalence(ours.reset(seed=5), theirs.reset(seed=5), exact=True)
    ours.action_space.seed(0)
    endings = 0
    for _ in range(300 if "3v3" in game else 60):
        actions = ours.action_space.sample()
        step = ours.step(actions)
        assert data_equivalence(step, theirs.step(actions), exact=True)
        assert np.array_equal(ours.state(), np.stack(theirs.call("state")))
        assert np.array_equal(ours.action_masks(), step[4]["action_mask"])
        over = step[2] | step[3]
        endings += over.sum()
        assert ("final_obs" in step[4]) == (over.any() and mode is AutoresetMode.SAME_STEP)
        if over.any() and mode is AutoresetMode.DISABLED:
            resets = [env.reset(options={"reset_mask": over}) for env in (ours, theirs)]
            assert data_equivalence(*resets, exact=True)
    assert endings >= count


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_it_reuses_its_array_only_when_asked(mode):
    fresh, reusing = (
        hexgym.VectorEnv(DUEL, 70, autoreset_mode=mode, copy=copy) for copy in (True, False)
    )
    first, array = fresh.reset(seed=1)[0], reusing.reset(seed=1)[0]
    kept = first.copy()
    for _ in range(40):
        actions = fresh.sample_actions()
        step = reusing.step(actions)
        assert step[0] is array
        assert data_equivalence(fresh.step(actions), step, exact=True)
    assert np.array_equal(first, kept)


def test_game_i_gets_seed_s_plus_i():
    env, single = gymnasium.make_vec("hexgym/Skirmish10v10-v0", 3), hexgym.Env("skirmish-10v10")
    assert isinstance(env, hexgym.VectorEnv)
    env.reset(seed=10)
    for game, state in enumerate(env.state()):
        single.reset(seed=10 + game)
        assert np.array_equal(state, single.state())


def test_sampled_actions_are_legal_and_cover_the_mask():
    env = hexgym.VectorEnv("duel:soldier,brute", 500, strict=True)
    _, info = env.reset(seed=0)
    assert set(env.sample_actions()) == set(np.flatnonzero(info["action_mask"][0]))
    assert not any(env.step(env.sample_actions())[4]["illegal"].any() for _ in range(50))


def test_a_refused_batch_moves_no_game():
    env = hexgym.VectorEnv("duel:soldier,brute", 2, strict=True)
    env.reset(seed=0)
    before = env.state()
    with pytest.raises(hexgym.IllegalActionError):
        env.step([0, env.action_names.index("cleave")])
    assert np.array_equal(before, env.state())


def test_a_step_releases_the_interpreter_lock():
    env, stepping = hexgym.VectorEnv(DUEL, 20_000), threading.Event()
    env.reset(seed=0)
    refusals = []

    # The games are borrowed for the whole of a step, so this is refused only if it runs during one.
    def look():
        while stepping.is_set() and not refusals:
            try:
                env.action_masks()
            except RuntimeError as refusal:
                refusals.append(refusal)
            time.sleep(0.001)

    stepping.set()
    (thread := threading.Thread(target=look)).start()
    for _ in range(500):
        if not refusals:
            env.step(env.sample_actions())
    stepping.clear()
    thread.join()
    assert refusals


def test_threads_and_commands_work_in_a_forked_child():
    out = script(
        """
import os, hexgym
env = hexgym.VectorEnv("skirmish-3v3", 128, threads=2)
def work():
    env.reset(seed=0)
    total = sum(float(env.step(env.sample_actions())[0].sum()) for _ in range(20))
    played = hexgym.evaluate("soccer", "optimal", "random", episodes=2000)
    print(total, played["wins"], hexgym.solve("soccer")["states"], flush=True)
work()
if os.fork() == 0:
    work()
    del env
    os._exit(0)
os.wait()
"""
    )
    parent, child = out.splitlines()
    assert parent == child


def test_seeds_may_be_an_array_and_one_seed_also_seeds_np_random():
    env = hexgym.VectorEnv("skirmish-3v3", 2)
    assert np.array_equal(env.reset(seed=np.array([7, 8]))[0], env.reset(seed=7)[0])
    assert env.np_random_seed == 7
