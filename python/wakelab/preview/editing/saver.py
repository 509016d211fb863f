"""Saves looks under new names, and knows which edits have not been saved."""

import itertools
import math
import tempfile
from pathlib import Path
from typing import Any

from wakelab.formats.scene_writer import write_scene
from wakelab.preview.editing.look import Key, Look
from wakelab.preview.editing.sources import LOOK_SUFFIX
from wakelab.preview.editing.visit import Visit


def unused_name(stem: str, suffix: str, folder: str = ".") -> Path:
    names = (Path(folder, f"{stem}-{number}{suffix}") for number in itertools.count(1))
    return next(name for name in names if not name.exists()).absolute()


def _edits(look: Look) -> tuple[Any, ...]:
    """A saved look names a shader by its path, so a new text of one is no edit."""
    settings = {key: look.values[key] for key in look.changed if key != Key("wireframe")}
    paths = {key: shader.path for key, shader in look.shaders.items() if key in settings}
    return settings | paths, look.strokes


def _rounded(camera: dict[str, Any]) -> dict[str, Any]:
    """The camera, with just enough digits to keep its heading, even when it looks straight down."""
    position, target = camera["camera_position"], camera["camera_target"]
    digits = max(4 - math.floor(math.log10(math.dist(position[:2], target[:2]) or 1)), 3)
    return camera | {
        "camera_position": tuple(round(each, digits) for each in position),
        "camera_target": tuple(round(each, digits) for each in target),
        "orthographic_height": float(f"{camera['orthographic_height']:.5g}"),
    }


class Saver:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._saved = [_edits(visit.look), _edits(visit.look.unedited)]

    @property
    def has_unsaved_edits(self) -> bool:
        return _edits(self._visit.look) not in self._saved

    def save(self, folder: str = ".") -> Path:
        look, scene = self._visit.look, self._visit.scene
        values = look.description.parameters | _rounded(self._visit.staged.camera)
        update = {"parameters": values, "time": round(scene.time, 3)}
        path = unused_name(f"{scene.name}-look", LOOK_SUFFIX, folder)
        write_scene(look.description.model_copy(update=update), path, look.base)
        self._saved.append(_edits(look))
        return path

    def rescue(self) -> Path:
        """Saves at the last moment, in a temporary folder if the current one will not take it."""
        try:
            return self.save()
        except OSError:
            return self.save(tempfile.mkdtemp(prefix="wakelab-"))
