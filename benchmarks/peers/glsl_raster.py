"""The cove's triangles on llvmpipe, into one depth buffer for the water and one for the rest.

Vertices arrive projected, as they do for wakelab's stage. It writes depth alone, where wakelab also
keeps each pixel's triangle.
"""

import numpy as np
from headless_gl import GL
from numpy.typing import NDArray
from workloads.cove import Camera, Cove, settings_of
from workloads.triangles import solid_triangles, water_triangles

from peers.gl_objects import DepthPass, milliseconds_of, open_context, program

SKY_DEPTH = 1e6


class GlslRaster:
    def __init__(self, work: Cove, threads: int) -> None:
        open_context("cpu")
        scene = work.scene()
        camera = Camera(settings_of(scene))
        self._passes = [DepthPass(of(scene), camera) for of in (water_triangles, solid_triangles)]
        vertex = "layout(location = 0) in vec4 clip; void main() { gl_Position = clip; }"
        GL.glUseProgram(program(vertex=vertex, fragment="void main() {}"))

    def _draw(self) -> None:
        for each in self._passes:
            each.draw()
            GL.glFlush()  # Its threads fill this buffer while this one sets up the next.

    def milliseconds(self) -> float:
        return milliseconds_of(self._draw)

    def output(self) -> NDArray[np.float32]:
        self._draw()
        inverse_depth = np.maximum(*(each.inverse_depth() for each in self._passes))
        return np.asarray(1 / np.maximum(inverse_depth, 1 / SKY_DEPTH))
