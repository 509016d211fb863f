import numpy as np
from scipy.interpolate import RegularGridInterpolator

from reference.caustics import caustic_gain
from reference.materials import dot, unit
from reference.reflections import with_scenery
from reference.textures import mix, sat, turned

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])


def lamp_light(lamp, position, softness):
    """The direction to a lamp, and the light that arrives from it."""
    gap = np.array(lamp.position) - position
    squared = dot(gap, gap)
    strength = np.maximum(1 - (squared / lamp.range**2) ** 2, 0) ** 2 / (squared + softness)
    if lamp.outer_angle < 180:
        inner, outer = np.cos(np.radians([lamp.inner_angle, lamp.outer_angle]))
        strength *= (
            sat((-dot(unit(gap), unit(np.array(lamp.direction))) - outer) / (inner - outer)) ** 2
        )
    return unit(gap), strength * lamp.intensity * np.array(lamp.light_color)


def volume_axes(lamps, sizes):
    low = np.min([np.subtract(lamp.position, lamp.range) for lamp in lamps], 0)
    high = np.max([np.add(lamp.position, lamp.range) for lamp in lamps], 0)
    return [np.linspace(*span) for span in zip(low, high, sizes, strict=False)]


def through_grid(axes, color, direction, position):
    """Both as a grid stores them, in 10 bits, and interpolates them."""
    stored = (
        np.rint(1023 * sat(np.concatenate([np.sqrt(color / 16), direction / 2 + 0.5], -1))) / 1023
    )
    inside = np.clip(position, [axis[0] for axis in axes], [axis[-1] for axis in axes])
    found = RegularGridInterpolator(axes, stored)(inside)
    return 16 * found[..., :3] ** 2, 2 * found[..., 3:] - 1


def volume_light(lamps, resolution, position, normal):
    axes = volume_axes(lamps, (resolution, resolution, 12))
    cells = np.stack(np.meshgrid(*axes, indexing="ij"), -1)
    lights = [
        lamp_light(lamp, cells, np.diff(axes[0])[0] * np.diff(axes[2])[0] / 4) for lamp in lamps
    ]
    color = sum(light for _, light in lights)
    direction = sum(to * dot(light, LUMINANCE) for to, light in lights) / (
        dot(color, LUMINANCE) + 1e-30
    )
    color, direction = through_grid(axes, color, direction, position)
    return color * np.maximum(0.25 + dot(normal, direction) / 2, 0)


def glinting_lamp(lamps, settings, position):
    axes = volume_axes(lamps, [2 * settings.volume_resolution - 1] * 2)
    cells = np.stack(np.meshgrid(*axes, [settings.wave_offset], indexing="ij"), -1)[:, :, 0]
    total, color, direction = 1e-30, 0, 0
    for to, light in (lamp_light(lamp, cells, 0.01) for lamp in lamps):
        half = to + unit(settings.camera_position - cells)
        tilt = np.hypot(half[..., :1], half[..., 1:2]) / half[..., 2:]
        weight = (dot(light, LUMINANCE) / (1 + (tilt / 0.2) ** 2) ** 2) ** 2
        total, color, direction = total + weight, color + weight * light, direction + weight * to
    color, direction = through_grid(axes, color / total, direction / total, position[..., :2])
    return unit(direction), color * sat(10 * dot(direction, direction) - 9)


class Lit:
    def __init__(self, pixels, surface, lamps):
        self.pixels, self.surface, self.lamps = pixels, surface, lamps
        self.s = s = pixels.s
        azimuth, elevation = np.radians([s.sun_azimuth, s.sun_elevation])
        self.sun = np.array([*turned(np.array([np.cos(elevation), 0]), azimuth), np.sin(elevation)])
        self.n, self.eye = surface.normal, -pixels.direction
        self.cosine = np.clip(dot(self.n, self.eye), 0.01, 1)
        self.f0 = mix(0.08 * surface.specular, surface.color, surface.metallic)
        self.alpha = np.minimum(
            surface.roughness**2 + 0.08 * sat((pixels.footprint[..., None] + 5) / 6), 1
        )
        self.daylight = s.ambient_color * (0.7 + 0.3 * self.n[..., 2:]) + s.sun_color * sat(
            dot(self.n, self.sun)
        )

    def sky(self, direction, rise):
        s, low = self.s, 1 / (1 + 3 * rise + 22 * rise**2)
        sunward = sat(0.5 + dot(direction, self.sun) / 2)
        return mix(s.zenith_color, s.horizon_color, low) + s.glow_color * low * (
            sunward**8 * low + sunward**128
        )

    def matte(self):
        lamps = volume_light(self.lamps, self.s.volume_resolution, self.pixels.position, self.n)
        return self.daylight + lamps, 0

    def sparkle(self):
        s, pixels = self.s, self.pixels
        texture = pixels.textures["sparkle"]
        spare = np.log2(s.sparkle_tile * 512) - texture.top - pixels.footprint[..., None] + 0.3
        tile = s.sparkle_tile * 512 / 2 ** np.floor(np.clip(spare, 0, 9))
        slid = s.sparkle_speed * pixels.surface.time
        a = texture.bilinear(texture.top, pixels.p / tile + slid * np.array([1, 0.3]))
        b = texture.bilinear(
            texture.top, turned(pixels.p, -0.6) / (1.37 * tile) + slid * np.array([-0.7, 0.4])
        )
        glint = sat(4 * (a[..., :1] * b[..., 1:2] - s.sparkle_threshold)) * sat(spare)
        source = pixels.behind
        if s.sparkle_focus:
            to, light = glinting_lamp(self.lamps, s, pixels.position)
            source = s.sun_color * self.ggx(self.sun) + light * self.ggx(to)
            glint *= sat(dot(source, LUMINANCE) / 0.004 - 1)
        peaks = glint * mix(dot(source, LUMINANCE), source, s.sparkle_tint) * (1 - self.alpha)
        return self.matte()[0], source * s.sparkle_focus + peaks * s.sparkle_intensity

    def phong(self):
        s = self.s
        highlight = sat(dot(self.n, unit(self.sun + self.eye))) ** s.phong_exponent * sat(
            20 * dot(self.n, self.sun)
        )
        tint = mix(1, self.surface.color, s.phong_tint)
        return self.daylight, s.sun_color * tint * highlight * s.phong_smoothness

    def ggx(self, to_light):
        half, a2 = unit(to_light + self.eye), self.alpha**2
        nl, nv = sat(dot(self.n, to_light)), self.cosine
        distribution = a2 / (np.pi * (sat(dot(self.n, half)) ** 2 * (a2 - 1) + 1) ** 2)
        visibility = 0.5 / (
            nl * np.sqrt(nv**2 * (1 - a2) + a2) + nv * np.sqrt(nl**2 * (1 - a2) + a2)
        )
        fresnel = self.f0 + (1 - self.f0) * (1 - sat(dot(to_light, half))) ** 5
        return np.pi * distribution * visibility * fresnel * nl

    def unlit(self):
        return 1, 0

    def forward(self):
        """Every lamp at every pixel, with no culling."""
        lights = [lamp_light(lamp, self.pixels.position, 0.01) for lamp in self.lamps]
        diffuse = self.daylight + sum(light * sat(dot(self.n, to)) for to, light in lights)
        return diffuse, self.s.sun_color * self.ggx(self.sun) + sum(
            light * self.ggx(to) for to, light in lights
        )

    def color(self):
        s, pixels, surface = self.s, self.pixels, self.surface
        diffuse, specular = getattr(self, s.lighting)()
        wet = sat(40 * pixels.depth)
        mirrored = 2 * self.cosine * self.n - self.eye
        grazing = (1 - np.minimum(self.cosine + 0.7 * self.alpha, 1)) ** 5
        reflected = mix(self.f0, 1 - self.alpha, grazing) * s.reflection * wet
        own = surface.color * diffuse * (1 - reflected) * surface.opacity * (1 - surface.metallic)
        sky = self.sky(mirrored, abs(mirrored[..., 2:]) + self.alpha)
        own += reflected * with_scenery(pixels, self.n, sky) + specular * wet
        through = (1 - reflected) * (1 - surface.opacity)
        haze = self.sky(pixels.direction, np.maximum(pixels.direction[..., 2:], 0)) * (1 - through)
        bed = pixels.behind * caustic_gain(pixels, self.sun)
        water = mix(haze, own, np.exp(-s.haze / 1000 * pixels.distance)) + bed * through
        return np.where(pixels.shows_water, water, pixels.backdrop[0])
