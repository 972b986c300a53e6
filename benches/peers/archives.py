"""What pyribs finds on the linear projection benchmarks (Fontaine et al., 2020), as CSV.

hexgym's MAP-Elites is tested against this output: trainers/tests/data/archives.csv.
"""

import statistics
from typing import Any

import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import EvolutionStrategyEmitter, GaussianEmitter, IsoLineEmitter
from ribs.schedulers import Scheduler

RUNS = 3
GENERATIONS, EMITTERS, BATCH = 180, 15, 37
BOUND, OPTIMUM, STEP = 5.12, 2.048, 0.5
BINS = 100


def cost(function: str, x: Any) -> Any:
    shifted = x - OPTIMUM
    ripples = 10 - 10 * np.cos(2 * np.pi * shifted) if function == "rastrigin" else 0
    return np.sum(shifted * shifted + ripples, axis=-1)


def emitter(algorithm: str, archive: Any, seed: int) -> Any:
    """Each has the settings of pyribs' own example for these benchmarks."""
    shared = {"x0": np.zeros(archive.solution_dim), "batch_size": BATCH, "seed": seed}
    if algorithm == "map-elites":
        return GaussianEmitter(archive, sigma=STEP, **shared)
    if algorithm == "map-elites-line":
        return IsoLineEmitter(archive, iso_sigma=STEP, line_sigma=0.2, **shared)
    return EvolutionStrategyEmitter(archive, sigma0=STEP, ranker="2imp", **shared)


def search(algorithm: str, function: str, size: int, seed: int) -> tuple[float, float]:
    """The share of cells that are filled, and the QD score per cell, both in percent."""
    reach = BOUND * size / 2
    archive = GridArchive(
        solution_dim=size, dims=(BINS, BINS), ranges=[(-reach, reach)] * 2, seed=seed
    )
    seeds = range(EMITTERS * seed, EMITTERS * (seed + 1))
    scheduler = Scheduler(archive, [emitter(algorithm, archive, own) for own in seeds])
    worst = cost(function, np.full(size, -BOUND))
    for _ in range(GENERATIONS):
        x = scheduler.ask()
        folded = np.divide(BOUND, x, out=x.copy(), where=np.abs(x) > BOUND)
        scheduler.tell(100 * (1 - cost(function, x) / worst), folded.reshape(len(x), 2, -1).sum(2))
    scores = np.maximum(archive.data("objective"), 0)
    return 100 * len(scores) / BINS**2, scores.sum() / BINS**2


def main() -> None:
    print("algorithm,function,dimensions,evaluations,coverage,qd_score")
    for algorithm in ["map-elites", "map-elites-line", "cma-me"]:
        for function, size in [("sphere", 20), ("sphere", 100), ("rastrigin", 20)]:
            runs = [search(algorithm, function, size, seed) for seed in range(RUNS)]
            means = [f"{statistics.mean(figures):.2f}" for figures in zip(*runs, strict=True)]
            print(algorithm, function, size, GENERATIONS * EMITTERS * BATCH, *means, sep=",")


if __name__ == "__main__":
    main()
