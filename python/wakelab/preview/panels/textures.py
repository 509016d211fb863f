"""Pictures as OpenGL textures, for ImGui to draw."""

import ctypes
from collections.abc import Collection
from typing import Any

from wakelab.formats.picture import Image
from wakelab.preview.window import glfw, imgui

_TEXTURE_2D, _RGBA, _RGB8, _UNSIGNED_BYTE = 0x0DE1, 0x1908, 0x8051, 0x1401
_MIN_FILTER, _LINEAR_MIPMAP_LINEAR = 0x2801, 0x2703
_WRAP_S, _WRAP_T, _CLAMP_TO_EDGE = 0x2802, 0x2803, 0x812F


def _gl(name: str, *arguments: Any) -> None:
    """Calls GL through the window's own loader. Plain integers are passed as C ints."""
    ctypes.CFUNCTYPE(None)(glfw.get_proc_address(f"gl{name}"))(*arguments)


class Textures:
    """They have mipmaps, so that glints do not alias in a thumbnail."""

    def __init__(self) -> None:
        self._names: dict[Image, ctypes.c_uint] = {}

    def of(self, image: Image) -> Any:
        if image not in self._names:
            name = self._names[image] = ctypes.c_uint()
            height, width, _ = image.pixels.shape
            texels = ctypes.c_void_p(image.pixels.ctypes.data)
            _gl("GenTextures", 1, ctypes.byref(name))
            _gl("BindTexture", _TEXTURE_2D, name)
            _gl(
                "TexImage2D", _TEXTURE_2D, 0, _RGB8, width, height, 0, _RGBA, _UNSIGNED_BYTE, texels
            )
            _gl("GenerateMipmap", _TEXTURE_2D)
            _gl("TexParameteri", _TEXTURE_2D, _MIN_FILTER, _LINEAR_MIPMAP_LINEAR)
            for axis in (_WRAP_S, _WRAP_T):
                _gl("TexParameteri", _TEXTURE_2D, axis, _CLAMP_TO_EDGE)
        return imgui.ImTextureRef(self._names[image].value)

    def keep_only(self, images: Collection[Image | None]) -> None:
        for image in self._names.keys() - images:
            _gl("DeleteTextures", 1, ctypes.byref(self._names.pop(image)))
