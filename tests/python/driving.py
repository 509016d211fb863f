"""Drives the real window with xdotool, under Xvfb and a window manager."""

import os
import subprocess
import time
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import ImageGrab
from stages import pixels

SIZE = (800, 560)


@contextmanager
def virtual_display():
    read, write = os.pipe()
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", str(write), "-screen", "0", "2000x1300x24", "-noreset"],
        pass_fds=[write],
    )
    os.close(write)
    with os.fdopen(read) as pipe, pytest.MonkeyPatch.context() as patch, server:
        patch.setenv("DISPLAY", f":{pipe.readline().strip()}")
        patch.delenv("WAYLAND_DISPLAY", raising=False)
        with subprocess.Popen(
            ["openbox", "--startup", "echo ready"], stdout=subprocess.PIPE
        ) as manager:
            manager.stdout.readline()
            try:
                yield
            finally:
                manager.terminate()
                manager.wait()
                server.terminate()


def xdotool(*words):
    return subprocess.check_output(["xdotool", *map(str, words)], text=True, timeout=30).strip()


def wait(condition, advance):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        advance()


class Driver:
    def __init__(self, viewer, glfw):
        self.viewer, self.session, self.glfw = viewer, viewer.session, glfw
        self.places = {}  # The corners of each widget in the last frame, by its label.
        self.id = xdotool("search", "--sync", "--name", "^wakelab$")
        xdotool("windowactivate", "--sync", self.id)
        self.move(*np.subtract(viewer.window.pixels, 5))

    def frames(self, count=3):
        for _ in range(count):
            self.places.clear()
            self.viewer.frame()

    def until(self, condition):
        wait(condition, lambda: self.frames(1))

    def finish(self):
        """Waits for all that is being done on other threads."""
        self.frames(1)
        self.until(lambda: not self.session.activity)

    def send(self, *words):
        """ImGui takes one press or release of a key in a frame."""
        xdotool(*words)
        self.frames(2 * len(words) + 2 * sum(str(word).count("+") for word in words))

    def move(self, x, y):
        left, top = self.glfw.get_window_pos(self.viewer.window.handle)
        xdotool("mousemove", left + int(x), top + int(y))
        self.frames(2)

    def drag(self, start, end, button=1, steps=4):
        self.move(*start)
        self.send("mousedown", button)
        for place in np.linspace(start, end, steps + 1)[1:]:
            self.move(*place)
        self.send("mouseup", button)

    def place(self, label, across=0.5):
        """A point in the first widget whose label holds that text."""
        low, high = next(corners for name, corners in self.places.items() if label in name)
        return low + (high - low) * (across, 0.5)

    def click(self, label):
        self.move(*self.place(label))
        self.send("click", 1)

    def screen(self):
        self.frames()
        left, top = self.glfw.get_window_pos(self.viewer.window.handle)
        width, height = self.viewer.window.pixels
        return np.asarray(ImageGrab.grab((left, top, left + width, top + height), xdisplay=""), int)

    def sharp_screen(self):
        self.frames(1)
        self.until(lambda: self.viewer.display.is_sharp)
        return self.screen()

    def shows_the_render(self):
        self.session.scene.set(image_size=self.viewer.window.pixels)
        return np.array_equal(self.sharp_screen(), pixels(self.session.scene))


def _note_places(driver, imgui, patch):
    """Records where widgets are drawn. Each label is followed by the key of the latest row."""
    rows, push_id = [""], imgui.push_id
    patch.setattr(imgui, "push_id", lambda row: rows.append(row) or push_id(row))

    def noting(widget):
        def draw(label, *arguments, **keywords):
            corner = np.array(imgui.get_cursor_screen_pos())
            result = widget(label, *arguments, **keywords)
            size = imgui.get_item_rect_size()
            driver.places.setdefault(f"{label} {rows[-1]}", (corner, corner + tuple(size)))
            return result

        return draw

    for name in (
        *("button", "invisible_button", "radio_button", "slider_float", "slider_int"),
        *("begin_combo", "selectable", "input_text_with_hint", "input_double", "collapsing_header"),
    ):
        patch.setattr(imgui, name, noting(getattr(imgui, name)))


@contextmanager
def driving(session, size=SIZE, render_scale=1):
    from wakelab.preview.viewer import Viewer
    from wakelab.preview.window import glfw, imgui, open_window

    with open_window("wakelab", size) as window, pytest.MonkeyPatch.context() as patch:
        driver = Driver(Viewer(window, session, render_scale), glfw)
        _note_places(driver, imgui, patch)
        driver.frames(1)
        yield driver
