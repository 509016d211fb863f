"""Users' own terrain, meshes, textures and paths, from Python and from scene files."""

import shutil

import numpy as np
import PIL.Image
import pytest
import trimesh
from reference.surface import Camera, settings_of
from stages import SMALL, everything_in, flat_backdrop, from_above, living_pond, pixels, pond

import wakelab
from wakelab.bindings.library import lib
from wakelab.content.shapes import SHAPES
from wakelab.formats.scene_file import built_in_scenes
from wakelab.scene.builder import Builder
from wakelab.scene.drawing import CHANNELS
from wakelab.schema.description import Description

UNLIT = {"ambient_color": (1, 1, 1), "sun_color": (0, 0, 0), "haze": 0}


def ground_heights(scene):
    scene.set(image_size=(40, 40), field_of_view=1, **from_above(400))
    return Camera(settings_of(scene)).points(scene.render("view_depth"))


@pytest.mark.parametrize("form", ["array", "8-bit", "16-bit", "rgb"])
def test_a_heightmap_has_north_at_the_top_of_an_image(tmp_path, form):
    y, x = np.mgrid[0:1:21j, 0:1:31j]
    heightmap, tolerance = 0.75 * y + 0.25 * x, 0.002
    if form != "array":
        kind = np.uint16 if form == "16-bit" else np.uint8
        image = PIL.Image.fromarray(np.rint(heightmap[::-1] * np.iinfo(kind).max).astype(kind))
        heightmap, tolerance = tmp_path / "height map.PNG", 0.002 if form == "16-bit" else 0.01
        (image.convert("RGB") if form == "rgb" else image).save(heightmap)
    scene = pond(wakelab.Terrain(heightmap=heightmap, size=(10, 8), base=-1, height_scale=4))
    x, y, z = ground_heights(scene).T
    assert np.abs(z - (-1 + 3 * (y + 4) / 8 + (x + 5) / 10)).max() < tolerance


def test_a_prop_stands_on_the_ground(box_file):
    terrain = wakelab.Terrain(heightmap=np.full((2, 2), 3.0))
    scene = pond(terrain, wakelab.Prop(shape=box_file, position=(0, 0)))
    assert ground_heights(scene)[20, 20, 2] == pytest.approx(3.5, abs=1e-3)


@pytest.mark.parametrize("suffix", [".glb", ".gltf", ".obj"])
def test_a_mesh_file_has_y_up_and_keeps_its_node_transforms(tmp_path, suffix):
    tall = trimesh.Scene()
    tall.add_geometry(
        trimesh.creation.box((1, 4, 1)),
        transform=trimesh.transformations.translation_matrix((2, 1, -2)),
    )
    tall.export(tmp_path / f"tall{suffix}")
    seen = ground_heights(pond(wakelab.Prop(shape=tmp_path / f"tall{suffix}", position=(0, 0, 0))))
    top = seen[seen[..., 2] > -100]
    np.testing.assert_allclose(top.mean(0), (2, 2, 3), atol=0.1)


@pytest.mark.parametrize("suffix", [".glb", ".obj"])
def test_a_mesh_shows_its_texture_the_right_way_up(device, tmp_path, suffix):
    quarters = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (128, 128, 128)]], np.uint8)
    image = PIL.Image.fromarray(quarters.repeat(12, 0).repeat(20, 1))
    uv = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=image)
    visual = trimesh.visual.TextureVisuals(uv, material if suffix == ".glb" else None, image)
    quad = trimesh.Trimesh(np.c_[2 * uv - 1, np.zeros(4)], [(0, 1, 2), (0, 2, 3)], visual=visual)
    quad.export(tmp_path / f"quad{suffix}")
    prop = wakelab.Prop(shape=tmp_path / f"quad{suffix}", up="z", position=(0, 0, 0))
    scene = pond(prop, device=device, field_of_view=90, **UNLIT, **from_above(1))
    seen = scene.render("linear")[[12, 12, 36, 36], [20, 44, 20, 44]]
    np.testing.assert_allclose(seen, [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.216,) * 3], atol=0.01)


@pytest.mark.parametrize("name", SHAPES)
def test_every_built_in_shape_can_be_seen(name):
    prop = wakelab.Prop(shape=name, scale=10 if name in ("grain", "droplet") else 1)
    scene = pond(prop, camera_position=(1, -2, 9), field_of_view=20)
    assert (scene.render("view_depth") < 1e6).any()
    assert np.isfinite(scene.render("linear")).all()


def test_a_normal_texture_s_red_is_east_and_its_green_north():
    scene = pond(
        wave_height=0, material="classic", normal_tile=8, field_of_view=60, **from_above(3, 4, 4)
    )
    texture = np.full((100, 60, 3), 0.5)
    texture[:50, :, 0], texture[:, :30, 1] = 0.9, 0.9
    scene.set_texture("normal", texture)
    normal = scene.render("normal")
    assert normal[5, 32, 0] > 0.1 > -0.1 > normal[42, 32, 0]
    assert normal[24, 5, 1] > 0.1 > -0.1 > normal[24, 58, 1]


def test_a_mover_keeps_its_speed_through_unevenly_spaced_points(box_file):
    mover = wakelab.Mover(
        shape=box_file, path=[(-6, 0), (-5, 0), (2, 0), (6, 0)], closed=False, speed=2
    )
    scene = pond(mover, image_size=(400, 20), field_of_view=2, **from_above(22))
    for time, x in ((-1, -6), (0.2, -5.6), (2, -2), (5, 4), (99, 6)):
        scene.time = time
        seen = Camera(settings_of(scene)).points(scene.render("view_depth"))
        assert seen[seen[..., 2] > 0.4][:, 0].mean() == pytest.approx(x, abs=0.04)


def test_an_8_bit_backdrop_is_srgb_and_may_be_infinitely_far():
    scene = pond(wakelab.Lamp(position=(0, 0, 0)))
    backdrop = (np.full((48, 64, 4), 128, np.uint8), np.full((48, 64), np.inf))
    np.testing.assert_allclose(scene.render("linear", backdrop=backdrop), 0.2158, atol=1e-3)


@pytest.mark.parametrize("channel", CHANNELS)
def test_water_channels_are_zero_off_the_water(channel):
    dry, wet = pond(wakelab.Lamp(position=(0, 0, 0))), pond()
    sky = wet.render("water") == 0
    assert sky.any()
    assert wet.render(channel).dtype == np.float32
    np.testing.assert_array_equal(wet.render(channel)[sky], dry.render(channel)[sky])
    assert dry.render(channel).any() == (channel in ("linear", "view_depth"))


@pytest.mark.parametrize("name", built_in_scenes())
def test_a_saved_scene_draws_the_same_picture(tmp_path, name):
    scene = wakelab.Scene(name, **SMALL, choppiness=0.123)
    scene.set(water=0, roughness=0.4)
    scene.flow.set(decay=1.5)
    scene.step(0.5)
    scene.settle()
    scene.save(tmp_path / "look.toml")
    np.testing.assert_array_equal(pixels(wakelab.Scene(tmp_path / "look.toml")), pixels(scene))


def test_a_saved_scene_keeps_arrays_and_moves_with_its_files(tmp_path, box_file):
    rng = np.random.default_rng(0)
    folder = tmp_path / "façade scènes"
    folder.mkdir()
    PIL.Image.fromarray(rng.integers(0, 256, (9, 7, 3), np.uint8)).save(folder / "ripples.png")
    scene = pond(
        wakelab.Water(gradient=[(0, 1, 0, 0), (2, 0, 0, 1)], deep_color=np.array([0, 0.5, 0])),
        wakelab.Terrain(heightmap=rng.uniform(-2, 0.5, (9, 9)), size=(20, 20)),
        wakelab.Prop(shape=shutil.copy(box_file, folder), position=(1, 1, 1), color=(1, 0, 0)),
        wakelab.Lamp(position=(0, 0, 3), outer_angle=40),
    )
    scene.set_texture("normal", folder / "ripples.png")
    scene.set_texture("mask", rng.uniform(0, 1, (8, 8)))
    scene.save(folder / "own.toml")
    moved = folder.rename(tmp_path / "moved")
    np.testing.assert_array_equal(pixels(wakelab.Scene(moved / "own.toml")), pixels(scene))


def test_a_file_with_a_byte_order_mark_and_windows_line_ends_reads_the_same(tmp_path):
    text = "[parameters]\nchoppiness = 1\nlight_count = 4.0\n\n[[water]]\nlevel = 1\n"
    (tmp_path / "a.TOML").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    scene = wakelab.Scene(tmp_path / "a.TOML")
    assert (scene.get("choppiness"), scene.get("light_count")) == (1.0, 4)
    assert scene.parts == (wakelab.Water(level=1),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[parameters]\nchopiness = 1", "unknown parameter 'chopiness'; did you mean 'choppiness'"),
        ("[parameters]\ndecay = 'fast'", "decay must hold numbers"),
        ("[parameters]\ndecay = nan", "decay must be from 0 to 100, not nan"),
        ("[[watr]]", "unknown .* key 'watr'; did you mean 'water'"),
        ("choppiness = 1", r"'choppiness' belongs under \[parameters\]"),
        ("[water]", r"write \[\[water\]\]"),
        ("[[water]]\nrouhgness = 1", "did you mean 'roughness'"),
        ("[[water]]\nroughness = 7", r"water\[0\]: roughness must be from"),
        ("[[lamp]]\nrange = 3", r"lamp\[0\].position: field required"),
        ("[[lamp]]\nposition = [0, 0, 0]\nrange = -3", "lamp: range must be from"),
        ("[[prop]]\nshape = 'rok'", "unknown shape 'rok'; did you mean 'rock'"),
        ("[[prop]]\nshape = 'gone.glb'", "there is no file .*gone.glb"),
        ("[textures]\nnormals = 'bad.toml'", "did you mean 'normal'"),
        ("[textures]\nnormal = 'bad.toml'", "cannot be read as an image"),
        ("[[terrain]]\nheightmap = {npz = 'AAAA'}", "embedded array is damaged"),
        ("# Nothing.", "it is empty"),
        ("version = 3", "format version 3, which needs a later wakelab"),
        ("[parameters\n", "is not TOML in UTF-8: .*line 1"),
    ],
)
def test_a_bad_scene_file_names_the_file_and_the_cause(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(ValueError, match=f"bad.*{message}"):
        wakelab.Scene(tmp_path / "bad.toml")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda s: s.set(choppiness=1, roughness=np.nan), ValueError, "roughness"),
        (lambda s: s.set(lighting="foward"), ValueError, "matte sparkle phong forward"),
        (lambda s: s.set(lighting=3), ValueError, "lighting must be one of"),
        (lambda s: s.set(deep_color=(1, 1)), ValueError, "deep_color takes 3 numbers"),
        (lambda s: s.set(chopiness=1), TypeError, "did you mean 'choppiness'"),
        (lambda s: s.set(image_size=(9000, 9)), ValueError, "image_size must be from 1 to 8192"),
        (lambda s: s.set(camera_position=(0, 0, 0)), ValueError, "must not be at camera_position"),
        (lambda s: s.set(flow_extent=0.01, blur=100), ValueError, "blur of 100 would reach"),
        (lambda s: s.set(water=1, roughness=1), ValueError, "no water body 1"),
        (lambda s: s.set(water=0, decay=1), TypeError, "a water body has no parameter 'decay'"),
        (lambda s: s.step(-1), ValueError, "time step"),
        (lambda s: setattr(s, "time", np.inf), ValueError, "time must be from"),
        (lambda s: s.render("fom"), ValueError, "did you mean 'foam'"),
        (
            lambda s: s.render(backdrop=(np.zeros((4, 4, 3)), np.ones((4, 4)))),
            ValueError,
            r"\(48, 64, 3\)",
        ),
        (lambda s: s.render(backdrop=flat_backdrop(s, depth=np.nan)), ValueError, "view depth"),
        (lambda s: s.render(backdrop=flat_backdrop(s, color=-1)), ValueError, "backdrop's color"),
        (lambda s: s.height_at([(0, np.nan)]), ValueError, "points"),
        (lambda s: s.add("rock"), TypeError, "a part must be one of Water"),
        (lambda s: s.add(*[wakelab.Water()] * 4), ValueError, "number of water bodies"),
        (
            lambda s: s.add(wakelab.Prop(shape="rock"), wakelab.Mover(path=[(0, 0)], radius=0)),
            ValueError,
            "mover: radius",
        ),
        (
            lambda s: s.add(wakelab.Water(gradient=[(2, 0, 0, 0), (1, 0, 0, 0)])),
            ValueError,
            "rising order",
        ),
        (lambda s: s.add(wakelab.Terrain(heightmap=[[0, np.nan], [0, 0]])), ValueError, "finite"),
        (
            lambda s: s.add(wakelab.Lamp(position=(0, 0, 0), colour=(1, 1, 1))),
            TypeError,
            "did you mean 'color'",
        ),
        (lambda s: s.set_texture("normal", np.full((4, 4), 200)), ValueError, "floats from 0 to 1"),
        (lambda s: s.set_texture("normal", np.zeros((4, 4, 7))), ValueError, "gray, RGB or RGBA"),
    ],
)
def test_a_refused_call_names_the_cause_and_changes_nothing(call, error, message):
    scene = pond()
    before = pixels(scene), scene.describe().to_toml()
    with pytest.raises(error, match=message):
        call(scene)
    np.testing.assert_array_equal(pixels(scene), before[0])
    assert scene.describe().to_toml() == before[1]


def test_an_unknown_scene_names_the_nearest():
    with pytest.raises(ValueError, match="unknown scene 'lagon'; did you mean 'lagoon'"):
        wakelab.Scene("lagon")


def test_a_scene_s_flow_outlives_it():
    flow = pond().flow
    flow.splat((0, 0), (1, 0), 5)
    flow.step(0.1)
    assert flow.velocity.any()


def test_an_image_shows_itself_in_a_notebook():
    assert pond().render()._repr_png_().startswith(b"\x89PNG")


def test_parts_added_one_by_one_are_built_once_and_drawn_as_if_added_together(monkeypatch):
    parts = [wakelab.Lanterns(count=2, size=(4, 4))]
    parts += [wakelab.Lamp(position=(x, 0, 2)) for x in range(3)]
    parts += [wakelab.Prop(shape="rock", position=(x, 1)) for x in range(3)]
    terrain = wakelab.Terrain(size=(20, 20), resolution=40)
    together, scene = pond(terrain, *parts, light_count=3), pond(terrain, light_count=3)
    rebuilds, finish = [], Builder.finish
    monkeypatch.setattr(Builder, "finish", lambda self: rebuilds.append(finish(self)))
    for part in parts:
        scene.add(part)
        scene.get("decay"), scene.bed_at([(0, 0)])
    np.testing.assert_array_equal(pixels(scene), pixels(together))
    assert len(rebuilds) == 1


def test_adding_a_part_does_not_go_through_the_others(monkeypatch):
    scene, seen, with_parts = pond(), [], Description.with_parts
    monkeypatch.setattr(
        Description, "with_parts", lambda self, parts: seen.extend(parts) or with_parts(self, parts)
    )
    for x in range(50):
        scene.add(wakelab.Prop(shape="rock", position=(x, 0)))
    assert [part.position[0] for part in scene.parts[1:]] == list(range(50))
    assert len(seen) == 51


def test_the_bed_is_the_highest_terrain():
    slope = wakelab.Terrain(heightmap=[[0.0, 1.0], [2.0, 5.0]], center=(10, 0), size=(4, 2))
    shelf = wakelab.Terrain(base=1.5, center=(8, 0), size=(2, 2), roughness=0, focus=3)
    scene = pond(wakelab.Water(), slope, shelf)
    points = [(10, 0), (12, 1), (11, -1), (8.5, -1), (7.2, 0.3), (12.01, 0)]
    np.testing.assert_allclose(scene.bed_at(points), [2, 5, 0.75, 1.5, 1.5, -np.inf])
    assert scene.bed_at((10, 0)).shape == ()
    scene.parts = [wakelab.Water()]
    assert scene.bed_at((10, 0)) == -np.inf


def test_every_reader_sees_parts_that_were_just_added():
    scene = pond(wakelab.Water())
    scene.obstacles = wakelab.Obstacles(resolution=64)
    scene.add(wakelab.Prop(shape="rock", position=(0, 0, 0), scale=3, solid=True))
    assert scene.flow.obstacles[24, 24]


def test_a_refused_change_of_parts_keeps_the_state_and_the_checkpoint():
    scene = living_pond()
    scene.checkpoint()
    start = everything_in(scene)
    scene.steer(2, 30)
    scene.step(0.1)
    moved = everything_in(scene)
    bad = wakelab.Lamp(position=(0, 0, 0), range=-1), wakelab.Debris(), wakelab.Spray(mover=7)
    for change in (lambda: scene.add(*bad[1:]), lambda: setattr(scene, "parts", bad)):
        with pytest.raises(ValueError, match=r"range must be|no mover 7"):
            change()
        np.testing.assert_array_equal(everything_in(scene), moved)
    scene.rewind()
    np.testing.assert_array_equal(everything_in(scene), start)


def test_a_checkpoint_outlasts_a_new_prop():
    scene = pond(wakelab.Water(), wakelab.Mover(path=[(0, 0), (3, 0)]))
    scene.checkpoint()
    scene.step(0.1)
    scene.add(wakelab.Prop(shape="rock"))
    scene.rewind()
    assert scene.time == 0


def test_a_lamp_has_the_same_defaults_in_python_and_in_c():
    lamp, desc = wakelab.Lamp(position=(0, 0, 0)), lib.wake_lamp_defaults()
    assert (lamp.range, lamp.intensity, lamp.light_color) == (16, 5, (1, 0.5, 0.17))
    assert (desc.range, list(desc.color)) == (16, pytest.approx([5, 2.5, 0.85]))
