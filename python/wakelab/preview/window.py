"""A GLFW window with an OpenGL 3.3 context and Dear ImGui in it."""

import ctypes
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wakelab.preview.extras import need
from wakelab.scene.gl import GL

# In this order, so that the glfw module opens the copy of GLFW that ImGui's back end is linked to.
_bundle = need("imgui_bundle", "preview")
glfw = need("glfw", "preview")
imgui = _bundle.imgui
icons = _bundle.icons_fontawesome_6

ELSEWHERE = "use wakelab.explore in a notebook, or wakelab render"
FONT_SIZE = 15
# In a window under this size the text shrinks, down to a share that can still be read.
ROOMY, SMALLEST_TEXT = (1100, 660), 0.8


@dataclass
class Window:
    handle: Any
    gl: GL
    dropped: list[Path]  # Files that have been dropped on it, and not yet taken.

    @property
    def pixels(self) -> tuple[int, int]:
        """The framebuffer's size, or (0, 0) while the window is minimized."""
        if glfw.get_window_attrib(self.handle, glfw.ICONIFIED):
            return 0, 0
        width, height = glfw.get_framebuffer_size(self.handle)
        return width, height

    def begin_frame(self) -> None:
        # Where the system scales pixels itself, ImGui's coordinates already allow for it.
        scaled_by_system = self.pixels[0] / max(glfw.get_window_size(self.handle)[0], 1)
        scale = glfw.get_window_content_scale(self.handle)[0] / max(scaled_by_system, 1)
        style = imgui.get_style()
        if abs(scale - style.font_scale_dpi) > 0.01:
            style.scale_all_sizes(scale / style.font_scale_dpi)
            style.font_scale_dpi = scale
        size = glfw.get_window_size(self.handle)
        room = min(side / (scale * roomy) for side, roomy in zip(size, ROOMY, strict=True))
        style.font_scale_main = min(max(room, SMALLEST_TEXT), 1)
        imgui.backends.opengl3_new_frame()
        imgui.backends.glfw_new_frame()
        imgui.new_frame()

    def end_frame(self) -> None:
        imgui.render()
        imgui.backends.opengl3_render_draw_data(imgui.get_draw_data())
        glfw.swap_buffers(self.handle)


def _last_error() -> str:
    return (glfw.get_error()[1] or b"no reason given").decode(errors="replace")


def _create(title: str, size: tuple[int, int]) -> Any:
    for hint, value in (
        (glfw.CONTEXT_VERSION_MAJOR, 3),
        (glfw.CONTEXT_VERSION_MINOR, 3),
        (glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE),
        (glfw.OPENGL_FORWARD_COMPAT, True),
        (glfw.SCALE_TO_MONITOR, True),
    ):
        glfw.window_hint(hint, value)
    handle = glfw.create_window(*size, title, None, None)
    if not handle:
        raise RuntimeError(
            f"the preview needs OpenGL 3.3 ({_last_error()}): update the graphics driver or "
            f"install Mesa, or {ELSEWHERE}"
        )
    return handle


def code_font() -> Any:
    return imgui.get_io().fonts.fonts[1]


def _style() -> None:
    io, style = imgui.get_io(), imgui.get_style()
    io.set_ini_filename("")
    fonts, merged = Path(_bundle.__file__).parent / "assets/fonts", imgui.ImFontConfig()
    merged.merge_mode = True
    io.fonts.add_font_from_file_ttf(str(fonts / "DroidSans.ttf"), FONT_SIZE)
    io.fonts.add_font_from_file_ttf(str(fonts / "Font_Awesome_6_Free-Solid-900.otf"), 12, merged)
    io.fonts.add_font_from_file_ttf(str(fonts / "Inconsolata-Medium.ttf"), FONT_SIZE)
    style.window_rounding, style.popup_rounding = 6, 6
    style.frame_rounding, style.grab_rounding = 3, 3
    style.window_border_size, style.scrollbar_size = 0, 8
    style.item_spacing, style.item_inner_spacing = (5, 4), (2, 4)
    for name, color in {
        "window_bg": (0.05, 0.07, 0.1, 0.94),
        "popup_bg": (0.07, 0.09, 0.13, 1),
        "frame_bg": (0.12, 0.16, 0.22, 1),
        "button": (0.17, 0.24, 0.34, 1),
        "button_hovered": (0.23, 0.36, 0.54, 1),
        "button_active": (0.16, 0.45, 0.8, 1),
        "header": (0.14, 0.2, 0.29, 1),
        "header_hovered": (0.23, 0.36, 0.54, 1),
        "slider_grab": (0.2, 0.43, 0.74, 1),
        "scrollbar_bg": (0, 0, 0, 0),
        "text_disabled": (0.58, 0.63, 0.7, 1),
        "modal_window_dim_bg": (0, 0, 0, 0.45),
    }.items():
        style.set_color_(getattr(imgui.Col_, name), color)


@contextmanager
def open_window(title: str, size: tuple[int, int]) -> Iterator[Window]:
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore", glfw.GLFWError)  # They are reported as one line instead.
        if not glfw.init():
            raise RuntimeError(
                f"there is no display ({_last_error()}): set DISPLAY, or {ELSEWHERE}"
            )
        stack.callback(glfw.terminate)
        handle = _create(title, size)
        glfw.make_context_current(handle)
        glfw.swap_interval(1)
        gl = stack.enter_context(GL(glfw.get_proc_address))

        stack.callback(imgui.destroy_context, imgui.create_context())
        _style()
        imgui.backends.glfw_init_for_opengl(ctypes.cast(handle, ctypes.c_void_p).value, True)
        stack.callback(imgui.backends.glfw_shutdown)
        imgui.backends.opengl3_init("#version 330 core")
        stack.callback(imgui.backends.opengl3_shutdown)
        dropped: list[Path] = []
        glfw.set_drop_callback(handle, lambda _, paths: dropped.extend(map(Path, paths)))
        yield Window(handle, gl, dropped)
