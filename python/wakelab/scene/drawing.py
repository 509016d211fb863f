"""What a scene and its views have in common: a camera, and frames."""

from collections.abc import Mapping
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wakelab.bindings.buffers import Buffer
from wakelab.bindings.camera import Camera, read_camera, write_camera
from wakelab.bindings.handles import Closable, Handle
from wakelab.bindings.library import ffi, lib, pointer, text
from wakelab.bindings.parameters import Parameter, parameter, parameters, unknown
from wakelab.flow.flow import Flow
from wakelab.formats.picture import Image
from wakelab.scene.backdrop import backdrop_fields
from wakelab.scene.shading import Shading

_PREFIX = "WAKE_CHANNEL_"
CHANNELS: dict[str, int] = {
    name.removeprefix(_PREFIX).lower(): value
    for name, value in sorted(
        ffi.typeof("wake_channel").relements.items(), key=lambda item: item[1]
    )
    if value != lib.WAKE_CHANNEL_IMAGE
}
STAGES = tuple(text(lib.wake_stage_name(stage)) for stage in range(lib.WAKE_STAGE_COUNT))


def _channel_code(channel: str | None) -> int:
    if channel is not None and channel not in CHANNELS:
        raise ValueError(unknown("channel", str(channel), CHANNELS))
    return int(lib.WAKE_CHANNEL_IMAGE) if channel is None else CHANNELS[channel]


class Drawing(Closable):
    """Draws through a C view."""

    _view: Handle
    _flow: Flow
    _shading: Shading

    def parameters(self) -> Mapping[str, Parameter]:
        """The rows of `wakelab.parameters()`, and then those of the shaders in use."""
        return {**parameters(), **self._shading.choices(self._view).rows}

    def prepare(self, **settings: Any) -> None:
        """Compiles the shaders that `set` would need for these, and changes nothing.

        Another thread can draw meanwhile.
        """
        self._shading.prepare(self._view, settings)

    def _view_value(self, name: str) -> Any:
        row, value = parameter(name), ffi.new("double[3]")
        self._view.call(lib.wake_view_get, name.encode(), value)
        return row.decode(value)

    def camera(self, near_depth: float = 0.05, far_depth: float = np.inf) -> Camera:
        """The view and projection matrices. The near and far depths affect only the matrices."""
        return read_camera(self._view, near_depth, far_depth)

    def set_camera(self, view: ArrayLike, projection: ArrayLike) -> None:
        """Sets the camera's parameters from a renderer's matrices.

        The projection may be a perspective or an orthographic one, and may be off center.
        """
        write_camera(self._view, view, projection)

    def _render(
        self, channel: str | None, backdrop: Any, pixels: Any = ffi.NULL, **desc: Any
    ) -> None:
        with self._view.lock:
            if backdrop is not None:
                shape = self._view_value("image_size")[::-1]
                desc |= backdrop_fields(backdrop, shape, *self._flow._gpu_and_stream)
            desc["channel"] = _channel_code(channel)
            self._view.call(lib.wake_view_render, ffi.new("wake_render_desc *", desc), pixels)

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
        with self._view.lock:
            width, height = self._view_value("image_size")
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
        """Shares the last frame, shaped as `render` gives it. The next frame overwrites it."""
        array = ffi.new("wake_array *")
        self._view.call(lib.wake_view_share_frame, array)
        return Buffer(array, drop_axis=2 if array.shape[2] == 1 else None)

    def color_and_depth(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The linear color and the view depth of the last picture, with no second render."""
        with self._view.lock:
            records = np.empty(self.color_and_depth_buffer().shape, np.float32)
            self._view.call(lib.wake_view_read_color_and_depth, pointer("float", records))
        return records[..., :3], records[..., 3]

    def color_and_depth_buffer(self) -> Buffer:
        """The color and depth with no copy, as (height, width, 4). The next frame overwrites it."""
        array = ffi.new("wake_array *")
        self._view.call(lib.wake_view_share_color_and_depth, array)
        return Buffer(array)
