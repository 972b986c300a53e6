"""Compares hexgym's TPE with its random search and with Optuna's TPE, on three tuning problems.

usage: tuning.py HEXGYM [REPEATS [PROBLEM...]]

Every trial is one run of a hexgym sweep, whoever proposed it. A search is judged by the best score
that it saw, and by its winner's score on fresh seeds, which luck does not flatter.
"""

import csv
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import optuna

FRESH_SEEDS = 10
DUEL = {"game": "duel:soldier,soldier", "opponent": "prefer:slash,rest", "episodes": 10_000}
Range = tuple[float, float, str]

# Each problem's fixed keys, and the range of each of its trainer's settings.
PROBLEMS: dict[str, tuple[dict[str, Any], dict[str, Range]]] = {
    "q-learning": (
        DUEL | {"trainer.kind": "q-learning", "evaluation.episodes": 2000},
        {
            "alpha": (0.003, 1, "log"),
            "epsilon": (0.003, 0.8, "log"),
            "lambda": (0, 0.95, "linear"),
            "initial": (-1, 1, "linear"),
            "discount": (0.9, 1, "linear"),
            "shaping": (0, 5, "linear"),
        },
    ),
    "genetic": (
        DUEL | {"trainer.kind": "genetic", "evaluation.episodes": 2000},
        {
            "population": (8, 128, "whole"),
            "matches": (1, 32, "whole"),
            "shaping": (0, 3, "linear"),
            "step": (0.02, 5, "log"),
            "crossover": (0, 1, "linear"),
            "mutation": (0, 1, "linear"),
        },
    ),
    "table-3v3": (
        {"game": "skirmish-3v3", "opponent": "brawler", "episodes": 300}
        | {"trainer.kind": "q-learning", "trainer.otherwise": "none", "evaluation.episodes": 100},
        {
            "alpha": (0.003, 1, "log"),
            "epsilon": (0.003, 0.8, "log"),
            "lambda": (0, 0.95, "linear"),
            "initial": (-1, 1, "linear"),
            "discount": (0.8, 1, "linear"),
            "shaping": (0, 10, "linear"),
        },
    ),
}


def sweep(problem: str, seed: int, lines: list[str], seeds: int = 1) -> list[dict[str, str]]:
    """The rows of a sweep's summary, best first."""
    fixed = PROBLEMS[problem][0]
    keys = fixed | {"seed": seed, "seeds": seeds, "evaluation.every": fixed["episodes"]}
    head = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "s.toml").write_text("\n".join([*head, "[sweep]", "fresh_seeds = 0", *lines]))
        command = [sys.argv[1], "sweep", "s.toml", "--threads", "1"]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        with Path(folder, "out/summary.csv").open() as summary:
            return list(csv.DictReader(summary))


def score(problem: str, seed: int, values: dict[str, Any], seeds: int = 1) -> float:
    lines = [f"trainer.{key} = [{value}]" for key, value in values.items()]
    return float(sweep(problem, seed, lines, seeds)[0]["iqm"])


def ours(problem: str, seed: int, sampler: str, trials: int) -> tuple[float, dict[str, Any]]:
    lines, ranges = [f"sampler = '{sampler}'", f"samples = {trials}"], PROBLEMS[problem][1]
    for key, (low, high, kind) in ranges.items():
        shape = f"scale = '{'linear' if kind == 'linear' else 'log'}', whole = {json.dumps(kind == 'whole')}"
        lines.append(f"trainer.{key} = {{ from = {low}, to = {high}, {shape} }}")
    best = sweep(problem, seed, lines)[0]
    return float(best["iqm"]), {key: best[f"trainer.{key}"] for key in ranges}


def theirs(problem: str, seed: int, trials: int) -> tuple[float, dict[str, Any]]:
    """Optuna has its defaults, and hears each score before it proposes the next trial."""

    def objective(trial: Any) -> float:
        values = {
            key: trial.suggest_int(key, low, high, log=True)
            if kind == "whole"
            else trial.suggest_float(key, low, high, log=kind == "log")
            for key, (low, high, kind) in PROBLEMS[problem][1].items()
        }
        return score(problem, seed, values)

    sampler = optuna.samplers.TPESampler(seed=seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.optimize(objective, n_trials=trials)
    return study.best_value, study.best_params


def with_error(figures: list[float]) -> str:
    error = statistics.stdev(figures) / len(figures) ** 0.5
    return f"{statistics.mean(figures):.3f} ± {error:.3f}"


def compare(problem: str, repeats: int) -> None:
    searches = {
        "TPE, 100": [ours(problem, seed, "tpe", 100) for seed in range(repeats)],
        "random, 300": [ours(problem, seed, "random", 300) for seed in range(repeats)],
        f"Optuna {optuna.__version__}, 100": [
            theirs(problem, seed, 100) for seed in range(repeats)
        ],
    }
    for name, found in searches.items():
        fresh = [
            score(problem, 1000 + seed, values, FRESH_SEEDS)
            for seed, (_, values) in enumerate(found)
        ]
        print(
            f"| {problem} | {name} | {with_error([best for best, _ in found])} | {with_error(fresh)} |",
            flush=True,
        )


optuna.logging.set_verbosity(optuna.logging.WARNING)
print(
    "| problem | search and trials | best score seen | its winner on fresh seeds |\n| --- | --- | --- | --- |"
)
for name in sys.argv[3:] or PROBLEMS:
    compare(name, int(sys.argv[2]) if len(sys.argv) > 2 else 20)
