"""The scene that a point's settings make of a study's scene."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from wakelab.bindings.parameters import parameters
from wakelab.formats import scene_file
from wakelab.scene.scene import Scene
from wakelab.schema.description import Description
from wakelab.shaders.shader import KINDS, shaders_among
from wakelab.study import provenance
from wakelab.study.part_keys import is_part_key, with_part_keys
from wakelab.study.plan import Point

SceneSource = str | Path | Scene


def load_source(source: SceneSource, allow_shaders: bool = False) -> tuple[str, Description]:
    """The name and description of a built-in scene, a scene file or a Scene."""
    return (
        (source.name, source.describe())
        if isinstance(source, Scene)
        else scene_file.load(source, allow_shaders=allow_shaders)
    )


def keywords_of(settings: Point, usual: Point) -> Point:
    """The settings that are keywords of a Scene whose own parameters are `usual`.

    A whole camera becomes its parameters, and those of a shader that is not in use are left out.
    """
    given = settings | settings.get("camera", {})
    in_use = shaders_among((usual | settings).get(kind) for kind in KINDS)
    declared = {name for shader in in_use for name in shader.parameters}
    return {
        name: value for name, value in given.items() if name in parameters() or name in declared
    }


def varied(description: Description, settings: Point) -> Description:
    """A scene with the time and the parts' keys that are among `settings`."""
    time = settings.get("time", description.time)
    return with_part_keys(description, settings).model_copy(update={"time": time})


def make_scene(description: Description, settings: Point, **keywords: Any) -> Scene:
    return Scene(
        varied(description, settings), **keywords_of(settings, description.parameters) | keywords
    )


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
