"""A study's points as an xarray.Dataset, and the way back from a point to its scene."""

import io
import json
import re
import tomllib
import warnings
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from wakelab.bindings.parameters import unknown
from wakelab.formats import scene_file
from wakelab.formats.saving import replacing, write_whole
from wakelab.scene.drawing import STAGES
from wakelab.scene.scene import Scene
from wakelab.schema.description import Description
from wakelab.shaders.shader import Shader
from wakelab.study import provenance
from wakelab.study.metrics import BUILT_IN
from wakelab.study.part_keys import flattened
from wakelab.study.plan import Dimension, Plan, Point, label
from wakelab.study.setting_table import SettingTable
from wakelab.study.store import FORMAT_VERSION, RESULTS
from wakelab.study.variants import file_digests, make_scene
from wakelab.study.worker import Method

MAX_CAPTION = 40  # Characters of one value.

# The dimensions that a variable has beyond the study's own.
_INNER = {"stage_ms": ("stage",), "samples_ms": ("round", "frame"), "yardstick_ms": ("round",)}
_ALWAYS = ("error", "picture", "flow_picture", "host", "ran_on", "model", "uuid")
_UNPUBLISHED = ("build", "metric_identities", "residual")
_RESERVED = re.compile(
    r"((frame|water|saving|lighting)_ms|(water_)?cost_vs_forward|relative_cost)(_ci_low|_ci_high|_p99)?|"
    r"stage|round|frame|case|sample|point|scene|device|build|launches|metric_identities|drift|"
    r"residual|anchor_ms|busy_share|lit_lamps|clip|outliers|stop_reason|throttling|joules_per_frame|"
    rf"\w+_clock_mhz|({'|'.join(STAGES)})_stage_ms"
)


def is_reserved(name: str) -> bool:
    return name in (*_INNER, *_ALWAYS, *BUILT_IN) or bool(_RESERVED.fullmatch(name))


def metric_names(results: xr.Dataset) -> list[str]:
    names = map(str, results.data_vars)
    return [name for name in names if name in BUILT_IN or not is_reserved(name)]


def _column(cells: dict[int, Any], count: int) -> np.ndarray:
    """One variable of every point. Missing text is empty, and missing numbers are NaN."""
    if all(isinstance(cell, str) for cell in cells.values()):
        return np.array([cells.get(index, "") for index in range(count)], object)
    inner = np.max([np.shape(cell) for cell in cells.values()], axis=0).astype(int)
    column = np.full((count, *inner), np.nan)
    for index, cell in cells.items():
        column[index, ...][tuple(slice(size) for size in np.shape(cell))] = cell
    return column


def _with_drift(dataset: xr.Dataset) -> xr.Dataset:
    """Adds `drift`: how much slower the machine ran in each batch than the study's median."""
    anchor = dataset["anchor_ms"]
    like_work = [axis for axis in anchor.dims if not {"scene", "device"} & set(anchor[axis].coords)]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # All-NaN slices.
        drift = anchor / anchor.median(like_work) if like_work else xr.ones_like(anchor)
    return dataset.drop_vars("anchor_ms").assign(drift=drift.assign_attrs(units=""))


def _launches(ways: dict[int, str], devices: dict[int, str]) -> str:
    """How the points' work was launched. If that differs, it names the devices."""
    if len(set(ways.values())) < 2:
        return next(iter(ways.values()), "no launches")
    return " and ".join(sorted({f"{way} on {devices[index]}" for index, way in ways.items()}))


def assemble(
    plan: Plan, scenes: dict[str, Description], method: Method, records: Iterable[dict[str, Any]]
) -> xr.Dataset:
    cells: dict[str, dict[int, Any]] = {name: {} for name in _ALWAYS}
    for index, record in enumerate(records):
        for name, value in record.items():
            cells.setdefault(name, {})[index] = np.array(value) if name in _INNER else value
    for name in _UNPUBLISHED:
        cells.pop(name, None)
    launches = _launches(cells.pop("launches", {}), cells["ran_on"])
    dimensions = [dimension.name for dimension in plan.dimensions]
    dataset = xr.Dataset()
    for dimension in plan.dimensions:
        dataset.coords[dimension.name] = np.arange(len(dimension.steps))
        for name in dimension.names:
            unit = {"units": plan.table[name].unit}
            labels = [label(step[name]) for step in dimension.steps]
            dataset.coords[name] = (dimension.name, labels, unit)
    for name in sorted(cells, key=lambda name: name in _ALWAYS):
        column = _column(cells[name], int(np.prod(plan.shape)))
        unit = {"units": "ms" if "_ms" in name else BUILT_IN[name].unit if name in BUILT_IN else ""}
        shaped = column.reshape((*plan.shape, *column.shape[1:]))
        dataset[name] = ((*dimensions, *_INNER.get(name, ())), shaped, unit)
    if "stage" in dataset.dims:
        dataset = dataset.assign_coords(stage=list(STAGES))
    if "anchor_ms" in dataset:
        dataset = _with_drift(dataset)
    return dataset.assign_attrs(
        format_version=FORMAT_VERSION,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        build=provenance.build(),
        machine=json.dumps(provenance.machine()),
        devices="; ".join(sorted(set(cells["model"].values()))),
        timing=method.timing.describe(launches) if method.timing else "not timed",
        constants=json.dumps(plan.constants),
        axes=json.dumps({dimension.name: dimension.steps for dimension in plan.dimensions}),
        scenes=json.dumps({name: scene.to_toml() for name, scene in scenes.items()}),
        shaders=json.dumps({str(each.path): each.text for each in plan.table.shaders}),
    )


def locate_scenes(
    scenes: dict[str, Description], digests: dict[str, str], folder: Path
) -> dict[str, str]:
    """The attributes by which `scene_at` finds a scene's files after a move, and checks them."""
    near = {
        name: {"toml": scene.to_toml(folder), "files": provenance.files_digest(scene)}
        for name, scene in scenes.items()
        if scene_file.files_named_by(scene)
    }
    return {"scene_digests": json.dumps(digests), "scenes_from_folder": json.dumps(near)}


def save(dataset: xr.Dataset, folder: Path) -> xr.Dataset:
    # The file is built in memory, because HDF5 does not recover from a full disk. It takes no lock,
    # because under a Dask client xarray would take one from the cluster.
    content = io.BytesIO()
    with xr.backends.H5NetCDFStore.open(content, mode="w", lock=False) as store:
        dataset.dump_to_store(store)
    write_whole(folder / RESULTS, content.getvalue())
    return load(folder)


def load(path: str | Path) -> xr.Dataset:
    """The results of a sweep, from its folder or its netCDF file."""
    file = Path(path).expanduser().resolve()
    file = file / RESULTS if file.is_dir() else file
    if not file.is_file():
        unfinished = (file.parent / "study.json").exists() and file.name == RESULTS
        hint = ": the sweep did not finish, so run it again to resume" if unfinished else ""
        raise FileNotFoundError(f"there are no results at {file}{hint}")
    try:
        dataset = xr.load_dataset(file, engine="h5netcdf", decode_timedelta=False)
    except (OSError, ValueError) as error:
        raise ValueError(f"{file} is not a netCDF file: {error}") from None
    version = dataset.attrs.get("format_version")
    if version != FORMAT_VERSION:
        raise ValueError(
            f"{file} has the results format {version}, and this wakelab reads {FORMAT_VERSION}"
        )
    return dataset.assign_attrs(folder=str(file.parent))


@lru_cache(maxsize=16)
def _table_with(stored_shaders: str) -> SettingTable:
    texts = json.loads(stored_shaders)
    return SettingTable(tuple(Shader.stored(path, text) for path, text in texts.items()))


def plan_of(results: xr.Dataset) -> Plan:
    """The plan of the whole study, even if `results` are only a selection from it."""
    axes = json.loads(results.attrs["axes"])
    dimensions = [Dimension(name, steps) for name, steps in axes.items()]
    return Plan(
        json.loads(results.attrs["constants"]),
        dimensions,
        _table_with(results.attrs.get("shaders", "{}")),
    )


def axes_of(results: xr.Dataset) -> list[str]:
    """The study's dimensions that `results` still have."""
    return [str(name) for name in results["error"].dims]


def select(results: xr.Dataset, **where: Any) -> xr.Dataset:
    """Like `sel`, but it takes any swept setting as it was given, and names what is missing."""
    plan = plan_of(results)
    for name, value in flattened(where).items():
        if name not in results.coords:
            raise TypeError(unknown("axis", name, map(str, results.coords)))
        coordinate = results[name]
        # A value can also be given by its label, as a camera is by its name.
        is_label = isinstance(value, str) and (name == "camera" or value in coordinate.values.flat)
        as_given = is_label or name not in plan.names
        wanted = value if as_given else label(plan.table[name].validated(value))
        matches = np.flatnonzero(coordinate.values == wanted)
        if not len(matches):
            raise ValueError(
                f"{name} has no {wanted!r}, only {np.unique(coordinate).tolist()!r:.200}"
            )
        if coordinate.dims:
            results = results.isel(
                {coordinate.dims[0]: matches[0] if len(matches) == 1 else matches}
            )
    return results


def point_at(results: xr.Dataset, **where: Any) -> Point:
    """The settings of the one point that `where` selects."""
    chosen = select(results, **where)
    if open_axes := [axis for axis in axes_of(chosen) if chosen.sizes[axis] > 1]:
        raise ValueError(f"choose a value of {', '.join(open_axes)} too")
    plan = plan_of(results)
    point = dict(plan.constants)
    for dimension in plan.dimensions:
        labels = {name: chosen[name].item() for name in dimension.names}
        point |= next(s for s in dimension.steps if all(label(s[n]) == labels[n] for n in labels))
    return point


def _measured_scene(results: xr.Dataset, name: str) -> Description:
    """A measured scene, with its files at their old paths or, after a move, near the results."""
    stored = json.loads(results.attrs["scenes"])[name]
    near = json.loads(results.attrs.get("scenes_from_folder", "{}")).get(name)
    shaders = {shader.path.name: shader for shader in plan_of(results).table.shaders}

    def parse(text: str, folder: Path | None = None) -> Description:
        """Its shaders are those that were measured, whatever has become of their files."""
        return scene_file.parse(tomllib.loads(text), name, folder, lambda path: shaders[path.name])

    if near is None:
        return parse(stored)
    problem = ""
    for text, folder in ((stored, None), (near["toml"], Path(results.attrs.get("folder", ".")))):
        try:
            description = parse(text, folder)
        except ValueError as error:
            problem = problem or str(error)
            continue
        if provenance.files_digest(description) == near["files"]:
            return description
        files = ", ".join(dict.fromkeys(map(str, scene_file.files_named_by(description))))
        problem = f"a file of {name} has changed since it was measured, among {files:.300}"
    raise ValueError(problem)


def scene_at(
    results: xr.Dataset, *, device: str = "auto", allow_shaders: bool = False, **where: Any
) -> Scene:
    """The scene of one point, settled as it was for its picture. `device` is where to make it.

    The results keep the text of their shaders. It runs only with `allow_shaders`, or if this
    process has allowed the same text before.
    """
    table = plan_of(results).table
    for shader in table.shaders if allow_shaders is True else ():
        shader.allow()
    if "device" in axes_of(results):
        results = results.isel(device=0)
    point = point_at(results, **where)
    name = point.pop("scene")
    description = _measured_scene(results, name)
    measured = json.loads(results.attrs.get("file_digests", "{}")).get(name)
    for file, content in file_digests(description, [point]).items():
        if content != measured[file]:
            raise ValueError(f"the file of {file} has changed since it was measured")
    scene = make_scene(description, table.resolved(point), device=device)
    scene.name = name
    return scene


def best(
    results: xr.Dataset, minimize: str | None = None, budget_ms: float | None = None
) -> xr.Dataset:
    """The point with the least `minimize`, of those whose median frame fits `budget_ms`.

    By default it minimizes a sweep's `flip`, or a fit's `distance` within the fit's own budget.
    """
    fit = json.loads(results.attrs.get("fit", "{}"))
    minimize = minimize or ("distance" if fit else "flip")
    budget_ms = fit.get("budget_ms") if budget_ms is None else budget_ms
    for name in (minimize, *(["frame_ms"] if budget_ms is not None else [])):
        if name not in results.data_vars or results[name].dims != results["error"].dims:
            raise ValueError(unknown("result", name, map(str, results.data_vars)))
    values = results[minimize]
    if budget_ms is not None:
        values = values.where(results["frame_ms"] <= budget_ms)
        if values.isnull().all():
            cheapest = float(results["frame_ms"].min())
            raise ValueError(f"no point fits {budget_ms} ms: the cheapest takes {cheapest:.3g} ms")
    index = np.unravel_index(np.nanargmin(values.values), values.shape)
    return results.isel(dict(zip(values.dims, index, strict=True)))


def table(results: xr.Dataset) -> pd.DataFrame:
    """A row for each point, and a column for each axis, result and stage, but no raw samples."""
    flat = results.drop_vars([*_INNER, "stage"], errors="ignore")
    for stage in results["stage"].values if "stage" in results.dims else ():
        flat[f"{stage}_stage_ms"] = results["stage_ms"].sel(stage=stage, drop=True)
    axes = axes_of(results)
    frame = (flat if axes else flat.expand_dims("point")).to_dataframe(axes or None)
    frame = frame.reset_index(drop=not axes)
    first = [str(name) for name in flat.coords]
    return frame[first + [name for name in frame.columns if name not in first]]


def swept(results: xr.Dataset) -> list[str]:
    """The settings that differ among the points of `results`."""
    return [name for name in plan_of(results).names if results[name].dims]


def short(value: Any) -> str:
    """A value as a caption. One that is cut short ends in a digest, so that it stays distinct."""
    text = f"{value:.4g}" if isinstance(value, float) else str(value)
    if text.startswith("/"):
        text = "/".join(Path(text).parts[-2:])
    if len(text) > MAX_CAPTION:
        return f"{text[: MAX_CAPTION - 8]}... {provenance.digest(value)[:4]}"
    return text


def setting(name: str, value: Any) -> str:
    """A setting's value as a caption. It has the name too, unless the value speaks for itself."""
    return short(value) if name in ("scene", "lighting", "material") else f"{name} {short(value)}"


def captions(results: xr.Dataset, without: str = "") -> list[str]:
    """A caption for each point, naming its swept values, in the order of `table`."""
    names = [name for name in swept(results) if name != without]
    rows = table(results)[names].itertuples()
    return [", ".join(map(setting, names, row[1:])) for row in rows]


def _as_text(cell: Any) -> Any:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first."""
    return (
        f"'{cell}"
        if isinstance(cell, str) and cell.lstrip(" ").startswith(tuple("=+-@\t\r\n"))
        else cell
    )


def to_csv(results: xr.Dataset, path: str | Path) -> None:
    """Saves the rows of `table` as a CSV file."""
    with replacing(path) as draft:
        table(results).map(_as_text).to_csv(draft, index=False, encoding="utf-8-sig")
