"""What a save does to the file that is already there."""

import resource
import signal
import stat
from contextlib import contextmanager

import numpy as np
import pytest
from stages import pond

import wakelab
from wakelab.formats.clip import save_clip
from wakelab.formats.saving import replacing

NOISE = np.random.default_rng(0).integers(0, 255, (96, 128, 4), np.uint8)
FIELD = np.random.default_rng(0).uniform(-1, 1, (64, 64, 2))


def write_flow_map(path):
    wakelab.write_flow_map(path, FIELD, size=(8, 8), overwrite=True)


WRITERS = {
    **{f"a.{suffix}": wakelab.Image(NOISE).save for suffix in ("jpg", "png", "bmp", "tiff")},
    "a.mp4": lambda path: save_clip(path, [wakelab.Image(NOISE)] * 2, 30),
    "a.toml": lambda path: pond().save(path),
    "flow.png": write_flow_map,
    "flow.exr": write_flow_map,
}


@contextmanager
def room_for(size):
    handler, limits = signal.getsignal(signal.SIGXFSZ), resource.getrlimit(resource.RLIMIT_FSIZE)
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("share", [0.5, 0.995])
def test_a_write_that_is_cut_short_fails_and_keeps_the_old_file(tmp_path, name, share):
    path = tmp_path / name
    WRITERS[name](path)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(OSError, match=r"."), room_for(int(share * len(before[path]))):
        WRITERS[name](path)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_keeps_its_mode_and_a_read_only_one_its_content(tmp_path, name):
    path = tmp_path / name
    path.write_text("old")
    path.chmod(0o440)
    with pytest.raises(PermissionError, match="read-only"):
        WRITERS[name](path)
    assert path.read_text() == "old"
    path.chmod(0o640)
    WRITERS[name](path)
    assert (stat.S_IMODE(path.stat().st_mode), path.stat().st_size > 3) == (0o640, True)


def test_the_draft_of_a_private_file_is_private_from_the_start(tmp_path):
    path = tmp_path / "private"
    path.touch(0o600)
    with replacing(path) as draft:
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600
