"""hexgym's commands as functions. They call the same library, so the results match."""

import csv
import json
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexgym._fingerprint import fingerprint
from hexgym._native import InputError, Library, Mind
from hexgym._options import DUEL, MindLike, Name, path_text, whole


class _Call:
    """One call's changes to settings, and the names that its Python minds go by."""

    def __init__(self) -> None:
        self._changes: list[tuple[str, str]] = []
        self._minds: dict[str, object] = {}

    def name(self, mind: MindLike) -> str:
        if isinstance(mind, str | os.PathLike):
            return os.fspath(mind)
        if not callable(mind):
            raise TypeError(f"a mind is a name, a path, a Mind or a function, not {mind!r}")
        label = mind.name if isinstance(mind, Mind) else getattr(mind, "__name__", "function")
        name = "python-" + re.sub(r"\W+", "-", label).strip("-")
        while self._minds.setdefault(name, mind) is not mind:
            name += "+"
        return name

    def change(self, settings: Mapping[str, Any] | None) -> None:
        def plain(value: Any) -> Any:
            if isinstance(value, np.generic | np.ndarray):
                return value.tolist()
            if callable(value) or isinstance(value, os.PathLike):
                # A stored mind goes by its path, so that the experiment keeps a copy of it.
                if isinstance(value, Mind) and (
                    os.sep not in value.name or os.path.exists(value.name)
                ):
                    return value.name
                return self.name(value)
            raise TypeError(f"a setting cannot be {value!r}")

        for key, value in (settings or {}).items():
            try:
                self._changes.append((str(key), json.dumps(value, default=plain)))
            except (TypeError, ValueError) as error:
                raise type(error)(f"{key}: {error}") from None

    def library(
        self, threads: int | None, identify: Callable[[Any], str] = lambda _: ""
    ) -> Library:
        minds = {name: (mind, identify(mind)) for name, mind in self._minds.items()}
        return Library(_optional("threads", threads), minds, self._changes)


def _count(what: str, number: Any) -> int:
    """A count, which may be written as a float, such as 1e6."""
    try:
        count = int(number)
        if float(count) == float(number) and 0 <= count < 2**64:
            return count
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{what} is {number!r}; it must be a whole number, from 0 up to 64 bits")


def _optional(what: str, number: Any) -> int | None:
    return None if number is None else _count(what, number)


class _Scratch:
    """A folder that is deleted with this object, without the warning of `TemporaryDirectory`."""

    def __init__(self, files: Mapping[Path, bytes] | None = None) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="hexgym-"))
        weakref.finalize(self, _remove, self.path, os.getpid())
        for name, contents in (files or {}).items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(contents)

    def __reduce__(self) -> tuple[Any, ...]:
        files = (path for path in self.path.rglob("*") if path.is_file())
        return _Scratch, ({path.relative_to(self.path): path.read_bytes() for path in files},)


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


@dataclass(frozen=True)
class Training:
    """The result of `train`."""

    value: float
    """The last evaluation's value, as a mean over the seeds."""
    values: list[float]
    """The last evaluation's value for each seed."""
    curves: dict[str, NDArray[Any]] = field(repr=False)
    """The columns of `curves.csv`, as `pandas.DataFrame` takes them."""
    _folder: Path | _Scratch = field(repr=False, compare=False)

    @property
    def out(self) -> Path:
        """The experiment's folder. If `train` was given none, it lasts as long as this object."""
        return self._folder if isinstance(self._folder, Path) else self._folder.path / "out"

    def mind(self, seed: int = 0, game: Name | None = None, seat: str | int = 0) -> Mind:
        """The mind that one seed trained; see `load_mind`."""
        return load_mind(self.out / f"seed-{seed}", game, seat)


def train(
    experiment: Name | Mapping[str, Any],
    out: Name | None = None,
    *,
    seeds: int | None = None,
    threads: int | None = None,
    set: Mapping[str, Any] | None = None,
) -> Training:
    """Train an experiment: a built-in, a file, or a mapping with a file's keys.

    `set` overrides settings by dotted keys, as in `{"trainer.kind": "sarsa"}`.
    Training again with the same `out` resumes the run.
    """
    temporary = _Scratch()
    folder = temporary.path / "out" if out is None else Path(path_text("out", out))
    call = _Call()
    if isinstance(experiment, Mapping):
        call.change(experiment)
        experiment = temporary.path / "experiment"
        experiment.touch()
    call.change(set)
    # Fingerprints are needed to check that a resumed run has the same minds.
    library, file = call.library(threads, fingerprint), path_text("experiment", experiment)
    value, values = library.train(file, str(folder), _optional("seeds", seeds))
    curves = _read_curves(folder / "curves.csv")
    return Training(value, values, curves, temporary if out is None else folder)


def _read_curves(path: Path) -> dict[str, NDArray[Any]]:
    def numbers(cells: list[str]) -> NDArray[Any]:
        counts = all(cell.isdigit() for cell in cells)
        return np.array([cell or "nan" for cell in cells], int if counts else float)

    with path.open(newline="") as file:
        return {name: numbers(cells) for name, *cells in zip(*csv.reader(file), strict=True)}


def evaluate(
    game: Name,
    *minds: MindLike,
    episodes: int = 10_000,
    seed: int = 0,
    swap: bool = False,
    threads: int | None = None,
    set: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Play one mind for each faction. The result is that of `hexgym eval --json`."""
    call = _Call()
    call.change(set)
    names = [call.name(mind) for mind in minds]
    episodes, seed = _count("episodes", episodes), _count("seed", seed)
    return call.library(threads).evaluate(
        path_text("game", game), names, episodes, seed, bool(swap)
    )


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
    call = _Call()
    sides = [None if side is None else call.name(side) for side in (mind, against)]
    call.change(set)
    seat, max_states = None if seat is None else str(seat), _optional("max_states", max_states)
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
    call = _Call()
    name = None if mind is None else call.name(mind)
    others = (
        against if isinstance(against, Sequence) and not isinstance(against, str) else [against]
    )
    panel = [call.name(other) for other in others]
    call.change(set)
    return call.library(threads, fingerprint).audit(
        path_text("game", game),
        name,
        [_optional("budget", budget), _optional("episodes", episodes)],
        _count("seed", seed),
        None if seat is None else str(seat),
        panel,
        None if out is None else path_text("out", out),
    )


def load_mind(name: Name, game: Name | None = None, seat: str | int = 0, *, seed: int = 0) -> Mind:
    """Load a mind (a policy) from a built-in name, a mind file or a run's folder.

    The result can be passed wherever a mind is accepted. Given a `game`, it can also be called
    with an observation and an action mask, and returns an action for the faction `seat`.
    """
    game = None if game is None else path_text("game", game)
    return Mind(path_text("a mind", name), game, seat, whole("seed", seed), None)


def games() -> list[str]:
    """The name of each built-in game. The duel is listed as one between two soldiers."""
    return [DUEL if name.startswith("duel:") else name for name in Library.games()]


def describe(game: Name) -> dict[str, Any]:
    """A game's factions, agents, senses and actions, as `hexgym describe --json` gives them."""
    return Library.describe(path_text("game", game))
