"""The real window, under Xvfb and a window manager, driven by xdotool."""

import io
import os
import subprocess
import sys
import time

import numpy as np
import PIL.Image
import pytest
from PIL import ImageGrab
from stages import SMALL, pixels, pond

import wakelab
from wakelab.preview.pacing import BUDGET_MS, RenderScale

SIZE = (800, 560)


@pytest.fixture(scope="module")
def display():
    read, write = os.pipe()
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", str(write), "-screen", "0", "1800x1300x24", "-noreset"],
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
            yield
            manager.terminate()
        server.terminate()


def xdotool(*words):
    return subprocess.check_output(["xdotool", *map(str, words)], text=True, timeout=30).strip()


class Driver:
    def __init__(self, viewer, glfw):
        self.viewer, self.session, self.glfw = viewer, viewer.session, glfw
        self.id = xdotool("search", "--sync", "--name", "^wakelab$")
        xdotool("windowactivate", "--sync", self.id)
        self.move(SIZE[0] - 5, SIZE[1] - 5)

    def frames(self, count=3):
        for _ in range(count):
            self.viewer.frame()

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            self.viewer.frame()

    def send(self, *words):
        """ImGui takes one press or release of a key in a frame."""
        xdotool(*words)
        self.frames(2 * len(words))

    def move(self, x, y):
        left, top = self.glfw.get_window_pos(self.viewer.window.handle)
        self.send("mousemove", left + int(x), top + int(y))

    def drag(self, start, end, button=1, steps=4):
        self.move(*start)
        self.send("mousedown", button)
        for place in np.linspace(start, end, steps + 1)[1:]:
            self.move(*place)
        self.send("mouseup", button)

    def screen(self):
        self.frames()
        left, top = self.glfw.get_window_pos(self.viewer.window.handle)
        width, height = self.viewer.window.pixels
        return np.asarray(ImageGrab.grab((left, top, left + width, top + height), xdisplay=""), int)

    def shows_the_render(self):
        self.session.scene.set(image_size=self.viewer.window.pixels)
        return np.array_equal(self.screen(), pixels(self.session.scene))


@pytest.fixture
def window(display, tmp_path, monkeypatch):
    from wakelab.preview.session import Session
    from wakelab.preview.viewer import Viewer
    from wakelab.preview.window import glfw, open_window

    monkeypatch.chdir(tmp_path)
    boat = wakelab.Mover(shape="boat", path=[(-3, 6), (9, 6)], closed=False, speed=0)
    scene = pond(wakelab.Water(), boat, flow_resolution=128, flow_extent=24, decay=0.1)
    with open_window("wakelab", SIZE) as opened:
        driver = Driver(Viewer(opened, Session(scene, render_scale=1)), glfw)
        yield driver
        assert driver.session.message == "" or driver.session.message.startswith("Saved")


def test_the_window_shows_exactly_what_render_gives_at_any_size(window):
    window.send("key", "space", "h")
    assert window.shows_the_render()
    xdotool("windowsize", window.id, 531, 333)
    window.until(lambda: window.viewer.window.pixels == (531, 333))
    window.until(window.shows_the_render)


def test_a_drag_makes_a_wake_along_its_path(window):
    window.send("key", "h")
    assert not window.session.scene.flow.velocity.any()
    window.drag((400, 400), (640, 400))
    scene = window.session.scene
    scene.set(image_size=SIZE, wave_height=0)
    flow = scene.render("flow")
    assert flow[400, 560, 0] > 0.1
    assert np.abs(flow[200]).max() < 0.01


def test_a_brush_paints_the_current_and_a_stroke_can_be_undone(window):
    scene = window.session.scene
    window.send("key", "h", "b")
    window.drag((400, 400), (640, 400))
    window.send("key", "b")
    window.drag((200, 400), (201, 400), steps=1)
    assert [stroke.brush for stroke in scene.current.strokes] == ["comb", "swirl"]
    window.send("key", "ctrl+z")
    scene.set(image_size=SIZE, wave_height=0)
    flow = scene.render("flow")
    np.testing.assert_allclose(flow[400, 520], (window.session.brush.speed, 0), atol=0.02)
    assert not flow[:, :260].any()
    assert not scene.flow.velocity.any()


def test_the_mouse_finds_the_water_under_a_rolled_camera():
    from wakelab.preview.session import Session

    scene = pond(camera_roll=30)
    point = Session(scene).water_under(0.3, 0.2)
    view, projection = scene.camera()
    x, y, _, w = projection @ view @ (*point, 0, 1)
    assert (x / w * 64 / 48 / 2, -y / w / 2) == pytest.approx((0.3, 0.2), abs=1e-5)


def test_a_faster_stroke_stirs_harder():
    from wakelab.preview.session import Session

    peaks = []
    for seconds in (1, 0.2):
        session = Session(pond(flow_extent=12, decay=0, blur=0))
        session.stroke(np.array([-2.0, 0]), np.array([2.0, 0]), seconds)
        session.step(seconds)
        peaks.append(session.scene.flow.velocity.max())
    assert peaks[1] > 3 * peaks[0]


def test_a_slider_changes_the_picture_and_the_look_can_be_saved(window, monkeypatch, tmp_path):
    from wakelab.preview.window import imgui

    corners, slider = {}, imgui.slider_float

    def watched(label, *arguments):
        result = slider(label, *arguments)
        corners[label] = np.array(imgui.get_item_rect_min())
        return result

    monkeypatch.setattr(imgui, "slider_float", watched)
    window.send("key", "space")
    before = window.screen()[300:, 400:]
    start = corners["wave_height"]
    window.drag(start + np.array([30, 8]), start + np.array([150, 8]))
    height = window.session.scene.get("wave_height")
    assert height > 0.5
    assert np.abs(window.screen()[300:, 400:] - before).mean() > 2
    assert not window.session.scene.flow.velocity.any()

    window.send("key", "ctrl+s", "p")
    window.send("key", "p")
    window.until((tmp_path / "scene-2.png").exists)
    assert wakelab.Scene("scene-look-1.toml").get("wave_height") == height
    assert np.asarray(PIL.Image.open("scene-1.png")).shape == (SIZE[1], SIZE[0], 3)


def test_every_row_of_the_panel_can_be_drawn_and_none_changes_by_itself(window, monkeypatch):
    from wakelab.preview import panel

    drawn, widget = set(), panel._widget
    monkeypatch.setattr(
        panel, "_widget", lambda row, *values: drawn.add(row.name) or widget(row, *values)
    )
    monkeypatch.setattr(panel.imgui, "collapsing_header", lambda label: True)
    before = window.session.scene.describe().parameters
    window.frames()
    assert drawn == wakelab.parameters().keys() - panel.HIDDEN
    assert window.session.scene.describe().parameters == before


def test_minimizing_stops_the_work_and_restoring_brings_it_back(window):
    scene = window.session.scene
    xdotool("windowminimize", window.id)
    window.until(lambda: window.viewer.window.pixels == (0, 0))
    stopped = scene.time
    window.frames()
    assert scene.time == stopped
    xdotool("windowactivate", window.id)
    window.until(lambda: scene.time > stopped)
    window.send("key", "space", "h")
    window.until(window.shows_the_render)


def test_pause_and_single_step(window):
    window.send("key", "space")
    scene = window.session.scene
    paused = scene.time
    window.send("key", "period")
    assert scene.time == pytest.approx(paused + 1 / 60)


def test_keys_steer_the_mover_and_the_grid_follows(window):
    scene = window.session.scene
    xdotool("keydown", "w", "keydown", "a")
    window.until(lambda: scene.mover_pose()[2] > 40)
    window.send("keyup", "w", "keyup", "a")
    x, y, _ = scene.mover_pose()
    assert (x > -3, y > 6) == (True, True)
    assert scene.flow.center == pytest.approx((x, y), abs=0.05)
    assert scene.flow.velocity.any()


def test_the_camera_orbits_pans_and_zooms(window):
    scene = window.session.scene
    window.send("key", "h")

    def camera():
        return np.array(scene.get("camera_position")), np.array(scene.get("camera_target"))

    start, target = camera()
    window.drag((500, 400), (600, 400), button=3)
    assert camera()[0][0] < -3
    assert np.linalg.norm(camera()[0]) == pytest.approx(np.linalg.norm(start))
    window.send("click", 4)
    assert np.linalg.norm(camera()[0]) < 0.95 * np.linalg.norm(start)
    window.drag((500, 400), (400, 400), button=2)
    assert camera()[1][0] > 1
    window.send("key", "r")
    np.testing.assert_allclose(camera(), (start, target), atol=1e-9)


def test_the_split_has_sparkle_on_one_side_and_forward_on_the_other(window):
    window.send("key", "space", "h", "x")
    window.drag((400, 200), (600, 200))
    screen, scene = window.screen(), window.session.scene
    for lighting, side in (("sparkle", np.s_[:500, :585]), ("forward", np.s_[:500, 615:])):
        scene.set(lighting=lighting, image_size=SIZE)
        np.testing.assert_array_equal(screen[side], pixels(scene)[side])
        assert window.session.split_ms[lighting][-1] > 0


def test_channels_wireframe_and_scenes(window):
    window.send("key", "space", "h")
    plain = window.screen()
    window.send("key", "f")
    assert 0.02 < (window.screen() != plain).any(-1).mean() < 0.7
    window.send("key", "f", "c")
    window.send("key", "c")
    assert window.session.channel == "water"
    assert set(np.unique(window.screen())) == {0, 255}
    window.send("key", "1")
    assert window.session.scene.name == "forest"
    window.send("key", "Escape")
    assert window.viewer.closing


def test_on_a_high_dpi_screen_the_panel_grows(window, monkeypatch):
    from wakelab.preview.window import imgui

    def panel_edge():
        window.frames()
        return imgui.internal.find_window_by_name("Settings").size.x

    usual = panel_edge()
    monkeypatch.setattr(window.glfw, "get_window_content_scale", lambda handle: (2.0, 2.0))
    assert panel_edge() == pytest.approx(2 * usual, rel=0.02)


@pytest.mark.parametrize(("full_ms", "expected"), [(5, 1), (60, 0.6), (200, 0.33), (5000, 0.25)])
def test_the_render_scale_settles_within_the_budget(full_ms, expected):
    for start in (0.25, 1):
        scale, seen = RenderScale(start), []
        for frame in range(200):
            scale.observe(full_ms * scale.value**2 * (1 + 0.05 * np.sin(frame)))
            seen.append(scale.value)
        assert set(seen[100:]) == {scale.value}
        assert scale.value == pytest.approx(expected, abs=0.1)
        assert scale.value == 0.25 or full_ms * scale.value**2 <= BUDGET_MS
    fixed = RenderScale(0.5, adapts=False)
    for _ in range(50):
        fixed.observe(full_ms)
    assert fixed.value == 0.5


def test_view_returns_while_its_window_stays_open(display):
    process = wakelab.view(wakelab.Scene("reef", **SMALL | {"image_size": (320, 200)}))
    try:
        assert process.poll() is None
        xdotool("windowactivate", "--sync", xdotool("search", "--sync", "--name", "^wakelab$"))
        xdotool("key", "Escape")
        assert process.wait(30) == 0
    finally:
        process.kill()


@pytest.mark.parametrize(
    ("environment", "prelude", "words"),
    [
        ({"DISPLAY": ""}, "", "there is no display"),
        ({"MESA_GL_VERSION_OVERRIDE": "3.0"}, "", "needs OpenGL 3.3"),
        ({}, "sys.modules['imgui_bundle'] = None", "pip install 'wakelab[preview]'"),
    ],
)
def test_what_is_missing_is_one_line_that_says_what_to_do(display, environment, prelude, words):
    script = (
        f"import sys\n{prelude}\nfrom wakelab.command.main import main\nsys.exit(main(['view']))"
    )
    run = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=60,
    )
    (line,) = run.stderr.splitlines()
    assert words in line
    assert run.returncode == 1


def test_view_raises_where_there_is_no_display(monkeypatch):
    monkeypatch.setenv("DISPLAY", "")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with pytest.raises(RuntimeError, match=r"^there is no display"):
        wakelab.view(pond())


def test_explore_has_sliders_and_a_live_picture():
    scene = wakelab.Scene("lagoon", **SMALL)
    image, bar, decay, *_, lighting, _ = wakelab.explore(scene).children
    pictures = [bytes(image.value)]
    for widget, value in ((decay, 3), (lighting, "forward"), (bar.children[0], 1)):
        widget.value = value
        pictures.append(bytes(image.value))
    assert len(set(pictures)) == 4
    assert (scene.get("decay"), scene.get("lighting"), scene.time > 0) == (3, "forward", True)
    assert np.abs(PIL.Image.open(io.BytesIO(pictures[-1])) - pixels(scene)).mean() < 6


def test_edits_outlast_a_change_of_scene_and_are_saved_at_the_end(tmp_path, monkeypatch):
    from wakelab.preview.session import Session

    monkeypatch.chdir(tmp_path)
    session = Session(pond())
    session.scene.set(water=0, roughness=0.77)
    session.switch_to("reef")
    session.orbit.target[0] += 1
    session.aim()
    session.step(0.1)
    session.switch_to("scene")
    assert session.scene.get("roughness", water=0) == 0.77
    session.switch_to("reef")
    (saved,) = session.save_edits()
    assert wakelab.Scene(saved).get("roughness", water=0) == 0.77
    assert session.save_edits() == []


def test_the_mouse_finds_the_water_and_zooms_in_an_orthographic_picture():
    from wakelab.preview.session import Session

    scene = pond(camera_projection="orthographic", camera_position=(0, 0, 9), lens_shift=(0, 0.5))
    session = Session(scene)
    np.testing.assert_allclose(session.water_under(0.3, 0.2), (6, 6), atol=1e-9)
    session.zoom(2)
    assert scene.get("orthographic_height") == pytest.approx(20 * 0.88**2)
