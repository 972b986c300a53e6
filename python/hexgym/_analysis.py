"""The commands that score, solve, describe and report, as functions."""

from collections.abc import Mapping, Sequence
from typing import Any

from hexgym._call import Call, count, optional, optional_path
from hexgym._fingerprint import fingerprint
from hexgym._native import Library
from hexgym._options import DUEL, MindLike, Name, path_text


def evaluate(
    game: Name,
    *minds: MindLike,
    episodes: int = 10_000,
    seed: int = 0,
    swap: bool = False,
    against: MindLike | Sequence[MindLike] = (),
    out: Name | None = None,
    threads: int | None = None,
    set: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Play one mind for each faction. The result is that of `hexgym eval --json`.

    The folder of an experiment or a sweep stands for all its runs, which are pooled by method.
    With `against`, each of `minds` is scored against each of those opponents.
    """
    call = Call()
    call.change(set)
    names, opponents = call.names(minds), call.names(against)
    counts = [count("episodes", episodes), count("seed", seed)]
    return call.library(threads).evaluate(
        path_text("game", game), names, counts, bool(swap), opponents, optional_path("out", out)
    )


def tournament(
    game: Name,
    *minds: MindLike,
    episodes: int = 1_000,
    seed: int = 0,
    out: Name | None = None,
    threads: int | None = None,
    set: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Play every mind against every other. The result is that of `hexgym tournament --json`.

    The folder of an experiment or a sweep enters each of its methods, with all their seeds.
    """
    call = Call()
    call.change(set)
    names, counts = call.names(minds), [count("episodes", episodes), count("seed", seed)]
    return call.library(threads, fingerprint).tournament(
        path_text("game", game), names, counts, optional_path("out", out)
    )


def report(
    *folders: Name,
    out: Name | None = None,
    metric: str | None = None,
    names: Sequence[str] = (),
    title: str | None = None,
    seconds: bool = False,
    threads: int | None = None,
) -> dict[str, Any]:
    """Write figures, tables and a web page. The result is that of `hexgym report --json`."""
    paths, library = (
        [path_text("each folder", folder) for folder in folders],
        Call().library(threads),
    )
    return library.report(paths, optional_path("out", out), [metric, title], names, bool(seconds))


def solve(
    game: Name,
    mind: MindLike | None = None,
    against: MindLike | None = None,
    *,
    seat: str | None = None,
    max_states: int | None = None,
    threads: int | None = None,
    set: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Solve a game exactly. The result is that of `hexgym solve --json`.

    Given `mind` without `against`, the result has that mind's `exploitability`.
    """
    call = Call()
    sides = [None if side is None else call.name(side) for side in (mind, against)]
    call.change(set)
    seat, max_states = None if seat is None else str(seat), optional("max_states", max_states)
    return call.library(threads).solve(path_text("game", game), sides, seat, max_states)


def audit(
    game: Name,
    mind: MindLike | None = None,
    *,
    budget: int | None = None,
    episodes: int | None = None,
    seed: int = 0,
    seat: str | None = None,
    against: MindLike | Sequence[MindLike] = (),
    out: Name | None = None,
    threads: int | None = None,
    set: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Audit a mind, or with no mind the game itself. The result is that of `hexgym audit --json`.

    The audit writes its exploiters and a replay to `out`, or else to a folder in `audits`.
    Calling it again with the same arguments resumes it.
    """
    call = Call()
    name = None if mind is None else call.name(mind)
    panel = call.names(against)
    call.change(set)
    return call.library(threads, fingerprint).audit(
        path_text("game", game),
        name,
        [optional("budget", budget), optional("episodes", episodes)],
        count("seed", seed),
        None if seat is None else str(seat),
        panel,
        optional_path("out", out),
    )


def games() -> list[str]:
    """The name of each built-in game. The duel is listed as one between two soldiers."""
    return [DUEL if name.startswith("duel:") else name for name in Library.games()]


def describe(game: Name) -> dict[str, Any]:
    """A game's factions, agents, senses and actions, as `hexgym describe --json` gives them."""
    return Library.describe(path_text("game", game))
