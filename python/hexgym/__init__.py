"""hexgym's games as Gymnasium and PettingZoo environments, with functions to train and solve."""

from importlib.metadata import version

from hexgym._aec import AECEnv
from hexgym._analysis import audit, describe, evaluate, games, report, solve, tournament
from hexgym._commands import Training, load_mind, sweep, train
from hexgym._native import IllegalActionError, InputError, Mind
from hexgym._parallel import ParallelEnv
from hexgym._parallel_vector import ParallelVectorEnv
from hexgym._policy import Policy
from hexgym._recording import record
from hexgym._registration import register_built_in_games
from hexgym._single import Env
from hexgym._vector import VectorEnv

__version__ = version("hexgym")

__all__ = [
    "AECEnv",
    "Env",
    "IllegalActionError",
    "InputError",
    "Mind",
    "ParallelEnv",
    "ParallelVectorEnv",
    "Policy",
    "Training",
    "VectorEnv",
    "audit",
    "describe",
    "evaluate",
    "games",
    "load_mind",
    "record",
    "report",
    "solve",
    "sweep",
    "tournament",
    "train",
]

register_built_in_games()
del register_built_in_games, version
