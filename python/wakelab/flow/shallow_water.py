"""Depth and momentum over a bed, with wetting and drying."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import ValidationError

from wakelab.bindings.buffers import Buffer
from wakelab.bindings.devices import Device, DeviceRequest, warn_of_a_gpu_passed_over
from wakelab.bindings.handles import Closable, Handle
from wakelab.bindings.library import ffi, lib, numbers, one_number, pointer
from wakelab.schema.forces import SIDES, Edge, Forces, ForcesWithLevel
from wakelab.schema.values import explain

Floats = NDArray[np.float32]
_EXTENT = lib.wake_shallows_defaults().extent


def _c_edge(edge: str | Edge) -> dict[str, Any]:
    if isinstance(edge, str):
        return {"kind": getattr(lib, f"WAKE_EDGE_{edge.upper()}")}
    kind = "DISCHARGE" if edge.level is None else "LEVEL" if edge.wave_height is None else "WAVES"
    return edge.model_dump(exclude_none=True) | {"kind": getattr(lib, f"WAKE_EDGE_{kind}")}


def c_forces(forces: Forces) -> dict[str, Any]:
    """The fields of a wake_shallows_forces. Keep them for as long as C reads it."""
    return forces.model_dump(include=ForcesWithLevel.model_fields.keys() - {"springs", *SIDES}) | {
        "edges": [_c_edge(getattr(forces, side)) for side in SIDES],
        "springs": ffi.new("wake_spring[]", [each.model_dump() for each in forces.springs]),
        "spring_count": len(forces.springs),
    }


def _checked(keys: dict[str, Any]) -> Forces:
    try:
        return ForcesWithLevel(**keys)
    except ValidationError as error:
        raise ValueError(explain(error)) from None


def as_pair(name: str, value: ArrayLike) -> list[float]:
    if (array := numbers(name, value)).shape != (2,):
        raise ValueError(f"{name} takes 2 numbers, not {value!r:.60}")
    return list(array)


def _cells(name: str, value: ArrayLike | None, shape: tuple[int, ...]) -> Any:
    """A pointer to `value` in every cell, or NULL for None."""
    if value is None:
        return ffi.NULL
    array = numbers(name, value, np.float32)
    if array.shape not in (shape, shape[2:]):
        raise ValueError(f"{name} must have the shape {shape} or {shape[2:]}, not {array.shape}")
    return pointer("float", np.ascontiguousarray(np.broadcast_to(array, shape)))


class ShallowWater(Closable):
    """Water over a `bed` of heights, which is `extent` meters wide around `center`.

    Arrays are (rows, columns) with the lowest y in row 0, and cells are square. It starts dry,
    unless it is given a `depth`, or a `level` to fill up to. The other keywords are `friction`,
    `rain`, `springs`, the edges `west`, `east`, `south` and `north`, `speed_limit`, `dry_depth`,
    `reservoir_level` and `reservoir_depth`. An edge is "wall", "open" or an Edge.

    A copy or a pickle has the whole state, and goes on exactly as the original would.
    """

    def __init__(
        self,
        bed: ArrayLike,
        extent: float = _EXTENT,
        *,
        depth: ArrayLike | None = None,
        level: float | None = None,
        velocity: ArrayLike | None = None,
        center: tuple[float, float] = (0.0, 0.0),
        device: str = "auto",
        threads: int | None = None,
        stream: Any = None,
        **forces: Any,
    ) -> None:
        heights = (
            np.ma.filled(bed.astype(float), np.nan) if isinstance(bed, np.ma.MaskedArray) else bed
        )
        self.bed = numbers("the bed", heights).copy()
        self.bed.flags.writeable = False
        if self.bed.ndim != 2:
            raise ValueError(f"the bed must have the shape (rows, columns), not {self.bed.shape}")
        if level is not None:
            if depth is not None:
                raise ValueError("give a depth or a level, not both")
            if not np.isfinite(level := one_number("level", level)):
                raise ValueError(f"level must be finite, not {level}")
            depth = np.maximum(level - self.bed, 0)
        self.extent = one_number("extent", extent)
        self._forces, self._request = _checked(forces), DeviceRequest(device, threads, stream)
        self._open(as_pair("center", center), depth, velocity)

    def _open(self, center: Any, depth: ArrayLike | None, velocity: ArrayLike | None) -> None:
        fields = {
            "bed": pointer("double", self.bed),
            "depth": _cells("depth", depth, self.bed.shape),
            "velocity": _cells("velocity", velocity, (*self.bed.shape, 2)),
            "columns": self.bed.shape[1],
            "rows": self.bed.shape[0],
            "center": center,
            "extent": self.extent,
            "forces": c_forces(self._forces),
        }
        desc = ffi.new("wake_shallows_desc *", fields)
        create, destroy = lib.wake_shallows_create, lib.wake_shallows_destroy
        self._handle = Handle.create(
            "ShallowWater", create, destroy, self._request.desc, desc, c_name="shallows"
        )
        warn_of_a_gpu_passed_over()
        # An open edge faces water that is as deep as the water along it started.
        self._rim = self.depth[_on_rim(self.bed.shape)]

    def __getstate__(self) -> tuple[Any, ...]:
        state = self._handle.written(lib.wake_shallows_save_state)
        return self.bed, self.extent, self._forces, self._request, self.center, self._rim, state

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        self.bed, self.extent, self._forces, self._request, center, rim, state = saved
        depth = np.zeros(self.bed.shape, np.float32)
        depth[_on_rim(depth.shape)] = rim
        self._open(center, depth, None)
        self._handle.call(lib.wake_shallows_restore_state, ffi.from_buffer(state), len(state))

    def close(self) -> None:
        """Frees its memory now, except for what a `buffer` still holds."""
        self._handle.close()

    def __repr__(self) -> str:
        if self._handle.closed:
            return "<ShallowWater, closed>"
        grid = f"{self.bed.shape[1]}x{self.bed.shape[0]}, {self.extent:g} m wide"
        return f"<ShallowWater {grid}, at {self.time:g} s, on {self.device}>"

    def _info(self) -> Any:
        info = ffi.new("wake_shallows_info *")
        self._handle.call(lib.wake_shallows_describe, info)
        return info

    def get(self, name: str) -> Any:
        """One of the keywords that `set` takes."""
        if name not in ForcesWithLevel.model_fields:
            _checked({name: None})
        return getattr(self._forces, name)

    def set(self, **forces: Any) -> None:
        """Changes friction, rain, springs or edges: all of them, or none if one is refused."""
        with self._handle.lock:
            changed = _checked(dict(self._forces) | forces)
            fields = c_forces(changed)
            desc = ffi.new("wake_shallows_forces *", fields)
            self._handle.call(lib.wake_shallows_set_forces, desc)
            self._forces = changed

    def step(self, seconds: float) -> None:
        """Advances by just this long, in as many stable steps as that takes."""
        self._handle.call(lib.wake_shallows_step, one_number("the time step", seconds))

    def pour(self, position: ArrayLike, volume: float, radius: float = 0.0) -> None:
        """Adds cubic meters of water at once. A negative volume takes what there is."""
        disc = as_pair("position", position), one_number("radius", radius)
        self._handle.call(lib.wake_shallows_pour, *disc, one_number("volume", volume))

    @property
    def depth(self) -> Floats:
        """A read-only copy, in meters. Assign to replace it."""
        depth = np.empty(self.bed.shape, np.float32)
        self._handle.call(lib.wake_shallows_read, pointer("float", depth), ffi.NULL)
        depth.flags.writeable = False
        return depth

    @depth.setter
    def depth(self, depth: ArrayLike) -> None:
        self._handle.call(lib.wake_shallows_write, _cells("depth", depth, self.bed.shape), ffi.NULL)

    @property
    def velocity(self) -> Floats:
        """A read-only copy at the cells' centers, as (rows, columns, 2). Assign to replace it."""
        velocity = np.empty((*self.bed.shape, 2), np.float32)
        self._handle.call(lib.wake_shallows_read, ffi.NULL, pointer("float", velocity))
        velocity.flags.writeable = False
        return velocity

    @velocity.setter
    def velocity(self, velocity: ArrayLike) -> None:
        cells = _cells("velocity", velocity, (*self.bed.shape, 2))
        self._handle.call(lib.wake_shallows_write, ffi.NULL, cells)

    @property
    def surface(self) -> NDArray[np.float64]:
        """The bed plus the depth."""
        return np.asarray(self.bed + self.depth)

    @property
    def volume(self) -> float:
        return float(self.depth.sum(dtype=np.float64)) * self.cell_size**2

    def buffer(self, name: str = "depth") -> Buffer:
        """Shares "depth", "velocity_x" or "velocity_y" with no copy, until the next step.

        The velocities are at the faces, so each has one more column or row than the bed.
        """
        array = ffi.new("wake_array *")
        self._handle.call(lib.wake_shallows_share, str(name).encode(), array)
        return Buffer(array)

    @property
    def center(self) -> tuple[float, float]:
        info = self._info()
        return info.center[0], info.center[1]

    @property
    def cell_size(self) -> float:
        return float(self._info().cell_size)

    @property
    def time(self) -> float:
        return float(self._info().time)

    @property
    def steps(self) -> int:
        return int(self._info().steps)

    @property
    def stable_step(self) -> float:
        """The longest step that it would take now, in seconds."""
        return float(self._info().stable_step)

    @property
    def nbytes(self) -> int:
        """Its memory on the device."""
        return int(self._info().bytes)

    @property
    def device(self) -> Device:
        info = self._info()
        return Device.from_info(info.device)

    @property
    def active_tiles(self) -> float:
        """The share of the grid that is near enough to water to be stepped."""
        share = ffi.new("double *")
        self._handle.call(lib.wake_shallows_active_share, share)
        return float(share[0])


def _on_rim(shape: tuple[int, ...]) -> NDArray[np.bool_]:
    rim = np.ones(shape, bool)
    rim[1:-1, 1:-1] = False
    return rim
