"""Runs a study: plans its points, skips the finished ones, and shares out the rest."""

import atexit
import functools
import itertools
import random
import shutil
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import xarray as xr
from tqdm.auto import tqdm

from wakelab.bindings.devices import resolve
from wakelab.bindings.parameters import parameter, parameters, unknown
from wakelab.formats.clip import frame_count
from wakelab.formats.saving import as_json
from wakelab.scene.scene import Scene
from wakelab.schema.description import Description
from wakelab.study import provenance, results
from wakelab.study.dispatch import Runner, runner
from wakelab.study.effectless import refuse_effectless_axes, refuse_stray_parameters
from wakelab.study.findings import Finding, findings
from wakelab.study.metric_identity import identity_of
from wakelab.study.metrics import BUILT_IN, Metric
from wakelab.study.plan import Plan, Point, make_plan
from wakelab.study.provenance import digest
from wakelab.study.setting_table import SettingTable, shaders_in
from wakelab.study.store import RESULTS, Store
from wakelab.study.timing import Timing
from wakelab.study.variants import SceneSource, file_digests, load_source
from wakelab.study.worker import Batch, Method, Outcome, failure

MetricChoice = str | Callable[[Scene], float]
Runners = dict[str, Runner]  # By the name of a device.

TIMED_TOGETHER = 6  # Points. More would cancel drift better, but lose more if interrupted.
LAMP_CURVE_TOGETHER = 24  # Points that differ only in their lighting and lamps.
LOOKED_AT_TOGETHER = 32


def _load_scenes(sources: Iterable[SceneSource], allow_shaders: bool) -> dict[str, Description]:
    scenes: dict[str, Description] = {}
    for name, description in (load_source(source, allow_shaders) for source in sources):
        if name in scenes:
            raise ValueError(f"two scenes are named {name!r}")
        scenes[name] = description
    return scenes


def _choose_metrics(choices: Iterable[MetricChoice] | None, plan: Plan) -> dict[str, Metric]:
    listed = list(
        BUILT_IN if choices is None else [choices] if isinstance(choices, str) else choices
    )
    metrics = {name: metric for name, metric in BUILT_IN.items() if name in listed}
    taken = {*plan.names, *parameters()}
    for choice in listed:
        if callable(choice):
            name = getattr(getattr(choice, "func", choice), "__name__", "")
            if not name.isidentifier() or name in {*taken, *metrics} or results.is_reserved(name):
                raise ValueError(f"a metric function needs a name of its own, not {name!r}")
            metrics[name] = Metric(choice)
        elif choice not in BUILT_IN:
            raise ValueError(unknown("metric", str(choice), BUILT_IN))
    return metrics


@dataclass(frozen=True)
class Study:
    plan: Plan
    scenes: dict[str, Description]
    method: Method

    @functools.cached_property
    def scene_digests(self) -> dict[str, str]:
        return {name: provenance.scene_digest(scene) for name, scene in self.scenes.items()}

    @functools.cached_property
    def file_digests(self) -> dict[str, dict[str, str]]:
        """For each scene, the digests of the shaders and the other files among the settings."""
        shaders = {f"shader {name}": each.digest for name, each in self.plan.table.by_name.items()}
        return {
            name: shaders | file_digests(scene, self.plan.pieces)
            for name, scene in self.scenes.items()
        }

    def whereabouts(self, folder: Path) -> dict[str, str]:
        """The attributes by which `scene_at` finds the study's files, and checks them."""
        located = results.locate_scenes(self.scenes, self.scene_digests, folder)
        return located | {"file_digests": as_json(self.file_digests)}

    def anchors(self, scene: str) -> list[Point]:
        """Candidates for the scene's anchor: the first valid one is timed in every batch."""
        own = [point for point in self.plan.points() if point["scene"] == scene]
        return [self._settings(own[index]) for index in (0, len(own) // 2, -1) if own]

    def identity(self) -> dict[str, Any]:
        """All that must stay the same for a folder's points to be reused."""
        method = self.method
        return {
            "list of swept parameters": sorted(self.plan.names),
            "list of fixed parameters": self.plan.constants,
            "list of metrics": sorted(method.metrics),
            "timing": method.timing and method.timing.model_dump(),
            "clip length": method.clip_seconds,
            "build": provenance.build(),
        }

    def _settings(self, point: Point) -> Point:
        lighting = self.scenes[point["scene"]].parameters.get(
            "lighting", parameter("lighting").default
        )
        return {"lighting": str(lighting)} | {
            k: v for k, v in point.items() if k not in ("scene", "device")
        }

    def _together(self, flow: dict[str, Point]) -> Iterator[dict[str, Point]]:
        """Splits one flow's points into batches, keeping each lamp curve together if it can."""
        size = TIMED_TOGETHER if self.method.timing else LOOKED_AT_TOGETHER
        curves: dict[str, list[str]] = {}
        for key in sorted(flow, key=lambda key: flow[key].get("light_count", 0)):
            curves.setdefault(repr(flow[key] | {"lighting": "", "light_count": 0}), []).append(key)
        batch: dict[str, Point] = {}
        for curve in map(iter, curves.values()):
            while part := list(itertools.islice(curve, LAMP_CURVE_TOGETHER)):
                if batch and len(batch) + len(part) > size:
                    yield batch
                    batch = {}
                batch |= {key: flow[key] for key in part}
        yield batch

    def batches(self, points: dict[str, Point], anchors: dict[str, list[Point]]) -> Iterator[Batch]:
        """Batches one device's points, in an order that lets a worker keep what they share."""
        table, device = self.plan.table, next(iter(points.values()))["device"]
        # From the dearest change to the cheapest: a new scene, a new flow, and new parts.
        shared = (lambda point: table.flow_of(table.parts_of(point)), table.flow_of, table.parts_of)
        for name, scene in self.scenes.items():
            own = {
                key: table.resolved(self._settings(p))
                for key, p in points.items()
                if p["scene"] == name
            }
            content = digest([self.scene_digests[name], self.file_digests[name]])
            candidates = tuple(map(table.resolved, anchors.get(name, ())))
            for group in _grouped(own, shared):
                for part in self._together(group):
                    yield Batch(self.method, scene, content, device, part, candidates, table)


def _grouped(
    points: dict[str, Point], levels: Sequence[Callable[[Point], Point]]
) -> Iterator[dict[str, Point]]:
    """Groups points by each level in turn. Groups are shuffled, so that drift follows no axis."""
    if not levels:
        yield points
        return
    groups: dict[str, dict[str, Point]] = {}
    for key, point in points.items():
        groups.setdefault(repr(levels[0](point)), {})[key] = point
    for group in random.sample(list(groups.values()), len(groups)):
        yield from _grouped(group, levels[1:])


def make_study(
    scene: SceneSource | Sequence[SceneSource] = "lagoon",
    *,
    device: str | Sequence[str] = "auto",
    threads: int | None = None,
    zipped: Sequence[str] | Sequence[Sequence[str]] = (),
    cases: Sequence[Mapping[str, Any]] | None = None,
    sobol: Mapping[str, tuple[float, float]] | None = None,
    samples: int = 16,
    metrics: Iterable[MetricChoice] | None = None,
    timing: bool | Timing = True,
    clip_seconds: float = 0.0,
    allow_shaders: bool = False,
    **settings: Any,
) -> Study:
    many = isinstance(scene, list | tuple)
    sources: Any = scene if many else [scene]
    scenes = _load_scenes(sources, allow_shaders)
    places = {"scene": list(scenes) if many else next(iter(scenes)), "device": device}
    shaders = [shader for each in scenes.values() for shader in each.shaders]
    shaders += shaders_in([settings, *(cases or ())])
    table = SettingTable(
        tuple(shaders), any(each.obstacles or each.shallows for each in scenes.values())
    )
    plan = make_plan(places | settings, zipped, cases, sobol, samples, table)
    if clip_seconds:
        frame_count(clip_seconds, 1)
    if not isinstance(timing, bool | Timing):
        raise ValueError(f"timing must be True, False or a wakelab.Timing, not {timing!r:.60}")
    protocol = Timing() if timing is True else timing or None
    method = Method(_choose_metrics(metrics, plan), protocol, clip_seconds, threads)
    for name in filter(results.is_reserved, table.declared.keys() & plan.names):
        raise ValueError(f"{name} is the name of a result: give the shader's parameter another")
    refuse_stray_parameters(plan, scenes.values())
    for name, description in scenes.items():
        refuse_effectless_axes(plan, name, description, method)
    return Study(plan, scenes, method)


def _save(store: Store, device: str, outcome: Outcome) -> None:
    """Saves a point, as a failure if its device model or build differs from the study's."""
    try:
        if "error" not in outcome.values:
            store.pin("build on every worker", outcome.values["build"])
            store.pin(f"device {device}", outcome.values["model"])
            store.pin(f"way of launching on {device}", outcome.values["launches"])
    except ValueError as error:
        outcome = failure(outcome.key, error)
    store.save(outcome)


def _outcomes(
    study: Study, points: dict[str, Point], anchors: dict[str, list[Point]], runners: Runners
) -> Iterator[Outcome]:
    # Devices run one after another, because a busy CPU disturbs a GPU's launches.
    for name in dict.fromkeys(point["device"] for point in points.values()):
        own = {key: point for key, point in points.items() if point["device"] == name}
        yield from runners[name](study.batches(own, anchors))


def finish(
    study: Study, store: Store, points: dict[str, Point], runners: Runners, bar: "tqdm[Any]"
) -> None:
    """Measures the missing points, and reruns any user metrics that may have changed."""
    own = {name: metric for name, metric in study.method.metrics.items() if name not in BUILT_IN}
    identities = {name: identity_of(metric.function) for name, metric in own.items()}
    missing, stale = {}, {}
    for key, point in points.items():
        record = store.read(key)
        if "error" in record or (study.method.timing and "frame_ms" not in record):
            missing[key] = point
        elif None in identities.values() or record["metric_identities"] != identities:
            stale[key] = point
    anchors = {
        name: store.first_given(f"anchor of {name}", study.anchors(name))
        for name in (study.scenes if study.method.timing else ())
    }
    only_own = replace(
        study, method=replace(study.method, metrics=own, timing=None, clip_seconds=0)
    )
    if not bar.disable and (done := len(points) - len(missing) - len(stale)):
        bar.initial += done  # This keeps points that were already finished out of the bar's rate.
        bar.update(done)
        bar.refresh()
    for outcome in itertools.chain(
        _outcomes(study, missing, anchors, runners), _outcomes(only_own, stale, {}, runners)
    ):
        if outcome.key in stale and "error" not in outcome.values:
            fresh = {name: outcome.values[name] for name in own}
            outcome = Outcome(outcome.key, store.read(outcome.key) | fresh)
        outcome.values["metric_identities"] = identities
        _save(store, points[outcome.key]["device"], outcome)
        bar.update()


def progress_bar(points: int, shown: bool) -> "tqdm[Any]":
    return tqdm(total=points, unit="point", smoothing=0, disable=not shown)


def _keep_wider_results(store: Store, keys: set[str]) -> None:
    """Renames the folder's last results if they have points that the new ones would leave out."""
    try:
        earlier = results.plan_of(results.load(store.folder))
    except (FileNotFoundError, ValueError):
        return
    if any(digest(point) not in keys for point in earlier.points()):
        kept = store.set_aside_results()
        warnings.warn(
            f"this sweep leaves out points that {RESULTS} had, so that file is now {kept}",
            stacklevel=1,
        )


@contextmanager
def opened(
    study: Study, out: str | Path | None, executor: Executor | None, overwrite: bool
) -> Iterator[tuple[Store, Runners]]:
    """Claims a study's folder, and gives it with a way to run batches on each device."""
    names = dict.fromkeys(point["device"] for point in study.plan.points())
    # Devices are resolved before anything is written, so that a missing GPU leaves no folder.
    local = {} if executor else {name: resolve(name, study.method.threads) for name in names}
    if out is None:
        out = tempfile.mkdtemp(prefix="wakelab-")
        atexit.register(shutil.rmtree, out, ignore_errors=True)

    with (
        Store(Path(out).expanduser().resolve(), study.identity(), overwrite) as store,
        ExitStack() as stack,
    ):
        store.pin("build on every worker", provenance.build())
        for name, content in study.scene_digests.items():
            store.pin(f"scene {name}", content)
            for file, file_content in study.file_digests[name].items():
                store.pin(f"{file} in {name}", file_content)
        for name, device in local.items():
            store.pin(f"device {name}", provenance.model(device))
            store.pin(f"way of launching on {name}", device.launches)
        yield store, {name: stack.enter_context(runner(name, executor)) for name in names}


def publish(dataset: xr.Dataset, found: Iterable[Finding], store: Store) -> xr.Dataset:
    """Saves a study's results with their findings, and keeps earlier results that had more."""
    _keep_wider_results(store, set(map(digest, results.plan_of(dataset).points())))
    found_as_json = as_json([asdict(finding) for finding in found])
    return results.save(dataset.assign_attrs(findings=found_as_json), store.folder)


def run_study(
    study: Study,
    out: str | Path | None,
    executor: Executor | None,
    progress: bool,
    overwrite: bool = False,
) -> xr.Dataset:
    points = {digest(point): point for point in study.plan.points()}
    with opened(study, out, executor, overwrite) as (store, runners):
        whereabouts = study.whereabouts(store.folder)
        with progress_bar(len(points), progress) as bar:
            finish(study, store, points, runners, bar)
        dataset = results.assemble(study.plan, study.scenes, study.method, map(store.read, points))
        return publish(dataset.assign_attrs(whereabouts), findings(dataset), store)


def sweep(
    scene: SceneSource | Sequence[SceneSource] = "lagoon",
    *,
    out: str | Path | None = None,
    executor: Executor | None = None,
    progress: bool = True,
    overwrite: bool = False,
    **study: Any,
) -> xr.Dataset:
    """Measures the look and the cost of a scene at every point of a study.

    Any parameter can be a keyword: one value is a constant, and a sequence is an axis. So can
    `device` and `time`, and `scene` may be a list too. So can these:

    - The keys of parts: `mover={"speed": [1, 2]}` for every mover, or `mover={0: {"speed": 2}}`
      for the first. Their names in the results are "mover.speed" and "mover.0.speed".
    - `camera`: a dict of the camera's parameters, a list of such dicts, or a dict of them by name.

    Other keywords shape the study:

    - `zipped`: names of axes that advance together, or several groups of them.
    - `cases`: explicit points, as dicts.
    - `sobol`, `samples`: (low, high) ranges by name, and how many points to spread over them.
    - `metrics`: names of built-in metrics, and functions from a Scene to a number.
    - `timing`: False for looks only, or a `wakelab.Timing`.
    - `clip_seconds`: the length of a clip to keep of each point.
    - `threads`: for the CPU.
    - `allow_shaders`: True to compile and run the shaders that scene files name.

    Each point is saved in `out` as it finishes, and the same call resumes; `overwrite` starts
    afresh in place of the study that is there. `executor` runs the points elsewhere, such as on
    `dask.distributed.Client().get_executor()`.
    """
    return run_study(make_study(scene, **study), out, executor, progress, overwrite)
