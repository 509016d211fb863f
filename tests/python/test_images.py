"""Images as artists save them, through the one reader and everything that uses it."""

import multiprocessing
import resource
import struct
import zlib

import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
import trimesh
from stages import pond

import wakelab
from wakelab.formats import saving
from wakelab.formats.encodings import FORMATS
from wakelab.formats.images import as_texture, image_library, read_image, unit_values
from wakelab.formats.models import read_meshes
from wakelab.formats.textures import read_texture

NOISE = np.random.default_rng(0).integers(0, 65536, (5, 7, 4), np.uint16)
BYTES = (NOISE >> 8).astype(np.uint8)


def png_chunk(kind, content):
    return struct.pack(
        f">I4s{len(content)}sI", len(content), kind, content, zlib.crc32(kind + content)
    )


def save_png16(path, codes, size=None):
    """By hand, so that the reader is not only held against its own library. It claims a gamma."""
    rows, columns, channels = codes.shape
    kind = {1: 0, 2: 4, 3: 2, 4: 6}[channels]
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", *size or (columns, rows), 16, kind, 0, 0, 0),
        b"gAMA": struct.pack(">I", 45455),
        b"IDAT": zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in codes)),
        b"IEND": b"",
    }
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(png_chunk(*c) for c in chunks.items()))


def save_exr(path, values, names, kind="float"):
    spec = image_library().ImageSpec(values.shape[1], len(values), len(names), kind)
    spec.channelnames = tuple(names)
    file = image_library().ImageOutput.create("exr")
    assert file.open(str(path), spec)
    assert file.write_image(np.ascontiguousarray(values, np.float32))
    file.close()


def check_everywhere(path, expected, tolerance=1e-7):
    """`expected` is RGBA from 0 to 1."""
    rows, columns = expected.shape[:2]
    terrain = wakelab.Terrain(
        heightmap=path, center=((columns - 1) / 2, (1 - rows) / 2), size=(columns - 1, rows - 1)
    )
    heights = pond(terrain).bed_at(np.dstack(np.meshgrid(range(columns), range(0, -rows, -1))))
    np.testing.assert_allclose(heights, expected[..., 0], atol=tolerance)
    difference = read_texture("foam", path).astype(int) - as_texture(expected)
    assert np.abs(difference).max() <= 1 + 255 * tolerance
    velocity = wakelab.read_flow_map(path, preset="unity", scale=1).velocity
    np.testing.assert_allclose(
        velocity[::-1], 2 * expected[..., :2] - 1, atol=0.004 + 2 * tolerance
    )


@pytest.mark.parametrize("suffix", [".png", ".PNG", ".tga", ".TGA", ".tif"])
@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA"])
def test_8_bits_load_as_they_were_saved(tmp_path, mode, suffix):
    image = PIL.Image.fromarray(BYTES if "A" in mode else BYTES[..., :3]).convert(mode)
    image.save(path := tmp_path / f"é 100% map{suffix}")
    # A TIFF's palette has 16 bits, which programs fill in different ways.
    tolerance = 1 / 250 if (mode, suffix) == ("P", ".tif") else 1e-7
    check_everywhere(path, np.asarray(image.convert("RGBA")) / 255, tolerance)


@pytest.mark.parametrize("channels", [[0], [0, 3], [0, 1, 2], [0, 1, 2, 3]])
def test_a_16_bit_png_keeps_every_bit_whatever_its_gamma_and_alpha(tmp_path, channels):
    save_png16(path := tmp_path / "deep.png", NOISE[..., channels])
    expected = NOISE[..., [0, 1, 2, 3] if 1 in channels else [0, 0, 0, 3]] / 65535
    expected[..., 3] = expected[..., 3] if 3 in channels else 1
    assert read_image(path).dtype == np.uint16
    check_everywhere(path, expected)


@pytest.mark.parametrize("kind", ["half", "float"])
@pytest.mark.parametrize("names", ["Y", "RG", "RGB", "RGBA", "RGBZ", "RGBAZ"])
def test_an_exr_gives_its_color_and_no_other_pass(tmp_path, names, kind):
    values = dict(zip("RGBA", np.moveaxis(NOISE / 65535, -1, 0), strict=True))
    values |= {"Y": values["R"], "Z": np.full((5, 7), 900.0)}
    save_exr(path := tmp_path / "pass.EXR", np.dstack([values[n] for n in names]), names, kind)
    expected = [values["Y"] if names == "Y" else values[n] * (n in names) for n in "RGB"]
    alpha = values["A"] if "A" in names else np.ones((5, 7))
    check_everywhere(path, np.dstack([*expected, alpha]), 5e-4 if kind == "half" else 1e-7)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_a_jpeg_loads_within_its_loss(tmp_path, mode):
    y, x = np.mgrid[0:1:33j, 0:1:47j]
    image = PIL.Image.fromarray((np.dstack([x, y, 1 - x]) * 255).astype(np.uint8)).convert(mode)
    image.save(path := tmp_path / "photo.JPG", quality=98, subsampling=0)
    check_everywhere(path, np.asarray(image.convert("RGBA")) / 255, 0.02)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photograph_is_turned_upright(tmp_path, orientation):
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    PIL.Image.fromarray(BYTES[..., 0]).save(path := tmp_path / "turned.jpg", exif=exif)
    with PIL.Image.open(path) as image:
        np.testing.assert_allclose(read_image(path), PIL.ImageOps.exif_transpose(image), atol=2)


def test_an_image_under_the_wrong_suffix_loads(tmp_path):
    PIL.Image.fromarray(BYTES).save(tmp_path / "really a png.tga", "png")
    np.testing.assert_array_equal(read_image(tmp_path / "really a png.tga"), BYTES)


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tga", ".exr"])
@pytest.mark.parametrize("kept", [0, 0.6])
def test_a_cut_off_image_is_refused_by_name(tmp_path, suffix, kept):
    path, noise = tmp_path / f"cut{suffix}", np.random.default_rng(0).uniform(size=(64, 64, 3))
    if suffix == ".exr":
        save_exr(path, noise, "RGB")
    else:
        PIL.Image.fromarray((noise * 255).astype(np.uint8)).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ValueError, match=rf"cut\{suffix} cannot be read as an image: \S"):
        read_image(path)


@pytest.mark.parametrize(
    ("size", "read", "message"),
    [
        ((20000, 8), read_image, "20000x8, and its sides are limited to 16384"),
        ((9000, 9000), read_image, "9000x9000, and an image is limited to 67,108,864 pixels"),
        ((5000, 8), lambda path: read_texture("mask", path), "sides are limited to 4096"),
    ],
)
def test_too_large_an_image_is_refused_from_its_header(tmp_path, size, read, message):
    save_png16(tmp_path / "huge.png", NOISE, size)  # Its pixels are missing.
    with pytest.raises(ValueError, match=f"huge.png .*{message}"):
        read(tmp_path / "huge.png")


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("huge.toml", wakelab.Scene),
        ("huge.toml", wakelab.read_study),
        ("huge.obj", lambda path: pond(wakelab.Prop(shape=path))),
    ],
)
def test_too_large_a_file_is_refused_from_its_size(tmp_path, name, read):
    with (tmp_path / name).open("wb") as file:
        file.truncate(2**30)
    with pytest.raises(ValueError, match=f"{name} takes 1024 MiB, and is limited to 256 MiB"):
        read(tmp_path / name)


def test_a_scene_that_could_not_be_opened_again_is_not_saved(tmp_path, monkeypatch):
    scene = pond()
    monkeypatch.setattr(saving, "MAX_FILE_BYTES", 100)
    with pytest.raises(ValueError, match="with its embedded arrays"):
        scene.save(tmp_path / "look.toml")
    assert not list(tmp_path.iterdir())


@pytest.fixture
def texture(tmp_path):
    """The image file of gray.obj."""
    uv, image = [(0, 0), (1, 0), (0, 1)], PIL.Image.new("L", (2, 2))
    visual = trimesh.visual.TextureVisuals(uv, image=image)
    trimesh.Trimesh(np.eye(3), [(0, 1, 2)], visual=visual).export(tmp_path / "gray.obj")
    return next(tmp_path.glob("*.png"))


def test_a_mesh_that_loses_its_texture_says_why(tmp_path, texture):
    save_exr(texture, np.ones((2, 2, 3)), "RGB")
    with pytest.warns(UserWarning, match=f"without {texture.name}, which is not an image"):
        read_meshes(tmp_path / "gray.obj", "z")
    texture.unlink()
    with pytest.warns(UserWarning, match=f"without {texture.name}: FileNotFound"):
        read_meshes(tmp_path / "gray.obj", "z")


def test_a_mesh_s_16_bit_gray_texture_is_not_clipped(tmp_path, texture):
    save_png16(texture, np.full((2, 2, 1), 16384))
    (mesh,) = read_meshes(tmp_path / "gray.obj", "z")
    np.testing.assert_allclose(unit_values(mesh.albedo[..., :3]), 0.25, atol=0.004)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_read_and_write_images(tmp_path):
    def round_trip():
        wakelab.write_flow_map(tmp_path / "map.exr", np.ones((400, 400, 2)), overwrite=True)
        assert (wakelab.read_flow_map(tmp_path / "map.exr").velocity == 1).all()

    round_trip()
    child = multiprocessing.get_context("fork").Process(target=round_trip, daemon=True)
    child.start()
    child.join(20)
    assert child.exitcode == 0


@pytest.mark.parametrize("missing", [3, 2000])
@pytest.mark.parametrize("name", FORMATS)
def test_an_image_that_the_disk_cuts_short_is_an_error(tmp_path, name, missing):
    format, shares = FORMATS[name], np.random.default_rng(0).uniform(size=(40, 40, 3))
    format.write(path := tmp_path / f"map{format.suffix}", shares)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def write_with_too_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size - missing, limits[1]))
        try:
            format.write(path, shares)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    with pytest.raises(OSError, match="could not be written"):
        write_with_too_little_room()
