"""Measures whether the mechanics of examples/warband change who wins, and are used when trained.

Usage: mechanics.py HEXGYM [outcomes] [use]
"""

import json
import math
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "warband"
EPISODES = 10_000
REPLAYS = 300
# A difference counts if it is this many standard errors.
ERRORS = 4


class Mechanic(NamedTuple):
    name: str
    scenario: str
    file: str
    # The text that is cut from the file to switch the mechanic off.
    pattern: str


MECHANICS = [
    Mechanic("bonus", "ambush", "units/spearman.toml", r"bonus = .*\n"),
    Mechanic("after_move", "ambush", "units/cavalry.toml", r"after_move = .*\n"),
    Mechanic("area", "ambush", "units/mage.toml", r"area = .*\n"),
    Mechanic("min_range", "ambush", "units/archer.toml", r"min_range = .*\n"),
    Mechanic("cooldown", "ambush", "units/mage.toml", r"cooldown = .*\n"),
    Mechanic("below_hp", "crypt", "units/lich.toml", r"below_hp = .*\n"),
    Mechanic("poison", "crypt", "units/lich.toml", r"effect = .* hp = -.*\n"),
    Mechanic("regeneration", "crypt", "units/lich.toml", r'\[\[action\]\]\nname = "knit"\n(.+\n)+'),
    Mechanic("cures", "crypt", "units/healer.toml", r"cures = .*\n"),
    Mechanic("slay", "crypt", "crypt.toml", r"objective = .*\n"),
]


class Experiment(NamedTuple):
    file: str
    scenario: str
    seat: str
    # The names, among those that `count` gives, of the mechanics that this seat can use.
    uses: list[str]


EXPERIMENTS = [
    Experiment("train-player", "ambush", "player", ["bonus", "min_range"]),
    Experiment("train-enemy", "ambush", "enemy", ["after_move", "area", "cooldown"]),
    Experiment("train-slayers", "crypt", "player", ["cures", "slay"]),
    Experiment("train-boss", "crypt", "enemy", ["below_hp", "poison", "regeneration"]),
]


def run(hexgym: str, *words: object) -> dict[str, Any]:
    result: dict[str, Any] = json.loads(
        subprocess.check_output([hexgym, *map(str, words), "--json"])
    )
    return result


def mean_and_error(values: list[int]) -> tuple[float, float]:
    mean = sum(values) / len(values)
    return mean, math.sqrt(sum((value - mean) ** 2 for value in values)) / len(values)


def player_wins(hexgym: str, scenario: Path) -> tuple[float, float]:
    wins = run(hexgym, "eval", scenario, "veteran", "veteran", "--episodes", EPISODES)["wins"]
    return mean_and_error([1] * wins + [0] * (EPISODES - wins))


def outcomes(hexgym: str) -> Iterator[tuple[bool, str]]:
    """Plays veteran against itself with each mechanic on and off."""
    on = {name: player_wins(hexgym, EXAMPLE / f"{name}.toml") for name in ["ambush", "crypt"]}
    for mechanic in MECHANICS:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(shutil.copytree(EXAMPLE, Path(folder, "warband")))
            text, cuts = re.subn(mechanic.pattern, "", (copy / mechanic.file).read_text())
            if cuts == 0:
                sys.exit(f"{mechanic.file} no longer has {mechanic.name}")
            (copy / mechanic.file).write_text(text)
            off, off_error = player_wins(hexgym, copy / f"{mechanic.scenario}.toml")
        share, error = on[mechanic.scenario]
        yield (
            abs(share - off) > ERRORS * math.hypot(error, off_error),
            f"{mechanic.name} in {mechanic.scenario}: the player wins {share:.1%} with it, {off:.1%} without",
        )


def count(replay: dict[str, Any], seat: str) -> Counter[str]:
    """How often one side of a replay got the good of each mechanic."""
    agents, actions = replay["names"]["agents"], replay["names"]["actions"]["combatant"]
    counts: Counter[str] = Counter()
    # For each agent whose last action was an area attack, how many foes that has been rolled against.
    rolled: dict[int, int] = {}
    for _, event in (entry for step in replay["steps"] for entry in step["events"]):
        kind, agent = event["event"], event["agent"]
        is_own = agents[agent].startswith("player") == (seat == "player")
        action = actions[event["action"]] if "action" in event else ""
        if kind == "poisoned" and not is_own:
            counts["poison"] += event["hp"]
        elif not is_own:
            continue
        elif kind == "declared":
            rolled.pop(agent, None)
        elif kind == "burst":
            rolled[agent] = 0
            counts["below_hp"] += action == "nova"
        elif kind in ("struck", "missed"):
            if agent in rolled:
                counts["area"] += rolled[agent] > 0
                rolled[agent] += 1
            counts["min_range"] += "archer" in agents[agent] and event.get("damage", 0) > 3
            counts["slay"] += event.get("damage", 0) * (agents[event["target"]] == "lich-king")
        else:
            counts["bonus"] += kind == "favoured"
            counts["after_move"] += kind == "charged"
            counts["cooldown"] += kind == "cooling"
            counts["cures"] += kind == "cured"
            counts["regeneration"] += event["hp"] if kind == "regenerated" else 0
    return counts


def watch(hexgym: str, experiment: Experiment, mind: object) -> tuple[float, list[Counter[str]]]:
    """The value of `mind` against veteran, and its counts in each battle."""
    is_first = experiment.seat == "player"
    minds = [mind, "veteran"] if is_first else ["veteran", mind]
    with tempfile.TemporaryDirectory() as folder:
        scenario, kept = EXAMPLE / f"{experiment.scenario}.toml", Path(folder, "replays")
        value = run(hexgym, "eval", scenario, *minds, "--episodes", REPLAYS, "--replays", kept)[
            "value"
        ]
        replays = (json.loads(path.read_text()) for path in sorted(kept.glob("*.json")))
        counts = [count(replay, experiment.seat) for replay in replays if "steps" in replay]
    return value if is_first else -value, counts


def use(hexgym: str) -> Iterator[tuple[bool, str]]:
    """Trains each experiment, and compares how often its mind uses each mechanic with how often random play does."""
    for experiment in EXPERIMENTS:
        with tempfile.TemporaryDirectory() as folder:
            run(hexgym, "train", EXAMPLE / f"{experiment.file}.toml", "--out", f"{folder}/out")
            minds = [f"{folder}/out/seed-0", "veteran", "random"]
            trained, veteran, random = (watch(hexgym, experiment, mind) for mind in minds)
        yield (
            trained[0] > veteran[0],
            f"{experiment.file}: value {trained[0]:+.2f}, where veteran has {veteran[0]:+.2f}",
        )
        for name in experiment.uses:
            (own, error), (scripted, _), (chance, chance_error) = (
                mean_and_error([battle[name] for battle in counts])
                for _, counts in (trained, veteran, random)
            )
            yield (
                own - chance > ERRORS * math.hypot(error, chance_error),
                f"  {name} in each battle: trained {own:.2f}, veteran {scripted:.2f}, random {chance:.2f}",
            )


def main() -> int:
    hexgym, *parts = sys.argv[1:]
    known = {"outcomes": outcomes, "use": use}
    if not set(known).issuperset(parts):
        sys.exit(f"the parts are {', '.join(known)}")
    failures = 0
    for part in parts or known:
        for holds, words in known[part](hexgym):
            failures += not holds
            print(f"{'ok  ' if holds else 'FAIL'} {words}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
