"""Scene files: TOML with parameters, textures and a table for each part."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Self

import tomli_w
from pydantic import AfterValidator, ConfigDict, ValidationError

from wakelab.basin import Current, Obstacles
from wakelab.content.files import check_file_size
from wakelab.content.textures import GENERATORS
from wakelab.engines.flipbooks import FlipbookFile
from wakelab.engines.sidecar import files_of
from wakelab.fields import Model, Texture, TextureSource, UnknownNameError, explain
from wakelab.parts import Lamp, Lanterns, Mover, Part, Prop, Scatter, Terrain, Water
from wakelab.riders import Debris, Fish, Plants, Silt, Spray
from wakelab.table import implied_by, parameter, parameters, unknown

FORMAT_VERSION = 2
KINDS: dict[str, type[Part]] = {
    kind.__name__.lower(): kind
    for kind in (
        *(Water, Terrain, Prop, Scatter, Lamp, Lanterns, Mover),
        *(Debris, Silt, Fish, Plants, Spray),
    )
}
_BUILT_IN = Path(__file__).parent / "scenes"


def built_in_scenes() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def _validate_parameters(values: dict[str, Any]) -> dict[str, Any]:
    return {name: parameter(name).validated(value) for name, value in values.items()}


def _validate_textures(textures: dict[str, Any]) -> dict[str, Any]:
    for name in textures.keys() - GENERATORS:
        raise UnknownNameError(unknown("texture", name, GENERATORS))
    return textures


def check_parts(parts: tuple[Part, ...]) -> None:
    for stranger in set(map(type, parts)) - set(KINDS.values()):
        names = ", ".join(kind.__name__ for kind in KINDS.values())
        raise TypeError(f"a part must be one of {names}, not a {stranger.__name__}")


class Description(Model):
    """Everything that a scene file holds. Parts are built kind by kind, in this order."""

    model_config = ConfigDict(title="scene")

    version: int = FORMAT_VERSION
    time: float = 0.0
    parameters: Annotated[dict[str, Any], AfterValidator(_validate_parameters)] = {}
    textures: Annotated[dict[str, TextureSource], AfterValidator(_validate_textures)] = {}
    flipbook: FlipbookFile | None = None
    current: Current | None = None
    obstacles: Obstacles | None = None
    water: tuple[Water, ...] = ()
    terrain: tuple[Terrain, ...] = ()
    prop: tuple[Prop, ...] = ()
    scatter: tuple[Scatter, ...] = ()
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
    def lamp_count(self) -> int:
        return len(self.lamp) + sum(lanterns.count for lanterns in self.lanterns)

    def with_parts(self, parts: tuple[Part, ...]) -> Self:
        check_parts(parts)
        kinds = {name: tuple(p for p in parts if type(p) is kind) for name, kind in KINDS.items()}
        return self.model_copy(update=kinds)

    def files(self) -> list[Path]:
        """Those that it names, with their frames and sidecars."""
        values = [t.image if isinstance(t, Texture) else t for t in self.textures.values()]
        models = (self.flipbook, self.current, self.obstacles, *self.parts)
        values += [value for model in models for _, value in model or ()]
        return [file for value in values if isinstance(value, Path) for file in files_of(value)]

    def to_toml(self, folder: Path | None = None) -> str:
        """Paths are relative to `folder`, or absolute without one."""
        document = self.model_dump(mode="json", exclude_none=True, context=folder)
        return tomli_w.dumps(
            {key: value for key, value in document.items() if value not in ([], {})}
        )


def checked(**keys: Any) -> Description:
    """A description of just these keys. A fault is one line, as it is from a file."""
    try:
        return Description(**keys)
    except ValidationError as error:
        raise ValueError(explain(error)) from None


def parse(document: dict[str, Any], name: str, folder: Path | None = None) -> Description:
    """`name` says in messages where the document came from."""
    try:
        if not document:
            raise ValueError("it is empty")
        # First, because a later format may have keys that this one would call misspelt.
        version = checked(version=document.get("version", FORMAT_VERSION)).version
        if version > FORMAT_VERSION:
            raise ValueError(f"it has format version {version}, which needs a later wakelab")
        for key, value in document.items():
            if key in parameters():
                raise ValueError(f"{key!r} belongs under [parameters]")
            if key in KINDS and isinstance(value, dict):
                raise ValueError(f"write [[{key}]], because a scene can have several")
            if key == "study":
                raise ValueError("it is a study, for `wakelab sweep` or `wakelab.read_study`")
            if key not in (known := Description.known_keys()):
                raise ValueError(unknown("scene key", key, [*known, "study"]))
        found = Description.model_validate(document, context=folder)
        values = implied_by(version) | found.parameters
        return found.model_copy(update={"version": FORMAT_VERSION, "parameters": values})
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
    check_file_size(path, path.stat().st_size)
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (UnicodeDecodeError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"{path} is not TOML in UTF-8: {error}") from None


def read(source: str | Path) -> Description:
    """A built-in scene by name, or a file."""
    path = (
        _BUILT_IN / f"{source}.toml" if source in built_in_scenes() else Path(source).expanduser()
    )
    if not path.suffix and not path.is_file():
        raise ValueError(unknown("scene", str(source), built_in_scenes()))
    return parse(read_toml(path), str(source), path.parent)
