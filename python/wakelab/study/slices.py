"""Selects groups of comparable points, so that nothing is pooled over different workloads."""

import json
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from wakelab.shaders.shader import KINDS
from wakelab.study.plan import label
from wakelab.study.results import axes_of, plan_of, setting, swept, table

# The axes that make a frame a different workload. Each value gets its own panel or finding.
WORK = ("scene", "device", "image_size", "camera")
MAX_GROUPS = 8


def names_on(results: xr.Dataset, axis: str) -> list[str]:
    """The settings that advance along one of the study's dimensions."""
    return [name for name in swept(results) if results[name].dims == (axis,)]


def middle_step(results: xr.Dataset, axis: str) -> int:
    return (results.sizes[axis] - 1) // 2


def hold_others(results: xr.Dataset, free: Collection[str]) -> tuple[xr.Dataset, str]:
    """Fixes each dimension with no `free` setting at its middle step, and gives a caption too."""
    held = [axis for axis in axes_of(results) if not set(names_on(results, axis)) & set(free)]
    names = [name for axis in held if results.sizes[axis] > 1 for name in names_on(results, axis)]
    chosen = results.isel({axis: middle_step(results, axis) for axis in held})
    return chosen, ", ".join(setting(name, chosen[name].item()) for name in names)


def scene_values(results: xr.Dataset, scene: str) -> dict[str, Any]:
    """A scene's stored document, as plain TOML, because its files may be on another machine.

    Shaders go by their names, as they do in points.
    """
    document = tomllib.loads(json.loads(results.attrs["scenes"])[scene])
    names = {shader.path.name: shader.name for shader in plan_of(results).table.shaders}
    for values in (document.get("parameters", {}), *document.get("water", ())):
        for kind in values.keys() & KINDS:
            values[kind] = names.get(Path(values[kind]).name, values[kind])
    return document


def usual_value(results: xr.Dataset, scene: str, name: str) -> Any:
    """The value of a parameter that is not swept."""
    plan = plan_of(results)
    values = scene_values(results, scene).get("parameters", {}) | plan.constants
    row = plan.table[name].parameter
    return values.get(name, row and row.default)


def fixed_work(results: xr.Dataset) -> str:
    """The scene and the size of its picture, such as "lagoon at 640x360", if neither is swept."""
    plan = plan_of(results)
    if "scene" in plan.names or "image_size" in plan.names:
        return ""
    scene = plan.constants["scene"]
    return f"{scene} at {label(usual_value(results, scene, 'image_size'))}"


def measured(results: xr.Dataset) -> pd.DataFrame:
    """The rows of the points that did not fail, each with its lighting."""
    rows = table(results)
    if "lighting" not in rows:
        scenes = rows["scene"] if "scene" in rows else plan_of(results).constants["scene"]
        usual = {
            s: usual_value(results, s, "lighting") for s in json.loads(results.attrs["scenes"])
        }
        rows["lighting"] = rows.assign(scene=scenes)["scene"].map(usual)
    return rows[rows["error"] == ""]


def split(rows: pd.DataFrame, names: list[str], held: str = "") -> list[tuple[str, pd.DataFrame]]:
    """The rows for each value of some settings, up to MAX_GROUPS, each with its caption."""
    if not names:
        return [(held, rows)] if len(rows) else []
    return [
        (", ".join(filter(None, [*map(setting, names, values), held])), group)
        for values, group in rows.groupby(names, sort=False)
    ][:MAX_GROUPS]


def groups(results: xr.Dataset, along: Collection[str]) -> list[tuple[str, pd.DataFrame]]:
    """Groups of points that differ only `along` some settings, for each workload."""
    chosen, held = hold_others(results, (*along, *WORK))
    return split(measured(chosen), [name for name in swept(chosen) if name not in along], held)
