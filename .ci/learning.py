"""Trains every trainer on its defaults, and holds the mean of four seeds to a floor.

Usage: learning.py HEXGYM [PART]...
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

TABLES = ["q-learning", "sarsa", "phc", "wolf-phc", "tersq", "werewolf", "weresarsa"]
OPTIMISERS = ["genetic", "differential-evolution", "cma-es"]
FOR_BATTLES = [*TABLES, "dynamic-scripting", *OPTIMISERS, "ppo"]


class Check(NamedTuple):
    part: str
    kind: str
    game: str
    opponent: str
    episodes: int
    floor: float


def checks() -> Iterator[Check]:
    for kind in FOR_BATTLES:
        yield Check("battle", kind, "skirmish-3v3", "brawler", 50_000, 0.85)
    # Winning 95% of the fights and losing none is a value of 0.95.
    for kind in FOR_BATTLES:
        yield Check(
            "passive", kind, "hold-the-hill", "prefer:wait", 5_000 if kind == "ppo" else 1_000, 0.95
        )
    for kind in [*FOR_BATTLES, "minimax-q", "petri"]:
        yield Check("passive", kind, "duel:soldier,soldier", "prefer:rest", 20_000, 0.95)
    yield Check("duel", "q-learning", "duel:soldier,soldier", "prefer:slash,rest", 1_000_000, 0.79)


def train(hexgym: str, check: Check) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        experiment = Path(folder, "experiment.toml")
        experiment.write_text(
            f'game = "{check.game}"\nopponent = "{check.opponent}"\nepisodes = {check.episodes}\nseeds = 4\n'
            f'trainer.kind = "{check.kind}"\nevaluation.every = {check.episodes}\n'
        )
        command = [hexgym, "train", str(experiment), "--out", f"{folder}/out", "--json"]
        summary: dict[str, Any] = json.loads(subprocess.check_output(command))
        return summary


def main() -> int:
    hexgym, *parts = sys.argv[1:]
    known = {check.part for check in checks()}
    if not known.issuperset(parts):
        sys.exit(f"the parts are {', '.join(sorted(known))}")
    failures = 0
    for check in checks():
        if parts and check.part not in parts:
            continue
        summary = train(hexgym, check)
        holds = summary["value"] >= check.floor
        failures += not holds
        print(
            f"{'ok  ' if holds else 'FAIL'} {check.kind} in {check.game} against {check.opponent}:"
            f" {summary['value']:.3f}, lowest {min(summary['values']):.3f}, floor {check.floor};"
            f" {summary['untrained_seeds']} seeds kept their first mind",
            flush=True,
        )
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
