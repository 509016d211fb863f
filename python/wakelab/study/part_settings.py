"""The key of a part as a setting. Its type and its limits come from the part's class."""

from functools import cache, partial
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError

from wakelab.schema.values import explain
from wakelab.study.part_keys import MODELS, PartKey
from wakelab.study.setting import Setting

_TYPES = {float: "real", int: "integer", bool: "switch", Literal: "choice", str: "choice"}
_TYPES |= {tuple: "list", Any: "file"}

_UNITS = {
    "m/s": ("speed", "inflow", "velocity", "current.scale"),
    "deg": ("heading", "inner_angle", "outer_angle"),
    "m": (
        *("level", "center", "size", "position", "path", "start", "radius", "range", "depths"),
        *("height", "heights", "base", "rim_drop", "terrain.roughness", "waterline"),
        *("beach_height", "float_length"),
    ),
}

# The keys that the simulation does not read, besides colors and all the keys of lights.
_LOOKS = {
    "water": ("gradient",),
    "terrain": ("waterline", "beach_height", "grain"),
    "mover": ("shape", "up", "scale", "seed", "height", "float_length"),
}


def _only_looks(key: PartKey, has_obstacles: bool) -> bool:
    return (
        key.kind in ("lamp", "lanterns")
        or (key.kind in ("prop", "scatter") and not has_obstacles)
        or key.key.endswith(("color", "tints"))
        or key.key in _LOOKS.get(key.kind, ())
    )


def _type_and_depth(annotation: Any) -> tuple[str, int]:
    origin = get_origin(annotation) or annotation
    if origin in (Annotated, Union, UnionType):  # A union's second member is always None.
        return _type_and_depth(get_args(annotation)[0])
    depth = 1 + _type_and_depth(get_args(annotation)[0])[1] if origin is tuple else 0
    return _TYPES.get(origin, "table"), depth


def _with_tuples(value: Any) -> Any:
    """A value with Python's own numbers in place of NumPy's, and tuples for its sequences."""
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if isinstance(value, dict):
        return {key: _with_tuples(each) for key, each in value.items()}
    return tuple(map(_with_tuples, value)) if isinstance(value, list | tuple) else value


def _validated(key: PartKey, adapter: TypeAdapter[Any], value: Any) -> Any:
    if value is None:
        raise ValueError(f"{key} needs a value, not None")
    try:
        valid = adapter.validate_python(_with_tuples(value))
    except ValidationError as error:
        raise ValueError(f"{key}: {explain(error).removeprefix(': ')}") from None
    if isinstance(valid, np.ndarray):
        if (key.key, valid.shape) != ("velocity", (2,)):
            raise ValueError(f"{key} takes files here: to compare arrays, put each in a scene")
        return _with_tuples(valid.astype(float))
    return str(valid) if isinstance(valid, Path) else _with_tuples(adapter.dump_python(valid))


@cache
def part_setting(key: PartKey, has_obstacles: bool) -> Setting:
    """The setting for one of a class's own keys. Props can move the flow if `has_obstacles`."""
    annotation = MODELS[key.kind].model_fields[key.key].rebuild_annotation()
    adapter = TypeAdapter(annotation, config=ConfigDict(allow_inf_nan=False))
    kind, depth = _type_and_depth(annotation)
    names = {key.key, f"{key.kind}.{key.key}"}
    return Setting(
        str(key),
        kind,
        "picture" if _only_looks(key, has_obstacles) else "simulation",
        partial(_validated, key, adapter),
        next((unit for unit, keys in _UNITS.items() if names.intersection(keys)), ""),
        depth,
        rebuilds=True,
    )
