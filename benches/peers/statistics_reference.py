"""Prints sample scores with rliable's figures for them, which the tests of the bootstrap read.

pip install -r benches/peers/requirements/statistics.txt
python benches/peers/statistics_reference.py > experiments/tests/data/rliable.json
"""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
from rliable import library, metrics

# Runs, tasks, and the decimals kept; few decimals make ties.
CASES = {
    "five runs": (5, 1, 4),
    "many runs": (40, 1, 4),
    "several tasks": (10, 4, 4),
    "three runs of many tasks": (3, 9, 4),
    "ties": (12, 3, 1),
    "a count that four does not divide": (7, 3, 4),
}


def estimate(scores: Any, metric: Callable[..., float], resamples: int) -> list[float]:
    values, intervals = library.get_interval_estimates(
        {"case": scores}, lambda *samples: np.array([metric(*samples)]), reps=resamples
    )
    return [float(values["case"][0]), *(float(bound) for bound in intervals["case"][:, 0])]


def main() -> None:
    generator = np.random.default_rng(0)
    # rliable draws its resamples from the global generator.
    np.random.seed(0)
    lines = []
    for name, (runs, tasks, decimals) in CASES.items():
        levels = generator.uniform(-0.5, 0.5, tasks)
        x, y = (
            np.round(levels + lead + 0.15 * generator.standard_t(3, (runs, tasks)), decimals)
            for lead in (0.05, 0)
        )
        case = {
            "name": name,
            "x": x.T.tolist(),
            "y": y.T.tolist(),
            "iqm": estimate(x, metrics.aggregate_iqm, 50_000),
            "improvement": estimate((x, y), metrics.probability_of_improvement, 20_000),
        }
        lines.append(json.dumps(case))
    print("[\n" + ",\n".join(lines) + "\n]")


if __name__ == "__main__":
    main()
