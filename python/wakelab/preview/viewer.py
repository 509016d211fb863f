"""The preview's loop."""

import time
from pathlib import Path

from wakelab.preview.controls import Controls
from wakelab.preview.display import Display
from wakelab.preview.keys import Interface, bindings
from wakelab.preview.panels import messages, readouts
from wakelab.preview.panels.arrows import Arrows
from wakelab.preview.panels.file_picker import FilePicker
from wakelab.preview.panels.filmstrip import Filmstrip
from wakelab.preview.panels.settings import SettingsPanel
from wakelab.preview.session import LONGEST_STEP, Session
from wakelab.preview.window import Window, glfw, imgui

IDLE_SECONDS = 0.03  # How long a frame waits for input, when there is nothing new to draw.


def _in_gesture() -> bool:
    """Whether the user is in the middle of a drag, or of typing a value."""
    return bool(imgui.is_any_mouse_down() or imgui.is_any_item_active())


class Viewer:
    def __init__(self, window: Window, session: Session, render_scale: float | None = None) -> None:
        self.window, self.session = window, session
        self.display, self.interface = Display(session, render_scale), Interface()
        self.controls = Controls(session, self.display)
        self.arrows = Arrows()
        self._settings = SettingsPanel(session, self.display, self.interface)
        self._filmstrip, self._picker = Filmstrip(), FilePicker(self.interface)
        self._last = time.monotonic()

    @property
    def closing(self) -> bool:
        return bool(glfw.window_should_close(self.window.handle)) or self.interface.quitting

    def frame(self) -> None:
        window = self.window
        glfw.wait_events_timeout(IDLE_SECONDS) if self.display.is_sharp else glfw.poll_events()
        pixels, now = window.pixels, time.monotonic()
        seconds, self._last = min(max(now - self._last, 1e-4), LONGEST_STEP), now
        if 0 in pixels:
            glfw.wait_events_timeout(0.1)
            return
        window.begin_frame()
        session = self.session
        with session.notices.catching("input"):
            self._take_input(seconds)
        with session.notices.catching("step"):
            session.update(_in_gesture())
            if not session.paused:
                self.controls.steer(seconds)
                session.step(seconds)
        with session.notices.reporting("draw"):
            self.display.draw(window.gl, pixels, imgui.is_any_mouse_down())
        self._draw_interface()
        if not _in_gesture():
            session.visit.history.end_gesture()
        window.end_frame()

    def _take_input(self, seconds: float) -> None:
        self.controls.mouse(seconds)
        while self.window.dropped:
            self._drop(self.window.dropped.pop(0))
        if not imgui.is_popup_open("", imgui.PopupFlags_.any_popup):
            for binding in bindings(self.session, self.display, self.interface):
                binding.run()
        elif imgui.is_key_pressed(imgui.Key.escape):
            imgui.internal.close_popups_except_modals()

    def _drop(self, path: Path) -> None:
        """During a comparison, a file goes to the side that it was dropped on."""
        if not self.session.comparison.is_on:
            return self.session.open(path)
        across = glfw.get_cursor_pos(self.window.handle)[0] / imgui.get_io().display_size.x
        self.session.comparison.choose(int(across > self.display.panes[0].shown[1]), path)

    def _draw_interface(self) -> None:
        session, display = self.session, self.display
        free = [0.0, imgui.get_io().display_size.x]  # The span between the panels.
        if session.workspace.brush.paints:
            self.arrows.draw(display.panes, session.workspace.brush, self.controls.pointer)
        bottom = self._filmstrip.draw(session)
        readouts.label_sides(display, bottom)
        if self.interface.panels_shown:
            free[0] = self._settings.draw(bottom)
            listed = bindings(session, display, self.interface)
            free[1] = readouts.draw(display, self.window.gl.path, self.interface, listed, bottom)
        display.margin = min(free[0] / imgui.get_io().display_size.x, 0.5)
        messages.draw(session, *free)
        self._picker.draw()
