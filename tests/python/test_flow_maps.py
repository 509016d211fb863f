"""Flow maps, to and from each engine."""

import json
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from stages import pond
from test_images import save_exr, save_png16

import wakelab
from wakelab.formats.images import read_image, unit_values
from wakelab.schema.presets import PRESETS

CODES = {"png8": 1 / 255, "png16": 1 / 65535, "exr": 1e-7}
VELOCITY = np.random.default_rng(0).normal(0, 1, (9, 13, 2)).astype(np.float32) ** 3


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(path):
    return json.loads(Path(path).read_text())


def boat(**settings):
    mover = wakelab.Mover(path=[(0, 0), (30, 20)], closed=False, speed=9, radius=2, followed=True)
    scene = pond(wakelab.Water(), mover, **settings)
    scene.step(0.5)
    return scene


@pytest.mark.parametrize("format", CODES)
@pytest.mark.parametrize("preset", PRESETS)
def test_a_map_comes_back_within_one_code_value(preset, format):
    name = f"map.{format[:3]}"
    place = {"center": (3, -4), "size": (26, 18)}
    wakelab.write_flow_map(name, VELOCITY, preset=preset, format=format, **place)
    read = wakelab.read_flow_map(name)
    assert (read.center, read.size, read.velocity.dtype) == (*place.values(), np.float32)
    code = 2 * np.linalg.norm(VELOCITY, axis=-1).max() * CODES[format]
    assert np.abs(read.velocity - VELOCITY).max() <= code


@pytest.mark.parametrize("preset", PRESETS)
def test_a_map_is_not_tagged_as_color(preset):
    wakelab.write_flow_map("map.png", VELOCITY, preset=preset, format="png8")
    with PIL.Image.open("map.png") as image:
        assert image.mode == ("RGBA" if preset == "unity_hdrp" else "RGB")
        assert not set(image.info) & {"gamma", "srgb", "icc_profile"}


def test_an_hdrp_map_that_has_lost_its_alpha_is_refused():
    wakelab.write_flow_map("map.png", VELOCITY, preset="unity_hdrp", format="png8")
    with PIL.Image.open("map.png") as image:
        image.convert("RGB").save("map.png")
    with pytest.raises(ValueError, match=r"map\.png has no alpha channel.*speed"):
        wakelab.read_flow_map("map.png")


def test_a_map_from_houdini_itself_has_red_to_the_east():
    PIL.Image.new("RGB", (1, 1), (255, 0, 0)).save("labs.png")
    velocity = wakelab.read_flow_map("labs.png", preset="houdini", scale=2).velocity
    np.testing.assert_array_equal(velocity, [[(2, -2)]])


@pytest.mark.parametrize("preset", PRESETS)
def test_without_a_sidecar_the_preset_and_scale_are_enough(tmp_path, preset):
    wakelab.write_flow_map("map.png", VELOCITY, preset=preset, scale=60)
    (tmp_path / "map.png.json").unlink()
    read = wakelab.read_flow_map("map.png", preset=preset, scale=60)
    np.testing.assert_allclose(read.velocity, VELOCITY, atol=61 / 255)
    assert (read.center, read.size) == (None, None)


@pytest.mark.parametrize("gray", [127, 128])
@pytest.mark.parametrize("preset", PRESETS)
def test_neutral_gray_does_not_drift(tmp_path, preset, gray):
    PIL.Image.new("RGB", (4, 4), (gray, gray, 255)).save("8.png")
    save_png16(tmp_path / "16.png", np.full((4, 4, 3), gray * 257))
    save_exr("32.exr", np.full((4, 4, 3), gray / 255), "RGB")
    for name in ("8.png", "16.png", "32.exr"):
        assert not wakelab.read_flow_map(name, preset=preset, scale=100).velocity.any()


@pytest.mark.parametrize("format", CODES)
@pytest.mark.parametrize("preset", PRESETS)
def test_still_water_comes_back_exactly_still(preset, format):
    name = f"map.{format[:3]}"
    wakelab.write_flow_map(name, np.zeros((3, 3, 2)), preset=preset, format=format)
    assert not wakelab.read_flow_map(name).velocity.any()


def test_blue_and_alpha_of_other_tools_are_ignored():
    PIL.Image.new("RGBA", (4, 4), (255, 0, 200, 0)).save("river.png")
    velocity = wakelab.read_flow_map("river.png", preset="godot", scale=2).velocity
    np.testing.assert_array_equal(velocity, np.full((4, 4, 2), 2))


def test_signed_floats_are_read_only_when_named():
    save_exr("raw.exr", VELOCITY[::-1], "RG")
    with pytest.raises(ValueError, match=r"outside 0 to 1.*signed"):
        wakelab.read_flow_map("raw.exr", preset="unity", scale=1)
    read = wakelab.read_flow_map("raw.exr", preset="unity", scale=2, signed=True)
    np.testing.assert_array_equal(read.velocity, 2 * VELOCITY)


def test_a_sequence_has_one_scale_and_follows_the_window():
    twin = boat()
    wakelab.export(boat(), ".", preset="unreal", frames=12, fps=20)
    sidecar = load("flow.json")
    assert sidecar["fps"] == 20
    for frame in range(12):
        read = wakelab.read_flow_map("flow", frame=frame)
        code = 2 * sidecar["scale"] / 100 / 65535
        assert np.abs(read.velocity - twin.flow.velocity).max() <= 1.01 * code
        np.testing.assert_allclose(np.subtract(read.center, 32), twin.flow.origin)
        twin.step(1 / 20)
    assert sidecar["centers"][-1][1] < sidecar["centers"][0][1] < 0


def test_the_same_export_gives_the_same_bytes_and_uses_every_code():
    for format in ("png16", "exr"):
        first, second = (wakelab.export(boat(), f"{format}{n}", format=format) for n in "ab")
        assert [file.read_bytes() for file in first] == [file.read_bytes() for file in second]
        assert unit_values(read_image(first[0])).max() == 1


def test_an_export_replaces_files_only_when_asked_and_leaves_no_stale_frame(tmp_path):
    before = {file: file.read_bytes() for file in wakelab.export(boat(), ".", frames=4)}
    (tmp_path / "flow/notes.txt").write_text("mine")
    with pytest.raises(FileExistsError, match="overwrite"):
        wakelab.export(boat(), ".", frames=2)
    with pytest.raises(ValueError, match=r"scale of 0\.1 would clip this flow"):
        wakelab.export(boat(), ".", frames=2, scale=0.1, overwrite=True)
    assert {file: file.read_bytes() for file in before} == before
    wakelab.export(boat(), ".", frames=2, format="exr", overwrite=True)
    left = sorted(file.name for file in (tmp_path / "flow").iterdir())
    assert left == ["flow_0000.exr", "flow_0001.exr", "notes.txt"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:40], "is not JSON"),
        (lambda text: "[]", "not the sidecar of a wakelab flow map"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "format version 3"),
        (lambda text: text.replace('"scale"', '"skale"'), "scale: field required"),
        (lambda text: text.replace('"scale": 50.0', '"scale": NaN'), "scale: .*finite"),
        (lambda text: text.replace('"unity"', '"unty"'), "did you mean 'unity'"),
    ],
)
def test_a_bad_sidecar_is_named_with_the_cause(tmp_path, change, message):
    wakelab.write_flow_map("map.png", VELOCITY, preset="unity", scale=50)
    sidecar = tmp_path / "map.png.json"
    sidecar.write_text(change(sidecar.read_text()))
    with pytest.raises(ValueError, match=f"map.png.json.*{message}"):
        wakelab.read_flow_map("map.png")


def test_a_sidecar_that_windows_has_saved_reads_the_same(tmp_path):
    wakelab.write_flow_map("map.png", VELOCITY)
    clean, sidecar = wakelab.read_flow_map("map.png"), tmp_path / "map.png.json"
    sidecar.write_text(sidecar.read_text(), encoding="utf-8-sig", newline="\r\n")
    np.testing.assert_array_equal(wakelab.read_flow_map("map.png").velocity, clean.velocity)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: wakelab.read_flow_map("own.png"), "no sidecar.*give its preset and scale"),
        (lambda: wakelab.read_flow_map("own.png", preset="crest", scale=0), "scale must be above"),
        (lambda: wakelab.read_flow_map("own.png", frame=1), "frames 0 to 0, not 1"),
        (lambda: wakelab.write_flow_map("a.png", VELOCITY * np.nan), "must be finite"),
        (lambda: wakelab.write_flow_map("a.png", VELOCITY[0]), r"\(rows, columns, 2\)"),
        (lambda: wakelab.write_flow_map("a.jpg", VELOCITY), "must end in .png or .exr"),
        (lambda: wakelab.write_flow_map("a.png", VELOCITY, size=(0, 1)), "size takes 2 finite"),
        (lambda: wakelab.export("lagoon", "a", frames=0), "1 to 10000 frames"),
    ],
)
def test_a_mistake_names_its_cause_and_writes_nothing(tmp_path, call, message):
    PIL.Image.new("RGB", (4, 4)).save("own.png")
    with pytest.raises(ValueError, match=message):
        call()
    assert [file.name for file in tmp_path.iterdir()] == ["own.png"]
