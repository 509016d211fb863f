"""Frames as an MP4 or a GIF."""

import subprocess
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

from imageio_ffmpeg import get_ffmpeg_exe

from wakelab.formats.picture import Image
from wakelab.formats.saving import replacing

# H.264 in 4:2:0, which every player takes, needs even sides. Players assume BT.709 for HD.
ENCODERS = {
    ".mp4": "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -c:v libx264 -crf 19 "
    "-preset fast -pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 "
    "-color_trc iec61966-2-1 -movflags +faststart",
    ".gif": "-vf split[a][b];[a]palettegen=stats_mode=single[p];"
    "[b][p]paletteuse=new=1:dither=bayer",
}


def frame_count(seconds: float, fps: float) -> int:
    if not (0 < seconds <= 3600 and 1 <= fps <= 240):
        raise ValueError(f"a clip takes up to 3600 seconds at 1 to 240 fps, not {seconds} at {fps}")
    return max(round(seconds * fps), 1)


def save_clip(path: str | Path, frames: Iterable[Image], fps: float) -> None:
    """Encodes frames as they come, in the format that the suffix names."""
    suffix = Path(path).suffix.lower()
    if suffix not in ENCODERS:
        raise ValueError(f"a clip must end in {' or '.join(ENCODERS)}, not {suffix!r}")
    remaining = iter(frames)
    first = next(remaining)
    height, width = first.pixels.shape[:2]
    source = f"-v error -y -f rawvideo -pix_fmt rgba -s {width}x{height} -r {fps} -i -"
    with replacing(path) as draft:
        command = [get_ffmpeg_exe(), *source.split(), *ENCODERS[suffix].split(), str(draft)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as ffmpeg:
            assert ffmpeg.stdin
            with suppress(BrokenPipeError):  # ffmpeg's own message says why.
                for frame in chain([first], remaining):
                    ffmpeg.stdin.write(frame.pixels.data)
            complaint = ffmpeg.communicate()[1].decode(errors="replace").strip()
        if ffmpeg.returncode:
            raise OSError(f"ffmpeg could not write {path}: {complaint}")
