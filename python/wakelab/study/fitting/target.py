"""What a fit aims at, and the size at which it draws the scene."""

import copy
import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from wakelab.bindings.parameters import parameter
from wakelab.formats.clip import frame_count
from wakelab.scene.scene import Scene
from wakelab.shaders.shader import KINDS, shaders_among
from wakelab.study.fitting.comparison import Comparison, frames_of
from wakelab.study.fitting.footage import MAX_FRAMES, Footage, Size, read_footage
from wakelab.study.part_keys import flattened
from wakelab.study.plan import Point, label
from wakelab.study.results import setting
from wakelab.study.setting_table import shaders_in
from wakelab.study.sweep import Study
from wakelab.study.variants import load_source, make_scene

CLIP_SECONDS = 4.0  # How much of a clip is compared, unless the caller says.
SHAPE_TOLERANCE = 0.02  # Aspect ratios that differ by less than this share count as the same.


class Target(NamedTuple):
    name: str
    comparison: Comparison
    drawn_size: Size


def caption(settings: Mapping[str, Any]) -> str:
    return ", ".join(setting(name, label(value)) for name, value in settings.items())


def _name_of(target: Any) -> str:
    if isinstance(target, Scene):
        return f"the scene {target.name}"
    if isinstance(target, Mapping):
        return caption(flattened(target)) or "itself"
    return Path(target).name if isinstance(target, str | Path) else "a target in memory"


def _names_a_scene(target: Any) -> bool:
    """Whether it is a scene file, or a word that could only be a built-in scene's name."""
    if not isinstance(target, str | Path):
        return False
    path = Path(target).expanduser()
    return path.suffix.lower() == ".toml" or (str(target).isidentifier() and not path.exists())


def local_scene(study: Study, changes: Point, device: str) -> Scene:
    """A study's one scene in this process, with the study's constants and then `changes`."""
    table, constants = study.plan.table, dict(study.plan.constants)
    description = study.scenes[constants.pop("scene")]
    chosen = table.resolved(description.parameters | constants | changes)
    shaders = shaders_among(map(chosen.get, KINDS))
    # A shader's parameters go with it, if `changes` put another in its place.
    stray = table.declared.keys() - {name for shader in shaders for name in shader.parameters}
    settings = {name: value for name, value in constants.items() if name not in stray} | changes
    return make_scene(
        description, table.resolved(settings), device=device, threads=study.method.threads
    )


def _scene_of(target: Any, study: Study, device: str, allow_shaders: bool) -> Scene | None:
    if isinstance(target, Scene):
        return copy.copy(target)  # It starts from the same moment, and the caller's stays as it is.
    if isinstance(target, Mapping):
        table = study.plan.table
        table = replace(table, shaders=(*table.shaders, *shaders_in([target])))
        changes = {name: table[name].validated(value) for name, value in flattened(target).items()}
        return local_scene(replace(study, plan=replace(study.plan, table=table)), changes, device)
    if _names_a_scene(target):
        description = load_source(target, allow_shaders)[1]
        return Scene(description, device=device, threads=study.method.threads)
    return None


def _film(scene: Scene, seconds: float | None) -> Footage:
    count, interval = (MAX_FRAMES, seconds / (MAX_FRAMES - 1)) if seconds else (1, 0.0)
    frames = list(frames_of(scene, scene.render(), count, interval))
    return Footage(frames, scene.get("image_size"), interval)


def _check_shape(drawn: Size, target: Size) -> None:
    """Refuses sizes of unlike shapes, beyond what rounding to whole pixels explains."""
    width = drawn[1] * target[0] / target[1]
    if abs(drawn[0] - width) > max(SHAPE_TOLERANCE * width, 1):
        raise ValueError(
            f"the target is {label(target)}, which is not the shape of the scene's {label(drawn)}: "
            f"crop it, or give an image_size such as {max(round(width), 1)}x{drawn[1]}"
        )


def _following(target: Size, own: Size) -> Size:
    """The target's size, made smaller if it is taller than the scene's own."""
    scale = min(own[1] / target[1], 1)
    return max(round(target[0] * scale), 1), round(target[1] * scale)


def open_target(
    target: Any,
    study: Study,
    *,
    distance: str,
    has_budget: bool,
    seconds: float | None,
    fps: float,
    device: str,
    allow_shaders: bool,
) -> Target:
    """Reads or draws a target. The scene takes its size, but not with an image_size or a budget."""
    if seconds is not None:
        frame_count(seconds, fps)
    (description,) = study.scenes.values()
    given = study.plan.values_of("image_size")
    usual = tuple(description.parameters.get("image_size", parameter("image_size").default))
    sizes, fixed = given or [usual], bool(given) or has_budget
    own = max(sizes, key=math.prod)
    if scene := _scene_of(target, study, device, allow_shaders):
        with scene:
            size = own if fixed else _following(scene.get("image_size"), own)
            scene.set(image_size=size)
            footage = _film(scene, seconds)
    else:
        footage = read_footage(target, seconds or CLIP_SECONDS, fps)
        if seconds and len(footage.frames) == 1:
            raise ValueError("clip_seconds needs a clip or a scene, and the target has one frame")
        size = own if fixed else _following(footage.size, own)
    for each in sizes if fixed else ():
        _check_shape(each, footage.size)
    return Target(_name_of(target), Comparison.of(footage, size, distance), size)
