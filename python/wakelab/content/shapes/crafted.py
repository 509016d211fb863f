"""Boats, lanterns, buildings and a figure. Each faces +x, with the waterline or ground at z = 0."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from wakelab.content.mesh import (
    Mesh,
    ball,
    box,
    from_triangles,
    join,
    lathe,
    mix,
    points,
    sheet,
    tube,
)

WOOD = np.array([0.36, 0.19, 0.08])
DARK_WOOD = np.array([0.1, 0.05, 0.028])
CANVAS = np.array([0.92, 0.84, 0.68])
STRAW = np.array([0.55, 0.38, 0.14])


def lantern(rng: Generator) -> Mesh:
    """A paper lantern around its lamp."""
    paper = mix((1, 0.3, 0.05), (1, 0.42, 0.09), rng.uniform())
    profile = [(0.07, -0.19), (0.15, -0.12), (0.18, 0), (0.15, 0.12), (0.07, 0.19)]
    shade = lathe(profile, paper, 8).glowing(np.repeat([3, 9, 14, 7, 2], 8))
    return join([shade, lathe([(0.085, 0.18), (0.07, 0.23), (0, 0.24)], DARK_WOOD, 6)])


def lantern_post(rng: Generator) -> Mesh:
    """A lantern on a bent bamboo pole that reaches 5 m down. Its origin is the lamp."""
    arc = np.linspace(0, 1.9, 6)
    bend = points(-0.56 + 0.42 * (1 - np.cos(arc)), 0, 0.05 + 0.42 * np.sin(arc))
    pole = np.vstack([[(-0.75, 0, -5), (-0.62, 0, -1)], bend])
    cord = tube([bend[-1], (0, 0, 0.2)], 0.008, DARK_WOOD, 3)
    return join([tube(pole, np.linspace(0.05, 0.016, 8), STRAW * 0.5, 5), cord, lantern(rng)])


def _hull(length: float, beam: float, freeboard: float, paint: ArrayLike) -> Mesh:
    """Planks from keel to rail, and a deck that keeps the water out."""
    t = np.linspace(0, 1, 15)[:, None]
    half_beam = beam / 2 * np.sin(np.pi * (0.2 + 0.8 * t)) ** 0.65
    sheer = freeboard * (1 + 2.6 * (t - 0.42) ** 2)

    def strake(heights: ArrayLike, side: int, inset: ArrayLike = 1.0) -> np.ndarray:
        rise = np.asarray(heights)
        along = length * (t - 0.5) * (0.8 + 0.2 * rise)
        return points(
            along, side * half_beam * rise**0.4 * inset, (sheer + freeboard) * rise - freeboard
        )

    planks = [(0, 0.52, DARK_WOOD), (0.52, 0.66, WOOD), (0.66, 0.8, WOOD * 0.75), (0.8, 1, paint)]
    parts = []
    for side in (-1, 1):
        for low, high, color in planks:
            parts.append(sheet(strake(np.linspace(low, high, 3), side)[::-side], color))
        parts.append(tube(strake([1], side)[:, 0], beam * 0.032, STRAW * 1.4, 5))
        for i in range(3):
            boards = strake([0.8, 0.8], side, np.array([i, i + 1]) / 3)[::side]
            parts.append(sheet(boards, WOOD * (1.25 - 0.25 * (i % 2))))
    heights = np.unique([np.linspace(low, high, 3) for low, high, _ in planks])
    transom = np.stack([strake(heights, -1)[0], strake(heights, 1)[0]])
    return join([*parts, sheet(transom, WOOD * 0.7)])


def _sail(corners: ArrayLike, belly: ArrayLike, stripe: ArrayLike) -> Mesh:
    """Cloth between two lower and two upper corners, blown out by `belly`."""
    a, b, c, d = np.asarray(corners, float)
    bands = []
    for band in range(6):
        up, across = np.meshgrid(
            np.linspace(band, band + 1, 3) / 6, np.linspace(0, 1, 7), indexing="ij"
        )
        swell = np.sin(np.pi * across) ** 0.8 * np.sin(np.pi * (0.2 + 0.75 * up))
        grid = mix(mix(a, b, across), mix(c, d, across), up) + swell[..., None] * np.asarray(belly)
        cloth = mix((0.8, 0.72, 0.62), (1.08, 1, 0.85), swell * (1 - 0.25 * (np.arange(7) % 2)))
        # The glow stands for daylight that comes through the cloth.
        bands.append(sheet(grid, np.multiply(stripe if band == 1 else CANVAS, cloth)).glowing(0.3))
    return join(bands)


def _pennant(top: ArrayLike, length: float) -> Mesh:
    t = np.linspace(0, 1, 6)[:, None]
    grid = points(
        -length * t, 0.08 * length * np.sin(6 * t), np.array([-1, 1]) * length * 0.14 * (1 - t)
    )
    return sheet(grid + np.asarray(top), (0.8, 0.08, 0.04)).glowing(0.2)


def boat(rng: Generator) -> Mesh:
    """A sailing dinghy 3.4 m long, with a lantern at the stern."""
    red, masthead, clew = (0.7, 0.1, 0.05), (0.5, 0, 3.5), (-1.3, 0.5, 0.95)
    return join(
        [
            _hull(3.4, 1.35, 0.34, (0.03, 0.25, 0.3)),
            tube([(0.55, 0, 0), masthead, (0.5, 0, 3.7)], [0.05, 0.03, 0.01], WOOD, 6),
            tube([(0.55, 0, 0.85), clew], 0.03, WOOD, 5),
            _sail([(0.5, 0, 0.9), clew, masthead, (0.1, 0.12, 3.55)], (0, 0.32, 0), red),
            _sail(
                [(1.68, 0, 0.7), (0.6, 0.4, 0.75), (0.56, 0, 3), (0.54, 0, 3)],
                (0.05, 0.2, 0),
                CANVAS,
            ),
            _pennant((0.5, 0, 3.68), 0.55),
            box((-0.75, 0, 0.33), (0.3, 1.15, 0.05), WOOD * 1.4),
            tube([(-1.62, 0, 0.2), (-1.7, 0, 0.8), (-1.9, 0, 1.02)], 0.02, DARK_WOOD, 4),
            lantern(rng).moved((-1.92, 0, 0.88), scale=0.55),
        ]
    )


def ship(rng: Generator) -> Mesh:
    """A two-masted trader 13 m long."""
    red = (0.55, 0.06, 0.04)
    parts = [
        _hull(13, 4, 1.5, red),
        box((-4.3, 0, 2.0), (2.8, 2.7, 1.7), WOOD * 0.8),
        box((-4.3, 0, 2.9), (3.3, 3.1, 0.16), DARK_WOOD * 2),
        tube([(5, 0, 2.1), (9.3, 0, 3.9)], [0.15, 0.06], WOOD, 6),
        _sail([(9, 0, 3.9), (3.6, 0.9, 3.4), (2.5, 0, 10), (2.4, 0, 10)], (0.2, 0.7, 0), CANVAS),
        lantern(rng).moved((-6.1, 0, 3.5), scale=1.6),
    ]
    for x in (-5, -4.3, -3.6):
        parts.append(box((x, 0, 2.4), (0.35, 2.74, 0.4), (1, 0.6, 0.2)).glowing(0.8))
    for x, height in ((2.2, 11), (-1.8, 12.5)):
        parts += [tube([(x, 0, 0), (x, 0, height)], [0.2, 0.07], WOOD), _pennant((x, 0, height), 2)]
        for low, high, width in ((0.3, 0.62, 3.1), (0.65, 0.9, 2.3)):
            foot = points(x + 0.25 + np.array([0.9, -0.9]), np.array([-1, 1]) * width, low * height)
            head = points(
                x + 0.25 + np.array([0.8, -0.8]), np.array([-0.85, 0.85]) * width, high * height
            )
            parts.append(_sail([*foot, *head], (1.1, 0.3, 0), red if low < 0.5 else CANVAS))
            parts.append(tube(head, 0.07, DARK_WOOD, 5))
        for side, aft in np.ndindex(2, 3):
            stay = [(x - 0.5 * aft - 0.4, 1.85 * (2 * side - 1), 1.5), (x, 0, 0.64 * height)]
            parts.append(tube(stay, 0.025, DARK_WOOD, 3))
    return join(parts)


def jetty(rng: Generator) -> Mesh:
    """A walk of planks that runs 9 m along +x."""
    parts = [
        box((x, rng.normal(0, 0.03), 0.7), (0.27, 1.5, 0.06), WOOD * rng.uniform(0.7, 1.3))
        for x in np.arange(0, 9, 0.3)
    ]
    for y in (-0.7, 0.7):
        parts.append(box((4.4, y * 0.8, 0.6), (9, 0.1, 0.14), DARK_WOOD))
        for x in np.linspace(0.3, 8.6, 5):
            top = rng.uniform(0.95, 1.2)
            post = lathe(
                [(0.1, -4), (0.1, 0.1), (0.09, top), (0, top + 0.02)],
                mix(DARK_WOOD, WOOD, [0, 0, 0.8, 1]),
                7,
            )
            parts.append(post.moved((x, y, 0)))
    return join(parts, grain=0.8)


def hut(rng: Generator) -> Mesh:
    """A round, thatched hut on stilts, lit from inside."""
    boards = np.repeat(rng.uniform(0.6, 1.1, (20, 1)) * WOOD, 6, axis=0)
    wall = lathe([(1.7, 0.9), (1.7, 2.9)], WOOD, 20).faceted()
    parts = [
        from_triangles(wall.positions, None, boards),
        lathe([(0, 0.75), (2.3, 0.75), (2.3, 0.9), (0, 0.9)], WOOD * 0.8, 10).faceted(),
        box((1.66, 0, 1.65), (0.14, 0.7, 1.5), (1, 0.42, 0.1)).glowing(2.5),
    ]
    for turn in (-1, 1, 2.4, -2.4):
        parts.append(
            box((1.66, 0, 1.95), (0.14, 0.5, 0.5), (1, 0.42, 0.1)).moved(turn=turn).glowing(2.5)
        )
    for turn in np.arange(6) * np.pi / 3:
        parts.append(tube([(1.9, 0, -2), (1.9, 0, 0.8)], 0.1, DARK_WOOD, 5).moved(turn=turn))
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    for radius, z in ((2.7, 2.45), (2, 3.05), (1.25, 3.7)):
        radii = np.array([[1], [0.5], [0.01]]) * radius
        heights = (
            z
            + np.array([[0], [0.38], [0.95]]) * radius
            + np.array([[0.2], [0], [0]]) * rng.uniform(-1, 0, 48)
        )
        colors = mix(STRAW * 0.35, STRAW, np.array([[0.8], [0.3], [0.5]]) + rng.normal(0, 0.2, 48))
        parts.append(
            sheet(points(radii * np.cos(angles), radii * np.sin(angles), heights), colors, True)
        )
    return join(parts, grain=0.6)


def log(rng: Generator) -> Mesh:
    x = np.array([-2, -1.99, -1, 0, 1, 1.99, 2])
    spine = points(x, 0.05 * rng.normal() * x**2, 0.15)
    colors = mix(DARK_WOOD * 1.3, STRAW, [1, 0, 0.05, 0, 0.08, 0, 1])
    trunk = tube(spine, [0, 0.3, 0.27, 0.27, 0.24, 0.23, 0], colors, 10)
    return join([trunk, tube([spine[3], (0.5, 0.2, 0.95)], [0.11, 0.05], DARK_WOOD, 5)], grain=2)


def wader(rng: Generator) -> Mesh:
    """A traveler in a red cloak and a straw hat, in water up to the knees."""
    cloak, skin, cloth = np.array([0.62, 0.07, 0.04]), (0.7, 0.42, 0.27), (0.05, 0.06, 0.1)
    outline = [(0.33, 0.2), (0.29, 0.45), (0.23, 0.8), (0.21, 0.98), (0.07, 1.1)]
    body = lathe(outline, mix(cloak * 0.5, cloak, [0, 0.6, 1, 1, 1]), 18)
    folds = 1 + 0.09 * np.tile([1, -1], 45) * (1.1 - body.positions[:, 2])
    parts = [
        from_triangles(
            body.positions * points(0.85 * folds, folds, 1), body.triangles, body.colors
        ),
        lathe([(0.27, 0.82), (0.23, 1), (0.08, 1.13)], CANVAS * 0.8),
        ball(skin).moved((0.02, 0, 1.2), scale=0.115),
        lathe([(0.38, 1.23), (0.2, 1.33), (0, 1.47)], mix(STRAW, STRAW * 1.5, [1, 0.6, 0]), 16),
        ball(WOOD).moved((-0.26, 0, 0.78), scale=(0.16, 0.2, 0.25)),
        tube(
            points(-0.28, [-0.28, -0.27, 0.27, 0.28], 1.04), [0, 0.075, 0.075, 0], (0.06, 0.2, 0.25)
        ),
        tube(
            [(0, -0.1, 0.92), (0.15, -0.31, 0.72), (0.38, -0.3, 0.76)], [0.08, 0.07, 0.055], cloak
        ),
        ball(DARK_WOOD).moved((-0.015, 0, 1.22), scale=0.125),
        ball(skin, 6).moved((0.41, -0.3, 0.77), scale=0.05),
        tube([(0.3, -0.3, -0.6), (0.47, -0.3, 1.45), (0.66, -0.3, 1.6)], 0.018, DARK_WOOD * 1.5, 5),
        lantern(rng).moved((0.67, -0.3, 1.46), scale=0.5),
    ]
    for side in (-1, 1):
        leg = [
            (0.2 * side, 0.11 * side, -0.6),
            (0.14 * side, 0.11 * side, -0.05),
            (0, 0.1 * side, 0.4),
        ]
        parts.append(tube(leg, [0.06, 0.075, 0.1], cloth))
    return join(parts)
