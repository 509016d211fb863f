"""The cove's water stage as one deferred GLSL pass, in a fragment or a compute shader.

What other stages make is ready beforehand, as it is for wakelab: the surface, the backdrop, the
blended waves, the light volume and the tiles' lamps. The peer has two advantages. Its surface
buffer holds each pixel's place, which wakelab works out from a triangle, and its settings are
compiled in.
"""

import os
from pathlib import Path
from typing import Any

import numpy as np
from headless_gl import GL
from numpy.typing import NDArray
from workloads.cove import Camera, Cove, settings_of
from workloads.lamp_tables import lamp_records, light_volume, tile_lists
from workloads.triangles import mip_levels, water_triangles, wave_levels

import wakelab
from peers import gl_objects as objects
from wakelab.content.textures import GENERATORS

Array = NDArray[Any]
SOURCE = Path(__file__).with_name("water.glsl")
SURFACE_VERTEX = """
layout(location = 0) in vec4 clip;
layout(location = 1) in vec2 rest;
out vec2 site;
void main() { gl_Position = clip; site = rest; }
"""
SURFACE_FRAGMENT = """
in vec2 site;
out vec4 result;
void main() { result = vec4(site, gl_FragCoord.w, 0); }
"""


def _turn(angle: float) -> Array:
    """Its rows are the axes of a frame at that angle."""
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def _byte_levels(name: str) -> list[Array]:
    return [(level + 0.5).astype(np.uint8) for level in mip_levels(GENERATORS[name]())]


def _scene_constants(scene: wakelab.Scene) -> dict[str, Any]:
    s, book, flow = settings_of(scene), scene.flipbook, scene.flow
    camera, wind = Camera(s), _turn(np.radians(s.wind_direction))
    eye, (azimuth, elevation) = camera.eye[:2], np.radians([s.sun_azimuth, s.sun_elevation])
    phases = (scene.time / s.flow_period + np.array([0.25, 0.75])) % 1
    weights = 1 - np.abs(2 * phases - 1)
    ripples, mask = _byte_levels("normal"), _byte_levels("mask")
    flow_width = flow.extent + 2 * flow.cell_size  # With its border.
    values = {name: value for name, value in vars(s).items() if not isinstance(value, str)} | {
        "axes": camera.axes,
        "focal": camera.focal,
        "sun": [*_turn(azimuth)[0] * np.cos(elevation), np.sin(elevation)],
        "wind": wind,
        "drift": wind[0] * s.wind_drift * s.wind_speed,
        "wave_shift": wind @ eye / book.tile % 1,
        "wave_level": np.log2(s.wave_resolution / book.tile),
        "slope_scale": book.slope_range * s.wave_height,
        "cell_size": flow.cell_size,
        "flow_scale": 1 / flow_width,
        "flow_offset": (eye - flow.origin + flow.cell_size) / flow_width,
        "phase_age": s.flow_period * (phases - 0.5),
        "phase_weight": weights / np.linalg.norm(weights),
        "ripple_shift": (eye / s.normal_tile + s.normal_pan * scene.time) % 1,
        "ripple_level": np.log2(len(ripples[0]) / s.normal_tile),
        "ripple_mean": ripples[-1][0, 0, :2] / 255,
        "mask_shift": eye / s.foam_tile % 1,
        "mask_level": np.log2(len(mask[0]) / s.foam_tile),
        "mask_mean": mask[-1][0, 0, :2] / 255,
        "glint_level": np.log2(512 * s.sparkle_tile / len(GENERATORS["sparkle"]())) + 0.3,
    }
    for index, (size, angle, pan) in enumerate([(1, 0, (1, 0.3)), (1.37, 0.6, (-0.7, 0.4))]):
        axes = _turn(angle) / (512 * s.sparkle_tile * size)
        values[f"glint_axes_{index}"], values[f"glint_shift_{index}"] = axes, axes @ eye % 1
        values[f"glint_pan_{index}"] = np.multiply(pan, s.sparkle_speed * scene.time) % 1
    return values


def _backdrop(scene: wakelab.Scene) -> Array:
    description = scene.describe().model_copy(update={"water": (), "mover": ()})
    dry = wakelab.Scene(description, device="cpu")
    return np.dstack([dry.render("linear"), dry.render("view_depth")])


def _draw_surface(scene: wakelab.Scene, camera: Camera) -> tuple[int, Array]:
    blank = np.zeros((camera.height, camera.width, 4), np.float32)
    surface = objects.texture(GL.GL_RGBA32F, [blank], smooth=False)
    drawing = objects.DepthPass(water_triangles(scene), camera, surface)
    GL.glUseProgram(objects.program(vertex=SURFACE_VERTEX, fragment=SURFACE_FRAGMENT))
    drawing.draw()
    GL.glDisable(GL.GL_DEPTH_TEST)
    return surface, drawing.inverse_depth()


def _shorts(values: Array) -> Array:
    return np.asarray(np.rint(values * 65535), np.uint16)


class GlslWater:
    def __init__(
        self,
        work: Cove,
        threads: int,
        device: str = "cpu",
        compute: bool = False,
        float_filter: bool = False,
    ) -> None:
        """llvmpipe filters 8-bit textures in 8 bits, unless it is asked for a `float_filter`."""
        if float_filter:
            os.environ["GALLIVM_PERF"] = "no_aos_sampling"
        objects.open_context(device)
        scene = work.scene()
        camera = Camera(settings_of(scene))
        lamps = lamp_records([p for p in scene.parts if isinstance(p, wakelab.Lamp)], camera.eye)
        low, cell, volume = light_volume(lamps, scene.get("volume_resolution"))
        surface, inverse_depth = _draw_surface(scene, camera)
        flow = np.pad(scene.flow.velocity, ((1, 1), (1, 1), (0, 0)))
        lists = tile_lists(lamps, camera, inverse_depth)[..., None]
        textures = [
            surface,
            objects.texture(GL.GL_RGBA32F, [_backdrop(scene)], smooth=False),
            objects.texture(GL.GL_RGBA16, [*map(_shorts, wave_levels(scene))], GL.GL_REPEAT),
            objects.texture(GL.GL_RG32F, [flow]),
            objects.texture(GL.GL_RGBA8, _byte_levels("normal"), GL.GL_REPEAT),
            objects.texture(GL.GL_RGBA8, _byte_levels("mask"), GL.GL_REPEAT),
            objects.texture(GL.GL_RGBA8, _byte_levels("sparkle")[:1], GL.GL_REPEAT),
            objects.texture(GL.GL_RGB10_A2, [_shorts(volume[..., :3] / 1023)]),
            objects.texture(GL.GL_RGB10_A2, [_shorts(volume[..., 3:] / 1023)]),
            objects.texture(GL.GL_R32UI, [lists], smooth=False),
        ]
        self._shape = (camera.height, camera.width, 4)
        self._result = objects.texture(GL.GL_RGBA32F, [np.zeros(self._shape, np.float32)])
        for unit, name in enumerate(textures):
            GL.glBindTextureUnit(unit, name)
        GL.glBindBufferBase(GL.GL_UNIFORM_BUFFER, 0, GL.glGenBuffers(1))
        records = np.resize(lamps, (32, 3, 4)).astype(np.float32)
        GL.glBufferData(GL.GL_UNIFORM_BUFFER, records, GL.GL_STATIC_DRAW)

        span = cell * volume.shape[2::-1]
        placement = {"volume_scale": 1 / span, "volume_shift": (cell / 2 - low) / span}
        source = (
            f"#define FORWARD {work.lighting == 'forward':d}\n#define COMPUTE {compute:d}\n"
            + objects.constants(_scene_constants(scene) | placement)
            + SOURCE.read_text()
        )
        stages = {"compute": source} if compute else {"vertex": objects.COVER, "fragment": source}
        GL.glUseProgram(objects.program(**stages))
        objects.target(self._result)
        GL.glBindImageTexture(0, self._result, 0, False, 0, GL.GL_WRITE_ONLY, GL.GL_RGBA32F)
        # A GPU's pass is so short that the wait for it must be shared among many.
        self._compute, self._repeats = compute, 1 if device == "cpu" else 50

    def _draw(self) -> None:
        if self._compute:
            GL.glDispatchCompute(-(-self._shape[1] // 16), -(-self._shape[0] // 8), 1)
            GL.glMemoryBarrier(GL.GL_TEXTURE_FETCH_BARRIER_BIT)
        else:
            GL.glDrawArrays(GL.GL_TRIANGLES, 0, 3)

    def milliseconds(self) -> float:
        return objects.milliseconds_of(self._draw, self._repeats)

    def output(self) -> Array:
        self._draw()
        return objects.read_texture(self._result, self._shape, GL.GL_RGBA)[..., :3]
