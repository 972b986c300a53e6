"""Sweeps, tournaments and reports as functions, and the tools that read or train on hexgym."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tensorboard.backend.event_processing.event_multiplexer import EventMultiplexer

import hexgym
from common import DUEL, command

SWEEP = {
    "game": DUEL,
    "episodes": 600,
    "seeds": 3,
    "evaluation": {"every": 200, "episodes": 50},
    "sweep": {"trainer.kind": ["sarsa", "genetic"]},
}
EXAMPLES = Path(__file__).parents[1] / "examples"


def test_a_sweep_its_report_and_its_tournament_are_those_of_the_commands(tmp_path):
    out = tmp_path / "out"
    assert hexgym.sweep(SWEEP, out, shard="0/2")["ranking"] is None
    result = hexgym.sweep(SWEEP, out)
    assert (result["trained"], result["failures"]) == (6, [])
    summary = pd.read_csv(out / "summary.csv")
    assert [row["iqm"] for row in result["ranking"]] == list(summary.iqm)
    assert result["best"]["settings"] == {"trainer.kind": summary["trainer.kind"][0]}
    assert (
        hexgym.report(out, names=["A", "B"])
        == command("report", out, "--name", "A", "--name", "B")[0]
    )
    assert (
        hexgym.tournament(DUEL, out, "random", episodes=36)
        == command("tournament", DUEL, out, "random", "--episodes", 36)[0]
    )
    assert (
        hexgym.evaluate(DUEL, out, against="random", episodes=20)
        == command("eval", DUEL, out, "--against", "random", "--episodes", 20)[0]
    )
    with pytest.raises(hexgym.InputError, match="counts from 0"):
        hexgym.sweep(SWEEP, out, shard="2/2")


def test_tensorboards_own_reader_loads_the_curves_and_then_what_is_added(tmp_path):
    out, logs = tmp_path / "out", tmp_path / "logs"
    curves = pd.DataFrame(hexgym.train("first-duel", out, seeds=2, set={"episodes": 500}).curves)
    command("export", "out", "--tensorboard", "logs", cwd=tmp_path)
    file = next((logs / "out/seed-1").iterdir())
    file.write_bytes(file.read_bytes()[:1000])
    reader = EventMultiplexer().AddRunsFromDirectory(str(logs)).Reload()
    assert 0 < len(reader.Scalars("out/seed-1", "value")) < 10
    command("export", "out", "--tensorboard", "logs", cwd=tmp_path)
    reader.Reload()
    for seed, own in curves.groupby("seed"):
        for column in ("value", "decisions", "training_value"):
            events, known = reader.Scalars(f"out/seed-{seed}", column), own.dropna(subset=column)
            assert [event.step for event in events] == list(known.episodes)
            assert [event.value for event in events] == list(known[column].astype(np.float32))


@pytest.mark.filterwarnings("ignore")
def test_torchrl_accepts_the_batched_environment():
    pytest.importorskip("benchmarl", reason=".ci/full clients installs BenchMARL")
    from torchrl.envs.transforms import ActionMask
    from torchrl.envs.utils import check_env_specs

    from hexgym.benchmarl import TorchEnv

    env = TorchEnv("arena-3v3", 4, seed=0, opponent="brawler", strict=True)
    env = env.append_transform(ActionMask(("agents", "action"), ("agents", "action_mask")))
    check_env_specs(env)
    assert env.rollout(200, break_when_any_done=False)["next", "done"].sum() >= 4


@pytest.mark.filterwarnings("ignore")
def test_benchmarl_trains_and_logs_its_wins(tmp_path):
    pytest.importorskip("benchmarl", reason=".ci/full clients installs BenchMARL")
    subprocess.run(
        [sys.executable, EXAMPLES / "benchmarl_mappo.py", "19200"], cwd=tmp_path, check=True
    )
    (curve,) = tmp_path.rglob("collection_info_win_rate.csv")
    wins = np.loadtxt(curve, delimiter=",")[:, 1]
    assert len(wins) == 2
    assert ((wins >= 0) & (wins < 0.5)).all()


def test_rllib_trains_and_never_breaks_a_mask():
    pytest.importorskip("ray.rllib", reason=".ci/full clients installs RLlib")
    from ray.rllib.utils.pre_checks.env import check_multiagent_environments

    from hexgym.rllib import MultiAgentEnv

    envs = (MultiAgentEnv({"game": "arena-3v3", "opponent": "brawler"}) for _ in range(20))
    with pytest.warns(match="not legal"):
        list(map(check_multiagent_environments, envs))
    done = subprocess.run(
        [sys.executable, EXAMPLES / "rllib_ppo.py", "2"],
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0 and abs(float(done.stdout.split()[-1])) <= 4, done.stderr
