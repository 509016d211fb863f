"""What a look-only sweep of 1,000 points spends outside its work, and how its memory grows."""

import resource
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import wakelab
from wakelab.study import metrics

spent = 0.0
depth = 0
peaks: list[float] = []


def counted(work: Callable[..., Any]) -> Callable[..., Any]:
    def timed(*arguments: Any, **keywords: Any) -> Any:
        global spent, depth
        start, depth = time.perf_counter(), depth + 1
        try:
            return work(*arguments, **keywords)
        finally:
            depth -= 1
            spent += 0 if depth else time.perf_counter() - start
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)

    return timed


def main() -> None:
    global spent
    for name in ("settle", "render"):
        setattr(wakelab.Scene, name, counted(getattr(wakelab.Scene, name)))
    for name, metric in metrics.BUILT_IN.items():
        metrics.BUILT_IN[name] = metric._replace(function=counted(metric.function))
    axes = {name: np.linspace(0.05, 1, 10) for name in ("decay", "blur", "choppiness")}
    sweep: Any = wakelab.sweep
    for chosen in ([], ["energy", "wake_area", "wake_half_life", "foam_cover"]):
        spent, start = 0.0, time.perf_counter()
        peaks.clear()
        sweep("lagoon", image_size=(640, 360), timing=False, metrics=chosen, progress=False, **axes)
        total = time.perf_counter() - start
        print(
            f"metrics {chosen}: {total:.1f} s, {1 - spent / total:.1%} of it outside the work; "
            f"{peaks[len(peaks) // 10]:.0f} MB after 100 points, {peaks[-1]:.0f} MB after 1,000"
        )


if __name__ == "__main__":
    main()
