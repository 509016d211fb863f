"""A grid of velocities that moving things stir."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wakelab.bindings.buffers import Buffer, on_gpu
from wakelab.bindings.devices import (
    Device,
    DeviceRequest,
    c_count,
    c_int,
    warn_of_a_gpu_passed_over,
)
from wakelab.bindings.handles import Closable, Handle
from wakelab.bindings.library import ffi, lib, numbers, one_number, pointer
from wakelab.bindings.parameters import Settings, Value, fading, parameter
from wakelab.bindings.parameters import parameters as table
from wakelab.bindings.points import as_points, as_sources

if TYPE_CHECKING:
    from wakelab.flow.map_upload import MapUpload, Rectangle

# C owns the defaults.
_FLOW, _SPLAT = lib.wake_flow_defaults(), lib.wake_splat_defaults()
_STIR, _DROP = lib.wake_stir_defaults(), lib.wake_drop_defaults()


def _per_member(values: dict[str, Any]) -> dict[str, list[float]]:
    """The entries of `values` that give each member of a batch its own number."""
    arrays = {
        name: numbers(name, value)
        for name, value in values.items()
        if type(value) is not float and parameter(name).scope == "member"
    }
    return {name: array.tolist() for name, array in arrays.items() if array.ndim == 1}


class Flow(Closable):
    """A grid of 2D velocities in m/s, `extent` meters wide.

    `resolution` is n or (columns, rows). The other keywords are the flow parameters of
    `wakelab.parameters()`. Sequences of `decay`, `blur` or `advection` make a batch: its members
    take the same splats and stirs, and every result gains a leading axis. With a CUDA
    `stream`, all work is queued on it.

    A copy or a pickle has the whole state, and goes on exactly as the original would.
    """

    def __init__(
        self,
        resolution: int | tuple[int, int] = _FLOW.columns,
        extent: float = _FLOW.extent,
        *,
        center: tuple[float, float] = (0.0, 0.0),
        device: str = "auto",
        threads: int | None = None,
        stream: Any = None,
        **parameters: Any,
    ) -> None:
        self._batch = tuple(len(values) for values in _per_member(parameters).values())[:1]
        self._open(DeviceRequest(device, threads, stream), resolution, extent, parameters)
        self.center = center

    def _open(
        self, request: DeviceRequest, resolution: Any, extent: float, parameters: dict[str, Any]
    ) -> None:
        sides = resolution if np.ndim(resolution) else (resolution, resolution)
        if len(sides) != 2:
            raise ValueError(f"resolution must be n or (columns, rows), not {resolution!r:.60}")
        desc = ffi.new("wake_flow_desc *", lib.wake_flow_defaults())
        desc.device = request.desc[0]
        desc.columns, desc.rows = (c_int("resolution", side) for side in sides)
        desc.extent = one_number("extent", extent)
        desc.members = math.prod(self._batch)
        # The default blur may be too wide for a fine grid, so the flow is created with none, and
        # the real value is set below with the caller's other settings.
        start = Settings({"blur": 0.0})
        self._request = request
        self._handle = Handle.create(
            "Flow", lib.wake_flow_create, lib.wake_flow_destroy, desc, *start.arguments
        )
        warn_of_a_gpu_passed_over()
        self.set(**{"blur": parameter("blur").default} | parameters)

    @classmethod
    def _of_scene(cls, scene: Handle, request: DeviceRequest) -> Self:
        flow = cls.__new__(cls)
        flow._handle, flow._request, flow._batch = scene.inner(lib.wake_scene_flow), request, ()
        return flow

    def __getstate__(self) -> tuple[Any, ...]:
        names = [row.name for row in table().values() if row.scope in ("flow", "member")]
        with self._handle.lock:
            values = {name: self.get(name) for name in names}
            recipe = self._request, self.resolution, self.extent, values
            state = self._handle.written(lib.wake_flow_save_state)
            return self._batch, recipe, self._maps.save(), state

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        self._batch, recipe, maps, state = saved
        self._open(*recipe)
        self._maps.restore(maps)
        self._handle.call(lib.wake_flow_restore_state, ffi.from_buffer(state), len(state))

    def close(self) -> None:
        """Frees its memory now, except for what a `buffer` still holds."""
        self._handle.close()

    def __repr__(self) -> str:
        if self._handle.closed:
            return "<Flow, closed>"
        decay = self.get("decay")
        if not self._batch:
            decay = f"{decay:g} ({fading(decay, self.get('tick_rate'))})"
        columns, rows = self.resolution
        return f"<Flow {columns}x{rows}, {self.extent:g} m wide, decay {decay}, on {self.device}>"

    @property
    def _gpu_and_stream(self) -> tuple[int, int | None]:
        return self._info().device.gpu, self._request.stream_address

    def _info(self) -> Any:
        info = ffi.new("wake_flow_info *")
        self._handle.call(lib.wake_flow_describe, info)
        return info

    def _apply(self, member: int, values: dict[str, Any]) -> None:
        settings = Settings(values)
        self._handle.call(lib.wake_flow_set, member, *settings.arguments)

    def set(self, **parameters: Any) -> None:
        """Changes parameters: all of them, or none if one is refused."""
        varying = _per_member(parameters)
        for name, values in varying.items():
            if (len(values),) != self._batch:
                wanted = f"one number or {self._batch[0]}" if self._batch else "one number"
                raise ValueError(f"{name} takes {wanted} for this flow, not {len(values)}")
        with self._handle.lock:
            if not varying:
                return self._apply(-1, parameters)
            before = {name: self.get(name) for name in parameters}
            try:
                self._apply(-1, parameters | dict.fromkeys(varying, 0.0))
                for member in range(self._batch[0]):
                    self._apply(member, {name: varying[name][member] for name in varying})
            except ValueError:
                self.set(**before)
                raise

    def get(self, name: str) -> Any:
        """A parameter's value. In a batch, a per-member parameter gives a tuple."""
        row, value = parameter(name), ffi.new("double[3]")

        def read(member: int) -> Value:
            self._handle.call(lib.wake_flow_get, member, name.encode(), value)
            return row.decode(value)

        if self._batch and row.scope == "member":
            return tuple(map(read, range(self._batch[0])))
        return read(0)

    def splat(
        self,
        position: ArrayLike,
        velocity: ArrayLike,
        radius: ArrayLike,
        intensity: ArrayLike = _SPLAT.intensity,
        push: ArrayLike = _SPLAT.push,
    ) -> None:
        """Adds impulses at the next tick. `push` adds an outward burst."""
        fields = {"position": position, "velocity": velocity, "radius": radius}
        fields |= {"intensity": intensity, "push": push}
        self._handle.call(lib.wake_flow_splat, *as_sources("wake_splat", fields))

    def stir(
        self,
        position: ArrayLike,
        velocity: ArrayLike,
        radius: ArrayLike,
        duration: ArrayLike,
        intensity: ArrayLike = _STIR.intensity,
        push: ArrayLike = _STIR.push,
    ) -> None:
        """Moves bodies through the water from now on. `push` throws water to the sides."""
        fields = {"position": position, "velocity": velocity, "radius": radius}
        fields |= {"intensity": intensity, "push": push, "duration": duration}
        self._handle.call(lib.wake_flow_stir, *as_sources("wake_stir", fields))

    def drop(self, position: ArrayLike, radius: ArrayLike, depth: ArrayLike = _DROP.depth) -> None:
        """Dents the surface at the next tick to make waves. It needs `rings` or `wake_waves`."""
        fields = {"position": position, "radius": radius, "depth": depth}
        self._handle.call(lib.wake_flow_drop, *as_sources("wake_drop", fields))

    def step(self, seconds: float) -> None:
        """Advances the clock, and runs each whole tick that has come due."""
        self._handle.call(lib.wake_flow_step, one_number("the time step", seconds))

    def synchronize(self) -> None:
        """Waits for a GPU to finish. Only timing needs it: reading a result waits too."""
        self._handle.call(lib.wake_flow_synchronize)

    def sample(self, points: ArrayLike) -> NDArray[np.float32]:
        """The velocity at (n, 2) world points, as (n, 2): with the current, and 0 in obstacles."""
        array = as_points(points)
        result = np.empty((*self._batch, *array.shape), np.float32)
        self._handle.call(
            lib.wake_flow_sample,
            pointer("double", array),
            array.size // 2,
            pointer("float", result),
        )
        return result

    def _time(self, function: Any, count: int, run: int, cold: bool) -> NDArray[np.float64]:
        ms = np.empty(c_count("count", count))
        self._handle.call(function, len(ms), c_int("run", run), cold, pointer("double", ms))
        return ms

    def time_ticks(self, count: int, *, cold: bool = False, run: int = 1) -> NDArray[np.float64]:
        """Runs `count` ticks, and gives the milliseconds of each. `cold` flushes caches first.

        With `run`, each figure is instead the mean of that many ticks in a row. A GPU launches them
        together, so that a small tick is not lost in the time of its launch.
        """
        return self._time(lib.wake_flow_time_tick_runs, count, run, cold)

    def time_copies(self, count: int, *, cold: bool = False, run: int = 1) -> NDArray[np.float64]:
        """Like `time_ticks`, for copies of the field on the device. No dense tick is faster."""
        return self._time(lib.wake_flow_time_copy_runs, count, run, cold)

    def _shape(self) -> tuple[int, ...]:
        info = self._info()
        return (*self._batch, info.rows, info.columns, 2)

    def _read(self, layer: int) -> NDArray[np.float32]:
        with self._handle.lock:
            result = np.empty(self._shape(), np.float32)
            self._handle.call(lib.wake_flow_read_layer, layer, pointer("float", result))
        result.flags.writeable = False
        return result

    @property
    def velocity(self) -> NDArray[np.float32]:
        """A read-only copy, (rows, columns, 2), with the lowest y in row 0. Assign to replace."""
        return self._read(lib.WAKE_LAYER_VELOCITY)

    @velocity.setter
    def velocity(self, velocity: ArrayLike) -> None:
        with self._handle.lock:
            info = self._info()
            one = (info.rows, info.columns, 2)
            if in_place := on_gpu(velocity, *self._gpu_and_stream, (info.members, *one), least=3):
                return self._handle.call(lib.wake_flow_write_array, in_place)
            array, shape = numbers("velocity", velocity, np.float32), (*self._batch, *one)
            if array.shape != shape:
                if array.shape != one:
                    raise ValueError(f"velocity must have the shape {shape}, not {array.shape}")
                array = np.ascontiguousarray(np.broadcast_to(array, shape))
            self._handle.call(lib.wake_flow_write, pointer("float", array))

    def field(self, name: str) -> NDArray[np.float32]:
        """A read-only copy of one simulated quantity, such as "foam", as (rows, columns)."""
        with self._handle.lock:
            result = np.empty(self._shape()[:-1], np.float32)
            self._handle.call(
                lib.wake_flow_read_field, str(name).encode(), pointer("float", result)
            )
        result.flags.writeable = False
        return result

    @property
    def rings(self) -> NDArray[np.float32]:
        """The height of the rings in meters, as a read-only (rows, columns)."""
        return self.field("rings")

    @property
    def wake_height(self) -> NDArray[np.float32]:
        """The height of `wake_waves` in meters, as a read-only (rows, columns) over the window."""
        return self.field("wake_height")

    @property
    def foam(self) -> NDArray[np.float32]:
        """The lasting foam, from 0 to 1, as a read-only (rows, columns)."""
        return self.field("foam")

    @property
    def silt(self) -> NDArray[np.float32]:
        """How clouded the water is, from 0 to 1, as a read-only (rows, columns)."""
        return self.field("silt")

    @cached_property
    def _maps(self) -> "MapUpload":
        from wakelab.flow.map_upload import MapUpload

        return MapUpload(self._handle)

    @property
    def window(self) -> "Rectangle":
        """The grid's middle, snapped to whole cells, and its width and height."""
        info = self._info()
        width, height = info.columns * info.cell_size, info.rows * info.cell_size
        return (info.origin[0] + width / 2, info.origin[1] + height / 2), (width, height)

    @property
    def current(self) -> NDArray[np.float32]:
        """The current at the grid's cells, shaped like `velocity`.

        Assign a Current, a FlowMap, a (rows, columns, 2) array to lay over the window where it is
        now, one pair for the whole world, or None.
        """
        return self._read(lib.WAKE_LAYER_CURRENT)

    @current.setter
    def current(self, current: Any) -> None:
        with self._handle.lock:
            self._handle.catch_up()
            self._maps.set_current(current, self.window)

    @property
    def obstacles(self) -> NDArray[np.bool_]:
        """Which cells are solid, as (rows, columns).

        Assign Obstacles, a mask to lay over the window where it is now, or None.
        """
        return self._read(lib.WAKE_LAYER_OBSTACLES)[..., 0] > 0

    @obstacles.setter
    def obstacles(self, obstacles: Any) -> None:
        with self._handle.lock:
            self._handle.catch_up()
            self._maps.set_obstacles(obstacles, self.window)

    def buffer(self) -> Buffer:
        """Shares the grid with no copy, shaped like `velocity`. Ticks are slower while held."""
        array = ffi.new("wake_array *")
        self._handle.call(lib.wake_flow_share, array)
        return Buffer(array, drop_axis=None if self._batch else 0)

    @property
    def center(self) -> tuple[float, float]:
        """The middle of the window. Assigning moves it by whole cells."""
        info = self._info()
        return info.center[0], info.center[1]

    @center.setter
    def center(self, center: ArrayLike) -> None:
        if (array := numbers("center", center)).shape != (2,):
            raise ValueError(f"center takes 2 numbers, not {center!r:.60}")
        self._handle.call(lib.wake_flow_set_center, *array.tolist())

    @property
    def origin(self) -> tuple[float, float]:
        """The lower corner of the grid."""
        info = self._info()
        return info.origin[0], info.origin[1]

    @property
    def resolution(self) -> tuple[int, int]:
        """(columns, rows)"""
        info = self._info()
        return info.columns, info.rows

    @property
    def cell_size(self) -> float:
        return float(self._info().cell_size)

    @property
    def extent(self) -> float:
        return float(self._info().extent)

    @property
    def time(self) -> float:
        return float(self._info().time)

    @property
    def ticks(self) -> int:
        return int(self._info().ticks)

    @property
    def device(self) -> Device:
        info = self._info()
        return Device.from_info(info.device)

    @property
    def active_tiles(self) -> Any:
        """The share of the grid that the last tick did not skip."""
        shares = np.empty(self._batch)
        self._handle.call(lib.wake_flow_active_share, pointer("double", shares.reshape(-1)))
        return shares[()]
