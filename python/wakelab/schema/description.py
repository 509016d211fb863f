"""All that a scene is made of, as one validated record."""

from collections.abc import Container
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args, get_origin

import tomli_w
from pydantic import AfterValidator, ConfigDict, Field, ValidationError

from wakelab.bindings.library import lib, text
from wakelab.bindings.parameters import unknown
from wakelab.schema.boundaries import Current, Obstacles
from wakelab.schema.camera_path import CameraPath
from wakelab.schema.parts import Lamp, Lanterns, Mover, Part, Prop, Scatter, Terrain, Water
from wakelab.schema.riders import Debris, Fish, Plants, Silt, Spray
from wakelab.schema.shallows import Shallows
from wakelab.schema.values import (
    Images,
    Model,
    Positive,
    PresetName,
    Setting,
    TextureSource,
    UnknownNameError,
    explain,
)
from wakelab.shaders.choices import validated
from wakelab.shaders.shader import Shader, shaders_among

FORMAT_VERSION = 2  # Of scene files.
TEXTURES = tuple(text(lib.wake_texture_names()).split())

Count = Annotated[int, Field(ge=1)]


class FlipbookFile(Model):
    """A scene's own waves. What is not given comes from the sidecar.

    `grid` is an atlas's (columns, rows), of which the first `frames` are used. `tile` is in meters
    and `period` in seconds. With `heights` of "slopes", blue is ignored, as for normal maps.
    """

    model_config = ConfigDict(title="flipbook")

    image: Images
    preset: PresetName | None = None
    grid: tuple[Count, Count] | None = None
    frames: Count | None = None
    tile: Positive | None = None
    period: Positive | None = None
    heights: Literal["blue", "slopes"] = "blue"


def _validate_textures(textures: dict[str, Any]) -> dict[str, Any]:
    for name in textures.keys() - TEXTURES:
        raise UnknownNameError(unknown("texture", name, TEXTURES))
    return textures


class Description(Model):
    """Everything that a scene file holds. Parts are built kind by kind, in this order."""

    model_config = ConfigDict(title="scene")

    version: int = FORMAT_VERSION
    time: float = 0.0
    parameters: Annotated[dict[str, Setting], AfterValidator(validated)] = {}
    textures: Annotated[dict[str, TextureSource], AfterValidator(_validate_textures)] = {}
    flipbook: FlipbookFile | None = None
    camera_path: CameraPath | None = None
    current: Current | None = None
    obstacles: Obstacles | None = None
    water: tuple[Water, ...] = ()
    terrain: tuple[Terrain, ...] = ()
    prop: tuple[Prop, ...] = ()
    scatter: tuple[Scatter, ...] = ()
    shallows: tuple[Shallows, ...] = ()
    lamp: tuple[Lamp, ...] = ()
    lanterns: tuple[Lanterns, ...] = ()
    mover: tuple[Mover, ...] = ()
    debris: tuple[Debris, ...] = ()
    silt: tuple[Silt, ...] = ()
    fish: tuple[Fish, ...] = ()
    plants: tuple[Plants, ...] = ()
    spray: tuple[Spray, ...] = ()

    @property
    def parts(self) -> tuple[Part, ...]:
        return tuple(part for kind in KINDS for part in getattr(self, kind))

    @property
    def shaders(self) -> list[Shader]:
        """The users' shaders that the scene and its water bodies name."""
        tables = self.parameters, *(body.overrides for body in self.water)
        return shaders_among(value for table in tables for value in table.values())

    @property
    def lamp_count(self) -> int:
        return len(self.lamp) + sum(lanterns.count for lanterns in self.lanterns)

    def with_parts(self, parts: tuple[Part, ...]) -> Self:
        check_parts(parts)
        kinds = {name: tuple(p for p in parts if type(p) is kind) for name, kind in KINDS.items()}
        return self.model_copy(update=kinds)

    def holding_camera(self, names: Container[str]) -> Self:
        """A copy whose camera path leaves these parameters alone."""
        path = self.camera_path and self.camera_path.without(names)
        return self.model_copy(update={"camera_path": path})

    def to_toml(self, folder: Path | None = None) -> str:
        """The description as TOML. Paths are relative to `folder`, or absolute without one."""
        document = self.model_dump(mode="json", exclude_none=True, context=folder)
        return tomli_w.dumps(
            {key: value for key, value in document.items() if value not in ([], {})}
        )


# Each kind of part, by its key.
KINDS: dict[str, type[Part]] = {
    key: get_args(field.annotation)[0]
    for key, field in Description.model_fields.items()
    if get_origin(field.annotation) is tuple
}


def check_parts(parts: tuple[Part, ...]) -> None:
    for stranger in set(map(type, parts)) - set(KINDS.values()):
        names = ", ".join(kind.__name__ for kind in KINDS.values())
        raise TypeError(f"a part must be one of {names}, not a {stranger.__name__}")


def checked(**keys: Any) -> Description:
    """Validates just these keys as a Description. An error is one line, as it is for a file."""
    try:
        return Description(**keys)
    except ValidationError as error:
        raise ValueError(explain(error)) from None
