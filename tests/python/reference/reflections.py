"""Screen-space reflections of the scenery that stands out of the water.

On the screen a mirrored ray runs straight from its pixel to its vanishing point. At a share s of
that way, its depth is that of the pixel divided by 1 - s.
"""

import math

import numpy as np

from reference.materials import SKY_DEPTH, dot, unit
from reference.textures import mix, sat

MOST_ROWS = 540  # Of the copy of the backdrop that is searched.
FLATTENING = 0.45  # The share of the normal's tilt that is kept.
STEPS, FIRST_STRIDE, GROWTH = 18, 0.02, 1.2
THICKNESS = 0.06  # How far behind a thing a ray still meets it, as a share of the ray's depth.


class MirroredRays:
    def __init__(self, pixels, normal):
        self.pixels = pixels
        camera = pixels.camera
        flattened = unit(normal * (FLATTENING, FLATTENING, 1))
        ray = pixels.direction - 2 * dot(pixels.direction, flattened) * flattened
        self.rise = abs(ray[..., 2:])
        ray = np.concatenate([ray[..., :2], self.rise], -1)
        self.forward = dot(ray, camera.forward)
        self.leaves_the_camera = self.forward > 0.1
        self.forward = np.maximum(self.forward, 0.1)

        # Places on the screen are (row, column).
        shape = pixels.view_depth.shape[:2]
        self.last_pixel = np.subtract(shape, 1)
        self.start = np.stack(np.indices(shape), -1)
        sideways = ray @ np.stack([camera.down, camera.right], -1)
        self.span = self.last_pixel / 2 + camera.focal * sideways / self.forward - self.start
        room = np.where(self.span < 0, self.start, self.last_pixel - self.start)
        self.exit = (room / np.maximum(abs(self.span), 1e-3)).min(-1, keepdims=True)

        self.spacing = math.ceil(shape[0] / MOST_ROWS)
        depth = pixels.backdrop[1][..., None]
        self.is_scenery = (depth < pixels.view_depth) & (depth < SKY_DEPTH / 2)

    def seen_at(self, s):
        """Whether there is scenery at a share s of the way, and the backdrop's color and depth."""
        cell = np.floor((self.start + s * self.span) / self.spacing + 0.5)
        pixel = np.clip(cell, 0, self.last_pixel // self.spacing).astype(int) * self.spacing
        there = pixel[..., 0], pixel[..., 1]
        color, depth = self.pixels.backdrop
        return self.is_scenery[there], color[there], depth[there][..., None]

    def is_above_the_water(self, s, depth):
        """Whether the point that the screen shows at s, at that depth, is higher than the pixel."""
        pixels = self.pixels
        slope = mix(pixels.camera.rays[..., 2:], self.rise / self.forward, s)
        return pixels.camera.eye[2] + slope * depth > pixels.position[..., 2:]

    def march(self):
        """The share of the way at which each ray meets scenery, or NaN if it meets none."""
        last = np.minimum(self.exit, 0.9999)
        found, searching = np.full_like(last, np.nan), self.leaves_the_camera
        before, s = 0, FIRST_STRIDE * last
        for step in range(1, STEPS + 1):
            is_scenery, _, depth = self.seen_at(s)
            standing = is_scenery & self.is_above_the_water(s, depth)
            meeting = 1 - self.pixels.view_depth / depth
            near = (before - THICKNESS * (1 - before) < meeting) & (meeting <= s)
            hit = searching & standing & near
            found, searching = np.where(hit, s, found), searching & ~hit & (s < last)
            # A ray goes straight to a thing that lies ahead, but by at least a quarter of a stride.
            stride = FIRST_STRIDE * last * GROWTH**step
            direct = np.clip(meeting + 1e-4 - s, stride / 4, stride)
            before, s = s, np.minimum(s + np.where(standing & (s < meeting), direct, stride), last)
        return found


def with_scenery(pixels, normal, sky):
    """The reflected `sky`, with the scenery that the mirrored rays meet in its place."""
    rays = MirroredRays(pixels, normal)
    found = rays.march()
    hit, s = ~np.isnan(found), np.nan_to_num(found)
    _, color, depth = rays.seen_at(s)
    tilt = np.hypot(normal[..., :1], normal[..., 1:2])
    # A reflection fades near the picture's edge, where a steep face would show something far away
    # as specks, and where the ray turns back toward the camera.
    edge_fade = sat(6 * (1 - s / np.maximum(rays.exit, 1e-30)))
    speck_fade = sat(1.3 - 0.12 * tilt * (depth - pixels.view_depth))
    angle_fade = sat(5 * (rays.forward - 0.1))
    strength = hit * edge_fade * speck_fade * angle_fade
    return mix(sky, color, strength * pixels.s.scenery_reflection)
