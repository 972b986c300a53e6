"""Pickles that were made against version 1 of `veteran`, whose play differs from today's."""

import copy
import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest

import hexgym
from positions import position, step

pytestmark = pytest.mark.skipif(
    np.__version__.startswith("1."), reason="the samples hold generators that NumPy 2 pickled"
)
SAMPLES = pickle.loads(
    gzip.decompress((Path(__file__).parent / "data/version-1-pickles.gz").read_bytes())
)
each_sample = pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)


def play(env, steps, rng):
    for _ in range(steps):
        step(env, rng)
    return position(env)


def played_again(sample):
    """The sample's episode from its start, against today's `veteran`."""
    env, rng = pickle.loads(sample["pickle"]), np.random.default_rng(0)
    env.reset(seed=3)
    env.reset()
    play(env, sample["steps"], rng)
    return env


@each_sample
def test_an_old_pickle_opens_where_it_was_though_veteran_would_now_play_otherwise(sample):
    assert position(pickle.loads(sample["pickle"])) == sample["position"]
    assert position(played_again(sample)) != sample["position"]


@each_sample
@pytest.mark.parametrize("duplicate", [lambda env: env, copy.deepcopy])
def test_it_keeps_its_position_and_future_however_often_it_is_pickled_again(sample, duplicate):
    env = pickle.loads(sample["pickle"])
    for seed in range(3):
        twin = pickle.loads(pickle.dumps(duplicate(env)))
        assert position(twin) == position(env)
        steps = sample["steps"] // 3
        assert play(twin, steps, np.random.default_rng(seed)) == play(
            env, steps, np.random.default_rng(seed)
        )
        env = twin


@each_sample
def test_its_next_episode_owes_nothing_to_the_old_veteran(sample):
    env = played_again(sample)
    assert position(pickle.loads(pickle.dumps(env))) == position(env)


@each_sample
def test_it_goes_on_against_the_mended_veteran(sample):
    assert (
        play(pickle.loads(sample["pickle"]), sample["steps"], np.random.default_rng(1))
        != sample["later"]
    )


def test_a_pickle_from_a_later_version_is_refused():
    env = hexgym.Env()
    env.reset(seed=0)
    make, arguments, (version, *rest) = env._game.__reduce__()
    with pytest.raises(ValueError, match=f"this pickle has version {version + 1}"):
        make(*arguments).__setstate__((version + 1, *rest))
