"""Scene files: TOML with parameters, textures and a table for each part."""

import tomllib
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Self

import tomli_w
from pydantic import AfterValidator, Field, ValidationError

from wakelab.content.textures import GENERATORS
from wakelab.fields import Model, Picture, UnknownNameError, explain
from wakelab.parts import KINDS, Lamp, Lanterns, Mover, Part, Prop, Scatter, Terrain, Water
from wakelab.table import parameter, unknown

FORMAT_VERSION = 1
_BUILT_IN = resources.files("wakelab") / "scenes"


def built_in_scenes() -> list[str]:
    return sorted(entry.name.removesuffix(".toml") for entry in _BUILT_IN.iterdir())


def _validate_parameters(values: dict[str, Any]) -> dict[str, Any]:
    return {name: parameter(name).validated(value) for name, value in values.items()}


def _validate_textures(textures: dict[str, Any]) -> dict[str, Any]:
    for name in textures.keys() - GENERATORS:
        raise UnknownNameError(unknown("texture", name, GENERATORS))
    return textures


class Description(Model):
    """Everything that a scene file holds. Parts are built kind by kind, in this order."""

    version: int = FORMAT_VERSION
    time: float = 0.0
    parameters: Annotated[dict[str, Any], AfterValidator(_validate_parameters)] = Field({})
    textures: Annotated[dict[str, Picture], AfterValidator(_validate_textures)] = Field({})
    water: tuple[Water, ...] = ()
    terrain: tuple[Terrain, ...] = ()
    prop: tuple[Prop, ...] = ()
    scatter: tuple[Scatter, ...] = ()
    lamp: tuple[Lamp, ...] = ()
    lanterns: tuple[Lanterns, ...] = ()
    mover: tuple[Mover, ...] = ()

    @property
    def parts(self) -> tuple[Part, ...]:
        return tuple(part for kind in KINDS for part in getattr(self, kind))

    def with_parts(self, parts: tuple[Part, ...]) -> Self:
        kinds = {name: tuple(p for p in parts if isinstance(p, kind)) for name, kind in KINDS.items()}
        return self.model_copy(update=kinds)

    def to_toml(self, folder: Path | None = None) -> str:
        """Paths are relative to `folder`, or absolute without one."""
        document = self.model_dump(mode="json", exclude_none=True, context=folder)
        return tomli_w.dumps({key: value for key, value in document.items() if value not in ([], {})})


def parse(text: str, name: str, folder: Path | None = None) -> Description:
    """`name` says in messages where the text came from."""
    try:
        document = tomllib.loads(text)
        version = document.get("version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise ValueError(f"it has format version {version}, which needs a later wakelab")
        return Description.model_validate(document, context=folder)
    except ValidationError as error:
        raise ValueError(f"{name}: {explain(error)}") from None
    except (ValueError, TypeError) as error:
        raise ValueError(f"{name}: {error}") from None


def read(source: str | Path) -> Description:
    """A built-in scene by name, or a file."""
    if source in built_in_scenes():
        return parse((_BUILT_IN / f"{source}.toml").read_text(encoding="utf-8"), str(source))
    path = Path(source).expanduser()
    if not path.suffix and not path.is_file():
        raise ValueError(unknown("scene", str(source), built_in_scenes()))
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text: {error}") from None
    return parse(text, str(path), path.parent)
