"""The fields that can be exported, and how each is read from a scene."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wakelab.bindings.parameters import unknown
from wakelab.content.mesh import Array
from wakelab.content.world_map import WorldMap
from wakelab.flow.map_upload import Rectangle
from wakelab.formats.flow_maps import FlowEncoding
from wakelab.formats.map_files import Encoding
from wakelab.formats.scalar_maps import ScalarEncoding
from wakelab.scene.scene import Scene
from wakelab.scene.simulated_water import SimulatedWater
from wakelab.schema.presets import Preset


@dataclass(frozen=True)
class Field:
    name: str
    read: Callable[[Scene], Array]
    needs: str = ""  # What a scene must have for the field to be anything but 0.
    unit: str = ""
    vectors: bool = False
    signed: bool = False
    file_name: str = ""  # Where it differs from the name.
    window: Callable[[Scene], Rectangle] = lambda scene: scene.flow.window  # What the values cover.

    def encoding(self, preset: Preset) -> Encoding:
        if self.vectors:
            return FlowEncoding(preset, self.name, self.unit)
        return ScalarEncoding(preset, self.name, self.unit, self.signed)


def _outside_obstacles(scene: Scene, values: Array) -> Array:
    """The simulation applies obstacles as it samples and ticks, so its layers may not have them."""
    values = values.copy()
    values[scene.flow.obstacles] = 0
    return values


def _velocities(layer: str) -> Callable[[Scene], Array]:
    return lambda scene: _outside_obstacles(scene, getattr(scene.flow, layer))


def _plane(name: str) -> Callable[[Scene], Array]:
    return lambda scene: _outside_obstacles(scene, scene.flow.field(name))


def _obstacles(scene: Scene) -> Array:
    return scene.flow.obstacles.astype(np.float32)


def _depth(scene: Scene) -> Array:
    """The depth without waves: 0 on land, and infinity where water has no terrain under it."""
    depth = np.zeros(scene.flow.resolution[::-1])
    points = WorldMap(depth, *scene.flow.window).points().reshape(-1, 2)
    level, bed = (at(points).reshape(depth.shape) for at in (scene.level_at, scene.bed_at))
    np.subtract(level, bed, out=depth, where=level > bed)
    if shallows := scene.shallows:
        cells, inside = WorldMap(shallows.depth, *shallows.window).nearest(points)
        depth[inside.reshape(depth.shape)] = shallows.depth[cells][inside]
    return depth.astype(np.float32)


def shallows_of(scene: Scene) -> SimulatedWater:
    if (shallows := scene.shallows) is None:
        raise ValueError("the scene has no simulated water to export: add [[shallows]]")
    return shallows


def _simulated(name: str, array: str, needs: str, unit: str = "") -> Field:
    return Field(
        f"shallows_{name}",
        lambda scene: getattr(shallows_of(scene), array),
        needs,
        unit,
        vectors=array == "velocity",
        window=lambda scene: shallows_of(scene).window,
    )


_RINGS_NEED = "rings to be on, and a mover or a drop"
_WAVES_NEED = "wake_waves to be on, and a mover or a drop"
SURFACE = "shallows_surface"  # A mesh, and not a map.
FIELDS = {
    field.name: field
    for field in (
        Field("flow", _velocities("velocity"), unit="m/s", vectors=True),
        Field("current", _velocities("current"), "a current that flows", "m/s", vectors=True),
        # A bake, which may share the folder, has a texture that is named "foam".
        Field("foam", _plane("foam"), "a foam_rate above 0, and a wake", file_name="lasting_foam"),
        Field("silt", _plane("silt"), "a silt_rate above 0, and a wake"),
        Field("rings", _plane("rings"), _RINGS_NEED, "m", signed=True),
        Field("ring_rate", _plane("ring_rate"), _RINGS_NEED, "m/s", signed=True),
        Field("wake_height", _plane("wake_height"), _WAVES_NEED, "m", signed=True),
        Field("wake_rate", _plane("wake_rate"), _WAVES_NEED, "m/s", signed=True),
        Field("wake_foam", _plane("wake_foam"), "wake_waves to be on, and crests that break"),
        Field("obstacles", _obstacles, "[obstacles] with a mask, land or solid props"),
        Field("depth", _depth, "water that is above its terrain", "m"),
        _simulated("flow", "velocity", "water that moves", "m/s"),
        _simulated("foam", "foam", "rapids, a fall or surf"),
        _simulated("depth", "depth", "water", "m"),
    )
}


def find_field(name: str) -> Field:
    if name in ("velocity", "velocity_x", "velocity_y"):
        raise ValueError(f"{name} is exported in the field 'flow', which holds both components")
    if (field := FIELDS.get(str(name))) is None:
        raise ValueError(unknown("field", str(name), [*FIELDS, SURFACE]))
    return field
