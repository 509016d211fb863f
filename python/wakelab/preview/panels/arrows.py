"""Arrows that show the current while it is painted, the edge of its map, and the brush."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.ndimage import map_coordinates

from wakelab.content.world_map import WorldMap
from wakelab.preview.brush import Brush
from wakelab.preview.display import Pane
from wakelab.preview.editing.look import Key
from wakelab.preview.orbit import Vector
from wakelab.preview.panels.widgets import ACCENT, em
from wakelab.preview.picking import places_of, water_under
from wakelab.preview.window import imgui
from wakelab.scene.view import View

SPACING = 2.0  # Between arrows, in heights of the font.
SLOWEST = 0.02  # A speed under this share of the fastest gets no arrow.
WHITE, OUTLINE, FAINT = 0xFFFFFFFF, 0xB0100804, 0x90FFFFFF

Line = list[Any]  # Of ImVec2.


def _velocity(current: WorldMap, points: Vector) -> Vector:
    where = (current.to_texels(points) - 0.5).T[::-1]
    parts = [map_coordinates(current.texels[..., i], where, order=1) for i in (0, 1)]
    return np.asarray(np.stack(parts, -1))


def arrow_shapes(view: View, current: WorldMap, aspect: float, spacing: float) -> Vector:
    """An arrow's tail, middle and tip, as (n, 3, 2) places. The fastest is `spacing` long.

    They lie on an even grid of the picture, so that they neither crowd in the distance nor thin
    out nearby. Each is a piece of a streamline, so it bends with a swirl.
    """
    across, down = np.meshgrid(
        np.arange(-aspect / 2, aspect / 2, spacing), np.arange(-0.5, 0.5, spacing * 0.6)
    )
    across[::2] += spacing / 2
    points = water_under(view, np.stack([across, down], -1).reshape(-1, 2))
    points = points[np.isfinite(points[:, 0])]
    velocity = _velocity(current, points[:, :2])
    share = np.hypot(*velocity.T) / (np.linalg.norm(current.texels, axis=-1).max() or 1)
    shown = (share > SLOWEST) & (view.scene.bed_at(points[:, :2]) < points[:, 2])
    points, velocity, share = points[shown], velocity[shown], share[shown]

    def moved(velocity: Vector, seconds: Vector) -> Vector:
        return np.asarray(points + np.insert(velocity * seconds, 2, 0, -1))

    moment = 1e-3 / np.hypot(*velocity.T)[:, None]
    pace = np.hypot(*(places_of(view, moved(velocity, moment)) - places_of(view, points)).T)
    seconds = moment * (0.48 * spacing * np.sqrt(share) / pace)[:, None]
    # The midpoint rule, with the speed kept so that an arrow at a stroke's edge keeps its length.
    ends = []
    for span in (-seconds, seconds):
        halfway = _velocity(current, moved(velocity, span / 2)[:, :2]) + 0.05 * velocity
        halfway *= (np.hypot(*velocity.T) / np.hypot(*halfway.T).clip(1e-30))[:, None]
        ends.append(moved(halfway, span))
    shapes = places_of(view, np.stack([ends[0], points, ends[1]], 1))
    return np.asarray(shapes[np.isfinite(shapes).all((1, 2))])


def _as_lines(pixels: Vector) -> list[Line]:
    """Converts the points once, since doing that in every frame would take longer than drawing."""
    return [[imgui.ImVec2(x, y) for x, y in line] for line in pixels.tolist()]


def _with_heads(shapes: Vector) -> list[Line]:
    """Each arrow's shaft, and then each one's head."""
    back = (shapes[:, 1] - shapes[:, 2]) * 0.5
    aside = back[:, ::-1] * (0.55, -0.55)
    heads = shapes[:, 2:] + np.stack([back + aside, 0 * back, back - aside], 1)
    return _as_lines(np.concatenate([shapes, heads]))


def _ring(center: Vector, radius: float) -> Vector:
    angles = np.linspace(0, 2 * np.pi, 49)[:, None]
    return np.asarray(center + radius * np.hstack([np.cos(angles), np.sin(angles), 0 * angles]))


def _border(center: tuple[float, float], size: tuple[float, float], level: float) -> Vector:
    """A rectangle as short dashes, so that those behind the camera can be left out."""
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * size / 2 + center
    points = np.linspace(corners[:-1], corners[1:], 128, axis=1).reshape(-1, 2, 2)
    return np.insert(points, 2, level, -1)


def _write_speed(speed: float) -> None:
    """An arrow's length is relative, so the speed under the mouse is given in numbers."""
    (x, y), canvas = imgui.get_io().mouse_pos, imgui.get_background_draw_list()
    if speed >= 0.005:
        text, left, top = f"{speed:.2f} m/s", x + em(1.2), y + em(0.8)
        corner = left + imgui.calc_text_size(text).x + em(0.6), top + em(1.3)
        canvas.add_rect_filled((left, top), corner, OUTLINE, em(0.3))
        canvas.add_text((left + em(0.3), top + em(0.15)), WHITE, text)


@dataclass
class _Drawn:
    subject: tuple[object, ...]
    arrows: list[Line]
    border: list[Line]


class Arrows:
    def __init__(self) -> None:
        self.drawn: dict[int, _Drawn] = {}  # For each pane. It is kept until anything changes.

    def draw(self, panes: list[Pane], brush: Brush, pointer: Vector | None) -> None:
        canvas, (width, height) = imgui.get_background_draw_list(), imgui.get_io().display_size
        accent = imgui.get_color_u32(imgui.ImVec4(*ACCENT))
        for index, pane in enumerate(panes):
            view, middle = pane.side.view, (np.mean(pane.picture) * width, height / 2)
            subject = (pane.side.look, view, np.array(view.camera()).tobytes(), middle, em())
            if index not in self.drawn or self.drawn[index].subject != subject:
                self.drawn[index] = _Drawn(subject, *self._lines(pane, middle, width, height))
            drawn = self.drawn[index]
            layers = [
                (drawn.border, FAINT, 0.1),
                (drawn.arrows, OUTLINE, 0.24),
                (drawn.arrows, WHITE, 0.1),
            ]
            if pointer is not None:
                ring = places_of(view, _ring(pointer, brush.radius)) * height + middle
                rings = _as_lines(ring[None]) if np.isfinite(ring).all() else []
                layers += [(rings, OUTLINE, 0.28), (rings, accent, 0.14)]
            canvas.push_clip_rect((pane.shown[0] * width, 0), (pane.shown[1] * width, height))
            for lines, color, thickness in layers:
                pen = em(thickness)
                for line in lines:
                    canvas.add_polyline(line, color, thickness=pen, flags=0)
            canvas.pop_clip_rect()
        current = panes[0].side.view.scene.flow._maps.current
        if current and pointer is not None and len(panes) == 1:
            _write_speed(float(np.hypot(*_velocity(current, pointer[None, :2])[0])))

    @staticmethod
    def _lines(
        pane: Pane, middle: tuple[float, float], width: float, height: float
    ) -> tuple[list[Line], list[Line]]:
        view, look = pane.side.view, pane.side.look
        current, arrows = view.scene.flow._maps.current, []
        area = look.value(Key("flow_center")), (look.value(Key("flow_extent")),) * 2
        if current:
            area = current.center, current.size
            shapes = arrow_shapes(view, current, width / height, em(SPACING) / height)
            arrows = _with_heads(shapes * height + middle)
        level = look.base.water[0].level if look.base.water else 0
        dashes = places_of(view, _border(*area, level))
        return arrows, _as_lines(dashes[(np.abs(dashes) < 4).all((1, 2))] * height + middle)
