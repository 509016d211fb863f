"""Measures points, wherever it is run: in the caller's thread, a pool's, or on another machine."""

import platform
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from wakelab.bindings.devices import resolve
from wakelab.bindings.library import GpuLostError
from wakelab.formats.picture import Image
from wakelab.scene.scene import Scene
from wakelab.schema.description import Description
from wakelab.study import provenance, snapshots
from wakelab.study.costs import time_points
from wakelab.study.device_lock import holding
from wakelab.study.metrics import BUILT_IN, Metric
from wakelab.study.plan import Point
from wakelab.study.setting_table import LIBRARY_SETTINGS, SettingTable
from wakelab.study.settled_scene import SettledScene
from wakelab.study.timing import Timing
from wakelab.study.variants import make_scene, varied


@dataclass(frozen=True)
class Method:
    """How every point of a study is measured."""

    metrics: dict[str, Metric]
    timing: Timing | None
    clip_seconds: float
    threads: int | None
    # A fit's comparison with its target. It takes a scene, which it may step, and its first frame.
    # It gives the distance, and the residual as a suffix and a file's content.
    compare: Callable[[Scene, Image], tuple[float, tuple[str, bytes]]] | None = None


@dataclass(frozen=True)
class Batch:
    """Points that share a scene, its parts, a device and a flow. They are timed in alternation."""

    method: Method
    scene: Description
    scene_digest: str
    device: str
    points: dict[str, Point]  # By key, without the scene and the device.
    # Every timed batch of a scene also times the first of these points that can be made.
    anchors: tuple[Point, ...] = ()
    table: SettingTable = LIBRARY_SETTINGS


@dataclass
class Outcome:
    """A point's values, or with "error" among them why it has none, and its files by variable."""

    key: str
    values: dict[str, Any]
    files: dict[str, tuple[str, bytes]] = field(default_factory=dict)  # (suffix, content)


def _make_settled(batch: Batch, settings: Point) -> SettledScene:
    return SettledScene(
        make_scene(batch.scene, settings, device=batch.device, threads=batch.method.threads)
    )


class Worker:
    """Keeps the last scene and the last flow, for the next batch that shares them."""

    def __init__(self) -> None:
        self._scene_key: object = None
        self._flow_key: object = None
        self._parts: Point = {}  # The settings that the scene's parts were built from.
        self._settled: SettledScene
        self._anchor: tuple[object, SettledScene | None] | None = None
        self._shared: Outcome
        self._resolve = cache(resolve)

    def _prepare(self, batch: Batch) -> None:
        """Builds a scene, settles it, or replaces its parts, as far as the batch needs."""
        first = next(iter(batch.points.values()))
        method = batch.method
        flow, parts = batch.table.flow_of(first), batch.table.parts_of(first)
        world = batch.table.flow_of(parts)
        scene_key = (batch.scene_digest, batch.device, method.threads, tuple(first), world)
        flow_key = (scene_key, flow, tuple(method.metrics), bool(method.compare))
        if scene_key != self._scene_key or self._settled.spoiled:
            self._scene_key = self._flow_key = None
            self._settled = _make_settled(batch, flow | parts)
            self._scene_key, self._parts = scene_key, parts
        elif flow_key != self._flow_key:
            self._flow_key = None
            self._settled.resettle(flow)
        if flow_key != self._flow_key:
            self._measure_flow(method, flow)
            self._flow_key = flow_key
        if parts != self._parts:
            self._settled.replace_parts(varied(batch.scene, flow | parts).parts)
            self._parts = parts

    def _measure_flow(self, method: Method, flow: Point) -> None:
        self._shared = Outcome("", {})
        if not method.compare:  # A fit does not show the flow, so it saves the time.
            self._shared.files["flow_picture"] = snapshots.flow_picture(self._settled.scene)
        for name, metric in method.metrics.items():
            if metric.of_flow:
                self._settled.restore(flow)
                self._shared.values[name] = float(metric.function(self._settled.scene))

    def _anchor_for(self, batch: Batch) -> SettledScene | None:
        key = (batch.scene_digest, batch.device, batch.method.threads, batch.anchors)
        if self._anchor is None or self._anchor[0] != key:
            self._anchor = (key, None)
            for settings in batch.anchors:
                with suppress(ValueError):  # An invalid point reports its own error.
                    self._anchor = (key, _make_settled(batch, settings))
                    break
        return self._anchor[1]

    def _restored(self, batch: Batch, point: Point) -> Scene:
        self._prepare(batch)
        self._settled.restore(point)
        return self._settled.scene

    def _look(self, batch: Batch, key: str, point: Point) -> Outcome:
        method, scene = batch.method, self._restored(batch, point)
        lamps = min(scene.get("light_count"), varied(batch.scene, point).lamp_count)
        values = self._shared.values | {"lit_lamps": lamps}
        frame = scene.render()
        files = self._shared.files | {"picture": snapshots.picture_of(frame)}
        if method.compare:
            values["distance"], files["residual"] = method.compare(scene, frame)
        if method.clip_seconds:
            files["clip"] = snapshots.clip(self._restored(batch, point), method.clip_seconds)
        for name, metric in method.metrics.items():
            if not metric.of_flow:
                scene = self._restored(batch, point)
                trusted = name in BUILT_IN
                values[name] = (
                    metric.function(scene) if trusted else self._settled.lend(metric.function)
                )
        return Outcome(key, values, files)

    def _measure(self, batch: Batch) -> Iterator[Outcome]:
        self._prepare(batch)
        looked = {}
        for key, point in batch.points.items():
            try:
                outcome = self._look(batch, key, point)
            except Exception as error:
                yield failure(key, error)
                continue
            if batch.method.timing:
                looked[key] = outcome
            else:
                yield outcome
        if looked and batch.method.timing:
            points = {key: batch.points[key] for key in looked}
            self._prepare(batch)
            anchor, method = self._anchor_for(batch), batch.method
            for key, values in time_points(
                self._settled, anchor, points, batch.method.timing, method.threads
            ):
                looked[key].values |= values
                yield looked[key]

    def run(self, batch: Batch) -> Iterator[Outcome]:
        """An outcome for each point, as it finishes. A point that fails does not stop the rest."""
        left, where = set(batch.points), {"host": platform.node(), "build": provenance.build()}
        try:
            device = self._resolve(batch.device, batch.method.threads)
            where |= {"ran_on": device.name, "model": provenance.model(device), "uuid": device.uuid}
            where["launches"] = device.launches
            with holding(device, alone=batch.method.timing is not None):
                for outcome in self._measure(batch):
                    left.remove(outcome.key)
                    outcome.values |= where
                    yield outcome
        except Exception as error:
            for key in left:
                yield Outcome(key, failure(key, error).values | where)


def failure(key: str, error: BaseException) -> Outcome:
    """An outcome for a point that failed. A lost GPU is raised instead, to end the study."""
    if isinstance(error, GpuLostError):
        raise error
    return Outcome(key, {"error": f"{type(error).__name__}: {error}"})


_thread = threading.local()


def run_batch(batch: Batch) -> list[Outcome]:
    """The function that an executor runs. Each of its threads keeps a Worker."""
    if not hasattr(_thread, "worker"):
        _thread.worker = Worker()
    return list(_thread.worker.run(batch))
