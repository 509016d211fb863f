"""The real window, under Xvfb and a window manager, driven by xdotool."""

import io
import os
import subprocess
import sys

import numpy as np
import PIL.Image
import pytest
from driving import SIZE, driving, virtual_display, xdotool
from looks import TINT
from stages import SMALL, pixels, pond

import wakelab
from wakelab.preview.editing.look import Key
from wakelab.preview.pacing import BUDGET_MS, RenderScale
from wakelab.preview.picking import places_of, water_under
from wakelab.preview.session import Session


@pytest.fixture(scope="module")
def display():
    with virtual_display():
        yield


@pytest.fixture
def window(display, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    boat = wakelab.Mover(shape="boat", path=[(-3, 6), (9, 6)], closed=False, speed=0)
    scene = pond(wakelab.Water(), boat, flow_resolution=128, flow_extent=24, decay=0.1)
    with driving(Session(scene), render_scale=0.25) as driver:
        yield driver
        assert not driver.session.notices.errors


def test_a_paused_window_sharpens_to_exactly_what_render_gives_at_any_size(window):
    window.send("key", "space", "h")
    assert window.shows_the_render()
    xdotool("windowsize", window.id, 531, 333)
    window.until(lambda: window.viewer.window.pixels == (531, 333))
    window.until(window.shows_the_render)
    window.send("key", "space")
    assert window.session.comparison.sides[0].view.get("image_size") == (133, 83)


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
    np.testing.assert_allclose(flow[400, 520], (window.session.workspace.brush.speed, 0), atol=0.02)
    assert not flow[:, :260].any()
    assert not scene.flow.velocity.any()
    window.send("key", "ctrl+shift+z")
    assert [stroke.brush for stroke in scene.current.strokes] == ["comb", "swirl"]


def test_the_mouse_pours_simulated_water(window):
    scene = window.session.scene
    window.send("key", "h", *["b"] * 4)
    window.drag((400, 400), (420, 400), steps=2)
    assert "no simulated water" in str(window.session.notices.errors)
    scene.add(
        wakelab.Terrain(base=0.1, roughness=0, size=(60, 60)), wakelab.Shallows(resolution=64)
    )
    window.drag((400, 400), (420, 400), steps=2)
    assert scene.shallows.depth.max() > 0.01
    assert not window.session.notices.errors


def test_arrows_show_the_current_while_it_is_being_painted(window):
    window.send("key", "space", "h", "b")
    window.move(600, 400)
    window.send("mousedown", 1)
    window.move(300, 400)
    lines = np.array([list(map(tuple, line)) for line in window.viewer.arrows.drawn[0].arrows])
    shafts = lines[: len(lines) // 2]
    assert len(shafts) > 10
    assert (shafts[:, 2, 0] < shafts[:, 0, 0]).all()
    assert np.abs(shafts[..., 1] - 400).max() < 50
    window.send("mouseup", 1)
    painting = window.sharp_screen()
    window.send("key", "b", "b", "b")
    changed = (painting != window.screen()).any(-1)
    assert changed[380:420, 400:550].mean() > 0.1
    assert not changed[480:].any()
    assert window.shows_the_render()


def test_the_mouse_finds_the_water_under_a_rolled_camera():
    scene = pond(camera_roll=30)
    point, sky = water_under(wakelab.View(scene), [(0.3, 0.2), (0, -0.5)])
    view, projection = scene.camera()
    x, y, _, w = projection @ view @ (*point, 1)
    assert (x / w * 64 / 48 / 2, -y / w / 2) == pytest.approx((0.3, 0.2), abs=1e-5)
    np.testing.assert_allclose(places_of(wakelab.View(scene), point), (0.3, 0.2))
    assert np.isnan(sky).all()


def test_the_mouse_finds_the_nearest_body_that_it_is_over():
    scene = pond(wakelab.Water(), wakelab.Water(level=2, center=(0, -6), size=(2, 2)))
    np.testing.assert_allclose(
        water_under(wakelab.View(scene), [(0, 0), (0.5, 0)])[:, 2], (2, 0), atol=1e-9
    )


def test_a_faster_stroke_stirs_harder():
    peaks = []
    for seconds in (1, 0.2):
        session = Session(pond(flow_extent=12, decay=0, blur=0))
        session.stir(np.array([-2.0, 0]), np.array([2.0, 0]), seconds)
        session.step(seconds)
        peaks.append(session.scene.flow.velocity.max())
    assert peaks[1] > 3 * peaks[0]


def test_a_slider_s_drag_is_one_edit_and_the_look_can_be_saved(window, tmp_path):
    window.send("key", "space")
    scene, before = window.session.scene, window.sharp_screen()[450:, 320:]
    window.drag(window.place("##wave_height", 0.2), window.place("##wave_height", 0.9))
    height = scene.get("wave_height")
    assert 0.5 < height == round(height, 3)
    assert np.abs(window.sharp_screen()[450:, 320:] - before).mean() > 2
    assert not scene.flow.velocity.any()
    window.send("key", "ctrl+z")
    np.testing.assert_array_equal(window.sharp_screen()[450:, 320:], before)
    window.send("key", "ctrl+y")
    window.click("Reset all")
    assert scene.get("wave_height") == 0.15
    window.send("key", "ctrl+z")

    window.send("key", "ctrl+s", "p")
    window.send("key", "p")
    window.until((tmp_path / "scene-2.png").exists)
    assert wakelab.Scene("scene-look-1.toml").get("wave_height") == height
    assert np.asarray(PIL.Image.open("scene-1.png")).shape == (SIZE[1], SIZE[0], 3)


def test_a_typed_value_is_kept_whole_and_a_refused_one_is_explained(window):
    def enter(text):
        window.move(*window.place("##decay"))
        window.send("keydown", "ctrl")
        window.send("click", 1)
        window.send("keyup", "ctrl")
        window.send("key", *text, "Return")

    enter(["1", "2", "period", "3", "4"])
    assert window.session.scene.get("decay") == 12.34
    enter("200")
    assert "decay must be from 0 to 100" in window.session.notices.errors["edit"]
    red, green, _ = window.screen()[20, 400]
    assert red > 2 * green
    window.send("key", "ctrl+z")
    assert window.session.scene.get("decay") == 0.1


def test_every_row_of_the_panel_can_be_drawn_and_none_changes_by_itself(window, monkeypatch):
    from wakelab.preview.panels import rows

    drawn, label = set(), rows.label
    monkeypatch.setattr(rows, "label", lambda name, *rest: drawn.add(name) or label(name, *rest))
    monkeypatch.setattr(rows.imgui, "collapsing_header", lambda *arguments: True)
    before = window.session.scene.describe().parameters
    window.frames()
    assert drawn == wakelab.parameters().keys() - rows.HIDDEN
    assert window.session.scene.describe().parameters == before
    assert len(window.session.visit.history.steps) == 1


def test_every_key_is_listed_on_the_first_screen(window):
    from wakelab.preview.window import imgui

    window.frames()
    panel = imgui.internal.find_window_by_name("Readouts")
    listed = panel.size.y
    assert (panel.scroll_max.y, panel.pos.y + listed < SIZE[1]) == (0, True)
    window.send("key", "F1")
    assert panel.size.y < listed - 200


def test_a_slider_is_swept_into_a_strip_to_pick_from(window):
    from wakelab.preview.window import icons

    window.send("key", "space")
    window.click(f"{icons.ICON_FA_FILM} Key(name='wave_height'")
    window.finish()
    screen = window.screen()
    for frame in window.session.strip.frames:
        x, y = window.place(f"pick {frame.value:g} m").astype(int)
        expected = frame.picture.pixels[200:300, 350:450, :3].mean((0, 1))
        np.testing.assert_allclose(
            screen[y - 7 : y + 7, x - 9 : x + 5].mean((0, 1)), expected, atol=10
        )
    window.click("pick 0.75 m")
    assert window.session.scene.get("wave_height") == 0.75
    window.send("key", "ctrl+z", "Escape")
    assert window.session.scene.get("wave_height") == 0.15
    assert (window.session.strip, window.viewer.closing) == (None, False)


def test_a_picked_shader_gets_sliders_and_a_dropped_one_takes_a_side(window, tmp_path):
    (tmp_path / "tint.h").write_text(TINT)
    window.send("key", "space", "ctrl+o")
    window.click("tint.h")
    window.finish()
    window.frames()
    window.drag(window.place("##gain"), window.place("##gain", 1.2), steps=1)
    assert window.session.scene.get("gain") == 4

    window.send("key", "ctrl+z", "ctrl+z", "ctrl+o")
    assert window.session.scene.get("lighting") == "sparkle"
    window.send("key", *"tint", "period", "h", "Return")
    window.until(lambda: window.session.visit.look.shaders)

    window.send("key", "x")
    window.move(700, 500)
    window.viewer.window.dropped.append(tmp_path / "tint.h")
    window.until(lambda: [s.name for s in window.session.comparison.sides] == ["sparkle", "tint.h"])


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
    screen, scene = window.sharp_screen(), window.session.scene
    left, right = window.session.comparison.sides
    for side, part in ((left, np.s_[:480, :585]), (right, np.s_[:480, 615:])):
        scene.set(lighting=side.name, image_size=SIZE)
        np.testing.assert_array_equal(screen[part], pixels(scene)[part])
        assert side.stage_ms[-1].sum() > 0
    assert (left.name, right.name) == ("sparkle", "forward")


def test_two_pictures_show_the_same_view_of_a_kept_look_and_an_edited_one(window):
    window.send("key", "space", "k")
    window.click("two pictures")
    window.send("key", "h")
    window.session.visit.set(Key("wave_height"), 0.6)
    screen, scene = window.sharp_screen(), window.session.scene
    for height, half in zip((0.15, 0.6), np.hsplit(screen, 2), strict=True):
        scene.set(wave_height=height, image_size=(400, SIZE[1]))
        np.testing.assert_array_equal(half[60:480, 2:-2], pixels(scene)[60:480, 2:-2])


def test_channels_wireframe_and_scenes(window):
    window.send("key", "space", "h")
    plain = window.sharp_screen()
    window.send("key", "f")
    assert 0.02 < (window.sharp_screen() != plain).any(-1).mean() < 0.7
    window.send("key", "f", "c")
    window.send("key", "c")
    assert window.viewer.display.channel == "water"
    assert set(np.unique(window.sharp_screen())) == {0, 255}
    window.send("key", "4")
    window.until(lambda: window.session.scene.name == "reef")
    window.send("key", "Escape")
    assert window.viewer.closing


def test_on_a_high_dpi_screen_the_panel_grows(window, monkeypatch):
    from wakelab.preview.window import imgui

    def panel_edge():
        window.frames()
        return imgui.internal.find_window_by_name("Settings").size.x

    monkeypatch.setattr("wakelab.preview.window.SMALLEST_TEXT", 1)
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


def test_explore_has_sliders_for_a_shader_while_it_is_in_use(tmp_path):
    (tmp_path / "tint.h").write_text(TINT)
    scene = pond(lighting=(shader := wakelab.Shader(tmp_path / "tint.h")))
    image, *_, lighting, _, gain, tint = wakelab.explore(scene).children
    before = bytes(image.value)
    gain.value, tint.children[2].value = 2, 0.5
    assert (scene.get("gain"), scene.get("tint")) == (2, (1, 0, 0.5))
    assert bytes(image.value) != before
    lighting.value = "matte"
    assert gain.layout.display == "none"
    lighting.value = shader
    assert (gain.layout.display, scene.get("gain")) == (None, 2)


def test_the_mouse_finds_the_water_and_zooms_in_an_orthographic_picture():
    scene = pond(camera_projection="orthographic", camera_position=(0, 0, 9), lens_shift=(0, 0.5))
    session = Session(scene)
    np.testing.assert_allclose(
        water_under(wakelab.View(scene), [(0.3, 0.2)]), [(6, 6, 0)], atol=1e-9
    )
    session.workspace.navigation.zoom(2)
    assert scene.get("orthographic_height") == pytest.approx(20 * 0.88**2)
