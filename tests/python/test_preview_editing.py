"""The preview's edits, their history, comparisons and strips, with no window."""

import threading
from pathlib import Path

import numpy as np
import pytest
from looks import BOAT, TINT, edit, error, finish, labels, opened, scene_text, until
from stages import pixels, pond

import wakelab
from wakelab.preview.editing.look import Key
from wakelab.preview.editing.side import EDITED
from wakelab.preview.editing.staging import StagedLook
from wakelab.preview.session import Session


@pytest.fixture
def session(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return opened(tmp_path / "pool.toml", scene_text(BOAT))


def paint(session, *points):
    brush = session.workspace.brush
    brush.tool = "comb"
    for point in points:
        brush.paint(session.visit, np.array(point, float))
    brush.lift()
    session.visit.history.end_gesture()


def test_every_kind_of_edit_is_undone_and_redone(session):
    def state():
        return session.scene.describe().to_toml(), pixels(session.scene).tobytes()

    visit, states = session.visit, [state()]
    for action in (
        lambda: edit(session, roughness=0.5),
        lambda: edit(session, lighting="forward"),
        lambda: edit(session, body=0, deep_color=(1, 0, 0)),
        lambda: edit(session, wind_speed=9),
        lambda: edit(session, flow_resolution=32),
        lambda: paint(session, (-2, 0), (0, 0), (2, 1)),
        lambda: visit.reset([Key("deep_color", 0)], "reset"),
        lambda: visit.reset(visit.look.changed, "reset all"),
    ):
        action()
        states.append(state())
    assert len(set(states)) == len(states) == 1 + len(labels(session))
    for expected in states[-2::-1]:
        visit.undo()
        assert state()[0] == expected[0]
    visit.undo()
    assert state() == states[0]
    for expected in states[1:]:
        visit.redo()
        assert state()[0] == expected[0]
    assert not session.notices.errors


def test_a_gesture_is_one_step_and_none_if_it_ends_where_it_began(session):
    visit = session.visit
    edit(session, blur=0.01)
    visit.undo()
    for value in (1, 2, 0.8):
        visit.set(Key("decay"), value)
    visit.redo()
    assert (labels(session), session.scene.get("blur")) == (["blur"], 0.01)
    visit.undo()
    for value in (1, 2, 3):
        visit.set(Key("decay"), value)
    visit.undo()
    assert (labels(session), session.scene.get("decay")) == (["decay"], 0.8)


def test_a_refused_edit_leaves_no_step_and_undo_leaves_the_camera_alone(session):
    edit(session, decay=2, flow_extent=0.01)
    assert ("blur" in error(session), labels(session)) == (True, ["decay"])
    session.workspace.navigation.turn(0.2, 0)
    camera = session.scene.get("camera_position")
    session.visit.undo()
    assert (session.scene.get("camera_position"), session.notices.errors) == (camera, {})


def test_a_saved_look_has_the_edits_first_and_short_numbers(session):
    edit(session, decay=2)
    paint(session, (np.e, 0), (np.pi, 1 / 3))
    session.workspace.navigation.turn(0.123, 0.045)
    session.step(1 / 30)
    (path,) = session.save_edits()
    text = path.read_text()
    assert "# Changed\ndecay = 2  # was 0.8\n" in text
    assert "path = [[2.718, 0], [3.142, 0.333]]" in text
    assert max(map(len, text.replace("_", " ").split())) < 13
    session.settle()
    assert np.abs(pixels(wakelab.Scene(path)) - pixels(session.scene)).mean() < 0.5


def test_edits_outlast_a_change_of_scene_and_are_saved_at_the_end(session, tmp_path):
    edit(session, body=0, roughness=0.77)
    (tmp_path / "other.toml").write_text(scene_text())
    session.open(tmp_path / "other.toml")
    finish(session)
    assert session.scene.name == "other"
    session.workspace.navigation.pan(0.1, 0)
    edit(session, wireframe=True)
    session.step(0.1)
    session.switch_to(tmp_path / "pool.toml")
    assert session.scene.get("roughness", water=0) == 0.77
    (saved,) = session.save_edits()
    assert wakelab.Scene(saved).get("roughness", water=0) == 0.77
    assert session.save_edits() == []


def test_edits_are_saved_elsewhere_if_the_current_folder_has_gone(tmp_path, monkeypatch):
    (folder := tmp_path / "gone").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    edit(session := Session(pond()), decay=2)
    folder.rmdir()
    (saved,) = session.save_edits()
    assert wakelab.Scene(saved).get("decay") == 2


def test_the_camera_follows_a_path_until_the_user_moves_it(tmp_path):
    keyframes = "[{ camera_position = [0, -9, 3] }, { time = 1, camera_position = [4, -9, 3] }]"
    session = opened(tmp_path / "a.toml", scene_text(f"[camera_path]\nkeyframes = {keyframes}"))
    session.step(0.5)
    assert session.scene.get("camera_position") == pytest.approx((2, -9, 3))
    session.workspace.navigation.zoom(1)
    moved = session.scene.get("camera_position")
    session.step(0.5)
    assert session.scene.get("camera_position") == moved
    session.workspace.navigation.reset()
    assert session.scene.get("camera_position") == pytest.approx((4, -9, 3))


def test_a_kept_look_shares_the_simulation_until_an_edit_parts_them(session):
    untouched = wakelab.Scene("pool.toml", device="cpu")
    session.comparison.keep(session.visit.look)
    kept, edited = session.comparison.sides
    edit(session, roughness=0.9)
    session.update()
    assert session.scenes == [session.scene]
    np.testing.assert_array_equal(pixels(kept.view), pixels(untouched))

    edit(session, decay=9)
    session.update()
    for runner in (session, untouched):
        runner.step(0.5)
    np.testing.assert_array_equal(pixels(kept.view), pixels(untouched))
    np.testing.assert_array_equal(pixels(edited.view), pixels(session.scene))
    assert np.abs(session.scene.flow.velocity).sum() < np.abs(untouched.flow.velocity).sum() / 2
    assert len(session.step_ms) == 2

    session.visit.undo()
    session.update()
    assert session.scenes == [session.scene]


def test_a_look_s_file_runs_beside_the_edited_one_and_follows_its_edits(session):
    (path := Path("other.toml").absolute()).write_text(scene_text(decay=3))
    session.step(0.25)
    session.comparison.choose(0, EDITED)
    session.comparison.choose(1, path)
    side = session.comparison.sides[1]
    until(session, lambda: side.name == "other.toml")
    twin = side.view.scene
    assert (twin.get("decay"), twin.time, len(twin.parts)) == (3, 0.25, 1)
    session.stir(np.zeros(2), np.ones(2), 0.1)
    session.steer(1, 0, 0.1)
    session.step(0.1)
    assert twin.flow.velocity.any()

    path.write_text("[[water")
    assert "other.toml is not TOML" in error(session)
    assert side.view.scene is twin
    path.write_text(scene_text(BOAT, exposure=2))
    until(session, lambda: side.view.get("exposure") == 2)
    assert (session.scenes, session.notices.errors) == ([session.scene], {})


def test_a_shader_on_one_side_leaves_the_edited_look_alone(session, tmp_path):
    (path := tmp_path / "tint.h").write_text(TINT)
    session.comparison.choose(1, path)
    side = session.comparison.sides[1]
    until(session, lambda: side.name == "tint.h")
    expected = wakelab.View(session.scene, lighting=wakelab.Shader(path))
    np.testing.assert_array_equal(pixels(side.view), pixels(expected))
    assert (session.scene.get("lighting"), labels(session)) == ("sparkle", [])
    assert session.shaders_of_kind("lighting") == [path]


def test_a_strip_shows_each_value_settled_and_leaves_the_scene_alone(session, monkeypatch):
    monkeypatch.setattr("wakelab.preview.editing.strip.PICTURE_SIZE", (64, 48))
    before, session.paused = pixels(session.scene), True
    session.sweep(Key("decay"))
    finish(session)
    strip = session.strip
    assert [frame.value for frame in strip.frames] == [0, 0.06, 0.31, 0.8, 1.56, 2.6, 4]
    np.testing.assert_array_equal(pixels(session.scene), before)
    session.pick(strip, 4)
    np.testing.assert_array_equal(pixels(session.scene), strip.frames[-1].picture.pixels[..., :3])
    session.update()
    assert not session.activity

    edit(session, exposure=0)
    finish(session)
    assert not any(frame.picture.pixels[..., :3].max() > 1 for frame in strip.frames)
    strip.zoom(1 / 4)
    assert (strip.frames[0].value, strip.frames[-1].value) == (3.5, 4.5)


def test_a_strip_says_which_values_the_scene_refuses(session, monkeypatch):
    monkeypatch.setattr("wakelab.preview.editing.strip.PICTURE_SIZE", (64, 48))
    session.sweep(Key("wave_period"))
    session.strip.span(1e9, 12)
    finish(session)
    first, *_, last = session.strip.frames
    assert (first.refusal, last.value, last.picture) == ("", 600, None)
    assert "no wave fits" in last.refusal


def test_an_edit_that_is_made_during_a_slow_reload_is_kept(session, monkeypatch):
    started, release, build = threading.Event(), threading.Event(), StagedLook.build

    def slow_build(*arguments):
        started.set()
        assert release.wait(120)
        return build(*arguments)

    monkeypatch.setattr(StagedLook, "build", slow_build)
    Path("pool.toml").write_text(scene_text())
    until(session, started.is_set)
    edit(session, decay=2)
    session.step(0.25)
    release.set()
    finish(session)
    assert (len(session.scene.parts), session.scene.get("decay"), session.scene.time) == (
        1,
        2,
        0.25,
    )
