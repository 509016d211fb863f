"""Heightmaps as terrain and GIS tools save them, and the ground that is made from them."""

import json
import tracemalloc

import numpy as np
import PIL.Image
import pytest
from PIL.TiffImagePlugin import ImageFileDirectory_v2
from stages import from_above, pond

import wakelab
from wakelab.content import terrain as grounds
from wakelab.content.mesh import points, sheet
from wakelab.content.noise import band
from wakelab.formats.heightmaps import read_heightmap
from wakelab.formats.images import image_library, unit_values
from wakelab.formats.scene_file import files_named_by
from wakelab.formats.scene_file import read as read_scene

PLACE = {33550: (30.0, 30.0, 0.0), 33922: (0.0, 0.0, 0.0, 10.0, 60.0, 0.0)}
NODATA, METADATA, GEO_KEYS = 42113, 42112, 34735


def land(rows=40, columns=40):
    """Hills from 0 to 1, with the top row first."""
    hills = band(1, 256, 2, 14)[:rows, :columns]
    return (hills - hills.min()) / np.ptp(hills)


def coded(shares, kind):
    kind = np.dtype(kind)
    return (shares * (1 if kind.kind == "f" else np.iinfo(kind).max)).astype(kind)


def read(path, **keys):
    """With the top row first."""
    return read_heightmap(wakelab.Terrain(heightmap=path, **keys))[::-1]


@pytest.fixture
def raw(tmp_path):
    def save(codes, name="ground.raw"):
        codes.tofile(tmp_path / name)
        return tmp_path / name

    return save


@pytest.fixture
def geotiff(tmp_path):
    def save(codes, tags=None, **options):
        directory = ImageFileDirectory_v2()
        directory.update(PLACE | (tags or {}))
        PIL.Image.fromarray(codes).save(tmp_path / "dem.tif", tiffinfo=directory, **options)
        return tmp_path / "dem.tif"

    return save


@pytest.mark.parametrize(
    ("suffix", "kind"),
    [
        *((".raw", kind) for kind in ("u1", "<u2", ">u2", "<f4", ">f4")),
        *((".r8", "u1"), (".R16", "<u2"), (".r16", ">u2"), (".r32", "<f4"), (".r32", ">f4")),
    ],
)
def test_a_square_raw_file_needs_no_keys(raw, suffix, kind):
    codes = coded(land(), kind)  # At an even side, bytes and floats both fit the size.
    np.testing.assert_array_equal(read(raw(codes, f"ground{suffix}")), unit_values(codes))


def test_8_bits_that_were_widened_are_not_taken_for_the_mac_order(raw):
    codes = coded(land(), "u1").astype("<u2") << 8
    np.testing.assert_array_equal(read(raw(codes)), codes / 65535)
    with pytest.warns(UserWarning, match="raw_byte_order"):
        read(path := raw(codes.astype(">u2")))
    np.testing.assert_array_equal(read(path, raw_byte_order="big"), codes / 65535)


def test_a_file_that_unity_may_have_written_asks_which_way_up_it_is(raw):
    codes = coded(land(33, 33), "<u2")
    with pytest.warns(UserWarning, match=r"raw_first_row .* Unity"):
        np.testing.assert_array_equal(read(path := raw(codes)), codes / 65535)
    np.testing.assert_array_equal(read(path, raw_first_row="top"), codes / 65535)
    np.testing.assert_array_equal(read(path, raw_first_row="bottom"), codes[::-1] / 65535)


@pytest.mark.parametrize("kind", ["uint8", "uint16", "float32"])
@pytest.mark.parametrize("shape", [(50, 70), (32, 64), (64, 32), (32, 128), (128, 32), (40, 90)])
def test_an_oblong_is_not_taken_for_a_square_of_its_size(raw, shape, kind):
    path = raw(codes := coded(land(*shape), kind))
    np.testing.assert_array_equal(read(path, raw_grid=shape[::-1]), unit_values(codes))
    with pytest.raises(ValueError, match=rf"suggest raw_grid = \[{shape[1]}, {shape[0]}\]"):
        read(path)


def test_a_grid_the_wrong_way_round_is_noticed(raw):
    with pytest.warns(UserWarning, match="50 columns by 70 rows, and looks like the reverse"):
        read(raw(coded(land(50, 70), "<u2")), raw_grid=(50, 70))


@pytest.mark.parametrize(
    ("kind", "heights"), [("int16", land(200, 200) * 900 - 300), ("float16", land(200, 200))]
)
def test_other_16_bit_types_are_noticed(raw, kind, heights):
    path = raw(heights.astype(kind))
    with pytest.warns(UserWarning, match=f'looks like "{kind}"'):
        read(path)
    np.testing.assert_array_equal(read(path, raw_type=kind), heights.astype(kind))


def test_unreal_s_sidecar_gives_the_shape_and_is_one_of_the_scene_s_files(raw, tmp_path):
    path, sidecar = raw(codes := coded(land(20, 30), "<u2")), tmp_path / "ground.json"
    sidecar.write_text(json.dumps({"width": 30, "height": 20, "bbp": 16}), "utf-8-sig")
    np.testing.assert_array_equal(read(path), codes / 65535)
    pond(wakelab.Terrain(heightmap=path)).save(tmp_path / "scene.toml")
    assert files_named_by(read_scene(tmp_path / "scene.toml")) == [path, sidecar]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"width": 30, "height": 30, "bbp": 16}', "3,200 bytes, but the 30x30 of .* takes 1,800"),
        ('{"width": "wide", "height": 40}', "whole width and height"),
        ('{"width": 40, "height": 40, "bbp": [2]}', "bbp of 8, 16 or 32"),
        ('{"width": 40,', "should give the shape of ground.raw"),
    ],
)
def test_a_wrong_sidecar_is_named_and_a_key_overrides_it(raw, tmp_path, text, message):
    path = raw(coded(land(), "<u2"))
    (tmp_path / "ground.json").write_text(text)
    with pytest.raises(ValueError, match=message):
        read(path)
    assert read(path, raw_grid=(40, 40)).shape == (40, 40)


@pytest.mark.parametrize(
    ("content", "keys", "message"),
    [
        (b"", {}, "is empty"),
        (bytes(1600), {}, "40x40 of uint8 or 20x20 of float32. Give raw_type"),
        (bytes(3199), {}, "3,199 bytes make no square"),
        (bytes(3 * 41**2), {}, "41x41 of RGB"),
        (bytes(20000), {"raw_grid": (5000, 2)}, "sides are limited to 4097"),
        (b"version https://git-lfs.github.com/spec/v1\n", {}, "Git LFS pointer"),
    ],
    ids=range(6),
)
def test_a_raw_file_that_cannot_be_read_says_why(raw, content, keys, message):
    with pytest.raises(ValueError, match=f"ground.raw .*{message}"):
        read(raw(np.frombuffer(content, np.uint8)), **keys)


def test_an_image_is_not_taken_for_raw_by_its_name(tmp_path):
    PIL.Image.fromarray(codes := coded(land(), "u2")).save(path := tmp_path / "map.raw", "png")
    np.testing.assert_array_equal(read(path), codes / 65535)
    with pytest.raises(ValueError, match="raw_first_row is for raw files"):
        read(path, raw_first_row="bottom")


def test_an_srtm_tile_is_in_meters_and_has_voids(raw):
    codes = np.full((41, 41), 700, ">i2")
    codes[5, 5] = -32768
    with pytest.warns(UserWarning, match=r"nodata \(-32768\) at 1 of|size = \[54755, 111195\]"):
        np.testing.assert_allclose(read(raw(codes, "N60E010.hgt")), 700)


def save_tiff(path, codes, tile, attributes=()):
    names = {"int32": "int", "uint32": "uint", "float32": "float", "float64": "double"}
    rows, columns, channels = np.atleast_3d(codes).shape
    kind = names.get(codes.dtype.name, codes.dtype.name)
    spec = image_library().ImageSpec(columns, rows, channels, kind)
    spec.tile_width = spec.tile_height = tile
    for name, value in dict(attributes).items():
        spec[name] = value
    file = image_library().ImageOutput.create("tif")
    assert file.open(str(path), spec)
    assert file.write_image(np.atleast_3d(codes))
    file.close()


@pytest.mark.parametrize("kind", ["i2", "u2", "i4", "u4", "f4", "f8"])
@pytest.mark.parametrize("tile", [0, 16])
def test_tiled_and_compressed_tiffs_of_any_type_load(tmp_path, kind, tile):
    codes, path = (np.rint(land(40, 50) * 9000) / 8).astype(kind), tmp_path / "dem.tif"
    for attributes in (*({"compression": c} for c in ("none", "zip", "lzw")), {"tiff:bigtiff": 1}):
        save_tiff(path, codes, tile, attributes)
        np.testing.assert_array_equal(read(path, height_unit="meter"), codes)
        np.testing.assert_array_equal(read(path), unit_values(codes))


def test_64_bit_tiles_that_no_library_reads_are_refused(tmp_path):
    save_tiff(tmp_path / "bands.tif", np.ones((20, 20, 2)), 16)
    with pytest.raises(ValueError, match="64-bit tiles"):
        read(tmp_path / "bands.tif")


@pytest.mark.parametrize("kind", ["<u2", ">u2", "i4"])
def test_a_geotiff_s_integers_are_meters(geotiff, kind):
    codes = (land() * 900 + 3000).astype(kind)
    np.testing.assert_array_equal(read(geotiff(codes)), codes)


def test_a_height_scale_keeps_a_geotiff_s_unsigned_integers_as_shares(geotiff):
    path = geotiff(codes := (land() * 900).astype("u2"))
    np.testing.assert_array_equal(read(path, height_scale=65535), codes / 65535)
    np.testing.assert_array_equal(read(path, height_scale=2, height_unit="meter"), codes)
    with pytest.warns(UserWarning, match=r"shares of 65535\. Give height_unit"):
        read(path, height_scale=2)
    stretched = coded(land(), "u2")
    np.testing.assert_array_equal(read(geotiff(stretched), height_scale=500), stretched / 65535)


def test_a_geotiff_s_scale_offset_and_feet_are_applied(geotiff):
    codes = coded(land(), "u2")
    items = '<Item sample="0" role="scale">0.01</Item><Item sample="0" role="offset">-5</Item>'
    path = geotiff(codes, {METADATA: f"<GDALMetadata>{items}</GDALMetadata>"})
    np.testing.assert_allclose(read(path), codes * 0.01 - 5)
    path = geotiff(codes.astype("f4"), {GEO_KEYS: (1, 1, 0, 1, 4099, 0, 1, 9002)})
    np.testing.assert_allclose(read(path), codes * 0.3048)
    np.testing.assert_array_equal(read(path, height_scale=0.3048), codes)


def test_a_geotiff_with_south_at_the_top_is_turned_over(geotiff):
    matrix = tuple(np.diag([30.0, 30, 0, 1]).ravel().tolist())
    heights = land().astype("f4")
    np.testing.assert_array_equal(read(geotiff(heights[::-1], {34264: matrix})), heights)


def test_a_geotiff_tells_its_size_to_a_terrain_that_has_none(geotiff):
    path = geotiff(land(11, 21).astype("f4"), {GEO_KEYS: (1, 1, 0, 1, 1024, 0, 1, 1)})
    with pytest.warns(UserWarning, match=r"size = \[600, 300\]"):
        read(path)
    read(path, size=(60, 30))


def test_a_tag_that_makes_no_sense_is_named(geotiff):
    with pytest.raises(ValueError, match=r"dem.tif has damaged GeoTIFF tags: .*unknown"):
        read(geotiff(land().astype("f4"), {NODATA: "unknown"}))


@pytest.mark.parametrize(
    ("kind", "mark", "tag"),
    [
        *(("f4", -9999, "-9999"), ("f4", -99.9, "-99.9"), ("f4", np.nan, "nan")),
        *(("f4", -3.4028235e38, "-3.402823e+38"), ("i4", -32768, "-32768"), ("u2", 0, "0")),
        *(("f4", mark, "") for mark in (np.nan, np.inf, -np.inf, -3.4e38, 3.4e38, -9999)),
        ("u2", 65535, ""),
    ],
)
def test_a_void_is_filled_from_around_it_with_a_warning(geotiff, kind, mark, tag):
    slope = (100 + np.add.outer(np.arange(40), 2 * np.arange(50))).astype(kind)
    void = np.zeros(slope.shape, bool)
    void[11:20, 13:24] = void[30, 30] = True
    path = geotiff(np.where(void, mark, slope).astype(kind), {NODATA: tag} if tag else {})
    with pytest.warns(UserWarning, match=r"nodata .* 100 of its 2,000 points, with 100 filled"):
        heights = read(path)
    np.testing.assert_array_equal(heights[~void], slope[~void])
    np.testing.assert_allclose(heights, slope, atol=0.5)
    assert (read(path, nodata_height=-3)[void] == -3).all()


def test_a_real_depth_is_not_taken_for_nodata(geotiff):
    trench = (land() * 3000 - 9999).astype("f4")
    np.testing.assert_array_equal(read(geotiff(trench)), trench)


def test_nodata_around_a_coast_is_sea_and_in_the_hills_is_not(geotiff):
    heights = np.tile(np.arange(60, dtype="f4") * 5 - 97, (40, 1))
    heights[:, :20] = heights[:4, 50:54] = np.nan
    with pytest.warns(UserWarning, match=r"16 filled in .* and 800 sunk as a sea bed"):
        filled = read(geotiff(heights))
    assert filled[:, :20].max() < 0
    assert -20 < filled[20, 0] < filled[20, 19]
    assert filled[:4, 50:54].min() > 140


def test_a_transparent_part_of_a_geotiff_is_nodata(geotiff):
    pixels = np.full((9, 9, 2), (50, 255), np.uint8)
    pixels[4, 4] = 0
    with pytest.warns(UserWarning, match=r"nodata \(transparent\)"):
        np.testing.assert_allclose(read(geotiff(pixels), height_unit="meter"), 50)


def test_a_file_of_nothing_but_nodata_is_refused(geotiff):
    with pytest.raises(ValueError, match="all of it is nodata"):
        read(geotiff(np.full((4, 4), np.nan, "f4")))


def test_an_array_has_gaps_only_if_a_key_says_so():
    with pytest.warns(UserWarning, match=r"nodata \(-1\)"):
        np.testing.assert_allclose(read([[2, 2, 2], [2, -1, 2], [2, 2, 2]], nodata=-1), 2)
    assert read([[0, np.nan], [0, 0]], nodata_height=7).max() == 7


def test_a_mesh_made_in_strips_is_the_whole_sheet(monkeypatch):
    ground = grounds.make_ground(wakelab.Terrain(rim_drop=2), 9 * land(41, 30) - 3)
    ground.shade(np.zeros(2), 20, 0.5)
    whole = sheet(points(ground.x, ground.y[:, None], ground.z), 0 * np.ones(3))
    colors = ground.mesh().colors
    monkeypatch.setattr(grounds, "_STRIP_POINTS", 120)
    mesh = ground.mesh()
    np.testing.assert_array_equal(mesh.colors, colors)
    for name in ("positions", "normals", "triangles"):
        np.testing.assert_array_equal(getattr(mesh, name), getattr(whole, name).astype("f4"))


def test_making_a_mesh_takes_little_more_memory_than_the_mesh():
    ground = grounds.make_ground(wakelab.Terrain(), np.zeros((700, 700)))
    tracemalloc.start()
    ground.mesh()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 110 * ground.z.size  # The mesh takes 64 bytes a point.


@pytest.mark.parametrize("shape", [(33, 33), (32, 32), (18, 29), (12, 33)])
def test_thinning_keeps_edges_and_slopes_and_does_not_alias(monkeypatch, shape):
    monkeypatch.setattr(grounds, "MAX_DRAWN_SIDE", 17)
    y, x = np.indices(shape)
    heights = x / x.max() + 3 * y / y.max() + (-1.0) ** x
    drawn = grounds.make_ground(wakelab.Terrain(size=(2, 2)), heights).thinned()
    assert drawn.z.shape == (min(shape[0], 17), 17)
    assert [*drawn.x[[0, -1]], *drawn.y[[0, -1]]] == [-1, 1, -1, 1]
    plane = (drawn.x + 1) / 2 + 3 * (drawn.y[:, None] + 1) / 2
    np.testing.assert_allclose(drawn.z[:, 1:-1], plane[:, 1:-1], atol=1e-12)
    np.testing.assert_allclose(drawn.z[[0, -1], [0, -1]], heights[[0, -1], [0, -1]])


def test_the_bed_keeps_every_height_that_the_mesh_cannot(monkeypatch):
    monkeypatch.setattr(grounds, "MAX_DRAWN_SIDE", 17)
    heights = np.random.default_rng(0).random((33, 33))
    terrain = wakelab.Terrain(heightmap=heights, center=(16, 16), size=(32, 32))
    scene = pond(terrain, wakelab.Prop(shape="rock", position=(30, 30)))
    np.testing.assert_allclose(scene.bed_at(np.dstack(np.meshgrid(*[range(33)] * 2))), heights)


def test_a_heightmap_may_have_4097_columns_and_no_more():
    assert pond(wakelab.Terrain(heightmap=np.ones((2, 4097)))).bed_at([(0, 0)]) == 1
    with pytest.raises(ValueError, match="2 to 4097 rows and columns"):
        pond(wakelab.Terrain(heightmap=np.ones((2, 4098))))


def test_the_beach_is_at_the_water_s_level_unless_a_waterline_is_given():
    def picture(level, **keys):
        shore = wakelab.Terrain(heightmap=6 * land() - 2, base=level, size=(20, 20), **keys)
        scene = pond(shore, **from_above(level + 20))
        scene.add(wakelab.Water(level=level))
        return np.asarray(scene.render())

    np.testing.assert_array_equal(picture(3800), picture(3800, waterline=3800))
    assert not np.array_equal(picture(3800), picture(3800, waterline=0))
