"""The pictures that a sweep keeps of a point, each as a suffix and a file's content."""

import io
import tempfile
from pathlib import Path

import numpy as np
import PIL.Image

from wakelab.formats.clip import save_clip
from wakelab.formats.picture import Image
from wakelab.scene.playback import play
from wakelab.scene.scene import Scene

CLIP_FPS = 30
FLOW_PICTURE_SIZE = 256
FLOW_PICTURE_SPEED = 1.0  # m/s at which a flow picture is nearly as bright as it gets.


def _jpeg(image: PIL.Image.Image) -> tuple[str, bytes]:
    encoded = io.BytesIO()
    image.save(encoded, "jpeg", quality=90)
    return ".jpg", encoded.getvalue()


def picture(scene: Scene) -> tuple[str, bytes]:
    return picture_of(scene.render())


def picture_of(frame: Image) -> tuple[str, bytes]:
    """The frame as a JPEG, because a PNG takes longer to encode than the frame takes to draw."""
    pixels = frame.pixels
    return _jpeg(PIL.Image.frombuffer("RGBX", pixels.shape[1::-1], pixels, "raw", "RGBX", 0, 1))


def flow_picture(scene: Scene) -> tuple[str, bytes]:
    """The flow from above, with +y up. Hue shows direction, and brightness shows speed."""
    flow = scene.flow
    offsets = (np.arange(FLOW_PICTURE_SIZE) + 0.5) * flow.extent / FLOW_PICTURE_SIZE
    u, v = flow.sample(np.stack(np.meshgrid(offsets, offsets[::-1]), -1) + flow.origin).T
    strength = np.sqrt(np.tanh(np.hypot(u, v) / FLOW_PICTURE_SPEED))
    hsv = np.stack([np.arctan2(v, u) / (2 * np.pi) % 1, 0.55 + 0.2 * strength, strength]).T
    bands = [PIL.Image.fromarray((band * 255).astype(np.uint8)) for band in np.moveaxis(hsv, -1, 0)]
    return _jpeg(PIL.Image.merge("HSV", bands).convert("RGB"))


def clip(scene: Scene, seconds: float) -> tuple[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clip.mp4")
        save_clip(path, play(scene, seconds, CLIP_FPS), CLIP_FPS)
        return path.suffix, path.read_bytes()
