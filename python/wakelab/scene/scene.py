"""Water, what is around it, and a camera."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wakelab.bindings.devices import Device, DeviceRequest, c_count, warn_of_a_gpu_passed_over
from wakelab.bindings.handles import Handle
from wakelab.bindings.library import ffi, lib, one_number, pointer
from wakelab.bindings.parameters import Settings, parameter
from wakelab.bindings.points import as_points
from wakelab.content.waves import Flipbook
from wakelab.flow.flow import Flow
from wakelab.formats import scene_file
from wakelab.formats.saving import check_free, write_whole
from wakelab.formats.scene_writer import write_scene
from wakelab.scene.drawing import STAGES, Drawing
from wakelab.scene.ground import bed_at, water_at
from wakelab.scene.shading import Shading
from wakelab.scene.simulated_water import SimulatedWater
from wakelab.scene.sync import Sync
from wakelab.scene.waves import WAVE_PARAMETERS, Waves
from wakelab.schema.boundaries import Current, Obstacles
from wakelab.schema.camera_path import CameraPath
from wakelab.schema.description import Description, checked
from wakelab.schema.parts import Part
from wakelab.schema.riders import Riders
from wakelab.shaders.choices import Choices, concerns_shaders, for_the_library
from wakelab.shaders.shader import ShaderError

PACK_SUFFIX = ".wakepack"
_FLOW_WINDOW = frozenset(("flow_resolution", "flow_extent", "flow_center"))


def _water_index(water: int | None) -> int:
    return -1 if water is None else c_count("water", water)


def _get(handle: Handle, name: str, water: int | None = None) -> Any:
    row, value = parameter(name), ffi.new("double[3]")
    handle.call(lib.wake_scene_get, _water_index(water), name.encode(), value)
    return row.decode(value)


class Scene(Drawing):
    """A built-in scene by name, a scene file, or with None an empty scene to add parts to.

    Keywords are any of `wakelab.parameters()`, and take the place of the file's. The movers have
    already run for `settle_time`, so the first frame has its wake. With a CUDA `stream`, all work
    is queued on it. A file that names a shader opens only with `allow_shaders`.

    A copy or a pickle goes on exactly as the original would. It reads the scene's files again, and
    has no checkpoint or last frame.
    """

    _original: Description | None = None  # For `save` to point out what has changed since.

    def __init__(
        self,
        source: str | Path | Description | None = "lagoon",
        *,
        device: str = "auto",
        threads: int | None = None,
        stream: Any = None,
        allow_shaders: bool = False,
        **parameters: Any,
    ) -> None:
        name, description = scene_file.load(source, allow_shaders=allow_shaders)
        held = description.holding_camera(parameters)
        self._open(name, held, DeviceRequest(device, threads, stream), parameters)
        self._original = None if source is None else description
        self.settle()
        self.follow_camera_path()

    def _open(
        self, name: str, description: Description, request: DeviceRequest, changes: dict[str, Any]
    ) -> None:
        choices = Choices().changed(description.parameters).changed(changes)
        settings = Settings(for_the_library(description.parameters | changes))
        self.name = name
        self._handle = Handle.create(
            "Scene",
            lib.wake_scene_create,
            lib.wake_scene_destroy,
            request.desc,
            *settings.arguments,
        )
        self.flow = self._flow = Flow._of_scene(self._handle, request)
        self._view = self._handle.inner(lib.wake_scene_view)
        warn_of_a_gpu_passed_over()
        self._shading = Shading(self._handle, self._view, self.device, choices)
        try:
            self._waves = Waves(self._handle, partial(_get, self._handle), description.flipbook)
            self._sync = Sync(
                self._handle, request.desc.threads, self.flow._maps, self._shading, description
            )
            self.time = description.time
        except ShaderError:
            raise
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None

    def __getstate__(self) -> tuple[Any, ...]:
        with self._handle.lock:
            state = self._handle.written(lib.wake_scene_save_state)
            # The state holds the time. The maps are saved as arrays, so a copy need not bake them.
            description = self.describe()
            bare = description.model_copy(update={"time": 0.0, "current": None, "obstacles": None})
            maps = description.current, description.obstacles, self.flow._maps.save()
            return (self.name, bare, self.flow._request, {}), maps, state

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        recipe, (current, obstacles, arrays), state = saved
        self._open(*recipe)
        self._sync.note(current=current, obstacles=obstacles)
        self.flow._maps.restore(arrays)
        self._handle.call(lib.wake_scene_restore_state, ffi.from_buffer(state), len(state))

    def close(self) -> None:
        """Frees its memory and its flow's now, except for what a `buffer` still holds."""
        self._handle.close()

    def __repr__(self) -> str:
        if self._handle.closed:
            return f"<Scene {self.name!r}, closed>"
        width, height = self.get("image_size")
        return f"<Scene {self.name!r}, {width}x{height}, at {self.time:g} s, on {self.device}>"

    @property
    def device(self) -> Device:
        return self.flow.device

    def get(self, name: str, *, water: int | None = None) -> Any:
        """A parameter's value, in the scene or in one of its water bodies."""
        if concerns_shaders(name):
            body = None if water is None else self._sync.body_index(water)
            return self._shading.choices(self._view, body).get(name)
        return _get(self._handle, name, water)

    def set(self, *, water: int | None = None, **parameters: Any) -> None:
        """Changes parameters: all of them, or none if one is refused.

        With `water` they go to that body alone, and from then on override the scene's. A new
        `flow_resolution` or `flow_extent` settles the flow again.
        """
        with self._handle.lock:
            if water is not None:
                return self._sync.set_body(water, parameters)
            with self._shading.setting(self._view, parameters):
                grid = None if _FLOW_WINDOW.isdisjoint(parameters) else self._grid()
                self._set_scene(for_the_library(parameters))
            if parameters.keys() & {"flow_center", "flow_extent"}:
                self._sync.follow_home_window()
            if grid and grid != self._grid():
                self.settle()

    def _grid(self) -> tuple[Any, ...]:
        return self.flow.resolution, self.flow.cell_size

    def _apply(self, values: dict[str, Any]) -> None:
        settings = Settings(values)
        self._handle.call(lib.wake_scene_set, -1, *settings.arguments)

    def _set_scene(self, values: dict[str, Any]) -> None:
        if WAVE_PARAMETERS.isdisjoint(values):
            return self._apply(values)
        # The waves change first, because on failure they can be restored, and an old grid cannot.
        before = {name: self.get(name) for name in WAVE_PARAMETERS.intersection(values)}
        self._apply({name: values[name] for name in before})
        try:
            self._waves.follow()
            self._apply(values)
        except BaseException:
            self._apply(before)
            self._waves.follow()
            raise

    @property
    def parts(self) -> tuple[Part, ...]:
        """The scene's parts, grouped by kind. Assign to replace them."""
        return self._sync.description.parts

    @parts.setter
    def parts(self, parts: tuple[Part, ...]) -> None:
        with self._handle.lock:
            self._sync.replace(tuple(parts))

    def add(self, *parts: Part) -> None:
        """Adds parts: all of them, or none. Call `settle` to give new movers their wakes."""
        with self._handle.lock:
            self._sync.add(parts)

    @property
    def obstacles(self) -> Obstacles | None:
        """Assign `Obstacles()` to keep the flow out of the terrain and the solid props."""
        return self._sync.description.obstacles

    @obstacles.setter
    def obstacles(self, obstacles: Obstacles | None) -> None:
        with self._handle.lock:
            self._sync.set_obstacles(obstacles)

    @property
    def current(self) -> Current | None:
        """Assign a Current, as in `scene.current = scene.current.comb(path, 1, 0.5)`."""
        return self._sync.description.current

    @current.setter
    def current(self, current: Current | None) -> None:
        with self._handle.lock:
            self._sync.set_current(current)

    @property
    def camera_path(self) -> CameraPath | None:
        """The path that clips follow. Assigning one puts the camera on it."""
        return self._sync.description.camera_path

    @camera_path.setter
    def camera_path(self, path: CameraPath | None) -> None:
        path = checked(camera_path=path).camera_path
        with self._handle.lock:
            self._put_camera_on(path)
            self._sync.note(camera_path=path)

    def follow_camera_path(self) -> None:
        """Puts the camera where its path is at the scene's time, if it has a path."""
        with self._handle.lock:
            self._put_camera_on(self.camera_path)

    def _put_camera_on(self, path: CameraPath | None) -> None:
        try:
            if path:
                self.set(**path.at(self.time, self.mover_pose))
        except ValueError as error:
            raise ValueError(f"camera_path at {self.time:g} s: {error}") from None

    @property
    def shallows(self) -> SimulatedWater | None:
        """The water that a Shallows simulates, as it is now, or None if the scene has none."""
        with self._handle.lock:
            return SimulatedWater(self._handle, self._sync) if self._sync.rivers else None

    def positions(self, riders: Riders) -> NDArray[np.float64]:
        """Where one of the scene's parts has its riders, as (n, 3).

        Plants give the positions of their tips. Spray that is not in the air gives NaN.
        """
        with self._handle.lock:
            return self._sync.positions(riders)

    def set_texture(
        self, name: str, image: str | Path | ArrayLike, *, preset: str | None = None
    ) -> None:
        """Replaces a generated texture with an image file, or an array with its top row first.

        `preset` says whose conventions it follows, as in "unreal" for a Y- normal map. Without
        one it is as the file's sidecar says, or else Y+.
        """
        source = image if preset is None else {"image": image, "preset": preset}
        with self._handle.lock:
            self._sync.set_texture(name, source)

    def set_flipbook(self, image: str | Path | None, **keys: Any) -> None:
        """Takes the waves from an atlas or a folder of frames, or with None bakes them again.

        The keywords are the keys of a scene file's [flipbook], and are not needed with a sidecar.
        An image also sets `wave_source` to "flipbook".
        """
        table = None if image is None else {"image": image, **keys}
        file = checked(flipbook=table).flipbook
        with self._handle.lock:
            self._waves.use(file)
            if file:
                self._set_scene({"wave_source": "flipbook"})
            self._sync.note(flipbook=file)

    @property
    def flipbook(self) -> Flipbook:
        """The flipbook, at a significant height of 1 m. A spectral sea bakes one when asked."""
        with self._handle.lock:
            return self._waves.flipbook

    def describe(self) -> Description:
        """What `save` writes: every parameter, the time, the textures, waves and parts."""
        with self._handle.lock:
            values = {name: self.get(name) for name in self.parameters()}
            return self._sync.description.model_copy(
                update={"parameters": values, "time": self.time}
            )

    def save(self, path: str | Path) -> None:
        """Writes a scene file. Arrays are embedded, and other files are referred to."""
        write_scene(self.describe(), path, self._original)

    def pack(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Writes the scene as one file, which the C library's `wake_scene_load` opens."""
        check_free([Path(path)], overwrite)
        write_whole(path, self._handle.written(lib.wake_scene_pack))

    def step(self, seconds: float) -> None:
        """Moves the clock and the movers, and steps the flow and what rides on it."""
        self._handle.call(lib.wake_scene_step, one_number("the time step", seconds))

    def settle(self) -> None:
        """Stills the flow, sends riders home, and replays the last `settle_time` seconds."""
        self._handle.call(lib.wake_scene_settle)

    def checkpoint(self) -> None:
        """Keeps a copy of the time, the flow, the steering and the riders, for `rewind`."""
        self._handle.call(lib.wake_scene_checkpoint)

    def rewind(self) -> None:
        """Goes back to the checkpoint. The grid, fields, movers and riders must be the same."""
        self._handle.call(lib.wake_scene_rewind)

    @property
    def time(self) -> float:
        """The time in seconds. Assigning moves waves, textures and movers, but runs no ticks."""
        return float(self._handle.get(lib.wake_scene_time))

    @time.setter
    def time(self, seconds: float) -> None:
        self._handle.call(lib.wake_scene_set_time, one_number("time", seconds))

    def steer(self, speed: float, turn_rate: float = 0.0, *, mover: int = 0) -> None:
        """Takes a mover off its path, to go at `speed` and turn left at `turn_rate` (deg/s).

        The flow's window follows it. A change of parts puts it back on its path.
        """
        motion = one_number("speed", speed), one_number("turn_rate", turn_rate)
        self._handle.call(lib.wake_scene_steer, c_count("mover", mover), *motion)

    def mover_pose(self, mover: int = 0) -> tuple[float, float, float]:
        """A mover's x, y, and heading in degrees."""
        pose = ffi.new("double[3]")
        self._handle.call(lib.wake_scene_mover_pose, c_count("mover", mover), pose)
        return pose[0], pose[1], pose[2]

    def _query(self, function: Any, points: ArrayLike, water: int, *shape: int) -> NDArray[Any]:
        array = as_points(points)
        answers = np.empty((*array.shape[:-1], *shape), np.float32)
        self._handle.call(
            function,
            _water_index(water),
            pointer("double", array),
            array.size // 2,
            pointer("float", answers),
        )
        return answers

    def height_at(self, points: ArrayLike, *, water: int = 0) -> NDArray[np.float32]:
        """The z of a body's displaced surface over (n, 2) world points."""
        return self._query(lib.wake_scene_height_at, points, water)

    def normal_at(self, points: ArrayLike, *, water: int = 0) -> NDArray[np.float32]:
        """The unit normals of a body's displaced surface over (n, 2) world points, as (n, 3)."""
        return self._query(lib.wake_scene_normal_at, points, water, 3)

    def velocity_at(self, points: ArrayLike, *, water: int = 0) -> NDArray[np.float32]:
        """The surface's velocity at (n, 2) world points, as (n, 3): flow, current and waves."""
        return self._query(lib.wake_scene_velocity_at, points, water, 3)

    def bed_at(self, points: ArrayLike) -> NDArray[np.float64]:
        """The z of the highest terrain at (n, 2) world points: minus infinity if there is none."""
        return bed_at(self._handle, points)

    def level_at(self, points: ArrayLike) -> NDArray[np.float64]:
        """The still z of the highest water at (n, 2) points: minus infinity if there is none."""
        bodies, levels = water_at(self._handle, points)
        return np.where(bodies < 0, -np.inf, levels)

    @property
    def min_jacobian(self) -> float:
        """The least Jacobian determinant of the waves' chop. Below 0 the surface folds.

        For a spectral sea it is the least now, among 65,536 points of the first cascade's tile.
        """
        return min(map(self._min_jacobian, range(len(self._sync.description.water))), default=1.0)

    def _min_jacobian(self, water: int) -> float:
        if self._waves.is_spectral:
            points = (np.indices((256, 256)).T / 256 - 0.5) * self.get("cascade_tile")
            return float(self._query(lib.wake_scene_jacobian_at, points, water).min())
        height, choppiness = (self.get(name, water=water) for name in ("wave_height", "choppiness"))
        return self.flipbook.min_jacobian(height, choppiness)

    def time_frames(self, count: int, *, cold: bool = False) -> NDArray[np.float64]:
        """Runs `count` frames of one tick and one render, with no read-back.

        Each row has the frame's wall-clock milliseconds, and then the device's for each of STAGES.
        With `cold`, the caches are flushed before each frame.
        """
        times = np.empty((c_count("count", count), 1 + len(STAGES)))
        rows = pointer("wake_frame_time", times)
        self._handle.call(lib.wake_scene_time_frames, count, cold, rows)
        return times
