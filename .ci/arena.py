"""Checks that the arena cannot be won blind, and that PPO learns it without memorising it.

Usage: arena.py HEXGYM
"""

import csv
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

TASKS = ["3v3", "5v5", "10v10", "10v11", "20v20", "hill", "flag"]
# Each search gives every body an order of preference among its actions, and reads no sense.
BLIND_SEARCHES = {
    "cma-es": 'kind = "cma-es", otherwise = "none"',
    "genetic from brawler": 'kind = "genetic", start = "brawler", by_body = true',
}

Verdict = tuple[bool, str]


def blind(hexgym: str, folder: Path) -> Iterator[Verdict]:
    for task in TASKS:
        for index, (search, settings) in enumerate(BLIND_SEARCHES.items()):
            experiment = folder / f"blind-{task}-{index}.toml"
            experiment.write_text(
                f'game = "arena-{task}"\nopponent = "veteran"\nepisodes = 100_000\n'
                f"trainer = {{ {settings}, senses = [] }}\n"
                f'evaluation = {{ game = "arena-{task}+test", every = 100_000, episodes = 1000 }}\n'
            )
            [last] = train(hexgym, str(experiment), experiment.with_suffix(""))
            wins = last["wins"] / 1000
            yield wins < 0.15, f"a blind mind by {search} wins {wins:.1%} of arena-{task}+test"


def learned(hexgym: str, folder: Path) -> Iterator[Verdict]:
    seeds = train(hexgym, "ppo-arena", folder / "ppo-arena")
    for seed in seeds:
        own, test = seed["win_share/arena-5v5"], seed["win_share/arena-5v5+test"]
        holds = test >= 0.75 and abs(own - test) <= 0.05
        yield holds, f"PPO wins {own:.1%} of arena-5v5, and {test:.1%} of its +test"
    seeds = train(hexgym, "ppo-transfer", folder / "ppo-transfer")
    for game in ["arena-10v10+test", "arena-flag+test"]:
        wins = [seed[f"win_share/{game}"] for seed in seeds]
        shown = ", ".join(f"{share:.1%}" for share in wins)
        yield mean(wins) > 0.5, f"PPO that trained on other tasks wins {shown} of {game}"


def train(hexgym: str, experiment: str, out: Path) -> list[dict[str, float]]:
    """Returns the last point of each seed's curve."""
    subprocess.check_output([hexgym, "train", experiment, "--out", str(out), "--json"])
    with (out / "curves.csv").open() as curves:
        last = {row["seed"]: row for row in csv.DictReader(curves)}
    return [{name: float(cell or "nan") for name, cell in row.items()} for row in last.values()]


def main() -> int:
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for check in [blind, learned]:
            for holds, finding in check(sys.argv[1], Path(folder)):
                failures += not holds
                print("ok  " if holds else "FAIL", finding, flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
