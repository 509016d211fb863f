"""What a fit makes of pictures, clips and scenes as users have them."""

import json

import numpy as np
import OpenImageIO
import PIL.Image
import pytest
from PIL import ImageCms
from stages import SMALL, pond

import wakelab
from wakelab.formats.clip import save_clip
from wakelab.scene.playback import play

SIZE = (64, 36)
RIGHT = {"exposure": 1.4}


def water(**settings):
    return pond(**{"image_size": SIZE} | settings)


def distances(target, scene=None, **keywords):
    """The distances from a target of the right exposure, and of a slightly wrong one."""
    keywords = {"exposure": [1.4, 1.6], "timing": False, "progress": False} | keywords
    results = wakelab.fit(scene or water(), target=target, **keywords)
    return results.distance.sortby(results.exposure).values


def drawn_size(target, **keywords):
    results = wakelab.fit(water(), target=target, exposure=[1, 2], progress=False, **keywords)
    return wakelab.scene_at(results, sample=0).get("image_size")


@pytest.fixture(scope="module")
def picture():
    return water(**RIGHT).render()


@pytest.fixture(scope="module")
def rgb(picture):
    return PIL.Image.fromarray(picture.pixels).convert("RGB")


def write(path, array):
    spec = OpenImageIO.ImageSpec(*array.shape[1::-1], array.shape[2], str(array.dtype))
    file = OpenImageIO.ImageOutput.create(str(path))
    assert file.open(str(path), spec)
    assert file.write_image(np.ascontiguousarray(array))
    file.close()
    return path


def test_every_lossless_form_of_a_picture_matches_exactly(picture, rgb, tmp_path):
    array = np.asarray(rgb)
    picture.save(tmp_path / "a b=c.PNG")
    exif = PIL.Image.Exif()
    exif[0x0112] = 6  # The camera was turned, so a viewer turns the picture back.
    rgb.transpose(PIL.Image.Transpose.ROTATE_90).save(tmp_path / "turned.png", exif=exif)
    deep = write(tmp_path / "deep.png", array.astype(np.uint16) * 257)
    files = [str(tmp_path / "a b=c.PNG"), tmp_path / "turned.png", deep]
    for target in (picture, rgb, array, array / 255, array.tolist(), [picture], *files):
        right, wrong = distances(target)
        assert (right, wrong > 0.05) == (0, True)


def test_a_larger_jpeg_that_was_turned_is_still_nearest_to_its_own_settings(tmp_path):
    large = PIL.Image.fromarray(water(image_size=(192, 108), **RIGHT).render().pixels)
    exif = PIL.Image.Exif()
    exif[0x0112] = 3
    large.convert("RGB").rotate(180).save(tmp_path / "photo.jpg", exif=exif)
    right, wrong = distances(tmp_path / "photo.jpg")
    assert right < wrong
    assert right < 0.15  # Upside down, it would be over 0.5.


def test_a_color_profile_is_applied(rgb, tmp_path):
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    red, blue = profile.index(b"rXYZ"), profile.index(b"bXYZ")
    profile[red], profile[blue] = profile[blue], profile[red]  # Its red is sRGB's blue.
    PIL.Image.merge("RGB", rgb.split()[::-1]).save(tmp_path / "p.png", icc_profile=bytes(profile))
    right, wrong = distances(tmp_path / "p.png")
    assert right < 0.1 * wrong


def test_transparent_parts_do_not_count(picture):
    masked = picture.pixels.copy()
    masked[:, :32] = (255, 0, 255, 0)
    right, wrong = distances(masked)
    assert right == 0
    assert wrong == pytest.approx(distances(picture)[1], rel=0.25)


def test_a_gray_picture_is_compared_in_gray(rgb):
    right, wrong = distances(rgb.convert("L", (0.2126, 0.7152, 0.0722, 0)))
    assert right < 0.2 * wrong


def test_the_scene_takes_the_target_s_shape_and_is_never_drawn_larger():
    square = water(image_size=(24, 24), **RIGHT).render()
    assert distances(square)[0] == 0
    assert drawn_size(square, timing=False) == (24, 24)
    assert drawn_size(np.ones((360, 480, 3)), timing=False) == (48, 36)


def test_a_budget_keeps_the_scene_s_own_size():
    assert drawn_size(water(image_size=(32, 18)), budget_ms=1000) == SIZE
    with pytest.raises(ValueError, match=r"24x24, which is not the shape .* such as 36x36"):
        drawn_size(np.ones((24, 24, 3)), budget_ms=1000)


def test_the_size_can_be_a_choice(picture):
    results = wakelab.fit(
        water(**RIGHT), target=picture, image_size=[(32, 18), SIZE], timing=False, progress=False
    )
    assert wakelab.best(results).image_size == "64x36"


def test_a_scene_is_a_target_by_itself_by_its_file_and_by_its_name(tmp_path):
    target = water(image_size=(128, 72), **RIGHT)
    target.save(tmp_path / "look.toml")
    assert distances(target)[0] == distances(tmp_path / "look.toml")[0] == 0
    assert distances(target, clip_seconds=0.5)[0] == 0
    assert (target.time, target.get("image_size")) == (0, (128, 72))
    own = wakelab.Scene("reef", **SMALL).get("exposure")
    assert distances("reef", "reef", exposure=[own, own + 1], image_size=(32, 18))[0] == 0


@pytest.mark.parametrize("name", ["frames", "list", "clip.mp4", "clip.gif"])
def test_a_clip_shows_a_setting_that_its_first_frame_does_not(name, tmp_path):
    frames, target = list(play(water(swell_amplitude=0.6, swell_period=2), 1, 20)), tmp_path / name
    if name == "frames":
        for index, frame in enumerate(frames):
            frame.save(target / f"frame{index}.png")
    elif name == "list":
        target = frames
    else:
        save_clip(target, frames, 20)
    keywords = {"swell_period": [1.5, 2, 3], "timing": False, "progress": False, "fps": 20}
    results = wakelab.fit(water(swell_amplitude=0.6), target=target, **keywords)
    assert wakelab.best(results).swell_period == 2
    assert "." in name or wakelab.best(results).distance < 1e-3
    with np.load(f"{results.folder}/{json.loads(results.fit)['illustration']}") as stored:
        assert stored["time"] == pytest.approx([0, 0.2, 0.4, 0.6, 0.8])
    still = wakelab.fit(water(swell_amplitude=0.6), target=frames[0], **keywords)
    assert "no_difference" in [each.kind for each in wakelab.findings(still)]


def test_the_padding_of_an_mp4_with_odd_sides_is_dropped(tmp_path):
    save_clip(tmp_path / "odd.mp4", play(water(image_size=(47, 27)), 0.1, 20), 20)
    assert drawn_size(tmp_path / "odd.mp4", timing=False) == (47, 27)


def test_other_waves_are_matched_by_their_texture_where_flip_would_flatten_them():
    settings = {"image_size": (128, 72), "normal_scale": 0}
    target = water(wave_seed=7, wave_height=0.4, **settings).render()
    keywords = {"wave_height": [0, 0.1, 0.4, 1], "timing": False, "progress": False}
    found = {
        distance: wakelab.fit(water(**settings), target=target, distance=distance, **keywords)
        for distance in ("flip", "texture")
    }
    assert wakelab.best(found["flip"]).wave_height < 0.4
    assert wakelab.best(found["texture"]).wave_height == 0.4


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("missing.png", "there is no target at missing.png"),
        ("lagon", "lagoon"),
        ("text.png", "text.png cannot be read as an image"),
        ("text.mp4", "text.mp4 cannot be read as a clip"),
        ("linear.exr", "holds linear light"),
        ("empty", "holds no images"),
        ([], "has no frames"),
        (None, r"must be \(height, width\)"),
        (np.zeros((4, 4, 2)), r"of the shape \(4, 4, 2\)"),
        (np.full((4, 4, 3), 255.0), "floats from 0 to 1"),
        (np.full((4, 4, 3), np.nan), "floats from 0 to 1"),
        (np.zeros((4, 4, 4)), "wholly transparent"),
        ([np.ones((4, 4, 3)), np.ones((4, 6, 3))], "of one size, not 4x4 and 6x4"),
        ({"exposur": 2}, "did you mean 'exposure'"),
    ],
)
def test_a_bad_target_is_named(target, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("text.png", "text.mp4"):
        (tmp_path / name).write_text("not a picture")
    (tmp_path / "empty").mkdir()
    write(tmp_path / "linear.exr", np.ones((4, 4, 3), np.float32))
    with pytest.raises((ValueError, TypeError, FileNotFoundError), match=message):
        distances(target)
