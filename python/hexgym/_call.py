"""Turns the arguments of a function such as `train` into those of the native library."""

import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from hexgym._native import InputError, Library, Mind
from hexgym._options import MindLike, Name, path_text
from hexgym._policy import Policy


class Call:
    """One call's changes to settings, and the names that its Python minds go by."""

    def __init__(self) -> None:
        self._changes: list[tuple[str, str]] = []
        self._minds: dict[str, object] = {}

    def name(self, mind: MindLike) -> str:
        if isinstance(mind, str | os.PathLike):
            return os.fspath(mind)
        if not callable(mind) and not isinstance(mind, Policy):
            raise TypeError(
                f"a mind is a name, a path, a Mind, a Policy or a function, not {mind!r}"
            )
        unnamed = type(mind).__name__ if isinstance(mind, Policy) else "function"
        label = mind.name if isinstance(mind, Mind) else getattr(mind, "__name__", unnamed)
        name = "python-" + re.sub(r"\W+", "-", label).strip("-")
        while self._minds.setdefault(name, mind) is not mind:
            name += "+"
        return name

    def names(self, minds: MindLike | Sequence[MindLike]) -> list[str]:
        """The names of one mind or of several."""
        several = minds if isinstance(minds, Sequence) and not isinstance(minds, str) else [minds]
        return [self.name(mind) for mind in several]

    def change(self, settings: Mapping[str, Any] | None) -> None:
        def plain(value: Any) -> Any:
            if isinstance(value, np.generic | np.ndarray):
                return value.tolist()
            if callable(value) or isinstance(value, os.PathLike | Policy):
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
        return Library(optional("threads", threads), minds, self._changes)


def count(what: str, number: Any) -> int:
    """A count, which may be written as a float, such as 1e6."""
    try:
        whole = int(number)
        if float(whole) == float(number) and 0 <= whole < 2**64:
            return whole
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{what} is {number!r}; it must be a whole number, from 0 up to 64 bits")


def optional(what: str, number: Any) -> int | None:
    return None if number is None else count(what, number)


def optional_path(what: str, name: Name | None) -> str | None:
    return None if name is None else path_text(what, name)
