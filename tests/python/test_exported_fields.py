"""Exports hold what the simulation has."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from stages import pond

import wakelab
from wakelab.command.engines import export as export_command
from wakelab.engines.fields import FIELDS, SURFACE
from wakelab.formats.images import read_image, unit_values
from wakelab.formats.scalar_maps import read_scalar_map

CODES = {"png8": 1 / 255, "png16": 1 / 65535, "exr": 2e-7}
# Each scalar field's file, and its unit in the unreal preset.
SCALARS = {
    "foam": ("lasting_foam", ""),
    "silt": ("silt", ""),
    "rings": ("rings", "cm"),
    "ring_rate": ("ring_rate", "cm/s"),
    "obstacles": ("obstacles", ""),
    "depth": ("depth", "cm"),
}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(path):
    return json.loads(Path(path).read_text())


def cells(scene):
    flow = scene.flow
    grid = np.stack(np.meshgrid(*map(np.arange, flow.resolution)), -1)
    return flow.origin + (grid + 0.5) * flow.cell_size


def slope(size):
    """Ground that rises from -3 m in the south to 1 m in the north."""
    return wakelab.Terrain(heightmap=np.array([[0.0, 0], [4, 4]]), base=-3, size=size, roughness=0)


def shore():
    """It has every field, and a window that follows its boat."""
    boat = wakelab.Mover(path=[(-3, -4), (30, -6)], closed=False, speed=6, radius=1, followed=True)
    rock = wakelab.Prop(shape="rock", position=(3, 0, -0.3), scale=2, solid=True)
    living = {"rings": True, "foam_rate": 4, "silt_rate": 2, "wake_waves": True}
    scene = pond(wakelab.Water(), slope((60, 16)), rock, boat, flow_extent=16, **living)
    scene.obstacles = wakelab.Obstacles(resolution=48)
    scene.current = wakelab.Current(velocity=(1, 0.5), resolution=1)
    scene.step(0.5)
    return scene


def simulated(scene, field):
    if field == "depth":
        return np.maximum(-scene.bed_at(cells(scene)), 0)
    return scene.flow.obstacles if field == "obstacles" else scene.flow.field(field)


@pytest.mark.parametrize("field", ["current", "flow"])
def test_nothing_flows_through_an_exported_obstacle(field):
    scene = shore()
    if field == "current":
        scene.flow.velocity = np.zeros((48, 48, 2))
    else:
        scene.current, scene.flow.velocity = None, np.ones((48, 48, 2))
    wakelab.export(scene, ".", field=field)
    velocity, solid = wakelab.read_flow_map(f"{field}.png").velocity, scene.flow.obstacles
    assert 0.02 < solid.mean() < 0.5
    assert not velocity[solid].any()
    np.testing.assert_allclose(velocity, scene.flow.sample(cells(scene)), atol=1e-4)


@pytest.mark.parametrize("format", CODES)
@pytest.mark.parametrize("field", SCALARS)
def test_a_sidecar_s_own_formula_gives_the_field_in_the_engine_s_unit(field, format):
    scene, (name, unit) = shore(), SCALARS[field]
    scene.flow.center = (0, 0)
    wakelab.export(scene, ".", field=field, format=format, preset="unreal")
    image = Path(f"{name}.{format[:3]}")
    sidecar, gray = load(f"{image}.json"), unit_values(read_image(image))[::-1]
    seen = eval(sidecar["decode"], {"r": gray, "scale": sidecar["scale"]})
    expected = simulated(scene, field) * (100 if unit else 1)
    assert expected.any()
    assert (sidecar["field"], sidecar["unit"], sidecar["size"]) == (field, unit, [1600, 1600])
    assert sidecar["scale"] == pytest.approx(abs(expected).max() if unit else 1)
    np.testing.assert_allclose(seen, expected, rtol=0, atol=1.01 * CODES[format] * sidecar["scale"])


@pytest.mark.parametrize("format", CODES)
@pytest.mark.parametrize("field", SCALARS)
def test_a_sequence_comes_back_and_follows_the_window(field, format):
    twin, (name, unit) = shore(), SCALARS[field]
    wakelab.export(shore(), ".", field=field, format=format, preset="unreal", frames=3, fps=2)
    scale = load(f"{name}.json")["scale"] / (100 if unit else 1)
    code = CODES[format] * scale * (2 if field.startswith("ring") else 1)
    for frame in range(3):
        read, expected = read_scalar_map(name, frame=frame), simulated(twin, field)
        np.testing.assert_allclose((read.center, read.size), twin.flow.window)
        np.testing.assert_allclose(read.values, np.minimum(expected, scale), atol=1.01 * code)
        assert not read.values[expected == 0].any()
        twin.step(0.5)
    assert read.center != read_scalar_map(name).center


def test_depth_goes_by_the_water_that_each_point_is_in():
    pools = [wakelab.Water(level=z, center=(x, 0), size=(4, 16)) for x, z in ((-6, -1), (6, 2))]
    scene = pond(*pools, wakelab.Terrain(base=-3, size=(40, 40), roughness=0), flow_extent=16)
    wakelab.export(scene, ".", field="depth", format="exr")
    expected = np.repeat([2, 0, 0, 5], 12)
    np.testing.assert_allclose(read_scalar_map("depth.exr").values, [expected] * 48, atol=1e-5)
    assert load("depth.exr.json")["bottomless"] is False


@pytest.mark.parametrize(("ground", "asked", "scale"), [(1, None, 3), (1, 20, 20), (0, None, 100)])
def test_water_with_no_terrain_under_it_is_white(ground, asked, scale):
    terrain = [wakelab.Terrain(base=-3, size=(4, 4), roughness=0)] * ground
    scene = pond(wakelab.Water(size=(8, 8)), *terrain, flow_extent=16)
    wakelab.export(scene, ".", field="depth", scale=asked)
    sidecar, depth = load("depth.png.json"), read_scalar_map("depth.png").values
    assert (sidecar["bottomless"], sidecar["scale"]) == (True, pytest.approx(scale))
    assert depth[24, [0, 14, 24]] == pytest.approx([0, scale, 3 if ground else scale], abs=1e-3)


def test_an_exported_mask_goes_back_where_it_came_from():
    scene = shore()
    wakelab.export(scene, ".", field="obstacles", preset="unreal", format="png8")
    other = pond(flow_extent=32, flow_resolution=96)
    other.obstacles = wakelab.Obstacles(mask=Path("obstacles.png"))
    other.flow.center = scene.flow.window[0]
    np.testing.assert_array_equal(other.flow.obstacles[24:72, 24:72], scene.flow.obstacles)


@pytest.mark.parametrize("text", ["mine", '{"format": "wakelab texture"}'])
def test_another_file_with_a_sidecar_s_name_does_not_move_a_mask(text):
    scene, flow = shore(), wakelab.Flow(48, 5)
    wakelab.export(scene, ".", field="obstacles")
    Path("obstacles.png.json").write_text(text)
    flow.obstacles = wakelab.Obstacles(mask=Path("obstacles.png"))
    np.testing.assert_array_equal(flow.obstacles, scene.flow.obstacles)


def test_every_plane_of_the_flow_is_exported_and_the_command_lists_them():
    with pytest.raises(TypeError, match="only:") as refusal:
        wakelab.Flow(8).field("")
    planes = set(str(refusal.value).partition("only:")[2].split())
    inner = {"wake_potential"}  # Only the solver has a use for it.
    assert planes - set(FIELDS) == {"velocity_x", "velocity_y"} | inner
    listed = export_command.__annotations__["field"].__metadata__[0].help
    assert re.split(r", | or ", listed.rstrip(".")) == [*FIELDS, SURFACE]


@pytest.mark.parametrize(
    ("field", "cause"),
    [("foam", "foam_rate"), ("rings", "rings to be on"), ("obstacles", r"\[obstacles\]")],
)
def test_a_blank_map_says_what_it_lacks(field, cause):
    with pytest.warns(UserWarning, match=f"{field} map is 0 everywhere.*{cause}"):
        image, *_ = wakelab.export(pond(), ".", field=field)
    assert not read_scalar_map(image).values.any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"field": "fome"}, "did you mean 'foam'"),
        ({"field": "velocity_y"}, "in the field 'flow'"),
        ({"field": "depth", "scale": 1}, r"would clip this depth map: it needs 3\.0\d* m"),
        ({"field": "foam", "scale": -1}, "above 0 and up to 1e6, not -1"),
        ({"field": "obstacles", "scale": 2}, "takes no scale"),
    ],
)
def test_a_mistake_names_its_cause_and_writes_nothing(tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        wakelab.export(shore(), ".", **options)
    assert not list(tmp_path.iterdir())


def test_one_kind_of_map_is_not_read_as_the_other():
    wakelab.export(shore(), ".", field="depth")
    with pytest.raises(ValueError, match="not the sidecar of a wakelab flow map"):
        wakelab.read_flow_map("depth.png")
    Path("depth.png.json").unlink()
    with pytest.raises(ValueError, match=r"no sidecar depth\.png\.json"):
        read_scalar_map("depth.png")


@pytest.mark.parametrize("frames", [1, 2])
def test_every_field_and_a_bake_share_a_folder(tmp_path, frames):
    scene, written = shore(), []
    scene.add(wakelab.Shallows(resolution=16))
    scene.shallows.pour(scene.shallows.window[0], 30, radius=2)
    scene.step(0.3)
    scene.time = 0.5
    for field in FIELDS:
        written += wakelab.export(scene, tmp_path, field=field, frames=frames, fps=10)
    written += wakelab.bake(scene, tmp_path, layout="atlas" if frames == 1 else "frames")
    assert sorted(written) == sorted(path for path in tmp_path.rglob("*") if path.is_file())
    assert load("settings.json")["time"] == 0.5
    with pytest.raises(FileExistsError, match="silt"):
        wakelab.export(scene, tmp_path, field="silt", frames=frames)


def test_settings_that_an_earlier_version_wrote_are_kept():
    wakelab.export(shore(), ".")
    stored = load("settings.json")
    del stored["parameters"]["decay"]
    Path("settings.json").write_text(json.dumps(stored))
    wakelab.export(shore(), ".", field="depth")
    assert load("settings.json") == stored


@pytest.mark.parametrize(
    ("changes", "preset", "named"),
    [
        ({"foam_rate": 1}, "wakelab", r"parameters\.foam_rate$"),
        ({"water": 0, "opacity": 0.1}, "wakelab", r"water\.parameters\.opacity$"),
        ({}, "unreal", "preset$"),
    ],
)
def test_other_settings_are_named_and_replaced_only_when_asked(tmp_path, changes, preset, named):
    scene = shore()
    before = {file: file.read_bytes() for file in wakelab.export(scene, tmp_path)}
    scene.set(**changes)
    with pytest.raises(FileExistsError, match=f"settings.json exists.*differs.* in {named}"):
        wakelab.export(scene, tmp_path, field="depth", preset=preset)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
    wakelab.export(scene, tmp_path, field="depth", preset=preset, overwrite=True)
    assert load("settings.json") == wakelab.engine_settings(scene, preset)
