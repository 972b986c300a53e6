"""A mind's play as a data set, for imitation and offline learning."""

from typing import Any, Unpack

from numpy.typing import NDArray

from hexgym import _native
from hexgym import _options as shared
from hexgym._call import count
from hexgym._options import Games, MindLike, Options


def record(
    game: Games, mind: MindLike, episodes: int = 100, *, seed: int = 0, **options: Unpack[Options]
) -> dict[str, NDArray[Any]]:
    """Have `mind` play in the caller's place, and return arrays with a row for each decision.

    It takes an environment's keywords, and plays the episodes that `evaluate` would. The rows are
    in order of episode, then agent, then time, so each agent's trajectory is in one piece.
    """
    setup = shared.make_setup(game, options)
    shared.one_role(setup)
    return _native.record(setup, mind, count("episodes", episodes), count("seed", seed))
