"""Files that released versions wrote. Add a sample for each new format, and never change one."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from packed import Loaded

import wakelab
from wakelab.bindings.library import lib, pointer
from wakelab.formats.scalar_maps import read_scalar_map
from wakelab.formats.textures import read_texture
from wakelab.study.sweep import make_study

SAMPLES = Path(__file__).parents[1] / "samples"


def test_scene_format_1_opens_whole():
    scene = wakelab.Scene(SAMPLES / "scene-1.toml")
    assert (scene.get("choppiness"), scene.get("roughness", water=0), scene.time) == (0.7, 0.3, 2.5)
    assert len(scene.parts) == 7
    np.testing.assert_array_equal(scene.parts[1].heightmap, np.eye(3))
    np.testing.assert_array_equal(scene.describe().textures["mask"], np.eye(4))
    assert not scene.get("sparkle_focus")


def test_scene_format_2_opens_whole():
    scene = wakelab.Scene(SAMPLES / "scene-2.toml")
    assert (scene.get("sparkle_focus"), scene.get("sparkle_focus", water=0)) == (True, False)


def test_pack_format_1_opens_whole():
    loaded = Loaded(SAMPLES / "scene-1.wakepack")
    parts = lib.wake_scene_parts(loaded.handle.address)
    assert (parts.waters, parts.meshes, parts.lamps) == (2, 1, 1)
    assert (parts.movers, parts.objects, parts.riders) == (1, 2, 5)
    assert (loaded.get("choppiness")[0], loaded.get("roughness", 1)[0]) == (0.7, 0.3)
    assert (loaded.get("lighting")[0], loaded.time) == (3, 2.5)
    assert loaded.get("sparkle_focus")[0] == 0
    red, _, blue, _ = loaded.image().astype(int).transpose(2, 0, 1)
    assert red[12, 16] > blue[12, 16] + 100  # The textured triangle, 2 m over the water.
    assert loaded.color_and_depth()[12, 16, 3] == pytest.approx(7)
    assert blue[0, 0] > red[0, 0]
    assert loaded.bed_at((0, 0)) == -np.inf


def test_pack_format_2_opens_whole():
    loaded = Loaded(SAMPLES / "scene-2.wakepack")
    assert (loaded.get("camera_projection")[0], loaded.get("sparkle_focus")[0]) == (1, 1)
    np.testing.assert_array_equal(loaded.bed_at([(1, 0), (3, 1), (3.1, 1)]), [-1, 2, -np.inf])
    red, _, blue, _ = loaded.image().astype(int).transpose(2, 0, 1)
    assert blue[5, 1] > red[5, 1]
    assert loaded.color_and_depth()[5, 1, 3] == pytest.approx(9, abs=0.2)
    # Two squares share a mirrored, masked and unlit texture, which leaves their east halves red.
    np.testing.assert_allclose(loaded.color_and_depth()[:4, 2:4, 3], [(9, 8)] * 4, atol=0.2)
    np.testing.assert_allclose(loaded.color_and_depth()[:4, 3, :3], [(1, 0, 0)] * 4, atol=0.02)


def test_pack_format_3_opens_whole():
    loaded, depth = Loaded(SAMPLES / "scene-3.wakepack"), np.empty((8, 8), np.float32)
    loaded.handle.call(lib.wake_scene_read_simulated_water, b"depth", pointer("float", depth))
    assert depth[0] == pytest.approx(1, abs=0.05)  # The lake.
    assert depth[6, 4] > 0.05  # The spring, on the slope above it.
    loaded.step(1)
    assert loaded.image().std() > 10


def test_results_format_1_opens_whole():
    results = wakelab.load(SAMPLES / "results-1.nc")
    assert results.energy[0] > results.energy[1] > 0
    assert (results.stage_ms.sel(stage="water") > 0).all()
    assert wakelab.scene_at(results, decay=2).get("choppiness") == 0.7


def test_benchmark_format_1_opens_whole(tmp_path):
    sample, copy = SAMPLES / "bench-1.json", tmp_path / "scaled.json"
    scaled = json.loads(sample.read_text())
    for figures, factor in zip(scaled["cases"].values(), (4, 0.25), strict=True):
        figures["samples_ms"] = np.multiply(figures["samples_ms"], factor).tolist()
    copy.write_text(json.dumps(scaled))
    table = wakelab.compare(sample, copy)
    assert list(table.case) == ["tick/256", "copy/256"]
    assert table.baseline[0] == f"{sample} (AMD EPYC (avx512, 2 threads))"
    # These are the sample's own frame_ms. Its samples are rounded to five places.
    np.testing.assert_allclose(table.baseline_ms, [0.092253, 0.015338], rtol=0, atol=1e-5)
    np.testing.assert_allclose(table.ratio, [4, 0.25])
    assert list(table.verdict) == ["slower", "faster"]

    # If the calibration slowed down as much as the tick, the machine may be to blame.
    scaled["yardstick_ms"] = np.multiply(scaled["yardstick_ms"], 4).tolist()
    copy.write_text(json.dumps(scaled))
    assert wakelab.compare(sample, copy).verdict[0] == "inconclusive"


@pytest.mark.parametrize("name", ["flow-1.png", "flow-1.exr"])
def test_flow_map_format_1_opens_whole(name):
    read = wakelab.read_flow_map(SAMPLES / name)
    assert (read.center, read.size) == ((5, -7), (6, 4))
    np.testing.assert_allclose(read.velocity, np.arange(12).reshape(2, 3, 2) - 4, atol=3e-4)


@pytest.mark.parametrize(
    "name",
    ["hdrp-1.png", "hdrp-1.exr", "houdini-1.png", "hdrp-2.png", "hdrp-2.exr", "houdini-2.png"],
)
def test_a_map_whose_preset_has_changed_opens_as_it_was_written(tmp_path, name):
    velocity = np.arange(12).reshape(2, 3, 2) - 4
    velocity[1, 0] = 0
    read = wakelab.read_flow_map(SAMPLES / name)
    assert (read.center, read.size) == ((5, -7), (6, 4))
    np.testing.assert_allclose(read.velocity, velocity, atol=3e-4)

    sidecar = json.loads((SAMPLES / f"{name}.json").read_text())
    alone = shutil.copy(SAMPLES / name, tmp_path)
    read = wakelab.read_flow_map(alone, preset=sidecar["preset"], scale=sidecar["scale"])
    np.testing.assert_allclose(read.velocity, velocity, atol=3e-4)


def test_a_painted_hdrp_map_goes_by_its_blue_whatever_its_alpha():
    read = wakelab.read_flow_map(SAMPLES / "hdrp-painted.png", preset="unity_hdrp", scale=2)
    np.testing.assert_allclose(read.velocity, [[(2, 0), (0, 2), (-0.4, 0), (0, 0)]], atol=0.01)


def test_scalar_map_format_1_opens_whole():
    depth, rings = (read_scalar_map(SAMPLES / name) for name in ("depth-1.png", "rings-1.exr"))
    assert (depth.field, depth.center, depth.size) == ("depth", (5, -7), (6, 4))
    np.testing.assert_allclose(depth.values, [(0, 1, 2), (3, 4, 4)], atol=1e-4)
    np.testing.assert_allclose(rings.values, [(-0.2, -0.1, 0), (0.1, 0.2, 0.3)], atol=1e-6)


def test_flipbook_and_texture_format_1_open_whole():
    scene = wakelab.Scene(SAMPLES / "own-waves-1.toml")
    book = scene.flipbook
    assert (book.texels.shape, book.tile, book.period) == ((6, 16, 16, 4), 20, 2.5)
    z = (book.texels[..., 2] / 65535 - 0.5) * book.height_range
    # Above 1 m, because blending so few frames and texels lowers what is drawn.
    assert 4 * z.std() == pytest.approx(1.24, abs=0.01)
    fall_north = (np.roll(z, 1, 1) - np.roll(z, -1, 1)) / (2 * 20 / 16)
    normal_y = (book.texels[..., 1] / 65535 - 0.5) * book.slope_range
    assert (normal_y * fall_north).sum() / (fall_north**2).sum() == pytest.approx(1.1, abs=0.15)
    for name in ("normal", "grain"):  # By its sidecar, and by the scene file's preset.
        texels = read_texture(name, scene.describe().textures[name])
        np.testing.assert_array_equal(texels[..., :2], np.full((4, 4, 2), (160, 200)))


def test_settings_format_1_keeps_its_keys_and_their_meanings():
    def check(stored, now):
        if isinstance(stored, dict):
            for key in stored:
                check(stored[key], now[key])
        elif isinstance(stored, list):
            for pair in zip(stored, now, strict=True):
                check(*pair)
        else:
            assert now == pytest.approx(stored)

    stored = json.loads((SAMPLES / "settings-1.json").read_text())
    check(stored, wakelab.engine_settings(wakelab.Scene(SAMPLES / "own-waves-1.toml"), "unreal"))


def test_study_format_1_opens_whole():
    study = make_study(**wakelab.read_study(SAMPLES / "study-1.toml"))
    assert (list(study.scenes), study.plan.shape) == (["scene-1", "reef"], (2, 2, 2, 3))
    assert (list(study.method.metrics), study.method.timing.cold) == (["energy"], True)
