"""The mouse, and the keys that steer."""

import numpy as np

from wakelab.preview.display import Display
from wakelab.preview.orbit import Vector
from wakelab.preview.picking import water_under
from wakelab.preview.session import Session
from wakelab.preview.window import imgui

GRIP = 0.015  # A drag this near the line between two sides, in window heights, moves the line.


def _held(*keys: str) -> bool:
    return any(imgui.is_key_down(getattr(imgui.Key, key)) for key in keys)


class Controls:
    def __init__(self, session: Session, display: Display) -> None:
        self.session, self.display = session, display
        self.dragging = ""
        self.pointer: Vector | None = None  # The point of the water that the mouse is over.
        self._last_point: Vector | None = None
        self._pane = 0  # A drag stays with the side that it began on.

    def _over_line(self) -> bool:
        io, comparison = imgui.get_io(), self.session.comparison
        gap = abs(io.mouse_pos.x - self.display.panes[0].shown[1] * io.display_size.x)
        return bool(comparison.is_on and comparison.wipes and gap < GRIP * io.display_size.y)

    def _start_drag(self) -> str:
        if imgui.is_mouse_clicked(1):
            return "orbit"
        if imgui.is_mouse_clicked(2) or (imgui.is_mouse_clicked(0) and imgui.get_io().key_shift):
            return "pan"
        return "" if not imgui.is_mouse_clicked(0) else "line" if self._over_line() else "water"

    def _find_pointer(self) -> Vector | None:
        (x, y), (width, height) = imgui.get_io().mouse_pos, imgui.get_io().display_size
        panes = self.display.panes
        if not self.dragging:
            self._pane = int(x > panes[0].shown[1] * width)
        pane = panes[min(self._pane, len(panes) - 1)]
        place = (x - np.mean(pane.picture) * width) / height, y / height - 0.5
        (point,) = water_under(pane.side.view, [place])
        return None if np.isnan(point).any() else np.asarray(point)

    def _touch_water(self, seconds: float) -> None:
        session, brush = self.session, self.session.workspace.brush
        point = None if self.pointer is None else self.pointer[:2]
        if point is not None and brush.paints:
            brush.paint(session.visit, point)
        elif point is not None and brush.tool == "pour":
            session.pour(point, seconds)
        elif point is not None and not session.paused:
            session.stir(self._last_point, point, seconds)
        self._last_point = point

    def mouse(self, seconds: float) -> None:
        io, workspace = imgui.get_io(), self.session.workspace
        if not imgui.is_any_mouse_down():
            self.dragging, self._last_point = "", None
            workspace.brush.lift()
        self.pointer = None
        if not imgui.is_mouse_pos_valid() or (io.want_capture_mouse and not self.dragging):
            return
        self.pointer = self._find_pointer()
        moved = np.divide(tuple(io.mouse_delta), io.display_size.y)
        if not self.dragging:
            self.dragging, moved = self._start_drag(), np.zeros(2)
        if self.dragging == "line" or (not self.dragging and self._over_line()):
            imgui.set_mouse_cursor(imgui.MouseCursor_.resize_ew)

        if self.dragging == "water":
            self._touch_water(seconds)
        elif self.dragging == "line":
            self.session.comparison.line = min(max(io.mouse_pos.x / io.display_size.x, 0.02), 0.98)
        elif self.dragging and moved.any():
            navigation = workspace.navigation
            (navigation.pan if self.dragging == "pan" else navigation.turn)(*moved)
        if io.mouse_wheel:
            workspace.navigation.zoom(io.mouse_wheel)

    def steer(self, seconds: float) -> None:
        io = imgui.get_io()
        steering = not io.want_text_input and not io.key_ctrl
        throttle = _held("w", "up_arrow") - _held("s", "down_arrow")
        turn = _held("a", "left_arrow") - _held("d", "right_arrow")
        self.session.steer(throttle * steering, turn * steering, seconds)
