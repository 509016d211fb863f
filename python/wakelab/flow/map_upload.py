"""Turns currents and obstacles into the maps of a C flow."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from wakelab.bindings.devices import DeviceRequest
from wakelab.bindings.handles import Handle
from wakelab.bindings.library import ffi, lib, numbers, pointer
from wakelab.bindings.parameters import parameter
from wakelab.content.currents import around_obstacles, painted
from wakelab.content.mesh import Array
from wakelab.content.openings import why_still
from wakelab.content.world_map import WorldMap
from wakelab.formats.flow_maps import FlowMap, read_flow_map
from wakelab.formats.images import read_gray
from wakelab.formats.scalar_maps import ScalarSidecar
from wakelab.formats.sidecar import has_sidecar, read_sidecar
from wakelab.schema.boundaries import Current, Map, Obstacles, Stroke

Rectangle = tuple[tuple[float, float], tuple[float, float]]  # A center and a size.


def rectangle_of(area: Map, window: Rectangle) -> Rectangle:
    return area.center or window[0], area.size or window[1]


def _mask(obstacles: Obstacles) -> Any:
    if obstacles.mask is None:
        raise ValueError("outside a scene, obstacles need a mask")
    mask = read_gray(obstacles.mask) if isinstance(obstacles.mask, Path) else obstacles.mask
    if mask.ndim != 2:
        raise ValueError(f"a mask must have the shape (rows, columns), not {mask.shape}")
    if np.isnan(mask).any():
        raise ValueError("a mask must not have NaN")
    return mask > 0.5


def _exported_place(mask: Any, window: Rectangle) -> Rectangle:
    """Where an exported mask came from. Any other mask lies over the window."""
    exported = isinstance(mask, Path) and has_sidecar(mask, ScalarSidecar)
    if not (sidecar := exported and read_sidecar(mask, ScalarSidecar)):
        return window
    center, size = sidecar.place(0)
    return center or window[0], size or window[1]


def _upload(handle: Handle, function: Any, c_type: str, world_map: WorldMap | None) -> None:
    if world_map is None:
        return handle.call(function, ffi.NULL, ffi.NULL)
    rows, columns = world_map.texels.shape[:2]
    desc = ffi.new("wake_map_desc *", (world_map.center, world_map.size, columns, rows))
    handle.call(function, desc, pointer(c_type, np.ascontiguousarray(world_map.texels)))


def solid_texels(world_map: WorldMap, obstacles: WorldMap) -> Array:
    """Which texels of a map are solid. C decides, as it does for the cells of a flow."""
    rows, columns = world_map.texels.shape[:2]
    # A scratch flow gets one 1 m cell for each texel, padded up to the smallest allowed grid.
    desc = ffi.new("wake_flow_desc *", lib.wake_flow_defaults())
    request, least = DeviceRequest("cpu"), int(parameter("flow_resolution").minimum)
    desc.device, desc.columns, desc.rows = request.desc[0], max(columns, least), max(rows, least)
    desc.extent = desc.columns
    center = world_map.to_texels(obstacles.center) - (desc.columns / 2, desc.rows / 2)
    size = np.maximum(obstacles.size / world_map.spacing, 1e-3)
    scaled = WorldMap(obstacles.texels, tuple(np.clip(center, -1e9, 1e9)), tuple(size))
    pairs = np.empty((desc.rows, desc.columns, 2), np.float32)
    flow = Handle.create("Flow", lib.wake_flow_create, lib.wake_flow_destroy, desc, ffi.NULL, 0)
    _upload(flow, lib.wake_flow_set_obstacles, "uint8_t", scaled)
    flow.call(lib.wake_flow_read_layer, lib.WAKE_LAYER_OBSTACLES, pointer("float", pairs))
    return pairs[:rows, :columns, 0] > 0


def _baked(inflow: WorldMap, obstacles: WorldMap) -> tuple[WorldMap, str | None]:
    """The flow around obstacles, and a warning if there is next to none."""
    solid = solid_texels(inflow, obstacles)
    baked = around_obstacles(inflow, solid)
    if not (cause := why_still(inflow, solid, baked)):
        return baked, None
    east, north = inflow.texels[0, 0]
    return baked, (
        f"the current's inflow of ({east:g}, {north:g}) {cause}. Give the water a way in and a way "
        f"out that are wider than the map's texels of {inflow.spacing.max():.2g} m, "
        "or paint the current with strokes"
    )


class MapUpload:
    """Gives a flow its maps. It caches the bake and the earlier strokes, so painting is quick."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._obstacles: WorldMap | None = None
        self._current: tuple[Current, Rectangle] | None = None
        self._painted: WorldMap | None = None
        self._warning: str | None = None  # What has been said of the current that is in place.
        self._base_key: object = None
        self._sources: object = None
        self._base: WorldMap
        self._base_warning: str | None
        self._before_last: tuple[tuple[Stroke, ...], WorldMap]

    @property
    def current(self) -> WorldMap | None:
        """The current as it was baked and painted."""
        return self._painted

    def save(self) -> tuple[Any, ...]:
        return self._obstacles, self._current, self._painted, self._warning

    def restore(self, saved: tuple[Any, ...]) -> None:
        self._obstacles, self._current, self._painted, self._warning = saved
        _upload(self._handle, lib.wake_flow_set_obstacles, "uint8_t", self._obstacles)
        _upload(self._handle, lib.wake_flow_set_current, "float", self._painted)

    def set_obstacles(self, obstacles: Any, window: Rectangle) -> None:
        world_map = obstacles
        if not isinstance(obstacles, WorldMap | None):
            area = obstacles if isinstance(obstacles, Obstacles) else Obstacles(mask=obstacles)
            world_map = WorldMap(
                _mask(area), *rectangle_of(area, _exported_place(area.mask, window))
            )
        # The bake comes first, so that nothing has changed if it fails or is interrupted.
        rebaked = None
        if self._current and self._current[0].inflow:
            rebaked = self._paint(*self._current, world_map)
        before = self.save()
        _upload(self._handle, lib.wake_flow_set_obstacles, "uint8_t", world_map)
        try:
            self._obstacles = world_map
            if rebaked:
                # C may refuse this, as when a narrow gap makes the current too fast.
                _upload(self._handle, lib.wake_flow_set_current, "float", rebaked)
                self._painted, self._warning = rebaked, self._base_warning
        except BaseException:
            self.restore(before)
            raise

    def set_current(self, current: Any, window: Rectangle) -> None:
        if isinstance(current, FlowMap):
            current = Current(velocity=current.velocity, center=current.center, size=current.size)
        elif not isinstance(current, Current | None):
            current = Current(velocity=current)
            if getattr(current.velocity, "shape", None) == (2,):
                current = current.model_copy(update={"resolution": 1})
                window = (0.0, 0.0), (np.finfo(float).max,) * 2
        world_map = current and self._paint(current, window, self._obstacles)
        _upload(self._handle, lib.wake_flow_set_current, "float", world_map)
        self._current, self._painted = current and (current, window), world_map
        self._warning = current and self._base_warning

    @staticmethod
    def _unpainted(current: Current, window: Rectangle) -> WorldMap:
        """The current before any obstacle or stroke."""
        if isinstance(current.velocity, Path):
            file = read_flow_map(current.velocity, preset=current.preset, scale=current.scale)
            stored = file.center or window[0], file.size or window[1]
            return WorldMap(file.velocity, *rectangle_of(current, stored))
        area = rectangle_of(current, window)
        given = (current.inflow or (0, 0)) if current.velocity is None else current.velocity
        velocity = numbers("a current's velocity", given, np.float32)
        if velocity.shape != (2,):
            if velocity.ndim != 3 or velocity.shape[2] != 2:
                raise ValueError(
                    f"a current must be a pair or (rows, columns, 2), not {velocity.shape}"
                )
            return WorldMap(velocity, *area)
        return WorldMap.blank(*area, current.resolution, velocity)

    def _paint(self, current: Current, window: Rectangle, obstacles: WorldMap | None) -> WorldMap:
        sources = current.velocity, current.inflow and obstacles
        settings = [value for name, value in current if name not in ("velocity", "strokes")]
        key = (*map(id, sources), settings, rectangle_of(current, window))
        if key != self._base_key:
            base, warning = self._unpainted(current, window), None
            if current.inflow and obstacles:
                base, warning = _baked(base, obstacles)
            self._base, self._base_warning = base, warning
            # Holding the sources keeps Python from reusing their ids, which are in the key.
            self._base_key, self._sources, self._before_last = key, sources, ((), self._base)
        # This is no refusal, because saved scenes must open, and a later change may open a
        # channel. It comes before any change, in case warnings are errors.
        if self._base_warning and self._base_warning != self._warning:
            warnings.warn(self._base_warning, stacklevel=1)
        earlier = current.strokes[:-1]
        done, world_map = self._before_last
        if done != earlier[: len(done)]:
            done, world_map = (), self._base
        for stroke in earlier[len(done) :]:
            world_map = painted(world_map, stroke)
        self._before_last = earlier, world_map
        return painted(world_map, current.strokes[-1]) if current.strokes else world_map
