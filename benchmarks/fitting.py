"""How well `wakelab.fit` finds three hidden settings, beside other searches of as many samples."""

import argparse
import io
import itertools
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import optuna
import pandas as pd
import PIL.Image
from markdown_table import figure, markdown_table
from scipy.stats import qmc

import wakelab
from wakelab.study.fitting.comparison import Comparison
from wakelab.study.fitting.footage import read_footage

SAMPLES = 150
TOLERANCE = 0.1  # Of each range.
IMAGE_SIZE = (96, 54)
SMALL: dict[str, Any] = {"flow_resolution": 128, "settle_time": 3, "threads": 1, "device": "cpu"}
ERRORS = ["first", "second", "third"]
SUMMARY = ["All three found", "Settings found", "Nearer than Sobol", "Median distance"]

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
    distance: str

    def settings(self, shares: Any) -> dict[str, Any]:
        pairs = zip(self.ranges.items(), shares, strict=True)
        return {name: float(low + (high - low) * share) for (name, (low, high)), share in pairs}

    def objective(self) -> Callable[[Any], float]:
        """The fit's own distance, as a function of a share of each range."""
        scene = wakelab.Scene(self.scene, image_size=IMAGE_SIZE, **SMALL)
        compare = Comparison.of(read_footage(self.target, 1, 1), IMAGE_SIZE, self.distance)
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
        distance=task.distance,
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


def own_picture(scene: str, settings: dict[str, Any]) -> wakelab.Image:
    keywords: dict[str, Any] = SMALL | {"image_size": IMAGE_SIZE} | settings
    return wakelab.Scene(scene, **keywords).render()


def larger_jpeg(scene: str, settings: dict[str, Any]) -> PIL.Image.Image:
    picture, jpeg = (
        own_picture(scene, settings | {"image_size": np.multiply(IMAGE_SIZE, 2)}),
        io.BytesIO(),
    )
    PIL.Image.fromarray(picture.pixels).convert("RGB").save(jpeg, "jpeg", quality=85)
    return PIL.Image.open(jpeg)


def other_waves(scene: str, settings: dict[str, Any]) -> wakelab.Image:
    return own_picture(scene, settings | {"wave_seed": 77})


def attempts(
    search: Callable[[Task], Found],
    make_target: Callable[[str, dict[str, Any]], Any],
    seeds: int,
    distance: str = "flip",
) -> pd.DataFrame:
    """A row for each problem and seed: the distance, and each error as a share of its range."""
    rows = []
    for (index, (scene, ranges)), seed in itertools.product(enumerate(PROBLEMS), range(seeds)):
        task = Task(scene, ranges, None, seed, distance)
        hidden = task.settings(np.random.default_rng([index, seed]).uniform(0.05, 0.95, 3))
        least, found = search(task._replace(target=make_target(scene, hidden)))
        errors = [abs(found[name] - hidden[name]) / np.ptp(ranges[name]) for name in ranges]
        rows.append([least, *errors])
        print(scene, *ranges, seed, np.round(rows[-1], 4), file=sys.stderr)
    return pd.DataFrame(rows, columns=["distance", *ERRORS])


def summary(rows: pd.DataFrame, sobol: pd.DataFrame) -> list[str]:
    near = rows[ERRORS] <= TOLERANCE
    counts = (near.all(axis=1), near.stack(), rows["distance"] < sobol["distance"])
    return [*(f"{each.sum()} of {len(each)}" for each in counts), figure(rows["distance"].median())]


def compare_searches(seeds: int) -> str:
    runs = {name: attempts(search, own_picture, seeds) for name, search in SEARCHES.items()}
    body = [[name, *summary(rows, runs["Sobol points"])] for name, rows in runs.items()]
    return markdown_table(["Search", *SUMMARY], body)


def compare_targets(seeds: int) -> str:
    targets = {"A JPEG of twice the size": larger_jpeg, "Other waves": other_waves}
    body = []
    for (name, make), distance in itertools.product(targets.items(), ("flip", "texture")):
        fit, sobol = (attempts(search, make, seeds, distance) for search in (by_fit, by_sobol))
        body.append([name, distance, *summary(fit, sobol)])
    return markdown_table(["Target", "Distance", *SUMMARY], body)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compare", choices=["searches", "targets"])
    parser.add_argument("--seeds", type=int, default=3, help="Hidden points for each problem.")
    arguments = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    compare = compare_searches if arguments.compare == "searches" else compare_targets
    print(compare(arguments.seeds))


if __name__ == "__main__":
    main()
