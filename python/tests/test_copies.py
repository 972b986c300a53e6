"""Copies of a game, arrays that are the caller's to keep, and memory."""

import copy
import itertools
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import hexgym
from common import DUEL, legal, script


def single(env, rng):
    return env.step(legal(env.action_masks(), rng)), env.state()


def vector(env, rng):
    return env.step([legal(mask, rng) for mask in env.action_masks()]), env.state()


def parallel(env, rng):
    return env.step({agent: legal(mask, rng) for agent, mask in env.action_masks().items()})


def aec(env, rng):
    env.step(legal(env.infos[env.agent_selection]["action_mask"], rng))
    return env.agent_selection, env.last()


VIEWS = {
    "single": (hexgym.Env, single),
    "vector": (lambda game, **options: hexgym.VectorEnv(game, 3, threads=2, **options), vector),
    "parallel": (hexgym.ParallelEnv, parallel),
    "fixed": (lambda game, **options: hexgym.ParallelEnv(game, ticks=1, **options), parallel),
    "aec": (hexgym.AECEnv, aec),
}


def play(env, step, steps):
    rng = np.random.default_rng(0)
    return [step(env, rng) for _ in range(steps)]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("view", VIEWS)
def test_a_copy_in_mid_battle_is_independent_and_has_the_same_future(view, duplicate):
    make, step = VIEWS[view]
    # Its minds are state machines, so they have something to remember.
    env = make("command-bots", opponent="command-bots")
    duplicate(env).reset(seed=0)
    env.reset(seed=4)
    env.reset()
    play(env, step, 23)
    twin = duplicate(env)
    assert data_equivalence(play(env, step, 15), play(twin, step, 15), exact=True)
    env.reset()
    twin.reset()
    assert data_equivalence(play(env, step, 5), play(twin, step, 5), exact=True)


def test_a_pickle_needs_none_of_its_files(tmp_path):
    hexgym._native.command_line([], ["hexgym", "init", str(tmp_path)])
    game = f"duel:{tmp_path / 'fighter.toml'},soldier"
    training = hexgym.train({"game": game, "episodes": 100, "trainer": {"kind": "sarsa"}})
    env = hexgym.Env(game, seat=1, opponent=training.mind())
    env.reset(seed=0)
    play(env, single, 2)
    stored, folder = pickle.dumps(env), training.out
    (tmp_path / "fighter.toml").unlink()
    del training
    assert not folder.exists()
    assert data_equivalence(play(pickle.loads(stored), single, 2), play(env, single, 2), exact=True)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_draws_what_its_original_draws(duplicate):
    observation, info = hexgym.Env().reset(seed=0)
    for thing, draw in [
        (hexgym.VectorEnv(num_envs=9), lambda env: list(env.sample_actions())),
        (hexgym.ParallelEnv(), lambda env: env.sample_actions()),
        (hexgym.load_mind("random", DUEL), lambda mind: mind(observation, info["action_mask"])),
    ]:
        if not callable(thing):
            thing.reset(seed=3)
        first, twin = [draw(thing) for _ in range(9)], duplicate(thing)
        assert [draw(thing) for _ in range(9)] == [draw(twin) for _ in range(9)] != first


def test_a_temporary_training_outlives_a_fork_a_pickle_and_its_folder():
    text = f"""
import os, pickle, sys, hexgym
experiment = {{"game": "{DUEL}", "episodes": 100, "trainer": {{"kind": "sarsa"}}}}
training = hexgym.train(experiment)
if os.fork() == 0:
    sys.exit()
os.wait()
mind, twin = training.mind(), pickle.loads(pickle.dumps(training))
del training
print(hexgym.train(experiment | {{"opponent": mind}}).values == hexgym.train(experiment | {{"opponent": twin.mind()}}).values)
"""
    assert script(text).strip() == "True"


def arrays(value):
    if isinstance(value, np.ndarray):
        return [value]
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else []
    return [array for part in parts for array in arrays(part)]


@pytest.mark.parametrize("view", VIEWS)
def test_returned_arrays_are_never_reused(view):
    make, step = VIEWS[view]
    env, spoiled = make("skirmish-3v3"), make("skirmish-3v3")
    env.reset(seed=0)
    spoiled.reset(seed=0)
    kept = play(env, step, 8)
    for earlier, later in itertools.pairwise(kept):
        assert not any(np.shares_memory(a, b) for a in arrays(earlier) for b in arrays(later))
    rng = np.random.default_rng(0)
    for expected in kept:
        result = step(spoiled, rng)
        assert data_equivalence(result, expected, exact=True)
        for array in arrays(result):
            if array.dtype == np.float32:
                array[...] = 9


@pytest.mark.parametrize(
    ("make", "step", "calls"),
    [
        ("Env()", "env.reset() if any(env.step(0)[2:4]) else 0", 1_000_000),
        (
            "ParallelEnv()",
            "env.step(env.sample_actions()) if env.agents else env.reset()",
            1_000_000,
        ),
        (
            "VectorEnv(num_envs=50, autoreset_mode='SameStep')",
            "env.step(env.sample_actions())",
            20_000,
        ),
    ],
)
def test_memory_stays_flat_over_a_million_steps(make, step, calls):
    grown = script(
        f"""
import resource, sys, hexgym
env = hexgym.{make}
env.reset(seed=0)
def peak(calls):
    for _ in range(calls):
        {step}
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(-peak({calls // 10}) + peak({calls}))
"""
    )
    assert int(grown) < 1_000_000
