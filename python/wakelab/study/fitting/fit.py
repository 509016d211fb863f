"""Plans a fit: a study whose points are chosen by a search, and compared with a target."""

import math
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import xarray as xr

from wakelab.study.fitting.run import Fit, FitStudy, run_fit
from wakelab.study.fitting.space import Space, as_axes
from wakelab.study.fitting.target import open_target
from wakelab.study.part_keys import flattened
from wakelab.study.plan import MAX_POINTS
from wakelab.study.sweep import MetricChoice, Study, make_study
from wakelab.study.timing import Timing
from wakelab.study.variants import SceneSource

BRIEF_TIMING = Timing(precision=0.05, seconds=0.2, min_rounds=6, twins=False)


def _check_numbers(samples: Any, budget_ms: Any, seed: Any) -> None:
    for name, value, least, most in (("samples", samples, 1, MAX_POINTS), ("seed", seed, 0, 10**9)):
        if not isinstance(value, Integral) or not least <= int(value) <= most:
            raise ValueError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
    if budget_ms is not None and not (
        isinstance(budget_ms, Real) and 0 < float(budget_ms) < math.inf
    ):
        raise ValueError(f"budget_ms must be a number above 0, not {budget_ms!r:.60}")


def _study_of_extremes(scene: SceneSource, axes: dict[str, Any], keywords: dict[str, Any]) -> Study:
    """A study of the ranges' ends and choices, which checks them as it does a sweep's axes."""
    for name in keywords.keys() & {"zipped", "cases", "sobol"}:
        raise TypeError(f"a fit chooses its own points, so it takes ranges, and not {name}")
    for name in axes.keys() & flattened(keywords).keys():
        raise ValueError(f"{name} is given more than once: alone, and in ranges")
    # The ends advance together, or many ranges would multiply to more points than a study holds.
    ends = [name for name, values in axes.items() if len(values) == 2]
    study = make_study(scene, zipped=ends, **axes | keywords)
    for name in axes.keys() - study.plan.names:
        raise ValueError(
            f"the range of {name} needs two or more of its values, such as (low, high)"
        )
    for name in {"scene", "device"}.intersection(study.plan.names):
        raise ValueError(f"a fit takes one {name}")
    if not study.plan.names:
        raise ValueError("a fit needs ranges, such as decay from 0.2 to 3")
    return study


def make_fit(
    scene: SceneSource,
    target: Any,
    ranges: Mapping[str, Any] | None = None,
    *,
    samples: int = 150,
    budget_ms: float | None = None,
    seed: int = 0,
    distance: str = "flip",
    clip_seconds: float | None = None,
    fps: float = 30,
    timing: bool | Timing = True,
    metrics: Iterable[MetricChoice] = (),
    remote: bool = False,
    **keywords: Any,
) -> Fit:
    """Checks a fit's keywords, and reads its target. With `remote`, an executor will run it."""
    _check_numbers(samples, budget_ms, seed)
    if budget_ms is not None and timing is False:
        raise ValueError("a budget needs frames to be timed, so timing cannot be off")
    if not isinstance(ranges, Mapping | None):
        raise ValueError(f"ranges must be a dict such as {{'decay': (0.2, 3)}}, not {ranges!r:.60}")
    axes = as_axes(flattened(ranges or {}))
    protocol = BRIEF_TIMING if timing is True else timing
    study = _study_of_extremes(scene, axes, keywords | {"timing": protocol, "metrics": metrics})
    space, plan = Space.of(study.plan, axes), study.plan
    device = plan.constants["device"]
    # The target and the report are drawn here, where the workers' GPU may be missing.
    local_device = "auto" if remote and device != "cpu" else device
    aim = open_target(
        target,
        study,
        distance=distance,
        has_budget=budget_ms is not None,
        seconds=clip_seconds,
        fps=fps,
        device=local_device,
        allow_shaders=keywords.get("allow_shaders", False),
    )
    if "image_size" not in plan.names:
        plan = replace(plan, constants=plan.constants | {"image_size": aim.drawn_size})
    return Fit(
        FitStudy(plan, study.scenes, replace(study.method, compare=aim.comparison)),
        space,
        aim,
        samples=min(int(samples), space.size),
        budget_ms=None if budget_ms is None else float(budget_ms),
        seed=int(seed),
        times_every_sample=budget_ms is not None or isinstance(timing, Timing),
        local_device=local_device,
    )


def fit(
    scene: SceneSource = "lagoon",
    *,
    target: Any,
    ranges: Mapping[str, Any] | None = None,
    samples: int = 150,
    budget_ms: float | None = None,
    out: str | Path | None = None,
    executor: Executor | None = None,
    progress: bool = True,
    overwrite: bool = False,
    **keywords: Any,
) -> xr.Dataset:
    """Searches for the settings that bring a scene closest to a target, within `budget_ms` a frame.

    `target` is a picture (a file, an array or an Image), a clip (a file, a folder or a list of
    frames), a scene (a Scene, a name or a file), or a dict of other settings for this scene.

    `ranges` gives each setting to find (low, high), or a list of choices. As in a sweep, any
    setting can be a keyword too: one value is a constant, and several are choices. The rest are:

    - `distance`: "flip" compares pixels. "texture" compares the color and contrast of patches, for
      a target whose waves are not the scene's own, such as a screenshot from elsewhere.
    - `seed`: the same one gives the same search.
    - `clip_seconds`: how much of a clip to compare, or for how long to play a target scene.
    - `fps`: the rate of a folder or a list of frames.
    - `timing`: False for no costs, or a `wakelab.Timing` to time every sample by.
    - `device`, `threads`, `allow_shaders` and `metrics`: as in a sweep, but no metrics by default.

    The results are a sweep's, along `sample`, with a `distance`. The same call with the same `out`
    resumes, and more `samples` go on from there.
    """
    planned = make_fit(
        scene,
        target,
        ranges,
        samples=samples,
        budget_ms=budget_ms,
        remote=bool(executor),
        **keywords,
    )
    return run_fit(planned, out, executor, progress, overwrite)
