"""The preview follows a scene's files and shaders as they are edited."""

from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from looks import BOAT, TINT, edit, error, finish, labels, opened, scene_text, until
from stages import pixels, pond

import wakelab
from wakelab.preview.editing import watch
from wakelab.preview.session import Session
from wakelab.schema.boundaries import Stroke


@pytest.fixture(autouse=True)
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(watch, "INTERVAL", 0.01)
    return tmp_path / "pool.toml"


def by_rename(path, text):
    (draft := path.with_suffix(".new")).write_text(text)
    draft.replace(path)


def test_a_change_counts_once_the_file_is_at_rest(path, monkeypatch):
    monkeypatch.setattr(watch, "INTERVAL", 0)
    path.write_text("old")
    watched = watch.Watch([path])
    for step in (path.unlink, path.touch, lambda: path.write_text("newer")):
        step()
        assert watched.changed() == []
    assert (watched.changed(), watched.changed()) == ([path], [])


@pytest.mark.parametrize("save", [Path.write_text, by_rename])
def test_a_reload_keeps_the_edits_the_wake_and_the_camera_and_can_be_undone(path, save):
    session = opened(path, scene_text(BOAT), roughness=0.3)
    edit(session, decay=2)
    session.workspace.navigation.turn(0.3, 0)
    scene, before = session.scene, (session.visit.staged.camera, session.scene.flow.ticks)
    save(path, scene_text(BOAT, exposure=3, decay=5))
    until(session, lambda: scene.get("exposure") == 3)
    assert (scene.get("decay"), scene.get("roughness")) == (2, 0.3)
    assert (session.visit.staged.camera, session.scene.flow.ticks) == before
    assert "kept your decay" in session.notices.message
    session.visit.undo()
    assert scene.get("exposure") == 1
    session.visit.redo()
    session.visit.reset(session.visit.look.changed, "reset all")
    assert (scene.get("exposure"), scene.get("decay")) == (3, 5)


def test_edits_outlast_a_file_that_is_missing_broken_and_half_written(path):
    session = opened(path)
    edit(session, body=0, roughness=0.6)
    session.visit.paint((Stroke(brush="swirl", path=[(0, 0)]),), "stroke")
    picture = pixels(session.scene)
    for spoil, words in (
        (path.unlink, "No such file"),
        (path.touch, "it is empty"),
        (lambda: path.write_text(scene_text(dekay=1)), "did you mean 'decay'"),
        (lambda: path.write_text(scene_text(camera_position=(0, 0, 0))), "camera_target"),
    ):
        spoil()
        until(session, lambda words=words: words in str(session.notices.errors))
        np.testing.assert_array_equal(pixels(session.scene), picture)

    path.write_text(scene_text().removesuffix("[[water]]\n"))
    until(session, lambda: not session.scene.parts)
    path.write_text(scene_text(BOAT, camera_position=(1, -5, 5)))
    until(session, lambda: session.scene.parts)
    scene = session.scene
    assert (scene.get("roughness", water=0), len(scene.current.strokes)) == (0.6, 1)
    assert (scene.get("camera_position"), session.notices.errors) == ((1, -5, 5), {})


def test_a_saved_look_that_replaces_the_file_does_not_double_its_strokes(path):
    session = opened(path)
    session.visit.paint((Stroke(brush="swirl", path=[(0, 0)]),), "stroke")
    session.workspace.saver.save().replace(path)
    until(session, lambda: "reload pool.toml" in labels(session))
    assert (len(session.scene.current.strokes), session.save_edits()) == (1, [])


def test_a_named_file_is_awaited_reloaded_and_undone_to_what_it_held(path):
    def ground(gray):
        PIL.Image.new("L", (4, 4), gray).save("ground.png")
        until(session, lambda: session.scene.bed_at((0, 0)) == pytest.approx(gray / 255, abs=0.01))

    session = opened(path)
    path.write_text(scene_text('[[terrain]]\nheightmap = "ground.png"\nroughness = 0'))
    assert "there is no file" in error(session)
    ground(51)
    session.comparison.keep(session.visit.look)
    session.update()
    ground(204)
    finish(session)
    assert [round(float(scene.bed_at((0, 0))), 1) for scene in session.scenes] == [0.8, 0.2]
    session.visit.undo()
    assert session.scene.bed_at((0, 0)) == pytest.approx(0.2, abs=0.01)
    assert labels(session) == ["reload ground.png"] * 2


def test_a_model_s_material_file_is_watched(path):
    def color(red):
        Path("flag.mtl").write_text(f"newmtl cloth\nKd {red} 0 {1 - red}")

    corners = "v -3 0 0\nv 3 0 0\nv 0 3 0\n"
    Path("flag.obj").write_text(f"mtllib flag.mtl\nusemtl cloth\n{corners}f 1 2 3")
    color(0)
    session = opened(path, scene_text('[[prop]]\nshape = "flag.obj"'))
    before = pixels(session.scene)[..., 0].sum()
    color(1)
    until(session, lambda: labels(session))
    assert pixels(session.scene)[..., 0].sum() > before


def test_undo_builds_a_scene_again_once_it_is_no_longer_kept(path, monkeypatch):
    monkeypatch.setattr("wakelab.preview.editing.visit.SCENES_KEPT", 1)
    session = opened(path)
    path.write_text(scene_text(BOAT))
    until(session, lambda: labels(session))
    session.visit.undo()
    assert len(session.scene.parts) == 1


def test_a_shader_is_reloaded_and_a_mistake_leaves_the_last_good_picture():
    (file := Path("tint.h")).write_text(TINT)
    session = Session(pond(lighting=wakelab.Shader(file)))
    edit(session, shader="tint", gain=0.5)
    red = pixels(session.scene)
    by_rename(file, TINT.replace("vec3_all(0.0f)", "nothing"))
    assert "tint.h:7" in error(session)
    np.testing.assert_array_equal(pixels(session.scene), red)

    by_rename(file, TINT.replace("{vec3_all(0.0f), color}", "{color, color}"))
    until(session, lambda: not session.notices.errors)
    assert (pixels(session.scene) != red).any()
    assert (session.scene.get("gain"), labels(session)) == (0.5, ["gain", "reload tint.h"])
    session.visit.undo()
    np.testing.assert_array_equal(pixels(session.scene), red)


def test_a_picked_shader_is_used_once_it_is_fixed_and_is_saved_by_its_path(path):
    session = opened(path)
    (file := path.with_name("tint.h")).write_text(TINT.replace("REAL", "REEL"))
    session.open(file)
    assert "tint.h:2" in error(session)
    file.write_text(TINT)
    until(session, lambda: labels(session) == ["tint.h"])
    edit(session, shader="tint", gain=2)
    (saved,) = session.save_edits()
    assert 'lighting = "tint.h"  # was "sparkle"' in saved.read_text()
    reopened = wakelab.Scene(saved, device="cpu", allow_shaders=True)
    np.testing.assert_array_equal(pixels(reopened), pixels(session.scene))


def test_a_body_has_its_own_shader_and_values(path):
    session = opened(path)
    (file := path.with_name("tint.h")).write_text(TINT)
    before = pixels(session.scene)
    session.open(file, body=0)
    finish(session)
    edit(session, body=0, shader="tint", gain=2)
    assert (session.scene.get("gain", water=0), session.scene.get("lighting")) == (2, "sparkle")
    session.visit.go_to(0)
    np.testing.assert_array_equal(pixels(session.scene), before)


@pytest.mark.parametrize("way", ["reload", "side", "open"])
def test_a_shader_that_the_user_has_not_allowed_is_never_compiled(path, way):
    session, named = opened(path), path if way == "reload" else path.with_name("other.toml")
    text = f"{TINT}// Only this test has this text: {way}."
    Path("tint.h").write_text(text)
    named.write_text(scene_text(lighting="tint.h"))
    if way != "reload":
        session.open(named) if way == "open" else session.comparison.choose(0, named)
    assert "--allow-shaders" in error(session)
    assert not wakelab.Shader.stored("tint.h", text).allowed


@pytest.mark.parametrize("allow_shaders", [False, True])
def test_a_file_may_name_a_shader_that_the_user_has_allowed(path, allow_shaders):
    session = opened(path, allow_shaders=allow_shaders)
    (file := path.with_name("tint.h")).write_text(TINT)
    path.write_text(scene_text(lighting="tint.h", gain=3))
    if not allow_shaders:
        assert "--allow-shaders" in error(session)
        session.open(file)
    until(session, lambda: session.visit.look.base.shaders)
    assert (session.scene.get("gain"), session.notices.errors) == (3, {})
