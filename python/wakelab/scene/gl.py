"""Frames and flows in your own OpenGL context."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from numpy.typing import ArrayLike

from wakelab.bindings.camera import column_major
from wakelab.bindings.handles import Closable, Handle
from wakelab.bindings.library import check, ffi, lib, text
from wakelab.flow.flow import Flow

if TYPE_CHECKING:
    from wakelab.scene.drawing import Drawing


class FlowTexture(NamedTuple):
    """A GL_RG32F texture of velocities, at uv = world * scale + offset."""

    name: int
    scale: tuple[float, float]
    offset: tuple[float, float]


def _depth(projection: ArrayLike, zero_to_one: bool) -> dict[str, Any]:
    return {"projection": column_major("projection", projection), "zero_to_one": bool(zero_to_one)}


class GL(Closable):
    """Draws into the OpenGL 3.3 core context that is current, and leaves its state as it was.

    `loader` gives a GL function's address from its name, as `glfw.get_proc_address` does. Close
    it while the context is still current. Each method that takes a Scene takes a View too.
    """

    def __init__(self, loader: Callable[[str], int | None]) -> None:
        @ffi.callback("wake_gl_loader")
        def load(name: Any) -> Any:
            return ffi.cast("wake_gl_function", loader(text(name)) or 0)

        created = ffi.new("wake_gl **")
        check(lib.wake_gl_create(load, created))
        self._address = created[0]

    def __reduce__(self) -> NoReturn:
        raise TypeError("a GL belongs to its context, and cannot be pickled or copied")

    def close(self) -> None:
        lib.wake_gl_destroy(self._address)
        self._address = ffi.NULL

    def _call(self, function: Any, handle: Handle, *arguments: Any) -> None:
        handle.call(partial(function, self._open()), *arguments)

    def _open(self) -> Any:
        if not self._address:
            raise ValueError("this GL has been closed")
        return self._address

    def present(
        self,
        scene: "Drawing",
        viewport: tuple[int, int, int, int],
        part: tuple[float, float] = (0, 1),
    ) -> None:
        """Stretches the scene's last image over (x, y, width, height), or `part` of the width."""
        area = ffi.new("wake_gl_area *", (*viewport, *part))
        self._call(lib.wake_gl_present_view, scene._view, area)

    def draw(
        self,
        scene: "Drawing",
        color_texture: int,
        depth_texture: int,
        projection: ArrayLike,
        *,
        zero_to_one: bool = False,
        linear: bool = False,
    ) -> None:
        """As `scene.draw`, over the textures of what you have drawn with that `projection`.

        `zero_to_one` says that you use GL_ZERO_TO_ONE. With `linear`, it makes no image.
        """
        textures = int(color_texture), int(depth_texture)
        backdrop = ffi.new("wake_gl_backdrop *", (*textures, _depth(projection, zero_to_one)))
        channel = lib.WAKE_CHANNEL_LINEAR if linear else lib.WAKE_CHANNEL_IMAGE
        desc = ffi.new("wake_render_desc *", {"channel": channel})
        self._call(lib.wake_gl_render_view, scene._view, backdrop, desc)

    def composite(
        self,
        scene: "Drawing",
        viewport: tuple[int, int, int, int],
        projection: ArrayLike,
        *,
        zero_to_one: bool = False,
        linear: bool = False,
    ) -> None:
        """As `present`, and writes the depth buffer too, so that the water hides what you draw.

        With `linear` the color is the light before tone mapping, for a float or sRGB framebuffer.
        """
        area = ffi.new("wake_gl_area *", (*viewport, 0, 1))
        depth = ffi.new("wake_gl_depth *", _depth(projection, zero_to_one))
        self._call(lib.wake_gl_composite_view, scene._view, area, depth, linear)

    def export_flow(self, flow: Flow, member: int = 0) -> FlowTexture:
        texture = ffi.new("wake_gl_texture *")
        self._call(lib.wake_gl_export_flow, flow._handle, member, texture)
        return FlowTexture(texture.name, tuple(texture.scale), tuple(texture.offset))

    @property
    def path(self) -> str:
        """How the last transfer went: "interop" or "upload", then a colon and the reason."""
        reason = ffi.new("char **")
        interop = lib.wake_gl_uses_interop(self._open(), reason)
        return f"{'interop' if interop else 'upload'}: {text(reason[0])}"
