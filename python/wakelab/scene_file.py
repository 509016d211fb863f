"""Scene files: TOML with parameters, textures and a table for each part."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Self

import tomli_w
from pydantic import AfterValidator, ValidationError

from wakelab.content.textures import GENERATORS
from wakelab.fields import Model, Picture, UnknownNameError, explain
from wakelab.parts import KINDS, Lamp, Lanterns, Mover, Part, Prop, Scatter, Terrain, Water
from wakelab.table import parameter, parameters, unknown

FORMAT_VERSION = 1
_BUILT_IN = Path(__file__).parent / "scenes"


def built_in_scenes() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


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
    parameters: Annotated[dict[str, Any], AfterValidator(_validate_parameters)] = {}
    textures: Annotated[dict[str, Picture], AfterValidator(_validate_textures)] = {}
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
        for stranger in set(map(type, parts)) - set(KINDS.values()):
            names = ", ".join(kind.__name__ for kind in KINDS.values())
            raise TypeError(f"a part must be one of {names}, not a {stranger.__name__}")
        kinds = {name: tuple(p for p in parts if type(p) is kind) for name, kind in KINDS.items()}
        return self.model_copy(update=kinds)

    def files(self) -> list[Path]:
        """Those that it names."""
        values = [*self.textures.values(), *(value for part in self.parts for _, value in part)]
        return [value for value in values if isinstance(value, Path)]

    def to_toml(self, folder: Path | None = None) -> str:
        """Paths are relative to `folder`, or absolute without one."""
        document = self.model_dump(mode="json", exclude_none=True, context=folder)
        return tomli_w.dumps(
            {key: value for key, value in document.items() if value not in ([], {})}
        )


def parse(document: dict[str, Any], name: str, folder: Path | None = None) -> Description:
    """`name` says in messages where the document came from."""
    try:
        if not document:
            raise ValueError("it is empty")
        version = document.get("version")
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise ValueError(f"it has format version {version}, which needs a later wakelab")
        for key, value in document.items():
            if key in parameters():
                raise ValueError(f"{key!r} belongs under [parameters]")
            if key in KINDS and isinstance(value, dict):
                raise ValueError(f"write [[{key}]], because a scene can have several")
        return Description.model_validate(document, context=folder)
    except ValidationError as error:
        raise ValueError(f"{name}: {explain(error)}") from None
    except (ValueError, TypeError) as error:
        raise ValueError(f"{name}: {error}") from None


def load(source: str | Path | Description | None) -> tuple[str, Description]:
    """The name and description of whatever a Scene can be made from."""
    if isinstance(source, str | Path):
        return Path(source).stem, read(source)
    if source is None or isinstance(source, Description):
        return "scene", source or Description()
    raise TypeError(f"a scene must be a built-in name or a path, not {source!r:.60}")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise ValueError(f"{path} is not TOML in UTF-8: {error}") from None


def read(source: str | Path) -> Description:
    """A built-in scene by name, or a file."""
    path = (
        _BUILT_IN / f"{source}.toml" if source in built_in_scenes() else Path(source).expanduser()
    )
    if not path.suffix and not path.is_file():
        raise ValueError(unknown("scene", str(source), built_in_scenes()))
    return parse(read_toml(path), str(source), path.parent)
