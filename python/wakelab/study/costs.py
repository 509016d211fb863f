"""What a scene's frames cost, alone and against forward shading."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from wakelab.scene import STAGES, Scene
from wakelab.study import telemetry
from wakelab.study.plan import Point
from wakelab.study.timing import Times, Timing, Trial, estimate, measure, outliers, round_medians


class Rig:
    """A scene, and the settled state that it can be put back into."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._remember()

    def resettle(self, flow_settings: Point) -> None:
        self.scene.time = self._time
        self.scene.set(**flow_settings)
        self.scene.settle()
        self._remember()

    def _remember(self) -> None:
        self._time: float = self.scene.time
        self._ticks = self.scene.flow.ticks
        self.scene.checkpoint()

    def _apply(self, settings: Point) -> None:
        scene = self.scene
        scene.set(**{name: value for name, value in settings.items() if scene.get(name) != value})
        scene.time = self._time

    def restore(self, settings: Point) -> None:
        self._apply(settings)
        if self.scene.flow.ticks != self._ticks:
            self.scene.rewind()
            self._ticks = self.scene.flow.ticks

    @contextmanager
    def lent(self) -> Iterator[None]:
        """Undoes any change of the scene's parameters, parts, maps or flow."""
        scene, before = self.scene, self.scene.describe()
        try:
            yield
        finally:
            if list(map(id, scene.parts)) != list(map(id, before.parts)):
                scene.parts = before.parts
            if scene.obstacles is not before.obstacles or scene.current is not before.current:
                scene.obstacles, scene.current = before.obstacles, before.current
            self._apply(before.parameters)
            try:
                scene.rewind()
                self._ticks = scene.flow.ticks
            except ValueError:  # The grid or the riders have been made anew.
                self.resettle({})

    def trial(self, settings: Point, cold: bool) -> Trial:
        return Trial(partial(self.restore, settings), partial(self.scene.time_frames, cold=cold))


def with_interval(name: str, samples: Times) -> dict[str, float]:
    return dict(zip((name, f"{name}_ci_low", f"{name}_ci_high"), estimate(samples), strict=True))


def water_stages(lighting: str) -> list[str]:
    """The water's own stage, and the one that its lighting needs."""
    return ["water", *{"forward": ["culling"], "phong": [], "unlit": []}.get(lighting, ["volume"])]


def water_only(samples: Times, lighting: str) -> Times:
    columns = [1 + STAGES.index(stage) for stage in water_stages(lighting)]
    return round_medians(samples[..., columns].sum(-1))


def stage_costs(samples: Times, lighting: str) -> dict[str, Any]:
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


def time_points(
    rig: Rig, anchor: Rig, points: dict[str, Point], timing: Timing
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Times each point in alternation with the others, with its forward twin, and with `anchor`.

    The anchor is the same work in every batch of a study. Each round is scaled by how fast the
    anchor ran in it, so that drift in the machine's speed is not taken for a parameter's cost.
    """
    pairs = [v for point in points.values() for v in (point, point | {"lighting": "forward"})]
    variants = [variant for i, variant in enumerate(pairs) if variant not in pairs[:i]]
    trials = [rig.trial(variant, timing.cold) for variant in variants]
    measured = measure([*trials, anchor.trial({}, timing.cold)], timing)
    pace = round_medians(measured.samples[-1][..., 0])
    for key, point in points.items():
        index, lighting = variants.index(point), point["lighting"]
        own = measured.samples[index]
        forward = measured.samples[variants.index(point | {"lighting": "forward"})]
        steady = own * (np.median(pace) / pace)[:, None, None]
        values = costs(steady) | stage_costs(steady, lighting) | raw_samples(own)
        values |= {"anchor_ms": float(np.median(pace)), "stop_reason": measured.stop_reason}
        values |= with_interval(
            "cost_vs_forward", round_medians(own[..., 0]) / round_medians(forward[..., 0])
        )
        values |= with_interval(
            "water_cost_vs_forward", water_only(own, lighting) / water_only(forward, "forward")
        )
        yield key, values | telemetry.under_load(rig.scene.device, trials[index])
