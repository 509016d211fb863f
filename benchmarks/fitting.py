"""How well `wakelab.fit` finds three hidden settings, beside other searches of as many samples."""

import argparse
import io
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import optuna
import PIL.Image
from markdown_table import markdown_table
from scipy.stats import qmc

import wakelab
from wakelab.study.fitting.comparison import Comparison
from wakelab.study.fitting.footage import read_footage

SAMPLES = 150
TOLERANCE = 0.1  # Of each range.
IMAGE_SIZE = (96, 54)
SMALL: dict[str, Any] = {"flow_resolution": 128, "settle_time": 3, "threads": 1, "device": "cpu"}

Ranges = dict[str, tuple[float, float]]

# Apart from the first, none of these was used in designing the search.
PROBLEMS: list[tuple[str, Ranges]] = [
    ("lagoon", {"decay": (0.2, 3), "blur": (0, 0.3), "choppiness": (0, 1)}),
    ("lagoon", {"sparkle_intensity": (0, 40), "sparkle_threshold": (0.3, 0.9), "bloom": (0, 1)}),
    ("lagoon", {"advection": (0, 6), "ripple_gain": (0, 0.3), "foam_speed": (0.3, 3)}),
    ("reef", {"transparency_falloff": (0.2, 2), "caustics": (0, 1), "wave_height": (0.02, 0.5)}),
    ("reef", {"field_of_view": (30, 70), "refraction": (0, 2), "exposure": (0.5, 2)}),
    ("ocean", {"wave_height": (0.5, 4), "choppiness": (0, 1.5), "roughness": (0.05, 0.6)}),
    ("ocean", {"haze": (0, 5), "foam_scale": (0.5, 4), "sun_azimuth": (0, 180)}),
    ("forest", {"opacity_thickness": (0.5, 6), "normal_strength": (0, 3), "exposure": (0.5, 2)}),
]


class Task(NamedTuple):
    scene: str
    ranges: Ranges
    target: Any
    seed: int

    def settings(self, shares: Any) -> dict[str, Any]:
        pairs = zip(self.ranges.items(), shares, strict=True)
        return {name: float(low + (high - low) * share) for (name, (low, high)), share in pairs}

    def objective(self) -> Callable[[Any], float]:
        """The fit's own distance, as a function of a share of each range."""
        scene = wakelab.Scene(self.scene, image_size=IMAGE_SIZE, **SMALL)
        compare = Comparison.of(read_footage(self.target, 1, 1), IMAGE_SIZE)
        simulated = any(wakelab.parameters()[name].affects == "simulation" for name in self.ranges)

        def distance(shares: Any) -> float:
            scene.set(**self.settings(shares))
            if simulated:
                scene.settle()
            return compare(scene, scene.render())[0]

        return distance


Found = tuple[float, dict[str, float]]  # The least distance, and the settings there.


def by_fit(task: Task) -> Found:
    results = wakelab.fit(
        task.scene,
        target=task.target,
        ranges=task.ranges,
        samples=SAMPLES,
        seed=task.seed,
        image_size=IMAGE_SIZE,
        timing=False,
        progress=False,
        **SMALL,
    )
    best = wakelab.best(results)
    return best["distance"].item(), {name: best[name].item() for name in task.ranges}


def by_sobol(task: Task) -> Found:
    points = qmc.Sobol(len(task.ranges), rng=task.seed).random_base2(8)[:SAMPLES]
    distances = list(map(task.objective(), points))
    return min(distances), task.settings(points[np.argmin(distances)])


def by_optuna(sampler: Callable[..., optuna.samplers.BaseSampler], task: Task) -> Found:
    study, distance = optuna.create_study(sampler=sampler(seed=task.seed)), task.objective()
    study.optimize(
        lambda trial: distance([trial.suggest_float(name, 0, 1) for name in task.ranges]), SAMPLES
    )
    return study.best_value, task.settings([study.best_params[name] for name in task.ranges])


SEARCHES: dict[str, Callable[[Task], Found]] = {
    "wakelab.fit": by_fit,
    "Optuna's TPE alone": partial(by_optuna, optuna.samplers.TPESampler),
    "Optuna's CMA-ES": partial(by_optuna, optuna.samplers.CmaEsSampler),
    "Sobol points": by_sobol,
}


def target_of(scene: str, settings: dict[str, Any], as_saved: bool) -> Any:
    """The scene's own picture, or one that was drawn at twice the size and saved as a JPEG."""
    size = np.multiply(IMAGE_SIZE, 1 + as_saved)
    picture = wakelab.Scene(scene, image_size=size, **SMALL | settings).render()
    if not as_saved:
        return picture
    jpeg = io.BytesIO()
    PIL.Image.fromarray(picture.pixels).convert("RGB").save(jpeg, "jpeg", quality=85)
    return PIL.Image.open(jpeg)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3, help="Hidden points for each problem.")
    parser.add_argument("--as-saved", action="store_true", help="Aim at larger JPEGs.")
    arguments = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    runs: dict[str, list[tuple[float, float, float]]] = {name: [] for name in SEARCHES}
    for index, (scene, ranges) in enumerate(PROBLEMS):
        for seed in range(arguments.seeds):
            task = Task(scene, ranges, None, seed)
            hidden = task.settings(np.random.default_rng([index, seed]).uniform(0.05, 0.95, 3))
            task = task._replace(target=target_of(scene, hidden, arguments.as_saved))
            for name, search in SEARCHES.items():
                start = time.process_time()
                distance, found = search(task)
                miss = max(abs(found[key] - hidden[key]) / np.ptp(ranges[key]) for key in ranges)
                runs[name].append((distance, miss, time.process_time() - start))
            misses = ", ".join(f"{each[-1][1]:.3f}" for each in runs.values())
            print(f"{scene}, {', '.join(ranges)}, seed {seed}: worst errors {misses}", flush=True)
    sobol = np.array(runs["Sobol points"])[:, 0]
    rows = [
        [
            name,
            f"{np.sum(miss <= TOLERANCE)} of {len(miss)}",
            f"{np.median(miss):.1%}",
            f"{np.median(distance):.2g}",
            str(np.sum(distance < sobol)),
            f"{np.median(seconds):.1f}",
        ]
        for name, each in runs.items()
        for distance, miss, seconds in [np.transpose(each)]
    ]
    head = ["Search", "Recovered", "Worst error", "Distance", "Nearer than Sobol", "CPU s"]
    print(markdown_table(head, rows))


if __name__ == "__main__":
    main()
