"""Runs the benchmark suite. Its result is a dict that JSON can hold."""

import json
from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from wakelab.bindings.devices import resolve
from wakelab.formats.saving import write_whole
from wakelab.scene.drawing import STAGES
from wakelab.study import provenance, suite, telemetry
from wakelab.study.calibration import calibration, round_means
from wakelab.study.costs import costs, raw_samples, stage_costs
from wakelab.study.device_lock import holding
from wakelab.study.scene_cases import scene_cases, work_digest
from wakelab.study.timing import Times, Timing, Trial, measure
from wakelab.study.variants import SceneSource, load_source

FORMAT_VERSION = 1
DEFAULT_TIMING = Timing(precision=0.01, seconds=3, min_rounds=12)


def _figures(case: suite.Case, samples: Times) -> dict[str, Any]:
    figures = case.facts | costs(samples) | raw_samples(samples)
    if "bytes" in case.facts:
        return figures | {"gb_per_s": case.facts["bytes"] / figures["frame_ms"] / 1e6}
    lighting = case.facts["lighting"]
    return figures | stage_costs(samples, lighting) | {"lighting": str(lighting)}


def _prepare(
    shared: suite.Bench, cases: Iterable[suite.Case]
) -> tuple[list[tuple[suite.Case, Trial]], dict[str, str]]:
    """Prepares and checks the cases. Returns those that fit in memory, and why others do not."""
    ready, skipped = [], {}
    for case in cases:
        try:
            prepared = case.prepare(shared)
            suite.check(case, prepared)
            ready.append((case, prepared.trial))
        except MemoryError as error:
            skipped[case.name] = str(error)
    if not ready:
        raise MemoryError(f"no case fits: {skipped}")
    return ready, skipped


def bench(
    device: str = "auto",
    *,
    scene: SceneSource | None = None,
    only: str = "*",
    timing: Timing = DEFAULT_TIMING,
    threads: int | None = None,
    out: str | Path | None = None,
    progress: bool = True,
    allow_shaders: bool = False,
) -> dict[str, Any]:
    """Checks and times the suite's cases whose names match `only`, such as "tick/*,frame/4K".

    With a `scene`, which is a built-in name, a file or a Scene, the cases are that scene's frames:
    as it is, at four sizes, and with more and more lamps.
    """
    own = None if scene is None else load_source(scene, allow_shaders)
    about_scene = own and {"name": own[0], "digest": work_digest(own[1])}
    every = list(scene_cases(own[1]) if own else suite.cases())
    names = {case.name for case in every if any(fnmatchcase(case.name, p) for p in only.split(","))}
    if not names:
        raise ValueError(
            f"no case matches {only!r}; there are {', '.join(case.name for case in every)}"
        )
    names |= {name.replace("tick/", "copy/") for name in names}
    chosen = resolve(device, threads)
    with holding(chosen, alone=True):
        shared = suite.Bench(chosen.name, threads, timing.cold)
        wanted = [case for case in every if case.name in names]
        ready, skipped = _prepare(
            shared, tqdm(wanted, "Checking", leave=False, disable=not progress)
        )
    with ExitStack() as stack:
        trials = [trial for _, trial in ready]
        if not chosen.uuid:
            trials.append(stack.enter_context(calibration(threads)))
        bar = stack.enter_context(
            tqdm(desc="Timing", unit="round", leave=False, disable=not progress)
        )

        def turn() -> AbstractContextManager[None]:
            """Locks the device for one round, so that two builds that run together alternate."""
            bar.update()
            return holding(chosen, alone=True)

        measured = measure(trials, timing, turn)
    with holding(chosen, alone=True):
        results = {
            case.name: _figures(case, samples)
            | {"run_length": trial.repeats}
            | telemetry.under_load(chosen, trial)
            for (case, trial), samples in zip(ready, measured.samples, strict=False)
        }
    for name, figures in results.items():
        if name.startswith("tick/"):
            figures["share_of_copy"] = (
                results[name.replace("tick/", "copy/")]["frame_ms"] / figures["frame_ms"]
            )
    result = {
        "format_version": FORMAT_VERSION,
        "suite_version": None if own else suite.SUITE_VERSION,
        "scene": about_scene,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "build": provenance.build(),
        "machine": provenance.machine(),
        "model": provenance.model(chosen),
        "device": {"name": chosen.name, "uuid": chosen.uuid, "pci_address": chosen.pci_address},
        "timing": timing.describe(chosen.launches),
        "stages": list(STAGES),
        "stop_reason": measured.stop_reason,
        "yardstick_ms": [] if chosen.uuid else round_means(measured.samples[-1]),
        "round_starts": measured.round_starts,
        "cases": results,
        "skipped": skipped,
    }
    if out is not None:
        write_whole(out, json.dumps(result).encode())
    return result


def load_bench(path: str | Path) -> dict[str, Any]:
    try:
        result = dict(json.loads(Path(path).read_bytes()))
        version = result["format_version"], result["suite_version"], result["cases"]
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{path} is not a result of wakelab bench") from None
    if version[0] != FORMAT_VERSION:
        raise ValueError(
            f"{path} has the format {version[0]}, and this wakelab reads {FORMAT_VERSION}"
        )
    return result


def title_of(result: dict[str, Any]) -> str:
    scene = result.get("scene")
    return (
        f"Benchmark of {scene['name']}" if scene else f"Benchmark, suite {result['suite_version']}"
    )


def stages_of(result: dict[str, Any]) -> list[str]:
    """The names of the values in each `stage_ms`. A result that does not list them has these."""
    first = ["flow", "surface", "raster", "volume", "culling", "backdrop", "water", "resolve"]
    return list(result.get("stages", first))


def rows(result: dict[str, Any]) -> tuple[list[str], list[list[str]]]:
    """A result as a table: its column headings, and its rows of text."""
    formats = {
        "ms": "{frame_ms:.4g}",
        "95% interval": "{frame_ms_ci_low:.4g} to {frame_ms_ci_high:.4g}",
        "p99": "{frame_ms_p99:.4g}",
        "outliers": "{outliers}",
        "water ms": "{water_ms:.4g}",
        "GB/s": "{gb_per_s:.0f}",
        "of copy": "{share_of_copy:.0%}",
        "J/frame": "{joules_per_frame:.3g}",
        "MHz": "{gpu_clock_mhz:.0f}",
        "throttling": "{throttling}",
    }

    def cell(text: str, figures: dict[str, Any]) -> str:
        try:
            return text.format(**figures)
        except KeyError:
            return ""

    cells = {
        column: [cell(text, case) for case in result["cases"].values()]
        for column, text in formats.items()
    }
    cells = {"case": list(result["cases"])} | {
        column: texts for column, texts in cells.items() if any(texts)
    }
    return list(cells), [list(row) for row in zip(*cells.values(), strict=True)]
