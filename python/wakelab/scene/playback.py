"""A scene's frames over time."""

from collections.abc import Iterator

from wakelab.formats.clip import frame_count
from wakelab.formats.picture import Image
from wakelab.scene.scene import Scene


def play(scene: Scene, seconds: float, fps: float) -> Iterator[Image]:
    """Yields the frames of a clip, stepping the scene and its camera path after each."""
    for _ in range(frame_count(seconds, fps)):
        yield scene.render()
        scene.step(1 / fps)
        scene.follow_camera_path()
