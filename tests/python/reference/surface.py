from types import SimpleNamespace

import numpy as np
from scipy.interpolate import CubicHermiteSpline

import wakelab
from reference.scene_flow import SceneFlow
from reference.textures import Texture, sat, turned


def settings_of(scene):
    values = {name: scene.get(name) for name in wakelab.parameters()}
    return SimpleNamespace(
        **{k: np.array(v) if isinstance(v, tuple) else v for k, v in values.items()}
    )


class Camera:
    def __init__(self, s):
        width, height = s.image_size
        self.eye = s.camera_position
        self.forward = (s.camera_target - self.eye) / np.linalg.norm(s.camera_target - self.eye)
        right = np.cross(self.forward, (0, 0, 1))
        self.right = right / np.linalg.norm(right) if right.any() else np.array([1.0, 0, 0])
        self.down = np.cross(self.forward, self.right)
        self.focal = height / 2 / np.tan(np.radians(s.field_of_view) / 2)
        y, x = np.indices((height, width))[..., None] + 0.5
        self.rays = (
            self.forward
            + ((x - width / 2) * self.right + (y - height / 2) * self.down) / self.focal
        )

    def points(self, view_depth):
        return self.eye + self.rays * view_depth[..., None]


class Surface:
    """The displacement of a scene's one water body, at level 0.

    `flow` is a SceneFlow that has been through what the scene's own has. Without one, the scene
    must be on a tick, and only its wake counts.
    """

    def __init__(self, scene, flow=None):
        self.s = s = settings_of(scene)
        self.book, self.time, self.flow = scene.flipbook, scene.time, flow or SceneFlow(scene)
        frames = len(self.book.texels)
        frame = scene.time / self.book.period % 1 * frames
        four = self.book.texels.take(int(frame) + np.arange(-1, 3), 0, mode="wrap").astype(float)
        spline = CubicHermiteSpline([0, 1], four[1:3], (four[2:] - four[:2]) / 2)
        self.texture = Texture(np.clip(spline(frame % 1), 0, 65535), 65535, rounded=False)
        self.wind = np.radians(s.wind_direction)
        compression = max(self.book.compression * s.wave_height, 1e-12)
        self.reach = min(self.book.peak_wavelength / np.pi, 0.8 / compression)
        angle = np.radians(s.swell_direction)
        self.k = 2 * np.pi / s.swell_wavelength * np.array([np.cos(angle), np.sin(angle)])

    def waves(self, p, log2_footprint=-30):
        """n, hs and foam."""
        size = np.log2(self.book.tile) - np.broadcast_to(log2_footprint, p.shape[:-1])
        texel = self.texture.trilinear(size, turned(p, -self.wind) / self.book.tile)
        n = turned((texel[..., :2] - 0.5) * self.book.slope_range * self.s.wave_height, self.wind)
        return n, texel[..., 2:3], texel[..., 3:]

    def fade(self, p):
        s = self.s
        gap = np.concatenate([p, np.full_like(p[..., :1], s.wave_offset)], -1) - s.camera_position
        levels = np.log2(np.linalg.norm(gap, axis=-1, keepdims=True) / s.fade_distance)
        return 1 - sat(levels / s.fade_levels) if s.fade_levels else np.ones_like(levels)

    def swell_phase(self, p):
        return (p @ self.k - 2 * np.pi * self.time / self.s.swell_period)[..., None]

    def speed(self, p):
        return np.linalg.norm(self.flow.wake_at(p), axis=-1, keepdims=True)

    def displaced(self, p):
        s = self.s
        n, hs, _ = self.waves(p)
        lift = (hs - 0.5) * self.book.height_range * s.wave_height
        lift += s.swell_amplitude * np.sin(self.swell_phase(p)) + s.ripple_gain * self.speed(p)
        lift += s.ring_gain * self.flow.rings_at(p)
        sideways = -n * s.choppiness * (1 - hs) * self.reach
        return np.concatenate([p + sideways, lift + s.wave_offset], -1)
