"""Checks that self-play settles, that leagues and `master` hold up, and how much an audit finds.

Usage: robust.py HEXGYM [CHECK...]
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

Verdict = tuple[bool, str]

DUEL = "duel:soldier,soldier"
# The trained duellists of the calibration, each with its trainer, opponent and episodes.
DUELLISTS = [
    ("q-learning", "prefer:slash,rest", 1_000_000),
    ("wolf-phc", "self", 1_000_000),
    ("ppo", "self", 50_000),
]


class Hexgym:
    def __init__(self, program: str, folder: Path) -> None:
        self.program, self.folder = Path(program).resolve(), folder

    def run(self, *arguments: object) -> Any:
        command = [str(self.program), *map(str, arguments), "--json"]
        return json.loads(subprocess.check_output(command, cwd=self.folder))

    def train(self, game: str, kind: str, opponent: str, episodes: int, seed: int = 0) -> str:
        """Trains on the defaults, and returns the mind's path."""
        name = f"{kind}-against-{opponent}-{episodes}-{seed}"
        (self.folder / f"{name}.toml").write_text(
            f'game = "{game}"\nopponent = "{opponent}"\nepisodes = {episodes}\nseed = {seed}\n'
            f'trainer.kind = "{kind}"\nevaluation = {{ every = {episodes}, episodes = 200 }}\n'
        )
        self.run("train", f"{name}.toml", "--out", name)
        return f"{name}/seed-0"

    def panel(self, game: str, mind: str) -> dict[str, dict[str, float]]:
        """The mind's results in 1,000 episodes against each of an audit's panel."""
        audit = self.run("audit", game, mind, "--budget", 100, "--episodes", 1000)
        return {row["opponent"]: row for row in audit["panel"]}


def self_play(hexgym: Hexgym) -> Iterator[Verdict]:
    for seed in [1, 2, 3]:
        mind = hexgym.train(DUEL, "ppo", "self", 4_000_000, seed)
        gap = hexgym.run("solve", DUEL, "--mind", mind)["exploitability"]
        yield gap < 0.3, f"self-play with seed {seed} has an exploitability of {gap:.3f}"


def calibration(hexgym: Hexgym) -> Iterator[Verdict]:
    built_in = ["random", "brawler", "veteran", "prefer:slash,rest", "prefer:jab,rest", "ppo-duel"]
    shares = []
    for mind in [*built_in, *(hexgym.train(DUEL, *duellist) for duellist in DUELLISTS), "master"]:
        audit = hexgym.run("audit", DUEL, mind)
        found, gap = audit["exploiter"]["value"], audit["exploitability"]
        shares.append(found / gap)
        yield found < gap + 0.03, f"the exploiter of {mind} finds {found:.3f} of {gap:.3f}"
    yield mean(shares) > 0.8, f"exploiters find {mean(shares):.1%} of the gap on average"


def leagues(hexgym: Hexgym) -> Iterator[Verdict]:
    """One seed can hide what a league gains, so this judges the mean of several."""
    game = "skirmish-3v3"
    for kind in ["q-learning", "werewolf", "dynamic-scripting", "genetic"]:
        panels = [
            [
                hexgym.panel(game, hexgym.train(game, kind, opponent, 100_000, seed))
                for seed in range(4)
            ]
            for opponent in ["league", "brawler"]
        ]
        league, brawler = (
            mean(min(row["value"] for row in panel.values()) for panel in seeds) for seeds in panels
        )
        passive = min(panel["passive"]["wins"] for panel in panels[0]) / 1000
        finding = f"{kind} in a league wins {passive:.1%} against passive, and its worst value is"
        yield passive >= 0.95 and league > brawler, f"{finding} {league:+.2f}, not {brawler:+.2f}"


def master(hexgym: Hexgym) -> Iterator[Verdict]:
    for game in ["skirmish-3v3", "skirmish-10v10", "arena-5v5+test"]:
        panel = hexgym.panel(game, "master")
        passive, veteran = (panel[name]["wins"] / 1000 for name in ["passive", "veteran"])
        worst = min(row["value"] for row in panel.values())
        finding = f"in {game}, master wins {passive:.1%} against passive and {veteran:.1%}"
        holds = passive >= 0.95 and veteran >= 0.8 and worst > 0
        yield holds, f"{finding} against veteran, and its worst value is {worst:+.2f}"


def main() -> int:
    checks = {check.__name__: check for check in [master, leagues, calibration, self_play]}
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[2:] or checks:
            for holds, finding in checks[name](Hexgym(sys.argv[1], Path(folder))):
                failures += not holds
                print("ok  " if holds else "FAIL", finding, flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
