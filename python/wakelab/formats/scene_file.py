"""Scene files: TOML with parameters, textures and a table for each part."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from wakelab.bindings.parameters import implied_by, parameters, unknown
from wakelab.formats.heightmaps import raw_sidecar
from wakelab.formats.saving import check_file_size
from wakelab.formats.sidecar import files_of
from wakelab.schema.description import FORMAT_VERSION, KINDS, Description, checked
from wakelab.schema.values import Texture, explain
from wakelab.shaders.shader import Opener, ShaderError, opener, refuse, with_shaders

_BUILT_IN = Path(__file__).parents[1] / "scenes"


def built_in_scenes() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def files_named_by(description: Description) -> list[Path]:
    """The files that a scene reads, with their frames and sidecars."""
    values = [t.image if isinstance(t, Texture) else t for t in description.textures.values()]
    models = (description.flipbook, description.current, description.obstacles, *description.parts)
    values += [value for model in models for _, value in model or ()]
    files = [file for value in values if isinstance(value, Path) for file in files_of(value)]
    return files + [file for part in description.terrain if (file := raw_sidecar(part.heightmap))]


def parse(
    document: dict[str, Any], name: str, folder: Path | None = None, open_shader: Opener = refuse
) -> Description:
    """Validates a scene file's document. Error messages start with `name`."""
    try:
        if not document:
            raise ValueError("it is empty")
        # The version is checked first, or a later format's new keys would be reported as typos.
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
        document = document | {
            key: with_shaders(document[key], folder, open_shader)
            for key in ("parameters", "water")
            if key in document
        }
        found = Description.model_validate(document, context=folder)
        values = implied_by(version) | found.parameters
        return found.model_copy(update={"version": FORMAT_VERSION, "parameters": values})
    except ValidationError as error:
        raise ValueError(f"{name}: {explain(error)}") from None
    except ShaderError as error:
        raise ShaderError(f"{name}: {error}") from None
    except (ValueError, TypeError, FileNotFoundError) as error:
        raise ValueError(f"{name}: {error}") from None


def load(
    source: str | Path | Description | None, *, allow_shaders: bool = False
) -> tuple[str, Description]:
    """The name and description of whatever a Scene can be made from."""
    if isinstance(source, str | Path):
        return Path(source).stem, read(source, allow_shaders=allow_shaders)
    if source is None or isinstance(source, Description):
        return "scene", source or Description()
    raise TypeError(f"a scene must be a built-in name or a path, not {source!r:.60}")


def read_toml(path: Path) -> dict[str, Any]:
    check_file_size(path, path.stat().st_size)
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (UnicodeDecodeError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(f"{path} is not TOML in UTF-8: {error}") from None


def read(source: str | Path, *, allow_shaders: bool = False) -> Description:
    """A built-in scene by name, or a file."""
    path = (
        _BUILT_IN / f"{source}.toml" if source in built_in_scenes() else Path(source).expanduser()
    )
    if not path.suffix and not path.is_file():
        raise ValueError(unknown("scene", str(source), built_in_scenes()))
    return parse(read_toml(path), str(source), path.parent, opener(allow_shaders))
