"""Exported networks and test vectors, against ONNX's own checker and runtime."""

import json
import os
import subprocess
from itertools import pairwise

import numpy as np
import pytest

import hexgym
from common import DUEL, command

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")
DECISIONS = int(os.environ.get("HEXGYM_DECISIONS", "1500"))


def vectors(file):
    with file.open() as lines:
        header = json.loads(next(lines))
        columns = {}
        for line in lines:
            for key, value in json.loads(line).items():
                columns.setdefault(key, []).append(np.asarray(value, np.float32))
    return header, {key: np.array(column) for key, column in columns.items()}


def check(folder, mind, *options):
    """Exports the mind, and holds the model's policy to the mind's own in real decisions."""
    model, file = folder / "policy.onnx", folder / "vectors.jsonl"
    command("export", mind, "--onnx", model, "--vectors", file, "--decisions", DECISIONS, *options)
    onnx.checker.check_model(model, full_check=True)
    header, rows = vectors(file)
    session = onnxruntime.InferenceSession(model)
    about = json.loads(session.get_modelmeta().custom_metadata_map["hexgym"])
    assert about["actions"] == header["actions"]
    action, probabilities, logits = session.run(
        None, {key: rows[key] for key in ("observation", "mask")}
    )
    assert len(action) == DECISIONS
    assert rows["mask"][np.arange(DECISIONS), action].all()
    # Rounding may break a near tie either way.
    second, first = np.sort(logits)[:, -2:].T
    is_clear = (first - second > 1e-4) | (first == second) | about["draw"]
    assert is_clear.mean() > 0.99
    np.testing.assert_allclose(probabilities[is_clear], rows["probabilities"][is_clear], atol=1e-4)
    if not about["draw"]:
        assert (action == rows["action"])[is_clear & (first > second)].all()


@pytest.mark.parametrize(
    "arguments",
    [["ppo-duel"], ["ppo-3v3"], ["ppo-10v10"], ["ppo-duel", "--game", "duel:soldier,brute"]],
    ids=" ".join,
)
def test_a_built_in_network_plays_the_same_in_onnx_runtime(tmp_path, arguments):
    check(tmp_path, *arguments)


@pytest.mark.parametrize("seed", range(6))
def test_a_random_network_with_every_kind_of_input_plays_the_same(tmp_path, seed):
    rng = np.random.default_rng(seed)
    inputs = [
        {"sense": "foe.action", "names": ["rest", "(free)", "slash", "cleave"]},
        {"sense": "hp", "centre": rng.uniform(0, 20), "scale": rng.uniform(-0.2, 0.2)},
        {"sense": "foe.hp", "edges": sorted(rng.choice(20, 3, replace=False).astype(float))},
        {"sense": "fp", "edges": [2.5]},
        {"sense": "fp", "centre": 3.0, "scale": 0.5},
    ]
    actions = rng.permutation(["jab", "slash", "smash", "parry", "rest"])[: 2 + seed % 4].tolist()
    widths = [12, *rng.integers(4, 20, seed % 3), len(actions)]
    layers = [
        {"weights": rng.normal(size=shape).tolist(), "biases": rng.normal(size=shape[1]).tolist()}
        for shape in pairwise(widths)
    ]
    mind = {"format": "hexgym-mind", "version": 1, "kind": "network", "game": DUEL}
    mind |= {"game_version": 1, "role": "combatant", "draw": seed % 2 == 0}
    (tmp_path / "mind.json").write_text(
        json.dumps(mind | {"inputs": inputs, "actions": actions, "layers": layers})
    )
    check(tmp_path, tmp_path / "mind.json")


def test_a_model_plays_in_the_gym_as_it_is(tmp_path):
    command("export", "ppo-duel", "--onnx", tmp_path / "policy.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "policy.onnx")
    env, wins = hexgym.Env(DUEL, opponent="random", strict=True), 0
    for seed in range(50):
        (observation, info), over = env.reset(seed=seed), False
        while not over:
            inputs = {
                "observation": observation[None],
                "mask": info["action_mask"][None].astype(np.float32),
            }
            observation, reward, terminated, truncated, info = env.step(
                session.run(["action"], inputs)[0][0]
            )
            over = terminated or truncated
        wins += reward > 0
    assert wins >= 45


def test_any_mind_has_vectors_and_only_a_network_has_a_model(tmp_path):
    file = tmp_path / "vectors.jsonl"
    command("export", "prefer:slash,rest", "--game", DUEL, "--vectors", file, "--decisions", 200)
    header, rows = vectors(file)
    slash, rest = map(header["actions"].index, ("slash", "rest"))
    assert (rows["action"] == np.where(rows["mask"][:, slash], slash, rest)).all()
    assert rows["senses"][0, header["senses"].index("hp")] == 20
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        command("export", "veteran", "--game", DUEL, "--onnx", tmp_path / "policy.onnx")
    assert "not one network" in refusal.value.stderr
