"""A scene's settings in an engine's units and axes, with the constants for a tick of its flow."""

import math
from typing import Any

import numpy as np

from wakelab.bindings.parameters import Parameter, parameters
from wakelab.formats.sidecar import heading
from wakelab.scene.scene import Scene
from wakelab.schema.parts import Mover, Water
from wakelab.schema.presets import Preset, find_preset
from wakelab.shaders.shader import KINDS, shaders_among

CUTOFF = 1e-5  # m/s, under which a tick makes a component exactly 0.

# For each unit that contains a length: the power of that length, and its size in meters.
LENGTHS = {
    "m": (1, 1),
    "m/s": (1, 1),
    "m^2/s": (2, 1),
    "1/m": (-1, 1),
    "s/m": (-1, 1),
    "1/km": (-1, 1000),
}


def _unit(row: Parameter, preset: Preset) -> str:
    if row.unit not in LENGTHS:
        return row.unit
    return row.unit.replace("km", "m").replace("m", preset.length_unit)


def _converted(row: Parameter, value: Any, preset: Preset) -> Any:
    if row.choices:
        return str(value)
    if row.unit in LENGTHS:
        power, meters = LENGTHS[row.unit]
        value = np.multiply(value, float(preset.per_meter * meters) ** power)
    if row.type == "point":
        value = preset.direction(value)
    elif row.type == "pair":
        north = preset.v_north if row.unit == "tiles/s" else preset.plane_north
        value = np.multiply(value, (1, north)) + 0.0
    elif row.name.endswith(("_direction", "_azimuth")):
        value = value * preset.plane_north + 0.0
    return np.asarray(value).tolist()


def _shader_values(scene: Scene, water: int) -> dict[str, Any]:
    """The parameters that a body's shaders declare. They have no units to convert."""
    shaders = shaders_among(scene.get(kind, water=water) for kind in KINDS)
    names = (name for shader in shaders for name in shader.parameters)
    return {name: np.asarray(scene.get(name, water=water)).tolist() for name in names}


def _values(scene: Scene, preset: Preset, water: int | None) -> dict[str, Any]:
    """A water body's parameters or, if `water` is None, those that are not set per body."""
    return {
        name: _converted(row, scene.get(name, water=water), preset)
        for name, row in parameters().items()
        if (row.scope == "water") == (water is not None)
    }


def _heading(preset: Preset, azimuth: float, elevation: float = 0.0) -> list[float]:
    around, up = np.radians([azimuth, elevation])
    vector = (np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up))
    return [float(component) for component in preset.direction(np.round(vector, 15))]


def blur_weights(variance: float) -> list[float]:
    """The blur's weights along one axis, for a variance in cells squared."""
    if variance <= 0.5:
        return [variance / 2, 1 - variance, variance / 2]
    radius = math.ceil(4 * math.sqrt(variance))
    weights = [math.exp(-(i**2) / (2 * variance)) for i in range(-radius, radius + 1)]
    total = sum(weights)
    return [weight / total for weight in weights]


def _grid(scene: Scene, preset: Preset) -> dict[str, Any]:
    flow = scene.flow
    size = np.multiply(flow.resolution, flow.cell_size)
    return {
        "axes": [f"+{axis[1]}" for axis in preset.axes[:2]],
        "cells": list(flow.resolution),
        "cell_size": flow.cell_size * preset.per_meter,
        "size": (size * preset.per_meter).tolist(),
        "center": preset.to_plane(size / 2 + flow.origin).tolist(),
    }


def _tick(scene: Scene, preset: Preset) -> dict[str, Any]:
    flow, seconds = scene.flow, 1 / scene.get("tick_rate")
    offset = scene.get("advection") * seconds / (flow.cell_size * preset.per_meter)
    return {
        "seconds": seconds,
        "blur_weights": blur_weights(2 * scene.get("blur") * seconds / flow.cell_size**2),
        "offset_scale": offset,
        "offset_scale_uv": [offset / count for count in flow.resolution],
        "decay_factor": math.exp(-scene.get("decay") * seconds),
        "cutoff": CUTOFF * preset.per_meter,
    }


def _mover(mover: Mover, preset: Preset, seconds: float) -> dict[str, Any]:
    radius = mover.radius * preset.per_meter
    return {
        "radius": radius,
        "stir_gain": mover.intensity * 15 / 16 * seconds / radius,
        "push": mover.push,
        "speed": mover.speed * preset.per_meter,
        "path": preset.to_plane(mover.path).tolist(),
        "closed": mover.closed,
        "start": mover.start * preset.per_meter,
    }


def _water(scene: Scene, preset: Preset, index: int, body: Water) -> dict[str, Any]:
    book, per_meter = scene.flipbook, preset.per_meter
    wave_height, choppiness = (scene.get(n, water=index) for n in ("wave_height", "choppiness"))
    return {
        "level": body.level * per_meter,
        "center": preset.to_plane(body.center).tolist(),
        "size": body.size and [side * per_meter for side in body.size],
        "gradient": [[thickness * per_meter, *color] for thickness, *color in body.gradient],
        "height_scale": book.height_range * wave_height * per_meter,
        "slope_scale": book.slope_range * wave_height,
        "chop_length": choppiness * book.chop_length(wave_height) * per_meter,
        "smoothness": 1 - scene.get("roughness", water=index),
        "swell": _heading(preset, scene.get("swell_direction", water=index)),
        "parameters": _values(scene, preset, index) | _shader_values(scene, index),
    }


def engine_settings(scene: Scene, preset: str = "wakelab") -> dict[str, Any]:
    """What `export` writes as settings.json.

    The per-tick figures hold for the scene's `flow_resolution`, `flow_extent` and `tick_rate`.
    """
    engine, description = find_preset(preset), scene.describe()
    tick = _tick(scene, engine)
    width, height = scene.get("image_size")
    half_view = math.tan(math.radians(scene.get("field_of_view")) / 2)
    return heading("settings", engine) | {
        "time": scene.time,
        "grid": _grid(scene, engine),
        "tick": tick,
        "movers": [_mover(mover, engine, tick["seconds"]) for mover in description.mover],
        "wind": _heading(engine, scene.get("wind_direction")),
        "sun": _heading(engine, scene.get("sun_azimuth"), scene.get("sun_elevation")),
        "horizontal_field_of_view": 2 * math.degrees(math.atan(half_view * width / height)),
        "water": [_water(scene, engine, *each) for each in enumerate(description.water)],
        "parameters": _values(scene, engine, None),
        "units": {name: _unit(row, engine) for name, row in parameters().items() if row.unit},
    }
