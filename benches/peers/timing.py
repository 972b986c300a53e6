"""Times a peer and prints the result in the form that `hexgym bench --json` does."""

import json
import time
from collections.abc import Callable


def report(
    work: Callable[[], int], observation_size: int, seconds: float = 1.5, **more: object
) -> None:
    """Repeat `work`, which returns how many decisions it made, after a short warm-up."""
    warm = time.perf_counter() + 0.3
    while time.perf_counter() < warm:
        work()
    decisions, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        decisions += work()
    speed = round(decisions / elapsed)
    print(json.dumps({"decisions_per_second": speed, "observation_size": observation_size, **more}))
