"""The frames of a clip's file, decoded by ffmpeg."""

import itertools
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from imageio_ffmpeg import get_ffmpeg_exe
from numpy.typing import NDArray

CLIP_SUFFIXES = (".mp4", ".gif", ".mov", ".m4v", ".mkv", ".webm", ".avi")
MAX_FPS = 240
MAX_PADDING_LEVEL = 32  # Of 255. Compression bleeds some of the picture into black padding.


def _command(path: Path, output: str) -> list[str]:
    # Only these containers are read, so that a playlist in disguise cannot name other files.
    options = "-v error -nostdin -format_whitelist mov,gif,matroska,avi -i"
    return [get_ffmpeg_exe(), *options.split(), f"file:{path}", *output.split(), "-"]


def _size_and_rate(path: Path) -> tuple[int, int, float]:
    """Reads them from the header of one decoded frame, which has already been turned upright."""
    first_frame = _command(path, "-frames:v 1 -pix_fmt gray -f yuv4mpegpipe")
    done = subprocess.run(first_frame, capture_output=True, check=False)
    if not (header := re.match(rb"YUV4MPEG2 W(\d+) H(\d+) F(\d+):(\d+)", done.stdout)):
        raise ValueError(
            f"{path} cannot be read as a clip: it is damaged, has no video, or is none of "
            + ", ".join(CLIP_SUFFIXES)
        )
    width, height, frames, seconds = map(int, header.groups())
    return width, height, min(frames / seconds, MAX_FPS)


def _ends_in_black(lines: NDArray[np.uint8]) -> bool:
    """Whether the last row is black, and the one before it is far brighter."""
    before, last = lines[-2:, :, :3].mean(axis=(1, 2)) if len(lines) > 1 else (0, 0)
    return bool(last < min(MAX_PADDING_LEVEL, before / 3))


def _unpadded(frames: Iterator[NDArray[np.uint8]]) -> Iterator[NDArray[np.uint8]]:
    """Drops the black row or column that gives an MP4 even sides, as in wakelab's own clips."""
    for first in itertools.islice(frames, 1):
        rows, columns = (
            len(lines) - _ends_in_black(lines) for lines in (first, first.swapaxes(0, 1))
        )
        yield from (frame[:rows, :columns] for frame in itertools.chain([first], frames))


@contextmanager
def decoding(path: Path, seconds: float) -> Iterator[tuple[Iterator[NDArray[np.uint8]], float]]:
    """The RGBA frames of a clip's first `seconds`, as they come, and their rate."""
    width, height, fps = _size_and_rate(path)
    # A constant rate evens out a screen recording, whose frames come at uneven times.
    exact_colors = "-sws_flags bicubic+accurate_rnd+full_chroma_int -pix_fmt rgba"
    command = _command(path, f"-t {seconds:f} -vf fps={fps} {exact_colors} -f rawvideo")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as ffmpeg:
        stream = ffmpeg.stdout
        assert stream
        chunks = iter(lambda: stream.read(4 * width * height), b"")
        frames = (np.frombuffer(chunk, np.uint8).reshape(height, width, 4) for chunk in chunks)
        yield _unpadded(frames), fps
