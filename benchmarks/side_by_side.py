"""Times contenders in shuffled rounds, so that drift in the machine falls on all alike."""

import random
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Contender:
    name: str
    prepare: Callable[[], object]  # Untimed, before each round.
    run: Callable[[], object]


def race(contenders: list[Contender], rounds: int) -> dict[str, float]:
    """The median milliseconds of each contender's `run`."""
    order = random.Random(0)
    samples: dict[str, list[float]] = {contender.name: [] for contender in contenders}
    for _ in range(rounds):
        for contender in order.sample(contenders, len(contenders)):
            time.sleep(0.02)  # Lets the last contender's threads stop spinning.
            contender.prepare()
            start = time.perf_counter()
            contender.run()
            samples[contender.name].append((time.perf_counter() - start) * 1e3)
    return {name: statistics.median(times) for name, times in samples.items()}
