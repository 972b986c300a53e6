"""Hashes a Python mind by its contents, so that a run resumes only with the same minds."""

import functools
import hashlib
import types
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

import numpy as np

from hexgym._native import Mind

# An object more than this many references away from the mind is hashed by its type alone.
_MOST_DEPTH = 12


def fingerprint(mind: object) -> str:
    """A hash of a function's code, and of the values that it holds or names."""
    digest = hashlib.blake2b(digest_size=8)
    for part in _parts(mind, {}, 0, getattr(mind, "__module__", None)):
        digest.update(part if isinstance(part, bytes) else part.encode(errors="replace"))
        digest.update(b"\0")
    return digest.hexdigest()


def _parts(
    value: Any, seen: dict[int, object], depth: int, home: str | None
) -> Iterator[str | bytes]:
    """Yield the pieces of `value` to hash. `home` is the name of the mind's module.

    `seen` keeps the visited objects alive, so that Python cannot reuse their ids.
    """
    if value is None or isinstance(
        value, int | float | complex | str | bytes | np.generic | PurePath
    ):
        yield repr(value)
    elif isinstance(value, Mind):
        yield value._contents
    elif isinstance(value, np.ndarray) and value.dtype != object:
        yield from (f"{value.dtype}{value.shape}", value.tobytes())
    elif isinstance(value, set | frozenset):
        yield from sorted(map(fingerprint, value))
    else:
        yield type(value).__qualname__
        if id(value) not in seen and depth < _MOST_DEPTH:
            # Tuples are not tracked, since equal constant tuples may or may not be one object.
            if not isinstance(value, tuple):
                seen[id(value)] = value
            for inner in _contents(value, home):
                yield from _parts(inner, seen, depth + 1, home)


def _contents(value: Any, home: str | None) -> list[Any]:
    if isinstance(value, types.ModuleType):
        return [value.__name__]
    if isinstance(value, type | types.BuiltinFunctionType):
        return [value.__qualname__]
    if isinstance(value, types.CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, types.FunctionType):
        # Another module's globals are a library's own state, such as its caches.
        names = sorted(_names(value.__code__)) if value.__module__ == home else []
        named = [value.__globals__[name] for name in names if name in value.__globals__]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, value.__closure__, named]
    if isinstance(value, types.CellType):
        try:
            return [value.cell_contents]
        except ValueError:  # The variable has not been assigned yet.
            return []
    if isinstance(value, types.MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, Mapping):
        return [part for entry in value.items() for part in entry]
    if isinstance(value, list | tuple):
        return list(value)
    if hasattr(value, "tolist"):
        return [value.tolist()]
    methods = [
        method for method in vars(type(value)).values() if isinstance(method, types.FunctionType)
    ]
    own_methods = [method for method in methods if method.__module__ == home]
    # A model is hashed by its weights, since its other attributes hold logs and timers that change.
    for weights in ("state_dict", "get_parameters"):
        if callable(getattr(value, weights, None)):
            return [getattr(value, weights)(), own_methods]
    return [getattr(value, "__dict__", None), own_methods]


def _names(code: types.CodeType) -> set[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, types.CodeType))
    return set(code.co_names).union(*map(_names, inner))
