"""The preview's loop."""

import time

from wakelab.preview import readouts
from wakelab.preview.controls import Controls
from wakelab.preview.panel import Panel
from wakelab.preview.session import LONGEST_STEP, Session
from wakelab.preview.window import Window, glfw


class Viewer:
    def __init__(self, window: Window, session: Session) -> None:
        self.window, self.session = window, session
        self.controls, self.panel = Controls(session), Panel(session)
        self._last = time.monotonic()

    @property
    def closing(self) -> bool:
        return bool(glfw.window_should_close(self.window.handle)) or self.controls.quitting

    def frame(self) -> None:
        window, session = self.window, self.session
        glfw.poll_events()
        pixels, now = window.pixels, time.monotonic()
        seconds, self._last = min(max(now - self._last, 1e-4), LONGEST_STEP), now
        if 0 in pixels:
            glfw.wait_events_timeout(0.1)
            return
        window.begin_frame()
        with session.reporting():
            self.controls.mouse(seconds)
            self.controls.keys(seconds, pixels)
            if not session.paused:
                session.step(seconds)
            session.draw(window.gl, pixels)
        readouts.split(session)
        if self.controls.panels_shown:
            self.panel.draw(pixels)
            readouts.costs(session, window.gl.path, pixels)
        window.end_frame()
