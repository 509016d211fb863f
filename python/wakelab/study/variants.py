"""The scene that a point's settings make of a study's scene."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from wakelab.formats import scene_file
from wakelab.scene.scene import Scene
from wakelab.schema.description import Description
from wakelab.study import provenance
from wakelab.study.part_keys import is_part_key, with_part_keys
from wakelab.study.plan import Point

SceneSource = str | Path | Scene


def load_source(source: SceneSource) -> tuple[str, Description]:
    """The name and description of a built-in scene, a scene file or a Scene."""
    return (
        (source.name, source.describe()) if isinstance(source, Scene) else scene_file.load(source)
    )


def keywords_of(settings: Point) -> Point:
    """The settings that are keywords of a Scene, with a whole camera as its parameters."""
    given = settings | settings.get("camera", {})
    others = ("time", "camera", "name")
    return {k: v for k, v in given.items() if k not in others and not is_part_key(k)}


def varied(description: Description, settings: Point) -> Description:
    """A scene with the time and the parts' keys that are among `settings`."""
    time = settings.get("time", description.time)
    return with_part_keys(description, settings).model_copy(update={"time": time})


def make_scene(description: Description, settings: Point, **keywords: Any) -> Scene:
    return Scene(varied(description, settings), **keywords_of(settings) | keywords)


def _files_among(points: Iterable[Point]) -> Iterator[tuple[str, str]]:
    for point in points:
        for name, value in point.items():
            if is_part_key(name) and isinstance(value, str) and Path(value).is_absolute():
                yield name, value


def file_digests(description: Description, points: Iterable[Point]) -> dict[str, str]:
    """A digest of each file that is the value of a part's key, by that key and its path."""
    return {
        f"{name} {path}": provenance.files_digest(with_part_keys(description, {name: path}))
        for name, path in dict.fromkeys(_files_among(points))
    }
