"""glTF and OBJ files are drawn as a viewer draws them, or say what is left out."""

import DracoPy
import meshopt
import numpy as np
import PIL.Image
import pytest
import trimesh
from models import (
    BLUE,
    CORNERS,
    GREEN,
    QUARTERS,
    RED,
    SQUARE,
    UV,
    WHITE,
    Gltf,
    covered,
    facing,
    quarters,
    seen_points,
)
from numpy.testing import assert_allclose, assert_array_equal
from packed import Loaded

import wakelab
from wakelab.formats.models import read_meshes

UPRIGHT = [RED, GREEN, BLUE, WHITE]
CLAMP, MIRROR, NEAREST = 33071, 33648, 9728
OBJ_SQUARE = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"


def corners_of(model, folder):
    """Every triangle's corners, in the file's own axes."""
    meshes = read_meshes(model.save(folder), "z")
    return np.concatenate([mesh.positions[mesh.triangles.ravel()] for mesh in meshes])


def painted_obj(folder, *lines, library="m.mtl"):
    (folder / "m.mtl").write_text("\n".join(["newmtl paint", *lines]))
    (folder / "m.obj").write_text(
        f"mtllib {library}\n{OBJ_SQUARE}usemtl paint\nf 1/1 2/2 3/3 4/4\n"
    )
    return folder / "m.obj"


def test_draco_keeps_the_shape_and_the_texture(tmp_path):
    model = Gltf(QUARTERS)
    packed = DracoPy.encode(SQUARE, CORNERS.reshape(2, 3), tex_coord=UV.astype(float))
    ids = {each["attribute_type"]: each["unique_id"] for each in DracoPy.decode(packed).attributes}
    attributes = {"POSITION": ids[0], "TEXCOORD_0": ids[3]}
    for accessor in model["accessors"]:
        del accessor["bufferView"]
    name = "KHR_draco_mesh_compression"
    model.extend(model.primitive, name, bufferView=model.view(packed), attributes=attributes)
    assert_allclose(quarters(facing(model.save(tmp_path))), UPRIGHT, atol=0.01)


def test_meshopt_and_quantization_are_decoded(tmp_path):
    model, whole = Gltf(), np.pad(32767 * SQUARE, ((0, 0), (0, 1))).astype(np.int16)
    packed = meshopt.encode_gltf_buffer(whole, "ATTRIBUTES")
    source = model["bufferViews"][model.view(packed)]
    view = {"buffer": model.add("buffers", byteLength=32), "byteLength": 32, "byteStride": 8}
    model.extend(
        view, "EXT_meshopt_compression", **source, byteStride=8, count=4, mode="ATTRIBUTES"
    )
    model["accessors"][0] |= {
        "bufferView": model.add("bufferViews", **view),
        "componentType": 5122,
        "normalized": True,
    }
    assert_allclose(corners_of(model, tmp_path), SQUARE[CORNERS])


def test_a_sparse_accessor_replaces_its_rows(tmp_path):
    model, moved = Gltf(), SQUARE.copy()
    moved[2] = 5, 6, 7
    model["accessors"][0]["sparse"] = {
        "count": 1,
        "indices": {"bufferView": model.view(b"\2"), "componentType": 5121},
        "values": {"bufferView": model.view(moved[2].tobytes())},
    }
    assert_allclose(corners_of(model, tmp_path), moved[CORNERS])


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans_face_the_front(tmp_path, mode, order):
    model = Gltf()
    model.primitive |= {"mode": mode, "indices": model.accessor(np.uint16(order))}
    assert covered(facing(model.save(tmp_path))).all()


def test_a_skin_blends_its_joints_and_ignores_its_own_node(tmp_path):
    weights = np.float32([(1, 0, 0, 0), (1, 0, 0, 0), (0.5, 0.5, 0, 0), (0, 1, 0, 0)])
    model = Gltf(JOINTS_0=np.uint8([(0, 1, 0, 0)] * 4), WEIGHTS_0=weights)
    model.node |= {"skin": 0, "translation": [50, 0, 0]}
    hip = model.add("nodes", scale=[0.01] * 3, children=[2])
    knee = model.add("nodes", translation=[0, 0, 400])
    binds = model.accessor(np.float32([np.diag([100, 100, 100, 1])] * 2))
    model.add("skins", joints=[hip, knee], inverseBindMatrices=binds)
    expected = SQUARE + np.outer(weights[:, 1], (0, 0, 4))
    assert_allclose(corners_of(model, tmp_path), expected[CORNERS], atol=1e-5)


def test_morph_targets_have_the_weights_of_the_node_or_else_of_the_mesh(tmp_path):
    model = Gltf()
    model.primitive["targets"] = [{"POSITION": model.accessor(SQUARE)}]
    model["meshes"][0]["weights"] = [0.5]
    assert_allclose(corners_of(model, tmp_path), 1.5 * SQUARE[CORNERS])
    model.node["weights"] = [2]
    assert_allclose(corners_of(model, tmp_path), 3 * SQUARE[CORNERS])


def test_instances_are_placed_within_their_node(tmp_path):
    model = Gltf()
    model.node["scale"] = [2, 2, 2]
    quarter_turn = np.float32([(0, 0, 0, 1), (0, 0, 0.5**0.5, 0.5**0.5)])
    attributes = {
        "TRANSLATION": model.accessor(np.float32([(0, 0, 0), (5, 0, 0)])),
        "ROTATION": model.accessor(quarter_turn),
    }
    model.extend(model.node, "EXT_mesh_gpu_instancing", attributes=attributes)
    turned = np.roll(SQUARE, -1, axis=0) + np.array([5, 0, 0])
    expected = 2 * np.vstack([SQUARE[CORNERS], turned[CORNERS]])
    assert_allclose(corners_of(model, tmp_path), expected, atol=1e-5)


def test_a_primitive_keeps_only_its_own_share_of_common_vertices(tmp_path):
    common = np.vstack([np.zeros((100, 3), np.float32), SQUARE])
    model = Gltf(POSITION=common, TEXCOORD_0=common[:, :2].copy())
    model.primitive["indices"] = model.accessor(CORNERS + 100)
    model.primitive["targets"] = [{"POSITION": model.accessor(common)}]
    model.node["weights"] = [1]
    assert_allclose(corners_of(model, tmp_path), 2 * SQUARE[CORNERS])


def test_only_the_default_scene_s_visible_nodes_are_drawn(tmp_path):
    model, hidden = Gltf(), {"mesh": 0}
    model.extend(hidden, "KHR_node_visibility", visible=False)
    shown = [model.add("nodes", mesh=0, translation=[0, 0, 3]), model.add("nodes", **hidden)]
    model["scene"] = model.add("scenes", nodes=shown)
    assert_allclose(corners_of(model, tmp_path), SQUARE[CORNERS] + (0, 0, 3))


@pytest.mark.parametrize("attributes", [{}, {"NORMAL": np.float32([(0, 0, 1)] * 4)}])
def test_a_mirrored_node_keeps_its_front(tmp_path, attributes):
    model = Gltf(QUARTERS, **attributes)
    model.node["scale"] = [-1, 1, 1]
    assert_allclose(quarters(facing(model.save(tmp_path))), [GREEN, RED, WHITE, BLUE], atol=0.01)
    assert_allclose(read_meshes(model.save(tmp_path), "z")[0].normals[:, 2], 1)


def test_only_a_double_sided_material_shows_its_back(device, tmp_path):
    model = Gltf()
    for both in (False, True):
        model.material["doubleSided"] = both
        scene = facing(model.save(tmp_path), device=device)
        assert covered(scene).all()
        scene.set(camera_position=(0, 1, 0))
        assert covered(scene).mean() == both


@pytest.mark.parametrize("side", [-1, 1])
def test_a_primitive_with_no_material_is_white_on_both_sides(tmp_path, side):
    model = Gltf()
    del model.primitive["material"]
    scene = facing(model.save(tmp_path), camera_position=(0, side, 0))
    assert_allclose(quarters(scene), 1, atol=0.01)


def test_the_factor_and_the_vertex_colors_multiply_the_texture(tmp_path):
    model = Gltf(QUARTERS, COLOR_0=np.float32([(1, 0.5, 1)] * 4))
    older = {"diffuseFactor": [0.25, 1, 1, 1], "diffuseTexture": model.pbr.pop("baseColorTexture")}
    model.extend(model.material, "KHR_materials_pbrSpecularGlossiness", **older)
    expected = np.multiply(UPRIGHT, (0.25, 0.5, 1))
    assert_allclose(quarters(facing(model.save(tmp_path))), expected, atol=0.01)


def test_unlit_and_emissive_materials_show_in_the_dark(device, tmp_path):
    unlit, emissive = Gltf(QUARTERS), Gltf()
    unlit.extend(unlit.material, "KHR_materials_unlit")
    emissive.material["emissiveFactor"] = [1, 0.5, 0]
    emissive.pbr["baseColorFactor"] = [0, 0, 0, 1]
    emissive.extend(emissive.material, "KHR_materials_emissive_strength", emissiveStrength=4)
    dark = {"ambient_color": (0, 0, 0), "device": device}
    assert_allclose(quarters(facing(unlit.save(tmp_path), **dark)), UPRIGHT, atol=0.01)
    assert_allclose(quarters(facing(emissive.save(tmp_path), **dark)), [(4, 2, 0)] * 4, rtol=0.02)


@pytest.mark.parametrize(
    ("sampler", "expected"),
    [
        ({}, UPRIGHT),
        ({"wrapS": CLAMP}, [GREEN, GREEN, WHITE, WHITE]),
        ({"wrapT": CLAMP}, [BLUE, WHITE, BLUE, WHITE]),
        ({"wrapS": MIRROR}, [GREEN, RED, WHITE, BLUE]),
        ({"wrapS": CLAMP, "wrapT": MIRROR}, [WHITE, WHITE, GREEN, GREEN]),
    ],
)
def test_samplers_wrap_each_axis(device, tmp_path, sampler, expected):
    model = Gltf(QUARTERS, TEXCOORD_0=UV + 1)
    model.sample(**sampler)
    assert_allclose(quarters(facing(model.save(tmp_path), device=device)), expected, atol=0.01)


@pytest.mark.parametrize("columns", [2, 3])
def test_nearest_texels_have_hard_edges(device, tmp_path, columns):
    model = Gltf(255 * np.uint8([[RED, GREEN, BLUE][:columns]] * 2))
    model.sample(magFilter=NEAREST)
    scene = facing(model.save(tmp_path), device=device, image_size=(600, 600))
    row = scene.render("linear")[300]
    assert_allclose(row.max(axis=1), 1, atol=0.01)
    assert_allclose(row.mean(axis=0)[:columns], 1 / columns, atol=0.01)


def test_a_palette_s_colors_stay_pure(tmp_path):
    model = Gltf(255 * np.uint8([[RED, GREEN, BLUE]]), TEXCOORD_0=np.float32([(0.5, 0.5)] * 4))
    assert_allclose(quarters(facing(model.save(tmp_path))), [GREEN] * 4, atol=0.03)


def test_a_texture_transform_scales_then_turns_then_moves_the_chosen_coordinates(tmp_path):
    model = Gltf(QUARTERS, TEXCOORD_0=0 * UV, TEXCOORD_1=np.uint16(65535 * UV))
    model["accessors"][2]["normalized"] = True
    moved = {"texCoord": 1, "scale": [2, 1], "rotation": np.pi / 2, "offset": [0.25, 0]}
    model.extend(model.pbr["baseColorTexture"], "KHR_texture_transform", **moved)
    (mesh,) = read_meshes(model.save(tmp_path), "z")
    u, v = UV[CORNERS].T
    assert_allclose(mesh.uvs, np.column_stack([v + 0.25, 1 + 2 * u]), atol=1e-6)


def leaf(alphas=(255, 100, 0, 160)):
    """Its quarters have these alphas, and are black where it is 0."""
    alpha = np.uint8(alphas).reshape(2, 2).repeat(8, 0).repeat(8, 1)
    model = Gltf(np.dstack([np.where(alpha[..., None], np.uint8([0, 255, 0]), 0), alpha]))
    model.sample(wrapS=CLAMP, wrapT=CLAMP)
    return model


@pytest.mark.parametrize(
    ("material", "factor", "expected"),
    [
        ({}, 1, [1, 1, 1, 1]),
        ({"alphaMode": "MASK"}, 1, [1, 0, 0, 1]),
        ({"alphaMode": "MASK"}, 0.7, [1, 0, 0, 0]),
        ({"alphaMode": "MASK", "alphaCutoff": 0.2}, 1, [1, 1, 0, 1]),
        ({"alphaMode": "MASK", "alphaCutoff": 1}, 1, [1, 0, 0, 0]),
        ({"alphaMode": "MASK", "alphaCutoff": 0}, 1, [1, 1, 1, 1]),
    ],
)
def test_a_mask_cuts_where_alpha_is_below_the_cutoff(device, tmp_path, material, factor, expected):
    model = leaf()
    model.material |= material
    model.pbr["baseColorFactor"] = [1, 1, 1, factor]
    seen = covered(facing(model.save(tmp_path), device=device))
    assert_array_equal(seen[[8, 8, 24, 24], [8, 24, 8, 24]], expected)


@pytest.mark.parametrize(
    "camera",
    [
        {},
        {"camera_position": (0.5, -0.2, 0)},
        {"camera_projection": "orthographic", "orthographic_height": 2},
    ],
)
def test_what_is_behind_a_mask_shows_through_with_no_fringe(device, tmp_path, camera):
    front, back = leaf((255, 0, 0, 255)), Gltf()
    front.material["alphaMode"] = "MASK"
    back.pbr["baseColorFactor"] = [1, 0, 0, 1]
    back.node |= {"translation": [0, 0, -0.01], "scale": [1e3] * 3}
    paths = front.save(tmp_path), back.save(tmp_path, "back.gltf")
    scene = facing(*paths, device=device, **camera)
    colors, (x, _, z) = scene.render("linear"), np.moveaxis(seen_points(scene), 2, 0)
    inside = (np.minimum(abs(x), abs(z)) > 0.1) & (np.maximum(abs(x), abs(z)) < 0.9)
    assert inside.sum() > 100
    assert_allclose(colors[inside], np.where((x * z < 0)[inside, None], GREEN, RED), atol=0.01)
    assert_allclose(colors[covered(scene)].max(axis=1), 1, atol=0.01)


def test_riders_are_masked_too(device, tmp_path):
    model = leaf((255, 0, 0, 255))
    model.material |= {"alphaMode": "MASK", "doubleSided": True}
    model.node |= {"rotation": [0.5**0.5, 0, 0, 0.5**0.5], "translation": [0, 0.01, 0]}
    keys = {"homes": np.zeros((1, 3)), "scale": 1, "scale_spread": 1}
    scene = facing(device=device, camera_position=(0, -1e-3, 2))
    scene.add(wakelab.Water(level=-9, size=(1e-3, 1e-3), center=(50, 0)))
    scene.add(wakelab.Plants(shape=model.save(tmp_path), **keys))
    assert covered(scene).mean() == pytest.approx(0.125, abs=0.02)


def test_a_texture_is_stored_once_for_all_nodes_files_and_tints(tmp_path):
    model = Gltf(QUARTERS.repeat(16, 0).repeat(16, 1))
    one = facing(model.save(tmp_path, "one.gltf"))
    one.pack(tmp_path / "one.wakepack")
    model["scenes"][0]["nodes"] += [model.add("nodes", mesh=0) for _ in range(9)]
    many = facing(tmp_path / "one.gltf", model.save(tmp_path))
    many.add(wakelab.Prop(shape=tmp_path / "one.gltf", position=(9, 0, 0), color=(1, 0, 0)))
    many.pack(tmp_path / "many.wakepack")
    sizes = [(tmp_path / f"{name}.wakepack").stat().st_size for name in ("one", "many")]
    assert sizes[1] - sizes[0] < 256 * 256
    assert_allclose(quarters(many), UPRIGHT, atol=0.01)


def test_a_pack_keeps_how_a_model_is_drawn(tmp_path):
    model = leaf()
    model.material["alphaMode"] = "MASK"
    model["samplers"][0] |= {"wrapS": MIRROR, "magFilter": NEAREST}
    model.extend(model.material, "KHR_materials_unlit")
    model["scenes"][0]["nodes"] += [model.add("nodes", mesh=0, translation=[0.3, 0, -1])]
    scene = facing(model.save(tmp_path), ambient_color=(0, 0, 0))
    scene.pack(tmp_path / "leaf.wakepack")
    assert_array_equal(
        Loaded(tmp_path / "leaf.wakepack").image()[..., :3], np.asarray(scene.render())[..., :3]
    )


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (lambda m: m.material.update(normalTexture=m.texture(QUARTERS)), "normal maps"),
        (lambda m: m.material.update(alphaMode="BLEND"), "partial transparency"),
        (
            lambda m: m.material.update(
                emissiveFactor=[1] * 3, emissiveTexture=m.texture(QUARTERS)
            ),
            "emissive textures",
        ),
        (
            lambda m: m.extend(m.material, "KHR_materials_transmission"),
            "KHR_materials_transmission",
        ),
        (
            lambda m: m["meshes"][0]["primitives"].append(m.primitive | {"mode": 1}),
            "points and lines",
        ),
        (lambda m: m["images"][0].update(uri="https://example.invalid/a.png"), "https://.*no file"),
        (lambda m: m["images"][0].update(uri="data:,KTX", mimeType="image/ktx2"), ".*image/ktx2"),
        (lambda m: m.primitive["attributes"].pop("TEXCOORD_0"), ".*no texture coordinates"),
    ],
)
def test_what_is_left_out_is_named(tmp_path, edit, named):
    edit(model := leaf())
    with pytest.warns(UserWarning, match=f"model.gltf is drawn without {named}"):
        assert covered(facing(model.save(tmp_path))).any()


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (lambda m: m.update(extensionsRequired=["ACME_voxels"]), "requires ACME_voxels"),
        (lambda m: m["asset"].update(version="1.0"), "glTF 1.0"),
        (lambda m: m.primitive.update(material=7), r"materials\[7\]"),
        (lambda m: m.node.update(children=[0]), "its own ancestor"),
        (lambda m: m["buffers"][0].update(uri="gone.bin"), "no file gone.bin"),
        (lambda m: m["accessors"][0].update(count=5), "past the end"),
        (lambda m: m["accessors"][0].update(count=10**12, bufferView=None), "more than 16,777,216"),
        (lambda m: m["accessors"][0].update(type="VEC9"), "damaged"),
        (lambda m: m.primitive.update(indices=m.accessor(CORNERS + 1)), "a vertex that the file"),
        (lambda m: m.node.update(scale=[1e308] * 3, translation=[1e308] * 3), "not a finite"),
        (
            lambda m: m.extend(
                m.primitive, "KHR_draco_mesh_compression", bufferView=0, attributes={}
            ),
            "Draco",
        ),
    ],
)
def test_a_file_that_cannot_be_drawn_is_refused_by_name(tmp_path, edit, named):
    edit(model := Gltf())
    with pytest.raises(ValueError, match=f"model.gltf cannot be read as a mesh: .*{named}"):
        facing(model.save(tmp_path))


def test_a_glb_that_is_cut_short_says_so(tmp_path):
    (tmp_path / "box.glb").write_bytes(trimesh.creation.box().export(file_type="glb")[:-20])
    with pytest.raises(ValueError, match="cut short"):
        read_meshes(tmp_path / "box.glb", "y")


@pytest.fixture
def folder(tmp_path):
    """A model's folder, with textures in it and beside it."""
    for name in ("model/a b.png", "model/100%25.png", "model/été.png", "Textures/d.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        PIL.Image.fromarray(QUARTERS).save(tmp_path / name)
    return tmp_path / "model"


@pytest.mark.parametrize(
    "uri", ["a%20b.png", "a b.png", "100%25.png", "%C3%A9t%C3%A9.png", "../Textures/d.png"]
)
def test_a_gltf_finds_its_texture(folder, uri):
    model = Gltf(QUARTERS)
    model["images"][0]["uri"] = uri
    assert_allclose(quarters(facing(model.save(folder))), UPRIGHT, atol=0.01)


@pytest.mark.parametrize(
    "name",
    [r".\a b.png", r"..\textures\D.PNG", r"C:\Users\me\a b.png", '"a b.png"', "-bm 1 a b.png"],
)
def test_an_obj_finds_its_texture(folder, name):
    assert_allclose(quarters(facing(painted_obj(folder, f"map_Kd {name}"))), UPRIGHT, atol=0.01)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8", "utf-8-sig"])
def test_an_obj_is_read_as_windows_saves_it(folder, encoding):
    path = painted_obj(folder, "# à voile", "map_Kd été.png")
    for file in (path, path.with_suffix(".mtl")):
        text = file.read_text().replace("paint", "forêt").replace("f 1/1 ", "f 1/1 \\\n")
        file.write_text(text, encoding, newline="\r\n")
    assert_allclose(quarters(facing(path)), UPRIGHT, atol=0.01)


def test_an_obj_s_texture_options_and_mask_apply(folder):
    path = painted_obj(folder, "map_Kd -s -1 1 1 -o 0.5 0 0 -clamp on a b.png")
    assert_allclose(quarters(facing(path)), [RED, RED, BLUE, BLUE], atol=0.01)
    PIL.Image.fromarray(QUARTERS[..., 0]).save(folder / "mask.png")
    seen = covered(facing(painted_obj(folder, "Kd 0 1 0", "map_d mask.png")))
    assert_array_equal(seen[[8, 8, 24, 24], [8, 24, 8, 24]], [1, 0, 0, 1])


def test_an_obj_has_its_material_s_color_or_its_vertices(tmp_path):
    assert_allclose(
        quarters(facing(painted_obj(tmp_path, "Kd .2 .4 .8"))), [(0.2, 0.4, 0.8)] * 4, atol=0.01
    )
    for more, expected in (
        (" 0 0.5 1", (0, 0.214, 1)),
        (" 0 128 255", (0, 0.216, 1)),
        (" 0.5", 0.6),
    ):
        points = "".join(f"v {x} {y} 0{more}\n" for x, y, _ in SQUARE)
        (tmp_path / "m.obj").write_text(points + "f 1 2 3 4\n")
        assert_allclose(quarters(facing(tmp_path / "m.obj"))[0], expected, atol=0.01)


def test_an_obj_keeps_concave_faces_and_relative_indices(tmp_path):
    notched = [(-1, 1), (-1, -1), (0, -1), (0, 1), (-0.25, 1), (-0.25, 0), (-0.75, 0), (-0.75, 1)]
    text = "".join(
        f"o part{shift}\n"
        + "".join(f"v {x + shift} {y} 0\n" for x, y in notched)
        + "f -8 -7 -6 -5 -4 -3 -2 -1\n"
        for shift in (0, 1)
    )
    (tmp_path / "m.obj").write_text(text)
    assert covered(facing(tmp_path / "m.obj")).mean() == 0.75


def test_an_obj_names_what_it_lacks(tmp_path):
    with pytest.warns(UserWarning, match="m.obj is drawn without gone.mtl"):
        read_meshes(painted_obj(tmp_path, library="gone.mtl"), "y")
    with pytest.warns(UserWarning, match="without bump maps; partial transparency"):
        read_meshes(painted_obj(tmp_path, "d 0.5", "bump b.png"), "y")
    for face in ("1 2 9", "1 2 3 9", "1 2 3 4 9", "1 2 3 4 600000000"):
        (tmp_path / "m.obj").write_text(f"{OBJ_SQUARE}f 1 2 3\nf {face}\n")
        with pytest.raises(ValueError, match="a vertex that the file does not"):
            read_meshes(tmp_path / "m.obj", "y")
