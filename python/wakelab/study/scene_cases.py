"""The benchmark's cases for a user's scene. They have no stored output to be checked against."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from wakelab.bindings.parameters import parameters
from wakelab.schema.description import Description
from wakelab.study import provenance
from wakelab.study.suite import IMAGE_SIZES, LIGHT_COUNTS, Bench, Case


def _defaults() -> dict[str, Any]:
    return {name: row.default for name, row in parameters().items()}


def scene_cases(scene: Description) -> Iterator[Case]:
    """The scene as it is, at each of the suite's sizes, and with more and more of its lamps."""
    values = _defaults() | scene.parameters
    own = {name: values[name] for name in ("image_size", "lighting", "light_count")}
    changes: dict[str, dict[str, Any]] = {"frame/own": {}}
    changes |= {f"frame/{name}": {"image_size": size} for name, size in IMAGE_SIZES.items()}
    if scene.lamp_count and any("lighting" not in body.overrides for body in scene.water):
        changes |= {
            f"lights/{lighting}/{count}": {"lighting": lighting, "light_count": count}
            for lighting in ("sparkle", "forward")
            for count in sorted({min(count, scene.lamp_count) for count in LIGHT_COUNTS})
        }
    for name, change in changes.items():
        yield Case(name, partial(Bench.own_frame, scene=scene, **own | change), own | change)


def work_digest(scene: Description) -> str:
    """Equal for a file and for the Scene made from it, which spells out every parameter."""
    defaults, moved = _defaults(), scene.camera_path.names if scene.camera_path else ()
    declared = {
        name: row.default for each in scene.shaders for name, row in each.parameters.items()
    }
    given = {
        name: value
        for name, value in scene.parameters.items()
        if value != (defaults | declared).get(name) and name not in moved
    }
    return provenance.scene_digest(scene.model_copy(update={"parameters": given}))
