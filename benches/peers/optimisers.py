"""The evaluations that reference optimisers need on three test functions, as CSV.

hexgym's optimisers are tested against this output: trainers/tests/data/optimisers.csv.
"""

import contextlib
import statistics
from collections.abc import Callable
from typing import Any

import cma
import numpy as np
import scipy.optimize
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.optimize import minimize
from pymoo.problems.functional import FunctionalProblem

Function = Callable[[Any], float]

RUNS = 21
BUDGET = 200_000
# Every search starts around this point with this spread, which leaves the minimum off centre.
START, SPREAD = 1.5, 2.0
HALF_WIDTH = SPREAD * 3**0.5

FUNCTIONS: dict[str, Function] = {
    "sphere": lambda x: float(x @ x),
    "rosenbrock": lambda x: float(scipy.optimize.rosen(x)),
    "rastrigin": lambda x: float(np.sum(x * x + 10 - 10 * np.cos(2 * np.pi * x))),
}


class Done(Exception):
    """The target is reached, or the budget is spent."""


def cma_es(
    function: Function, size: int, population: int, seed: int, diagonal: bool = False
) -> None:
    options = {"popsize": population, "seed": seed + 1, "verbose": -9, "CMA_diagonal": diagonal}
    cma.CMAEvolutionStrategy([START] * size, SPREAD, options).optimize(function)


def diagonal(function: Function, size: int, population: int, seed: int) -> None:
    cma_es(function, size, population, seed, diagonal=True)


def differential(function: Function, size: int, population: int, seed: int) -> None:
    first = np.random.default_rng(seed).normal(START, SPREAD, (population, size))
    scipy.optimize.differential_evolution(
        function,
        [(-100, 100)] * size,
        strategy="rand1bin",
        mutation=(0.5, 1),
        recombination=0.9,
        init=first,
        updating="deferred",
        tol=0,
        maxiter=BUDGET,
        polish=False,
        rng=seed,
    )


def genetic(function: Function, size: int, population: int, seed: int) -> None:
    problem = FunctionalProblem(size, function, xl=START - HALF_WIDTH, xu=START + HALF_WIDTH)
    minimize(problem, GA(pop_size=population), ("n_eval", BUDGET), seed=seed)


# The optimiser, its reference, and for each function the dimensions, population and target.
# pycma's diagonal form stalls on the Rosenbrock function, so that is no yardstick.
CASES: list[tuple[str, Callable[..., None], list[tuple[int, int, float] | None]]] = [
    ("cma-es", cma_es, [(10, 10, 1e-8), (10, 10, 1e-8), (5, 200, 1e-8)]),
    ("cma-es-diagonal", diagonal, [(40, 15, 1e-8), None, (5, 200, 1e-8)]),
    ("differential-evolution", differential, [(10, 40, 1e-8), (5, 40, 1e-8), (5, 40, 1e-8)]),
    ("genetic", genetic, [(10, 100, 1e-3), (2, 100, 1e-3), (5, 100, 1e-3)]),
]


def evaluations(
    search: Callable[..., None], name: str, case: tuple[int, int, float], seed: int
) -> float:
    size, population, target = case
    count, reached = 0, False

    def counted(x: Any) -> float:
        nonlocal count, reached
        value = FUNCTIONS[name](np.asarray(x))
        count, reached = count + 1, value < target
        if reached or count == BUDGET:
            raise Done
        return value

    with contextlib.suppress(Done):
        search(counted, size, population, seed)
    return count if reached else float("inf")


def main() -> None:
    print("optimiser,function,dimensions,population,target,median_evaluations")
    for optimiser, search, cases in CASES:
        for name, case in zip(FUNCTIONS, cases, strict=True):
            if case is None:
                continue
            median = statistics.median(
                evaluations(search, name, case, seed) for seed in range(RUNS)
            )
            print(optimiser, name, *case, median, sep=",", flush=True)


if __name__ == "__main__":
    main()
