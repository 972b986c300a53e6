"""Training experiments and sweeps, and loading the minds that they give.

Stored pickles find `Training` and `_Scratch` by the name of this module.
"""

import csv
import os
import shutil
import tempfile
import warnings
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hexgym._call import Call, optional
from hexgym._fingerprint import fingerprint
from hexgym._native import Library, Mind
from hexgym._options import Name, path_text, whole

_MOST_WARNINGS = 10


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
    library, file = _open(experiment, set, threads, temporary)
    value, values = library.train(file, str(folder), optional("seeds", seeds))
    curves = _read_curves(folder / "curves.csv")
    return Training(value, values, curves, temporary if out is None else folder)


def sweep(
    experiment: Name | Mapping[str, Any],
    out: Name,
    *,
    seeds: int | None = None,
    threads: int | None = None,
    set: Mapping[str, Any] | None = None,
    shard: str | None = None,
) -> dict[str, Any]:
    """Train a sweep: a built-in, a file, or a mapping with a file's keys. Calling it again resumes.

    The result has `best`, which is the contents of `best.json`, and `ranking`, which has a dict for
    each method. Both are None while other shards have runs left. `failures` lists the runs that failed.
    """
    temporary, folder = _Scratch(), Path(path_text("out", out))
    library, file = _open(experiment, set, threads, temporary)
    result = library.sweep(file, str(folder), optional("seeds", seeds), shard)
    for failure in result["failures"][:_MOST_WARNINGS]:
        warnings.warn(f"a run failed: {failure}", stacklevel=2)
    return result | {"out": str(folder)}


def _open(
    experiment: Name | Mapping[str, Any],
    changes: Mapping[str, Any] | None,
    threads: int | None,
    temporary: _Scratch,
) -> tuple[Library, str]:
    """The library with an experiment's changes, and the name of the file that they apply to."""
    call = Call()
    if isinstance(experiment, Mapping):
        call.change(experiment)
        experiment = temporary.path / "experiment"
        experiment.touch()
    call.change(changes)
    # Fingerprints are needed to check that a resumed run has the same minds.
    return call.library(threads, fingerprint), path_text("experiment", experiment)


def _read_curves(path: Path) -> dict[str, NDArray[Any]]:
    def numbers(cells: list[str]) -> NDArray[Any]:
        counts = all(cell.isdigit() for cell in cells)
        return np.array([cell or "nan" for cell in cells], int if counts else float)

    with path.open(newline="") as file:
        return {name: numbers(cells) for name, *cells in zip(*csv.reader(file), strict=True)}


def load_mind(name: Name, game: Name | None = None, seat: str | int = 0, *, seed: int = 0) -> Mind:
    """Load a mind (a policy) from a built-in name, a mind file or a run's folder.

    The result can be passed wherever a mind is accepted. Given a `game`, it can also be called
    with an observation and an action mask, and returns an action for the faction `seat`.
    """
    game = None if game is None else path_text("game", game)
    return Mind(path_text("a mind", name), game, seat, whole("seed", seed), None)
