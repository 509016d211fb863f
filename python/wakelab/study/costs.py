"""What a scene's frames cost, alone and compared with forward shading and with unlit water."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np

from wakelab.scene.drawing import STAGES
from wakelab.shaders.shader import Choice, as_shader
from wakelab.study import telemetry
from wakelab.study.calibration import calibration, round_means
from wakelab.study.plan import Point
from wakelab.study.settled_scene import SettledScene
from wakelab.study.timing import Times, Timing, estimate, measure, outliers, round_medians


def with_interval(name: str, samples: Times) -> dict[str, float]:
    return dict(zip((name, f"{name}_ci_low", f"{name}_ci_high"), estimate(samples), strict=True))


def water_stages(lighting: Choice) -> list[str]:
    """The water's own stage, and those that its lighting needs."""
    uses = as_shader(lighting).declarations.uses
    return ["water", *["volume"] * ("volume" in uses), *["culling"] * ("lamp_lists" in uses)]


def water_only(samples: Times, lighting: Choice) -> Times:
    columns = [1 + STAGES.index(stage) for stage in water_stages(lighting)]
    return round_medians(samples[..., columns].sum(-1))


def stage_costs(samples: Times, lighting: Choice) -> dict[str, Any]:
    stages = np.median(samples[..., 1:], axis=(0, 1)).tolist()
    return {"stage_ms": stages} | with_interval("water_ms", water_only(samples, lighting))


def costs(samples: Times) -> dict[str, Any]:
    """The figures of one trial, from its (round, frame, column) samples."""
    frames = samples[..., 0]
    return with_interval("frame_ms", round_medians(frames)) | {
        "frame_ms_p99": float(np.quantile(frames, 0.99))
    }


def raw_samples(samples: Times) -> dict[str, Any]:
    frames = samples[..., 0]
    return {"samples_ms": frames.round(5).tolist(), "outliers": int(outliers(frames).sum())}


def _against_twins(own: Times, lighting: Choice, forward: Times, unlit: Times) -> dict[str, float]:
    """Costs against the forward and unlit twins, paired by round so that drift cancels."""
    water, forward_water = water_only(own, lighting), water_only(forward, "forward")
    frames = round_medians(own[..., 0]) / round_medians(forward[..., 0])
    return (
        with_interval("cost_vs_forward", frames)
        | with_interval("water_cost_vs_forward", water / forward_water)
        | with_interval("saving_ms", forward_water - water)
        | with_interval("lighting_ms", water - water_only(unlit, "unlit"))
    )


def time_points(
    settled: SettledScene,
    anchor: SettledScene | None,
    points: dict[str, Point],
    timing: Timing,
    threads: int | None,
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Times each point in alternation with the others, with its twins, and with `anchor`.

    Every figure in milliseconds is as it was measured. The anchor is the same work in every batch
    of a study, so a cost relative to it is free of the drift in the machine's speed between them.
    """
    twins = [{"lighting": name} for name in ("forward", "unlit") if timing.twins]
    wanted = [point | twin for point in points.values() for twin in ({}, *twins)]
    variants = [variant for i, variant in enumerate(wanted) if variant not in wanted[:i]]
    trials = [settled.trial(variant, timing.cold) for variant in variants]
    device = settled.scene.device
    with ExitStack() as stack:
        others = [anchor.trial({}, timing.cold)] if anchor else []
        others += [] if device.uuid else [stack.enter_context(calibration(threads))]
        measured = measure([*trials, *others], timing)
    for key, point in points.items():
        index, lighting = variants.index(point), point["lighting"]
        own = measured.samples[index]
        values = costs(own) | stage_costs(own, lighting) | raw_samples(own)
        values["stop_reason"] = measured.stop_reason
        if anchor:
            pace = round_medians(measured.samples[len(trials)][..., 0])
            values["anchor_ms"] = float(np.median(pace))
            values |= with_interval("relative_cost", round_medians(own[..., 0]) / pace)
        if twins:
            beside = (measured.samples[variants.index(point | twin)] for twin in twins)
            values |= _against_twins(own, lighting, *beside)
        if not device.uuid:
            values["yardstick_ms"] = round_means(measured.samples[-1])
            values["busy_share"] = measured.waiting[index]
        yield key, values | telemetry.under_load(device, trials[index])
