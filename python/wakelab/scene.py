"""Water, what is around it, and a camera."""

from dataclasses import fields
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wakelab import scene_file
from wakelab.backdrop import backdrop_fields
from wakelab.basin import Current, Obstacles
from wakelab.buffers import Buffer
from wakelab.camera import Camera, read_camera, write_camera
from wakelab.content.files import check_file_size
from wakelab.content.waves import Flipbook, SeaState, bake
from wakelab.engines.flipbooks import FlipbookFile, read_flipbook
from wakelab.flow import Flow
from wakelab.furnishings import Furnishings
from wakelab.handles import Closable, Handle
from wakelab.hardware import Device, DeviceRequest, c_count, warn_of_a_gpu_passed_over
from wakelab.native import ffi, lib, one_number, pointer, text
from wakelab.packs import pack_bytes
from wakelab.parts import Part
from wakelab.picture import Image
from wakelab.points import as_points
from wakelab.riders import Riders
from wakelab.saving import check_free, write_whole
from wakelab.scene_file import Description
from wakelab.table import Settings, parameter, unknown
from wakelab.table import parameters as table

_PREFIX = "WAKE_CHANNEL_"
CHANNELS: dict[str, int] = {
    name.removeprefix(_PREFIX).lower(): value
    for name, value in sorted(
        ffi.typeof("wake_channel").relements.items(), key=lambda item: item[1]
    )
    if value != lib.WAKE_CHANNEL_IMAGE
}
STAGES = tuple(text(lib.wake_stage_name(stage)) for stage in range(lib.WAKE_STAGE_COUNT))
_SEA_STATE = frozenset(field.name for field in fields(SeaState))
_FLOW_WINDOW = frozenset(("flow_resolution", "flow_extent", "flow_center"))


def _channel_code(channel: str | None) -> int:
    if channel is not None and channel not in CHANNELS:
        raise ValueError(unknown("channel", str(channel), CHANNELS))
    return int(lib.WAKE_CHANNEL_IMAGE) if channel is None else CHANNELS[channel]


class Scene(Closable):
    """A built-in scene by name, a scene file, or with None an empty scene to add parts to.

    Keywords are any of `wakelab.parameters()`, and take the place of the file's. The movers have
    already run for `settle_time`, so the first frame has its wake. With a CUDA `stream`, all work
    is queued on it.

    A copy or a pickle goes on exactly as the original would. It reads the scene's files again, and
    has no checkpoint or last frame.
    """

    def __init__(
        self,
        source: str | Path | Description | None = "lagoon",
        *,
        device: str = "auto",
        threads: int | None = None,
        stream: Any = None,
        **parameters: Any,
    ) -> None:
        name, description = scene_file.load(source)
        self._open(name, description, DeviceRequest(device, threads, stream), parameters)
        self.settle()

    def _open(
        self, name: str, description: Description, request: DeviceRequest, changes: dict[str, Any]
    ) -> None:
        settings = Settings(description.parameters | changes)
        self.name = name
        self._handle = Handle.create(
            "Scene",
            lib.wake_scene_create,
            lib.wake_scene_destroy,
            request.desc,
            *settings.arguments,
        )
        self.flow = Flow._of_scene(self._handle, request)
        warn_of_a_gpu_passed_over()
        self._furnishings = Furnishings(self._handle, self.flow._charting, description)
        try:
            self._load_flipbook(description.flipbook)
            self._furnishings.build()
            self.time = description.time
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None

    def __getstate__(self) -> tuple[Any, ...]:
        with self._handle.lock:
            self._furnishings.complete()
            # The state has the time, and the maps go as they are, with no second bake.
            description = self.describe()
            bare = description.model_copy(update={"time": 0.0, "current": None, "obstacles": None})
            maps = description.current, description.obstacles, self.flow._charting.save()
            state = self._handle.written(lib.wake_scene_save_state)
            return (self.name, bare, self.flow._request, {}), maps, state

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        recipe, (current, obstacles, charts), state = saved
        self._open(*recipe)
        self._furnishings.note(current=current, obstacles=obstacles)
        self.flow._charting.restore(charts)
        self._handle.call(lib.wake_scene_restore_state, ffi.from_buffer(state), len(state))

    def close(self) -> None:
        """Frees its memory and its flow's now, but for what a `buffer` still holds."""
        self._handle.close()

    def __repr__(self) -> str:
        if self._handle.closed:
            return f"<Scene {self.name!r}, closed>"
        width, height = self.get("image_size")
        return f"<Scene {self.name!r}, {width}x{height}, at {self.time:g} s, on {self.device}>"

    @property
    def device(self) -> Device:
        return self.flow.device

    def _sea_state(self) -> dict[str, Any]:
        return {name: self.get(name) for name in _SEA_STATE}

    def get(self, name: str, *, water: int | None = None) -> Any:
        """A parameter's value, in the scene or in one of its water bodies."""
        row, value = parameter(name), ffi.new("double[3]")
        self._handle.call(lib.wake_scene_get, self._water_index(water), name.encode(), value)
        return row.decode(value)

    def _water_index(self, water: int | None) -> int:
        if water is None:
            return -1
        with self._handle.lock:
            self._furnishings.mend()
        return c_count("water", water)

    def set(self, *, water: int | None = None, **parameters: Any) -> None:
        """Changes parameters: all of them, or none if one is refused.

        With `water` they go to that body alone, and from then on override the scene's. A new
        `flow_resolution` or `flow_extent` settles the flow again.
        """
        with self._handle.lock:
            if water is not None:
                self._apply(self._water_index(water), parameters)
                self._furnishings.note_overrides(water, parameters)
            elif _FLOW_WINDOW.isdisjoint(parameters):
                self._set_scene(parameters)
            else:
                grid = self.flow.resolution, self.flow.cell_size
                self._set_scene(parameters)
                if parameters.keys() & {"flow_center", "flow_extent"}:
                    self._furnishings.maps_are_stale = True
                    self._furnishings.complete()
                if grid != (self.flow.resolution, self.flow.cell_size):
                    self.settle()

    def _apply(self, water: int, values: dict[str, Any]) -> None:
        settings = Settings(values)
        self._handle.call(lib.wake_scene_set, water, *settings.arguments)

    def _set_scene(self, values: dict[str, Any]) -> None:
        if _SEA_STATE.isdisjoint(values) or self._furnishings.description.flipbook:
            return self._apply(-1, values)
        # The waves go first, because they can be put back and a new grid cannot.
        sea, flipbook = self._sea_state(), self._flipbook
        self._apply(-1, {name: values[name] for name in _SEA_STATE.intersection(values)})
        try:
            if self._sea_state() != sea:
                self._load_flipbook(None)
            self._apply(-1, values)
        except BaseException:
            self._apply(-1, sea)
            if self._flipbook is not flipbook:
                self._use_flipbook(flipbook)
            raise

    @property
    def parts(self) -> tuple[Part, ...]:
        """What the scene is made of, kind by kind. Assign to replace them."""
        return self._furnishings.description.parts

    @parts.setter
    def parts(self, parts: tuple[Part, ...]) -> None:
        with self._handle.lock:
            self._furnishings.replace(tuple(parts))

    def add(self, *parts: Part) -> None:
        """Adds parts: all of them, or none. Call `settle` to give new movers their wakes."""
        with self._handle.lock:
            self._furnishings.add(parts)

    def _call(self, function: Any, *arguments: Any) -> None:
        with self._handle.lock:
            self._furnishings.complete()
            self._handle.call(function, *arguments)

    @property
    def obstacles(self) -> Obstacles | None:
        """Assign `Obstacles()` to keep the flow out of the terrain and the solid props."""
        return self._furnishings.description.obstacles

    @obstacles.setter
    def obstacles(self, obstacles: Obstacles | None) -> None:
        with self._handle.lock:
            self._furnishings.set_obstacles(obstacles)

    @property
    def current(self) -> Current | None:
        """Assign a Current, as in `scene.current = scene.current.comb(path, 1, 0.5)`."""
        return self._furnishings.description.current

    @current.setter
    def current(self, current: Current | None) -> None:
        with self._handle.lock:
            self._furnishings.set_current(current)

    def positions(self, riders: Riders) -> NDArray[np.float64]:
        """Where one of the scene's parts has its riders, as (n, 3).

        Those of plants are their tips, and those of spray that is not in the air are NaN.
        """
        with self._handle.lock:
            self._furnishings.complete()
            return self._furnishings.assembly.positions(riders)

    def set_texture(
        self, name: str, image: str | Path | ArrayLike, *, preset: str | None = None
    ) -> None:
        """Replaces a generated texture with an image file, or an array with its top row first.

        `preset` says whose conventions it follows, as in "unreal" for a Y- normal map. Without
        one it is as the file's sidecar says, or else Y+.
        """
        source = image if preset is None else {"image": image, "preset": preset}
        with self._handle.lock:
            self._furnishings.set_texture(name, source)

    def _load_flipbook(self, file: FlipbookFile | None) -> None:
        self._use_flipbook(read_flipbook(file) if file else bake(SeaState(**self._sea_state())))

    def _use_flipbook(self, flipbook: Flipbook) -> None:
        self._furnishings.assembly.set_flipbook(flipbook)
        self._flipbook = flipbook

    def set_flipbook(self, image: str | Path | None, **keys: Any) -> None:
        """Takes the waves from an atlas or a folder of frames, or with None bakes them again.

        The keywords are the keys of a scene file's [flipbook], which a sidecar makes needless.
        """
        table = None if image is None else {"image": image, **keys}
        file = scene_file.checked(flipbook=table).flipbook
        with self._handle.lock:
            self._load_flipbook(file)
            self._furnishings.note(flipbook=file)

    @property
    def flipbook(self) -> Flipbook:
        """The waves in use, at a significant height of 1 m."""
        return self._flipbook

    def describe(self) -> Description:
        """What `save` writes: every parameter, the time, the textures, waves and parts."""
        with self._handle.lock:
            values = {name: self.get(name) for name in table()}
            return self._furnishings.description.model_copy(
                update={"parameters": values, "time": self.time}
            )

    def save(self, path: str | Path) -> None:
        """Writes a scene file. Arrays are embedded, and other files are referred to."""
        folder = Path(path).expanduser().resolve().parent
        content = self.describe().to_toml(folder).encode()
        check_file_size(f"{path}, with its embedded arrays,", len(content))
        write_whole(path, content)

    def pack(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Writes one file that the C library's `wake_scene_load` opens, and settles."""
        check_free([Path(path)], overwrite)
        with self._handle.lock:
            self._furnishings.complete()
            write_whole(path, pack_bytes(self._handle))

    def camera(self, near_depth: float = 0.05, far_depth: float = np.inf) -> Camera:
        """The view and projection matrices. The depths are for your own drawing."""
        return read_camera(self._handle, near_depth, far_depth)

    def set_camera(self, view: ArrayLike, projection: ArrayLike) -> None:
        """Sets the camera's position, target, roll and field of view from a renderer's matrices."""
        write_camera(self._handle, view, projection)

    def step(self, seconds: float) -> None:
        """Moves the clock and the movers, and steps the flow and what rides on it."""
        self._call(lib.wake_scene_step, one_number("the time step", seconds))

    def settle(self) -> None:
        """Stills the flow, sends riders home, and replays the last `settle_time` seconds."""
        self._call(lib.wake_scene_settle)

    def checkpoint(self) -> None:
        """Keeps a copy of the time, the flow, the steering and the riders, for `rewind`."""
        self._call(lib.wake_scene_checkpoint)

    def rewind(self) -> None:
        """Goes back to the checkpoint. The grid, layers, movers and riders must be the same."""
        self._call(lib.wake_scene_rewind)

    @property
    def time(self) -> float:
        """Seconds. Assigning moves the waves, textures and movers without ticking the flow."""
        return float(self._handle.get(lib.wake_scene_time))

    @time.setter
    def time(self, seconds: float) -> None:
        self._handle.call(lib.wake_scene_set_time, one_number("time", seconds))

    def steer(self, speed: float, turn_rate: float = 0.0, *, mover: int = 0) -> None:
        """Takes a mover off its path, to go at `speed` and turn left at `turn_rate` (deg/s).

        The flow's window follows it. A change of parts puts it back on its path.
        """
        motion = one_number("speed", speed), one_number("turn_rate", turn_rate)
        self._call(lib.wake_scene_steer, c_count("mover", mover), *motion)

    def mover_pose(self, mover: int = 0) -> tuple[float, float, float]:
        """x, y, and the heading in degrees."""
        pose = ffi.new("double[3]")
        with self._handle.lock:
            self._furnishings.mend()
            self._handle.call(lib.wake_scene_mover_pose, c_count("mover", mover), pose)
        return pose[0], pose[1], pose[2]

    def _render(
        self, channel: str | None, backdrop: Any, pixels: Any = ffi.NULL, **desc: Any
    ) -> None:
        with self._handle.lock:
            self._furnishings.complete()
            if backdrop is not None:
                shape = self.get("image_size")[::-1]
                gpu, stream = self.flow._info().device.gpu, self.flow._request.stream_address
                desc |= backdrop_fields(backdrop, shape, gpu, stream)
            desc["channel"] = _channel_code(channel)
            self._handle.call(lib.wake_scene_render, ffi.new("wake_render_desc *", desc), pixels)

    @overload
    def render(self, channel: None = None, *, backdrop: Any = None) -> Image: ...
    @overload
    def render(self, channel: str, *, backdrop: Any = None) -> NDArray[np.float32]: ...

    def render(self, channel: str | None = None, *, backdrop: Any = None) -> Any:
        """The picture, or a float32 `channel` of it, with the top row first.

        `backdrop` is (color, view_depth) to shade the water over, in place of the scene's sky and
        objects. Its color is linear if it is floats, and sRGB if it is unsigned integers.
        """
        components = lib.wake_channel_components(_channel_code(channel))
        with self._handle.lock:
            width, height = self.get("image_size")
            pixels: Any = np.empty((height, width, components), np.float32 if channel else np.uint8)
            self._render(channel, backdrop, ffi.from_buffer(pixels))
        if channel is None:
            return Image(pixels)
        return pixels[..., 0] if components == 1 else pixels

    def draw(
        self,
        channel: str | None = None,
        *,
        backdrop: Any = None,
        false_color: bool = False,
        timed: bool = False,
    ) -> dict[str, float]:
        """Renders, and leaves the frame on the device for `buffer` or `GL.present`.

        `false_color` makes an image of a channel. With `timed` it waits, and gives the milliseconds
        of the "frame" and of each stage.
        """
        time = ffi.new("wake_frame_time *") if timed else ffi.NULL
        self._render(channel, backdrop, false_color=false_color, time=time)
        return (
            {"frame": time.frame_ms, **dict(zip(STAGES, time.stage_ms, strict=True))}
            if timed
            else {}
        )

    def buffer(self) -> Buffer:
        """The last frame itself, shaped as `render` gives it, until the next one."""
        array = ffi.new("wake_array *")
        self._handle.call(lib.wake_scene_share_frame, array)
        return Buffer(array, drop_axis=2 if array.shape[2] == 1 else None)

    def color_and_depth(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The linear color and the view depth of the last picture, with no second render."""
        with self._handle.lock:
            records = np.empty(self.color_and_depth_buffer().shape, np.float32)
            self._handle.call(lib.wake_scene_read_color_and_depth, pointer("float", records))
        return records[..., :3], records[..., 3]

    def color_and_depth_buffer(self) -> Buffer:
        """The same where they lie, as (height, width, 4), until the next frame."""
        array = ffi.new("wake_array *")
        self._handle.call(lib.wake_scene_share_color_and_depth, array)
        return Buffer(array)

    def _query(self, function: Any, points: ArrayLike, water: int, *shape: int) -> NDArray[Any]:
        array = as_points(points)
        answers = np.empty((*array.shape[:-1], *shape), np.float32)
        self._handle.call(
            function,
            self._water_index(water),
            pointer("double", array),
            array.size // 2,
            pointer("float", answers),
        )
        return answers

    def height_at(self, points: ArrayLike, *, water: int = 0) -> NDArray[np.float32]:
        """The z of a body's displaced surface over (n, 2) world points."""
        return self._query(lib.wake_scene_height_at, points, water)

    def normal_at(self, points: ArrayLike, *, water: int = 0) -> NDArray[np.float32]:
        """That surface's unit normals, as (n, 3)."""
        return self._query(lib.wake_scene_normal_at, points, water, 3)

    def velocity_at(self, points: ArrayLike, *, water: int = 0) -> NDArray[np.float32]:
        """The velocity of the water in it, as (n, 3): the flow, the current and the waves."""
        return self._query(lib.wake_scene_velocity_at, points, water, 3)

    @property
    def min_jacobian(self) -> float:
        """The least area that choppiness squeezes any water to. Below 0 the surface folds."""
        jacobians = (
            self._flipbook.min_jacobian(
                self.get("wave_height", water=i), self.get("choppiness", water=i)
            )
            for i in range(len(self._furnishings.description.water))
        )
        return min(jacobians, default=1.0)

    def time_frames(self, count: int, *, cold: bool = False) -> NDArray[np.float64]:
        """Runs `count` frames of one tick and one render, with no read-back.

        Each row has the frame's wall-clock milliseconds, and then the device's for each of STAGES.
        With `cold`, the caches are flushed before each frame.
        """
        times = np.empty((c_count("count", count), 1 + len(STAGES)))
        rows = pointer("wake_frame_time", times)
        self._call(lib.wake_scene_time_frames, count, cold, rows)
        return times
