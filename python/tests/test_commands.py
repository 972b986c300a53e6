import os
import runpy
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hexgym
from common import DUEL, SLASHER, command

NAMES = hexgym.Env(DUEL).action_names
SMALL = {"body.soldier.hp": 6}


def slasher(observation, mask):
    return "slash" if mask[NAMES.index("slash")] else NAMES.index("rest")


def uniform(observation, mask):
    return np.ones(len(mask))


def test_train_writes_what_the_command_does_and_its_curves_go_into_pandas(tmp_path):
    experiment = {"game": DUEL, "opponent": SLASHER, "episodes": 5000, "trainer": {"kind": "sarsa"}}
    training = hexgym.train(experiment, seeds=np.int64(2), set={"evaluation.every": 1000})
    command("train", training.out / "experiment.toml", "--out", tmp_path)
    assert (tmp_path / "curves.csv").read_bytes() == (training.out / "curves.csv").read_bytes()
    curves = pd.DataFrame(training.curves)
    pd.testing.assert_frame_equal(curves, pd.read_csv(tmp_path / "curves.csv"))
    assert list(curves[curves.episodes == 5000].value) == training.values
    played = hexgym.evaluate(DUEL, training.mind(1), SLASHER, episodes=500)
    assert (
        played["wins"]
        == command("eval", DUEL, tmp_path / "seed-1", SLASHER, "--episodes", 500)[0]["wins"]
    )


def test_a_function_is_audited_like_the_mind_that_it_copies(tmp_path):
    sizes = {"budget": 2000, "episodes": 100, "set": SMALL}
    ours = hexgym.audit(DUEL, slasher, out=tmp_path / "function", **sizes)
    theirs = hexgym.audit(DUEL, SLASHER, out=tmp_path / "name", **sizes)
    assert ours["exploitability"] == theirs["exploitability"] > 0.2
    assert [row["wins"] for row in ours["panel"]] == [row["wins"] for row in theirs["panel"]]
    assert hexgym.load_mind(ours["exploiter"]["mind"])
    assert len(hexgym.audit(DUEL, out=tmp_path / "game", **sizes)["seats"]) == 2


def test_a_function_plays_like_the_mind_that_it_copies():
    ours = hexgym.evaluate(DUEL, slasher, "random", episodes=300, seed=5)
    (theirs,) = command("eval", DUEL, SLASHER, "random", "--episodes", 300, "--seed", 5)
    assert ours | {"minds": None} == theirs | {"minds": None}


@pytest.mark.parametrize(("function", "name"), [(slasher, SLASHER), (uniform, "random")])
def test_a_function_gets_its_exact_exploitability(function, name):
    ours, theirs = (hexgym.solve(DUEL, mind, set=SMALL) for mind in (function, name))
    assert ours["exploitability"] == pytest.approx(theirs["exploitability"], abs=1e-6)
    assert ours["exploitability"] > 0.1


def test_exploitability_in_closed_form():
    solved = hexgym.solve("matching-pennies", lambda observation, mask: [0.7, 0.3])
    assert solved["exploitability"] == pytest.approx(0.4)


def test_a_loaded_mind_reads_observations_as_it_reads_senses():
    optimal = hexgym.load_mind("optimal", "soccer")
    solved = hexgym.solve("soccer", lambda *seen: optimal.probabilities(*seen))
    assert solved["exploitability"] < 1e-4


def test_a_function_is_never_called_by_two_threads_at_once():
    inside = []

    def sleepy(observation, mask):
        inside.append(None)
        time.sleep(1e-5)
        assert [inside.pop(), *inside] == [None]
        return uniform(observation, mask)

    assert hexgym.evaluate("matching-pennies", sleepy, "random", episodes=2048, threads=4)["wins"]
    env = hexgym.VectorEnv(DUEL, 128, threads=4, opponent=sleepy)
    env.reset(seed=0)
    env.step(env.sample_actions())


def test_a_function_can_be_trained_against():
    experiment = {"game": DUEL, "episodes": 2000, "trainer": {"kind": "q-learning"}}
    ours, theirs = (hexgym.train(experiment | {"opponent": one}) for one in (slasher, SLASHER))
    assert ours.values == theirs.values


def test_warnings_are_pythons():
    with pytest.warns(UserWarning, match="can never slash") as raised:
        hexgym.evaluate("duel:soldier,brute", "random", SLASHER, episodes=1)
    assert raised[0].filename == __file__


def test_results_have_the_keys_and_types_of_the_commands_json():
    for ours, arguments in [
        (hexgym.solve("soccer", "random"), ["solve", "soccer", "--mind", "random"]),
        (
            hexgym.evaluate("cliff", "random", episodes=1e1),
            ["eval", "cliff", "random", "--episodes=10"],
        ),
        (hexgym.describe(DUEL), ["describe", DUEL]),
    ]:
        assert repr(ours) == repr(command(*arguments)[0])


@pytest.mark.parametrize(
    "option", [{"episodes": 1.5}, {"episodes": 10**13}, {"seed": -1}, {"threads": 0}]
)
def test_a_count_that_is_out_of_range_is_named(option):
    with pytest.raises(hexgym.InputError, match=next(iter(option))):
        hexgym.evaluate(DUEL, "random", "random", **option)


@pytest.mark.parametrize(
    "call",
    [
        "hexgym.train('first-duel', sys.argv[1], set={'episodes': 10**11})",
        "hexgym.evaluate('battle-50v50', 'random', 'random', episodes=10**9)",
        "hexgym.evaluate('cliff', lambda *seen: 0, episodes=10**9)",
        "while True: hexgym.solve('duel:brute,brute', max_states=6 * 10**7)",
        "while True: hexgym.Env('duel:brute,brute', opponent='optimal:60000000')",
    ],
)
def test_long_calls_answer_ctrl_c(call, tmp_path):
    # A shell's background job starts with the signal ignored.
    text = "import signal, sys, hexgym\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
    text += f"print(flush=True)\ntry:\n    {call}\nexcept KeyboardInterrupt:\n    sys.exit(7)"
    with subprocess.Popen([sys.executable, "-c", text, tmp_path], stdout=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            time.sleep(0.5)
            child.send_signal(signal.SIGINT)
            assert child.wait(timeout=20) == 7
        finally:
            child.kill()


def test_the_installed_command_trains_outside_the_checkout(tmp_path):
    program = Path(sys.executable).with_name("hexgym")
    run = [program, "train", "first-duel", "--set", "episodes=1000"]
    subprocess.run(run, cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "out/seed-0/mind.json").exists()
    assert subprocess.run([program, "eval", "chess", "random"], check=False).returncode == 2


def test_examples(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(os.environ, "MPLBACKEND", "agg")
    for name in ("pettingzoo_loop.py", "plot_curves.py"):
        runpy.run_path(Path(__file__).parents[1] / "examples" / name)
    assert capsys.readouterr().out.count("ends with") == 3
    assert (tmp_path / "curves.png").stat().st_size > 0
