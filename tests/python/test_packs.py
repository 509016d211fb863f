"""Packs, opened by the C library alone."""

import os
import struct
import zlib
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import trimesh
from packed import Loaded, every_kind_of_part, pack_bytes
from stages import SMALL, pond

import wakelab
from wakelab.bindings.library import ffi, lib
from wakelab.command.main import main

SAMPLE = (Path(__file__).parents[1] / "samples/scene-1.wakepack").read_bytes()


def assert_draw_alike(loaded, scene):
    for seconds in (0, 0.26):
        loaded.step(seconds)
        scene.step(seconds)
        np.testing.assert_array_equal(loaded.image(), np.asarray(scene.render()))
        np.testing.assert_array_equal(loaded.color_and_depth(), np.dstack(scene.color_and_depth()))


def sealed(pack):
    """With the size and the checksum that its bytes should have."""
    start = pack[:16] + struct.pack("<Q", len(pack)) + pack[24:-8]
    return start + struct.pack("<Q", zlib.crc32(start))


def with_value(pack, name, *values):
    """With another value for one of the scene's parameters."""
    at = pack.index(struct.pack("<Q", len(name) + 1) + name.encode() + b"\0")
    at += 8 + (len(name) + 8) // 8 * 8 + 8
    return sealed(
        pack[:at] + struct.pack(f"<{len(values)}d", *values) + pack[at + 8 * len(values) :]
    )


@pytest.mark.parametrize("name", ["lagoon", "forest", "reef", "ocean", "river"])
def test_a_built_in_scene_draws_the_same_from_its_pack(name, tmp_path):
    scene = wakelab.Scene(name, device="cpu", **SMALL | {"image_size": (160, 90), "settle_time": 1})
    scene.pack(tmp_path / "it")
    assert_draw_alike(Loaded(tmp_path / "it"), scene)


def test_every_kind_of_part_draws_the_same_from_its_pack(device, tmp_path):
    picture = PIL.Image.fromarray(np.random.default_rng(1).integers(0, 256, (8, 8, 3), np.uint8))
    box = trimesh.creation.box()
    box.visual = trimesh.visual.TextureVisuals(uv=box.vertices[:, :2], image=picture)
    box.export(tmp_path / "box.glb")
    scene = every_kind_of_part(device)
    scene.add(wakelab.Prop(shape=tmp_path / "box.glb", position=(-1, 0, 1)))
    scene.settle()
    pack = pack_bytes(scene)
    loaded = Loaded(pack, device=device)
    assert pack_bytes(loaded) == pack
    assert_draw_alike(loaded, scene)
    assert len(np.unique(loaded.image().reshape(-1, 4), axis=0)) > 300


def test_a_scene_that_has_been_played_with_is_packed_as_it_would_settle(tmp_path):
    scene = every_kind_of_part()
    scene.step(1.5)
    scene.steer(-3, 40)
    scene.set(water=1, lighting="phong")
    scene.flow.set(decay=0.1)
    scene.pack(tmp_path / "it")
    assert_draw_alike(Loaded(tmp_path / "it"), wakelab.Scene(scene.describe(), device="cpu"))


def test_a_pack_holds_the_bed_and_the_exact_values_that_were_given():
    homes = np.array([[1.5 - 1e-12, 0, 0], [1e6 + 0.01, 0.3, 0]])
    scene = pond(wakelab.Water(), wakelab.Terrain(heightmap=np.eye(3)), wakelab.Debris(homes=homes))
    pack, points = pack_bytes(scene), np.random.default_rng(0).uniform(-60, 60, (20, 2))
    assert homes.tobytes() in pack
    np.testing.assert_array_equal(Loaded(pack).bed_at(points), scene.bed_at(points))


def test_settings_at_load_take_the_place_of_the_pack_s_but_not_of_a_body_s_own():
    changes = {"image_size": (21, 34), "flow_resolution": 40, "lighting": "matte", "roughness": 0.9}
    scene = every_kind_of_part()
    loaded = Loaded(pack_bytes(scene), **changes)
    assert (loaded.get("roughness", 0)[0], loaded.get("roughness", 1)[0]) == (0.9, 0.3)
    assert_draw_alike(loaded, every_kind_of_part(**changes))
    with pytest.raises(ValueError, match="camera_target must not be at camera_position"):
        Loaded(SAMPLE, camera_position=(0, 0, 0))


def test_a_parameter_that_a_pack_lacks_keeps_its_default():
    first = 8 + 8 + 8 + 24  # "decay", with no choice.
    (count,) = struct.unpack_from("<Q", SAMPLE, 24)
    older = with_value(SAMPLE, "decay", 7)
    assert Loaded(older).get("decay")[0] == 7
    older = sealed(older[:24] + struct.pack("<Q", count - 1) + older[32 + first :])
    assert Loaded(older).get("decay")[0] == wakelab.parameters()["decay"].default


def test_a_pack_need_not_be_aligned():
    np.testing.assert_array_equal(
        Loaded(memoryview(b"." + SAMPLE)[1:]).image(), Loaded(SAMPLE).image()
    )


def test_a_pack_that_is_cut_short_anywhere_is_refused():
    for size in (*range(8, 64), *range(64, len(SAMPLE), 97)):
        with pytest.raises(ValueError, match="cut short"):
            Loaded(SAMPLE[:size])
        if size >= 32:
            with pytest.raises(ValueError, match="damaged at byte"):
                Loaded(sealed(SAMPLE[:size]))


def test_a_pack_with_any_bit_changed_is_refused():
    for at in (*range(24), *range(24, len(SAMPLE), 61), *range(len(SAMPLE) - 8, len(SAMPLE))):
        altered = bytearray(SAMPLE)
        altered[at] ^= 1 << at % 8
        cause = ["not a pack", "has format", "should have", "checksum"][min(at // 8, 3)]
        with pytest.raises(ValueError, match=cause):
            Loaded(altered)


@pytest.mark.parametrize(
    ("pack", "message"),
    [
        (b"", "not a pack"),
        (SAMPLE + b"\n", "too long"),
        (sealed(SAMPLE + bytes(8)), "more after the last field"),
        (
            sealed(SAMPLE[:8] + b"\x63" + SAMPLE[9:]),
            r"has format 99, and wakelab .* reads formats 1 to \d",
        ),
        (sealed(SAMPLE[:8] + b"\2" + SAMPLE[9:]), "the pack is damaged at byte"),
        (sealed(SAMPLE[:-400] + bytes(8)), "a field runs past the end"),
        (sealed(SAMPLE[:24] + struct.pack("<q", 2**40) + SAMPLE[32:]), "out of range"),
        (sealed(SAMPLE.replace(b"decay\0", b"decays", 1)), "a name has no end"),
        (sealed(SAMPLE.replace(b"decay\0", b"de\nay\0", 1)), "not plain text"),
        (with_value(SAMPLE, "blur", np.nan), "blur must be from"),
        (with_value(SAMPLE, "flow_resolution", 16384), "memory_limit is 4e"),
        (with_value(SAMPLE, "image_size", 8192, 8192), "memory_limit is 4e"),
        (with_value(with_value(SAMPLE, "flow_resolution", 2048), "settle_time", 600), "work_limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_or_greedy_pack_is_refused_with_its_cause(pack, message):
    with pytest.raises(ValueError, match=message):
        Loaded(pack)


def test_the_limits_are_the_caller_s_and_apply_after_the_settings():
    greedy = with_value(SAMPLE, "flow_resolution", 16384)
    assert Loaded(greedy, flow_resolution=16).get("flow_resolution")[0] == 16
    for limit in ("memory_limit", "work_limit"):
        with pytest.raises(ValueError, match=f"{limit} is 100"):
            Loaded(SAMPLE, **{limit: 100})
        with pytest.raises(ValueError, match=f"{limit} must be from 0"):
            Loaded(SAMPLE, **{limit: np.nan})


def test_copies_of_a_mesh_count_against_the_memory_limit():
    scene = pond(wakelab.Water(), wakelab.Scatter(shape="palm", count=2000))
    pack = pack_bytes(scene)
    with pytest.raises(ValueError, match="for its parts, and memory_limit"):
        Loaded(pack, memory_limit=20 * len(pack))


def test_a_file_that_cannot_be_read_is_named(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "short").write_bytes(SAMPLE[:-1])
    for name, error, cause in [
        ("missing", OSError, "No such file"),
        ("pipe", OSError, "it is not a regular file"),
        ("short", ValueError, "the pack is cut short"),
    ]:
        with pytest.raises(error, match=f"{name}: {cause}"):
            Loaded(tmp_path / name)


def test_too_little_room_for_a_pack_is_refused():
    room, size = ffi.new("char[100]"), ffi.new("size_t *")
    with pytest.raises(ValueError, match=r"needs a capacity of \d+ bytes, not 100"):
        Loaded(SAMPLE).handle.call(lib.wake_scene_pack, room, len(room), size)
    assert not any(ffi.buffer(room)[:])


def test_the_command_writes_a_pack_and_keeps_one_that_exists(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pond().save("pond.toml")
    command = ["export", "pond.toml", "--pack", "--time", "3", "--decay"]
    assert main([*command, "2"]) == 0
    assert main([*command, "5"]) == 1
    assert "give --overwrite" in capsys.readouterr().err
    loaded = Loaded(tmp_path / "pond.wakepack")
    assert (loaded.get("decay")[0], loaded.time) == (2, 3)
    assert main([*command, "5", "--overwrite"]) == 0
    assert Loaded(tmp_path / "pond.wakepack").get("decay")[0] == 5
    assert main([*command, "5", "--overwrite", "--preset", "unity"]) == 1
    assert "--pack takes no --preset" in capsys.readouterr().err
    assert sorted(file.name for file in tmp_path.iterdir()) == ["pond.toml", "pond.wakepack"]
