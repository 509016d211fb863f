"""Scalars keep a last axis of length 1, so that they broadcast with vectors and colors."""

from dataclasses import dataclass, replace

import numpy as np

from reference.surface import Camera, Surface
from reference.textures import Texture, mix, sat, turned

SKY_DEPTH = 1e6
MAX_THICKNESS = 1000


def dot(a, b):
    return (a * b).sum(-1, keepdims=True)


def unit(v):
    return v / np.sqrt(dot(v, v))


def with_z(xy, z):
    return np.concatenate([xy, np.full_like(xy[..., :1], z)], -1)


@dataclass
class Attributes:
    color: np.ndarray
    opacity: np.ndarray
    normal: np.ndarray
    roughness: np.ndarray
    specular: np.ndarray
    metallic: np.ndarray
    foam: np.ndarray = 0.0

    def under_foam(self, color, opacity, tilt=0.0):
        both = opacity + self.opacity - opacity * self.opacity
        blended = (color * opacity + self.color * self.opacity * (1 - opacity)) / np.maximum(
            both, 1e-4
        )
        normal = unit(self.normal + tilt * self.normal[..., 2:])
        roughness = mix(self.roughness, 0.9, opacity)
        clear = 1 - opacity
        return Attributes(
            blended, both, normal, roughness, self.specular * clear, self.metallic * clear, opacity
        )


class Pixels:
    """The pixels of a picture of water with no choppiness, over a given backdrop.

    The library says how far away the water is in each, and the rest is worked out here. Values
    have no meaning outside `shows_water`.
    """

    def __init__(self, scene, flow, textures, backdrop):
        self.surface = surface = Surface(scene, flow)
        self.s = s = surface.s
        self.camera = camera = Camera(s)
        self.textures = {name: Texture(image[::-1]) for name, image in textures.items()}
        self.gradient = scene.parts[0].gradient
        self.backdrop = backdrop
        empty = backdrop[0], np.full_like(backdrop[1], SKY_DEPTH)
        self.view_depth = scene.render("view_depth", backdrop=empty).astype(float)[..., None]
        self.shows_water = self.view_depth < backdrop[1][..., None]
        self.position = camera.points(self.view_depth[..., 0])
        self.p = p = self.position[..., :2]
        self.direction = unit(camera.rays)
        self.distance = self.view_depth * np.sqrt(dot(camera.rays, camera.rays))
        self.fade = surface.fade(p)

        sinking = self.direction[..., 2:]
        self.n, self.hs, self.whitecaps = surface.waves(p, self.footprint_at(sinking))
        tilted = abs(sinking + dot(self.n, self.direction[..., :2]))
        self.footprint = self.footprint_at(np.maximum(tilted, abs(sinking) / 2))
        self.speed = surface.speed(p)
        slide = mix(s.wave_velocity_bottom, s.wave_velocity_top, self.hs)
        drift = turned(np.array([s.wind_drift * s.wind_speed, 0]), surface.wind)
        self.flow = flow.velocity_at(p)
        self.velocity = self.n * slide + drift + self.flow
        self.lasting_foam, self.silt = flow.tracers_at(p)

        resolved = sat(2 - 6 * 2 ** self.footprint[..., None] / s.swell_wavelength)
        swell = s.swell_amplitude * resolved * np.cos(surface.swell_phase(p)) * surface.k
        cell = flow.grid.dx
        rises = np.concatenate(
            [surface.speed(p + step) - self.speed for step in np.eye(2) * cell], -1
        )
        ripples = s.ripple_gain * rises / cell * (self.speed > 0)
        self.slope = self.n - (swell + ripples + self.ring_gradient(flow)) * self.fade

        self.behind = backdrop[0]
        self.thickness = self.thickness_to(backdrop[1])
        depth = self.thickness * np.maximum(abs(sinking), 0.05)
        self.depth = np.where(self.thickness < MAX_THICKNESS, depth, MAX_THICKNESS)

    def ring_gradient(self, flow):
        """Differences along two sides of a cell around the pixel, which fade as pixels grow."""
        cell = flow.grid.dx
        corner = self.p - cell / 2
        rises = [flow.rings_at(corner + step) - flow.rings_at(corner) for step in np.eye(2) * cell]
        resolved = sat(1.5 - 2 ** self.footprint[..., None] / (2 * cell))
        resolved *= flow.rings_at(corner) != 0
        return self.s.ring_gain * resolved * np.concatenate(rises, -1) / cell

    def footprint_at(self, cosine):
        stretch = -np.log2(np.maximum(abs(cosine), 0.005))
        return (
            np.log2(self.view_depth * 0.8 / self.camera.focal)
            + np.maximum(0.6 * stretch, stretch - 1)
        )[..., 0]

    def thickness_to(self, depth):
        along_the_ray = (depth[..., None] - self.view_depth) * self.distance / self.view_depth
        return np.clip(along_the_ray, 0, MAX_THICKNESS)

    def panned(self, name, tile, pan, angle=0, at=None):
        uv = turned(self.p if at is None else at, -angle) / tile
        uv = uv + np.multiply(pan, self.surface.time)
        return self.textures[name].for_pixel(self.footprint, tile, uv)

    def carried(self, name, tile, pan=(0, 0), angle=0, shift=0, velocity=None, finest=-np.inf):
        """`finest` is the log2 of the smallest detail that is kept, in meters."""
        time, period = self.surface.time, self.s.flow_period
        count = 3 if self.s.material == "ocean" else 2
        velocity = self.velocity if velocity is None else velocity

        def to_uv(xy):
            return turned(xy, -angle) / tile + np.multiply(pan, time)

        arguments = (count, time / period, period, to_uv, self.p + shift, velocity)
        return self.textures[name].carried(np.maximum(self.footprint, finest), tile, *arguments)

    def refract(self, added_slope):
        """Gives the normal, and bends what lies behind by it."""
        normal = unit(with_z((self.slope + added_slope) * self.s.normal_strength, 1))
        tilt = (normal - (0, 0, 1)) @ np.stack([self.camera.down, self.camera.right], -1)
        offset = (
            tilt * sat(self.thickness) * self.s.refraction * self.camera.focal / self.view_depth
        )
        shape = self.view_depth.shape[:2]
        target = np.clip(np.stack(np.indices(shape), -1) + offset, 0, np.subtract(shape, 1))
        there = tuple(np.moveaxis(np.floor(target + 0.5).astype(int), -1, 0))
        color, depth = self.backdrop[0][there], self.backdrop[1][there]
        submerged = depth[..., None] > np.maximum(self.view_depth, self.view_depth[there])
        self.behind = np.where(submerged, color, self.behind)
        self.thickness = np.where(submerged, self.thickness_to(depth), self.thickness)
        return normal

    def silt_cloud(self, pan):
        """The share of the bed that silt hides. The foam's mask, blurred, makes it billow."""
        tile = self.s.foam_tile
        billows = self.carried("mask", tile, pan, velocity=self.flow, finest=np.log2(tile / 16))
        density = 2.5 * self.silt * np.maximum(1 + 4.5 * billows[..., :1], 0)
        return 1 - np.exp(-density * np.minimum(self.thickness, 1))

    def water(self, color, opacity, normal, foam_pan=(0, 0)):
        s, cloud = self.s, self.silt_cloud(foam_pan)
        opacity = mix(opacity * s.opacity, 1, cloud)
        color = mix(color, s.silt_color, cloud / np.maximum(opacity, 1e-4))
        return Attributes(color, opacity, normal, s.roughness, s.specular, s.metallic)

    def graded(self, normal):
        s = self.s
        deep = s.shallow_thickness + s.deep_thickness
        three = [
            (0, *s.shore_color),
            (s.shallow_thickness, *s.shallow_color),
            (deep, *s.deep_color),
        ]
        at, *channels = np.array(self.gradient or three).T
        color = np.concatenate([np.interp(self.thickness, at, channel) for channel in channels], -1)
        return self.water(color, 1 - np.exp(-self.thickness / s.opacity_thickness), normal)

    def wake_and_edge(self):
        wake = np.maximum(sat(self.speed / self.s.foam_speed), self.lasting_foam)
        return wake, sat(1 - self.depth / self.s.edge_foam_depth)

    def stylized(self):
        s = self.s
        ripples = self.carried("normal", s.normal_tile, s.normal_pan)[..., :2]
        water = self.graded(self.refract(2 * s.normal_scale * self.fade * ripples))
        amount = np.maximum(*self.wake_and_edge()) * self.fade
        excess = (
            0.8 * amount
            - self.carried("mask", s.foam_tile)[..., :1]
            - self.textures["mask"].mean[0]
        )
        rim = s.foam_softness + 0.5 * sat(
            (self.footprint[..., None] - np.log2(s.foam_tile) + 7) / 4
        )
        veil = sat(2.5 * excess + 0.75)
        cover = np.maximum(sat(excess / rim + 0.5), 0.3 * veil**2 * (3 - 2 * veil)) * sat(
            6 * (amount - 0.05)
        )
        return water.under_foam(s.foam_color * (0.7 + 0.3 * sat(2 * excess)), cover)

    def classic(self):
        s = self.s

        def w(offset, falloff):
            return np.maximum(self.thickness + offset, 1e-4) ** -falloff

        both = sum(self.panned("normal", s.normal_tile, pan) for pan in ((-0.03, 0), (0.04, 0.04)))
        ripples = (both - 2 * self.textures["normal"].mean)[..., :2]
        amount = w(s.shore_foam_offset, s.shore_foam_falloff) + 2 * self.lasting_foam
        normal = self.refract(2 * s.normal_scale * self.fade * ripples)
        color = mix(s.deep_color, s.shallow_color, sat(w(s.color_offset, s.color_falloff)))
        opacity, foam_pan = 1 - sat(w(s.transparency_offset, s.transparency_falloff)), (0.02, 0.01)
        water = self.water(color, opacity, normal, foam_pan)
        pattern = self.panned("foam", s.foam_tile, foam_pan)[..., 2:3]
        return water.under_foam(s.foam_color, sat(amount * pattern) * self.fade)

    def ocean(self):
        s, surface = self.s, self.surface
        share = sat(2 - 2 * self.distance / s.detail_distance) * self.fade
        detail = self.carried("detail", s.detail_tile, angle=surface.wind)
        slope = (
            turned(detail[..., :2], surface.wind) * share * s.detail_height * 128 / s.detail_tile
        )
        span = max(surface.book.height_range * s.wave_height, 2 * s.detail_height)
        hs = self.hs + detail[..., 2:3] * share * 2 * s.detail_height / span
        water = self.graded(self.refract(slope))
        facing = -dot(water.normal[..., :2], self.direction[..., :2])
        seen = mix(1, s.crest_overhead, abs(self.direction[..., 2:]))
        glow = sat(sat(1.8 * (hs - 0.35)) ** 2 * (0.7 * seen + 1.5 * facing) * s.crest_glow)
        water = replace(water, color=mix(water.color, s.crest_color, glow))

        gusts = self.panned("mask", 5.3 * s.wave_tile, (0.002, 0), 0.4) - self.textures["mask"].mean
        wake, edge = self.wake_and_edge()
        foam = self.whitecaps * np.maximum(1 + 3 * s.foam_patchiness * gusts[..., :1], 0) + wake
        foam += (detail[..., 3:] + self.textures["detail"].mean[3]) * share * s.detail_foam
        big_f = sat((foam + s.foam_offset) * s.foam_scale) * self.fade
        texel = self.carried("foam", s.foam_tile, shift=self.n * s.foam_distortion)
        soft, height = np.split(sat(texel + self.textures["foam"].mean)[..., 2:], 2, -1)

        shallow = sat((height + s.foam_shallow_offset) * self.depth * s.foam_shallow_scale)
        f = sat(shallow * big_f + edge * self.fade)
        speed = np.sqrt(dot(self.velocity, self.velocity))
        soft_a = (
            np.minimum(s.foam_soft_base + speed * s.foam_soft_velocity, s.foam_soft_max)
            * (big_f + 1)
            * f
            * soft
        )
        hard_a = sat(
            height - sat((1 + s.foam_hardness_intensity) * (1 - f / (1 - s.foam_hardness_width)))
        )
        mask = sat(hard_a * s.foam_normal_blend)
        color = mix(
            (water.color + s.foam_under_color) / 2, s.foam_color * (0.8 + 0.3 * height), mask
        )
        tilt = with_z(2 * texel[..., :2], 0) * s.foam_normal_scale * mask
        return water.under_foam(color, sat(np.maximum(hard_a, soft_a)), tilt)
