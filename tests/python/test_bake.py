"""Flipbooks and textures: baked for an engine, and brought back into scenes and sweeps."""

import json
import shutil
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from stages import pixels, pond, quick_sweep

import wakelab
from wakelab.content.textures import GENERATORS
from wakelab.engines import bake
from wakelab.formats.encodings import Format
from wakelab.formats.images import read_image
from wakelab.formats.textures import CHANNELS, read_texture
from wakelab.schema.presets import PRESETS

SEA = {"material": "ocean", "wave_height": 0.6, "choppiness": 1, "wave_period": 4}
POINTS = np.random.default_rng(0).uniform(-8, 8, (200, 2))


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def _waves_only(monkeypatch):
    """The textures take most of a small bake's time."""
    monkeypatch.setattr(bake, "GENERATORS", {})


def sea(**settings):
    return pond(**SEA | settings)


def save_cells(name, cells, columns):
    """An 8-bit atlas, put together without the code under test."""
    rows = [np.hstack(cells[first : first + columns]) for first in range(0, len(cells), columns)]
    PIL.Image.fromarray(np.rint(np.vstack(rows) * 255).astype(np.uint8)).save(name)


@pytest.mark.usefixtures("_waves_only")
@pytest.mark.parametrize(
    ("preset", "format", "layout"),
    [(preset, "png16", "atlas") for preset in PRESETS]
    + [("unreal", f, layout) for f in ("png8", "png16", "exr") for layout in ("atlas", "frames")],
)
def test_a_flipbook_comes_back_within_one_code_value(preset, format, layout):
    scene, other = sea(), sea(wave_seed=9, wave_tile=7)
    wakelab.bake(scene, ".", preset=preset, format=format, layout=layout)
    other.set_flipbook("waves" if layout == "frames" else f"waves.{format[:3]}")
    error = np.abs(other.flipbook.texels.astype(int) - scene.flipbook.texels).max()
    assert error <= (129 if format == "png8" else 0)
    tolerance = 0.02 if format == "png8" else 1e-4
    np.testing.assert_allclose(other.height_at(POINTS), scene.height_at(POINTS), atol=tolerance)
    assert other.min_jacobian == pytest.approx(scene.min_jacobian, abs=5 * tolerance)


@pytest.mark.usefixtures("_waves_only")
@pytest.mark.parametrize(("count", "grid"), [(9, (3, 3)), (49, (7, 7)), (48, (8, 6)), (23, (5, 5))])
def test_an_atlas_runs_row_by_row_from_the_top_left_and_loops(count, grid):
    scene, other = sea(wave_frames=count, choppiness=0), sea(choppiness=0)
    wakelab.bake(scene, ".", grid=grid)
    atlas, texels = read_image(Path("waves.png")), scene.flipbook.texels
    assert atlas.shape == (32 * grid[1], 32 * grid[0], 4)
    other.set_flipbook("waves.png")
    heights = []
    for frame in range(count):
        top, left = 32 * (frame // grid[0]), 32 * (frame % grid[0])
        np.testing.assert_array_equal(atlas[top : top + 32, left : left + 32], texels[frame, ::-1])
        scene.time = other.time = 4 * frame / count
        heights.append(scene.height_at(POINTS))
        np.testing.assert_array_equal(other.height_at(POINTS), heights[-1])
    other.time = 4 * (count - 0.5) / count
    between = (9 * (heights[-1] + heights[0]) - heights[-2] - heights[1]) / 16
    np.testing.assert_allclose(other.height_at(POINTS), between, atol=1e-4)


def test_textures_come_back_exactly_and_unreal_s_have_green_flipped():
    for preset, format in (("unity", "png8"), ("unreal", "png8"), ("godot", "exr")):
        wakelab.bake(sea(), preset, preset=preset, format=format)
        for name, generate in GENERATORS.items():
            used = 2 if name == "normal" else len(CHANNELS[name])
            texels = read_texture(name, Path(preset, f"{name}.{format[:3]}"))
            np.testing.assert_array_equal(texels[..., :used], generate()[..., :used])
    up, down = (
        np.asarray(PIL.Image.open(f"{p}/normal.png")) / 127.5 - 1 for p in ("unity", "unreal")
    )
    np.testing.assert_allclose(down, up * (1, -1, 1), atol=1e-9)
    assert np.quantile(np.abs(np.linalg.norm(up, axis=-1) - 1), 0.99) < 0.01


@pytest.mark.usefixtures("_waves_only")
@pytest.mark.parametrize("preset", ["unreal", "godot"])
def test_the_exported_numbers_decode_a_flipbook_in_the_engine_s_unit(preset):
    scene = sea(choppiness=0)
    wakelab.bake(scene, ".", preset=preset)
    sidecar = json.loads(Path("waves.png.json").read_text())
    (water,) = wakelab.engine_settings(scene, preset)["water"]
    _, green, blue, _ = np.moveaxis(read_image(Path("waves.png"))[:32, :32] / 65535 - 0.5, -1, 0)
    z, unit = blue * water["height_scale"], 100 if preset == "unreal" else 1
    along = (np.arange(32) + 0.5) / 2
    points = np.stack(np.meshgrid(along, along[::-1]), -1)
    np.testing.assert_allclose(z / unit, scene.height_at(points), atol=1e-3)
    rise_north = (np.roll(z, 1, 0) - np.roll(z, -1, 0)) / (2 * sidecar["tile"] / 32)
    fit = (green * water["slope_scale"] * rise_north).sum() / (rise_north**2).sum()
    # Central differences fall a little short of the true slope.
    assert 1 < fit * (1 if preset == "unreal" else -1) < 1.3


@pytest.mark.parametrize("heights", ["blue", "slopes"])
@pytest.mark.parametrize("preset", ["unity", "unreal"])
def test_a_flipbook_without_a_sidecar_finds_its_own_scales(preset, heights):
    scene, other = (sea(choppiness=0, wave_seed=seed) for seed in (1, 9))
    cells = scene.flipbook.texels[:, ::-1, :, :3] / 65535
    cells = 0.5 + (cells - 0.5) * (0.6, -0.6 if preset == "unreal" else 0.6, 0.8)
    cells[..., 2] = cells[..., 2] + 0.05 if heights == "blue" else 1
    save_cells("own.tga", cells, 8)
    other.set_flipbook("own.tga", preset=preset, grid=(8, 4), tile=16, period=4, heights=heights)
    np.testing.assert_allclose(other.height_at(POINTS), scene.height_at(POINTS), atol=0.01)
    slopes = [
        (s.flipbook.texels[..., :2] / 65535 - 0.5) * s.flipbook.slope_range for s in (scene, other)
    ]
    np.testing.assert_allclose(*slopes, atol=0.01 * scene.flipbook.slope_range)
    other.set(choppiness=1)
    assert 0 < other.min_jacobian < 0.9


def test_frames_of_an_odd_size_are_taken_in_the_order_of_their_numbers():
    Path("own").mkdir()
    Path("own/Thumbs.db").touch()
    for frame in range(12):
        phase = 2 * np.pi * np.broadcast_to((np.arange(50) + 0.5) / 50 - frame / 12, (30, 50))
        cell = 0.5 + 0.5 * np.dstack([np.sin(phase), 0 * phase, np.cos(phase)])
        save_cells(f"own/Wave{frame + 1}.PNG", [cell], 1)
    scene = sea(choppiness=0)
    scene.set_flipbook("own", preset="godot", tile=10, period=12)
    for scene.time in (0, 2, 10):
        wave = 0.6 / 8**0.5 * np.cos(2 * np.pi * (POINTS[:, 0] / 10 - scene.time / 12))
        np.testing.assert_allclose(scene.height_at(POINTS), wave, atol=0.01)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"preset": "unreal"}, "green of .*own.png slopes against its heights"),
        ({"preset": None, "tile": None}, "no sidecar own.png.json, so give its preset and tile"),
        ({"grid": (7, 4)}, "own.png: 256x128 pixels do not divide into a grid of 7x4"),
        ({"grid": (32, 16)}, "512 frames, and a flipbook is limited to 256"),
        ({"frames": 33}, "a grid of 8x4 cannot hold 33 frames"),
        ({"tile": 1e5}, "tile must be from 1 to 5000"),
        ({"period": 0}, "flipbook.period: input should be greater than 0"),
    ],
)
def test_a_flipbook_that_cannot_be_right_is_refused_and_changes_nothing(keys, message):
    scene = sea()
    save_cells("own.png", scene.flipbook.texels[:, ::-1] / 65535, 8)
    before = pixels(scene)
    right = {"preset": "unity", "grid": (8, 4), "tile": 16, "period": 4}
    with pytest.raises(ValueError, match=message):
        scene.set_flipbook("own.png", **right | keys)
    np.testing.assert_array_equal(pixels(scene), before)
    assert scene.describe().flipbook is None


def test_normal_maps_are_not_taken_for_heights():
    scene = sea()
    cells = scene.flipbook.texels[:, ::-1, :, :3] / 65535
    cells[..., 2] = 1 - ((cells[..., :2] - 0.5) ** 2).sum(-1)
    save_cells("own.png", cells, 8)
    with pytest.raises(ValueError, match='heights = "slopes"'):
        scene.set_flipbook("own.png", preset="unity", grid=(8, 4), tile=16, period=4)


@pytest.mark.usefixtures("_waves_only")
def test_a_missing_frame_is_noticed():
    wakelab.bake(sea(), ".", layout="frames")
    Path("waves/waves_0007.png").unlink()
    with pytest.raises(ValueError, match="should hold 32 frames, and has 31"):
        sea().set_flipbook("waves")


def test_a_y_minus_normal_map_draws_as_its_y_plus_twin():
    image = np.random.default_rng(0).integers(0, 256, (16, 16, 3), np.uint8)
    up, down, wrong = pond(), pond(), pond()
    up.set_texture("normal", image)
    image[..., 1] = 255 - image[..., 1]
    down.set_texture("normal", image, preset="unreal")
    wrong.set_texture("normal", image)
    down.save("down.toml")
    for scene in (down, wakelab.Scene("down.toml")):
        np.testing.assert_array_equal(scene.render("normal"), up.render("normal"))
    assert np.abs(wrong.render("normal") - up.render("normal")).max() > 0.1


@pytest.mark.usefixtures("_waves_only")
def test_own_files_are_saved_swept_and_part_of_what_a_sweep_resumes_on():
    wakelab.bake(sea(wave_seed=5), "look", preset="unreal", layout="frames")
    shutil.copy("look/waves/waves_0000.png", "look/ripples.png")
    scene = sea(material="stylized")
    baked = pixels(scene)
    scene.set_flipbook("look/waves")
    scene.set(wave_seed=3)
    np.testing.assert_array_equal(pixels(scene), pixels(sea(material="stylized", wave_seed=5)))
    scene.set(wave_seed=1)
    scene.set_flipbook(None)
    np.testing.assert_array_equal(pixels(scene), baked)
    scene.set_flipbook("look/waves", tile=20)
    scene.set_texture("normal", "look/ripples.png", preset="unreal")
    scene.save("look/own.toml")
    Path("look").rename("moved")
    np.testing.assert_array_equal(pixels(wakelab.Scene("moved/own.toml")), pixels(scene))

    def run(**keywords):
        return quick_sweep("moved/own.toml", choppiness=[0, 1], out="study", **keywords)

    assert wakelab.scene_at(run(), choppiness=1).flipbook.tile == 20
    with pytest.raises(ValueError, match="own flipbook, so wave_seed would change nothing"):
        run(wave_seed=[1, 2])
    for file in map(Path, ("moved/waves.json", "moved/waves/waves_0031.png", "moved/ripples.png")):
        content = file.read_bytes()
        file.write_bytes(content + b" ")
        with pytest.raises(ValueError, match="holds another study: its scene own"):
            run()
        file.write_bytes(content)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[flipbook]\nimage = '.'\nperiode = 3", "flipbook key 'periode'; did you mean 'period'"),
        ("[flipbook]\nimage = 'gone.png'", "flipbook.image: there is no file .*gone.png"),
        ("[flipbok]", "did you mean 'flipbook'"),
        ("[textures]\nnormal = {image = 'bad.toml', prest = 'x'}", "did you mean 'preset'"),
        ("[textures]\nnormal = {image = 'bad.toml', preset = 'ureal'}", "did you mean 'unreal'"),
    ],
)
def test_a_bad_table_names_the_file_and_the_cause(text, message):
    Path("bad.toml").write_text(text)
    with pytest.raises(ValueError, match=f"bad.toml: .*{message}"):
        wakelab.Scene("bad.toml")


def test_a_bake_that_fails_halfway_leaves_the_earlier_one_whole(tmp_path, monkeypatch):
    Path("waves.png").write_text("earlier")
    write, written = Format.write, []

    def until_the_disk_is_full(self, path, shares):
        if written:
            raise OSError("no space left")
        written.append(write(self, path, shares))

    monkeypatch.setattr(Format, "write", until_the_disk_is_full)
    with pytest.raises(OSError, match="no space"):
        wakelab.bake(sea(), ".", overwrite=True)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"waves.png": "earlier"}
