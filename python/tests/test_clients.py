"""What Gymnasium's wrappers, TorchRL, SuperSuit and a cluster expect of the package."""

import copy
import os
import subprocess
import sys
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import hexgym
from common import DUEL, legal, parallel_episode

ID = "hexgym/Duel-v0"


def test_a_step_limit_and_calls_are_those_of_sync_vector_env():
    ours, theirs = (
        gymnasium.make_vec(ID, 2, mode, max_episode_steps=3)
        for mode in ("vector_entry_point", "sync")
    )
    assert data_equivalence(ours.reset(seed=1), theirs.reset(seed=1), exact=True)
    rng, cuts = np.random.default_rng(0), 0
    for _ in range(20):
        masks = ours.call("action_masks")
        assert data_equivalence(masks, theirs.call("action_masks"), exact=True)
        actions = np.array([legal(mask, rng) for mask in masks])
        step = ours.step(actions)
        assert data_equivalence(step, theirs.step(actions), exact=True)
        cuts += step[3].sum()
    assert cuts > 4
    for envs in (ours, theirs):
        envs.set_attr("level", [1, 2])
    for name in ("level", "action_names", "action_space"):
        assert ours.get_attr(name) == theirs.get_attr(name)


def test_an_unknown_keyword_is_refused_in_the_words_that_torchrl_looks_for():
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'"):
        gymnasium.make(ID, frameskip=1)


def test_torchrl_rolls_out_an_episode():
    envs = pytest.importorskip("torchrl.envs", reason=".ci/full clients installs TorchRL")
    with warnings.catch_warnings(action="ignore"):
        assert envs.GymEnv(ID, categorical_action_encoding=True).rollout(1000)["next", "done"][-1]


def test_an_option_cannot_be_set_to_no_effect():
    refused = pytest.raises(AttributeError, match="fixed when an environment is made")
    with refused:
        hexgym.Env().opponent = "veteran"
    with refused:
        hexgym.VectorEnv(DUEL, 2).set_attr("opponent", "veteran")
    with refused:
        pytest.importorskip("hexgym.sb3").VecEnv(DUEL, 2).set_attr("opponent", "veteran")


def test_copies_of_an_environment_that_was_never_seeded_part_at_their_next_reset():
    env = hexgym.ParallelEnv("skirmish-3v3", opponent="random")
    env.reset()
    copies = [copy.deepcopy(env) for _ in range(2)]
    for one in copies:
        one.reset()
    assert not data_equivalence(*map(parallel_episode, copies))


def test_the_first_illegal_action_gives_the_one_warning():
    env = hexgym.Env("skirmish-3v3")
    _, info = env.reset(seed=0)
    with pytest.warns(UserWarning, match="action_mask"):
        info = env.step(int(np.argmin(info["action_mask"])))[4]
    # A second warning would be an error here.
    assert env.step(int(np.argmin(info["action_mask"])))[4]["illegal"]


def test_another_function_is_another_experiment(tmp_path):
    def always(action):
        return lambda observation, mask: action

    def train(opponent, seeds):
        experiment = {"game": "matching-pennies", "opponent": opponent, "episodes": 20}
        return hexgym.train({**experiment, "trainer": {"kind": "sarsa"}}, tmp_path, seeds=seeds)

    train(always(0), 1)
    assert len(train(always(0), 2).values) == 2
    for other in (always(1), lambda observation, mask: 0):
        with pytest.raises(hexgym.InputError, match="has changed"):
            train(other, 2)


def test_the_installed_command_writes_cluster_scripts_that_run(tmp_path):
    command = Path(sys.executable).with_name("hexgym")
    sweep = "game = 'cliff'\nepisodes = 10\nsweep.trainer.kind = ['sarsa', 'q-learning']"
    (tmp_path / "s.toml").write_text(sweep)
    (tmp_path / "hexgym").mkdir()
    (tmp_path / "hexgym/__init__.py").touch()
    # With no Slurm at hand, this runs each script at once.
    (tmp_path / "sbatch").write_text(
        '#!/bin/sh\nfor script; do :; done\nSLURM_ARRAY_TASK_ID=0 sh "$script" && echo 1'
    )
    (tmp_path / "sbatch").chmod(0o755)
    arguments = [command, "sweep", "s.toml", "--slurm", "--jobs", "1", "--sbatch=--wait"]
    path = f"{os.environ['PATH']}:{tmp_path}"
    if "SLURM_CONF" not in os.environ:
        path = f"{tmp_path}:{path}"
    subprocess.run(arguments, cwd=tmp_path, env={**os.environ, "PATH": path}, check=True)
    assert (tmp_path / "out/best.json").exists()
