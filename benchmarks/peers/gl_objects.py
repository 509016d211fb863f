"""The OpenGL 4.5 context, programs, textures and meshes that the GLSL peers are made of."""

import atexit
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from headless_gl import GL, context
from numpy.typing import ArrayLike, NDArray
from OpenGL.error import Error
from referee import UnavailableError
from workloads.cove import Camera
from workloads.triangles import Triangles

NEAR = 0.05
# One triangle over the whole viewport.
COVER = """
void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1);
}
"""
_TYPES = {
    "uint8": GL.GL_UNSIGNED_BYTE,
    "uint16": GL.GL_UNSIGNED_SHORT,
    "uint32": GL.GL_UNSIGNED_INT,
    "float32": GL.GL_FLOAT,
}
_CHANNELS = (GL.GL_RED, GL.GL_RG, GL.GL_RGB, GL.GL_RGBA)


def open_context(device: str) -> None:
    """For the rest of the process: on llvmpipe for "cpu", and on a GPU otherwise."""
    stack = ExitStack()
    atexit.register(stack.close)
    try:
        stack.enter_context(context(4, 5, device=-1 if device == "cpu" else 0))
    except (Error, IndexError) as error:
        raise UnavailableError(f"EGL gives no OpenGL 4.5 context: {error}") from None
    renderer = (GL.glGetString(GL.GL_RENDERER) or b"nothing").decode()
    if not GL.glGetString(GL.GL_VERSION) or ("llvmpipe" in renderer) != (device == "cpu"):
        raise UnavailableError(f"EGL offers {renderer}")
    GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)
    GL.glBindVertexArray(GL.glGenVertexArrays(1))


def milliseconds_of(draw: Callable[[], None], repeats: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        draw()
    GL.glFinish()
    return (time.perf_counter() - start) * 1e3 / repeats


def constants(values: Mapping[str, ArrayLike]) -> str:
    """Declarations of floats, vectors, and matrices whose rows become GLSL's columns."""
    lines = []
    for name, value in values.items():
        array = np.asarray(value, float)
        kind = "float" if array.ndim == 0 else f"{('vec', 'mat')[array.ndim - 1]}{len(array)}"
        lines.append(
            f"const {kind} {name} = {kind}({', '.join(f'{v:.9e}' for v in array.flat)});\n"
        )
    return "".join(lines)


def program(**sources: str) -> int:
    """From a source for each of its stages: vertex, fragment or compute."""
    made = GL.glCreateProgram()
    for stage, source in sources.items():
        shader = GL.glCreateShader(getattr(GL, f"GL_{stage.upper()}_SHADER"))
        GL.glShaderSource(shader, f"#version 450 core\n{source}")
        GL.glCompileShader(shader)
        if not GL.glGetShaderiv(shader, GL.GL_COMPILE_STATUS):
            raise RuntimeError(GL.glGetShaderInfoLog(shader).decode())
        GL.glAttachShader(made, shader)
    GL.glLinkProgram(made)
    if not GL.glGetProgramiv(made, GL.GL_LINK_STATUS):
        raise RuntimeError(GL.glGetProgramInfoLog(made).decode())
    return int(made)


def texture(
    stored: int,
    levels: Sequence[NDArray[Any]],
    wrap: int = GL.GL_CLAMP_TO_EDGE,
    smooth: bool = True,
) -> int:
    """From levels of ([layers,] rows, columns, channels), the largest first."""
    *sides, channels = levels[0].shape
    target = GL.GL_TEXTURE_3D if len(sides) == 3 else GL.GL_TEXTURE_2D
    layout = {GL.GL_R32UI: GL.GL_RED_INTEGER, GL.GL_DEPTH_COMPONENT32F: GL.GL_DEPTH_COMPONENT}.get(
        stored, _CHANNELS[channels - 1]
    )
    name = int(GL.glGenTextures(1))
    GL.glBindTexture(target, name)
    upload: Any = GL.glTexImage3D if len(sides) == 3 else GL.glTexImage2D
    for index, level in enumerate(levels):
        data, size = np.ascontiguousarray(level), level.shape[-2::-1]
        upload(target, index, stored, *size, 0, layout, _TYPES[data.dtype.name], data)
    blend = GL.GL_LINEAR if smooth else GL.GL_NEAREST
    for parameter, value in {
        GL.GL_TEXTURE_MAX_LEVEL: len(levels) - 1,
        GL.GL_TEXTURE_MAG_FILTER: blend,
        GL.GL_TEXTURE_MIN_FILTER: GL.GL_LINEAR_MIPMAP_LINEAR if len(levels) > 1 else blend,
        GL.GL_TEXTURE_WRAP_S: wrap,
        GL.GL_TEXTURE_WRAP_T: wrap,
        GL.GL_TEXTURE_WRAP_R: wrap,
    }.items():
        GL.glTexParameteri(target, parameter, value)
    GL.glBindTexture(target, 0)
    return name


def read_texture(name: int, shape: tuple[int, ...], layout: int) -> NDArray[np.float32]:
    values = np.empty(shape, np.float32)
    GL.glMemoryBarrier(GL.GL_TEXTURE_UPDATE_BARRIER_BIT)
    GL.glGetTextureImage(name, 0, layout, GL.GL_FLOAT, values.nbytes, values.data)
    return values


def target(color: int = 0, depth: int = 0) -> int:
    """A framebuffer over these textures, which is left bound."""
    name = int(GL.glGenFramebuffers(1))
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, name)
    GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, color, 0)
    GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_DEPTH_ATTACHMENT, depth, 0)
    GL.glDrawBuffer(GL.GL_COLOR_ATTACHMENT0 if color else GL.GL_NONE)
    return name


class DepthPass:
    """Draws projected triangles with a reversed depth of NEAR / view depth, top row first."""

    def __init__(self, triangles: Triangles, camera: Camera, color: int = 0) -> None:
        self._shape, self._count = (camera.height, camera.width), triangles.corners.size
        view = camera.to_view(triangles.positions)
        clip = view[:, :2] * 2 * camera.focal / (camera.width, camera.height)
        attributes = (
            np.column_stack([clip, np.full(len(view), NEAR), view[:, 2]]),
            triangles.rest - camera.eye[:2],
        )
        self._arrays = GL.glGenVertexArrays(1)
        GL.glBindVertexArray(self._arrays)
        for index, values in enumerate(attributes):
            GL.glBindBuffer(GL.GL_ARRAY_BUFFER, GL.glGenBuffers(1))
            GL.glBufferData(GL.GL_ARRAY_BUFFER, values.astype(np.float32), GL.GL_STATIC_DRAW)
            GL.glVertexAttribPointer(index, values.shape[1], GL.GL_FLOAT, False, 0, None)
            GL.glEnableVertexAttribArray(index)
        GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, GL.glGenBuffers(1))
        corners = triangles.corners.astype(np.uint32)
        GL.glBufferData(GL.GL_ELEMENT_ARRAY_BUFFER, corners, GL.GL_STATIC_DRAW)
        blank = np.zeros((*self._shape, 1), np.float32)
        self._depth = texture(GL.GL_DEPTH_COMPONENT32F, [blank], smooth=False)
        self._target = target(color, self._depth)
        GL.glViewport(0, 0, camera.width, camera.height)
        GL.glClipControl(GL.GL_LOWER_LEFT, GL.GL_ZERO_TO_ONE)
        GL.glEnable(GL.GL_DEPTH_TEST)
        GL.glDepthFunc(GL.GL_GREATER)
        GL.glClearDepth(0)

    def draw(self) -> None:
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._target)
        GL.glBindVertexArray(self._arrays)
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)
        GL.glDrawElements(GL.GL_TRIANGLES, self._count, GL.GL_UNSIGNED_INT, None)

    def inverse_depth(self) -> NDArray[np.float32]:
        """1 / view depth, and 0 where nothing was drawn."""
        return read_texture(self._depth, self._shape, GL.GL_DEPTH_COMPONENT) / np.float32(NEAR)
