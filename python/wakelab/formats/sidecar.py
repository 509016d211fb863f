"""The JSON file that says how to decode an image, or a folder of frames.

Its name is their whole name with ".json" added. Lengths in it are in the preset's unit.
"""

import json
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from wakelab.formats.frames import frame_files
from wakelab.formats.saving import check_file_size
from wakelab.schema.presets import Preset
from wakelab.schema.values import PresetName, explain


class Sidecar(BaseModel):
    """The keys that an import reads. The others are for people and engines."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    kind: ClassVar[str] = "texture"
    newest: ClassVar[int] = 1  # Each kind has its own versions, and all of them are read.
    version: int
    preset: PresetName


Kind = TypeVar("Kind", bound=Sidecar)


def heading(kind: str, preset: Preset, version: int = 1) -> dict[str, Any]:
    """What every exported JSON file starts with."""
    return {
        "format": f"wakelab {kind}",
        "version": version,
        "preset": preset.name,
        "length_unit": preset.length_unit,
        "axes": dict(zip(("east", "north", "up"), preset.axes, strict=True)),
    }


def write_json(path: Path, document: dict[str, Any]) -> None:
    path.write_text(json.dumps(document, indent=1, allow_nan=False) + "\n", encoding="utf-8")


def sidecar_path(images: Path) -> Path:
    return images.with_name(f"{images.name}.json")


def files_of(images: Path) -> list[Path]:
    """Every file that is read for an image or a folder of frames, including its sidecar."""
    files = frame_files(images) if images.is_dir() else [images]
    return files + [path for path in [sidecar_path(images)] if path.is_file()]


def read_json(path: Path) -> Any:
    check_file_size(path, path.stat().st_size)
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not JSON: {error}") from None


def _is_of_kind(document: Any, model: type[Sidecar]) -> bool:
    return isinstance(document, dict) and document.get("format") == f"wakelab {model.kind}"


def has_sidecar(images: Path, model: type[Sidecar]) -> bool:
    """Whether there is a sidecar of that kind, and not some other file of the same name."""
    path = sidecar_path(images)
    try:
        return path.is_file() and _is_of_kind(read_json(path), model)
    except ValueError:
        return False


def read_sidecar(images: Path, model: type[Kind]) -> Kind | None:
    path = sidecar_path(images)
    if not path.is_file():
        return None
    if not _is_of_kind(document := read_json(path), model):
        raise ValueError(f"{path} is not the sidecar of a wakelab {model.kind}")
    if (version := document.get("version")) not in range(1, model.newest + 1):
        raise ValueError(
            f"{path} has format version {version!r}, and this wakelab reads up to {model.newest}"
        )
    try:
        return model.model_validate(document)
    except ValidationError as error:
        raise ValueError(f"{path}: {explain(error)}") from None


def require(images: Path, **keys: Any) -> None:
    """Refuses to guess what a missing sidecar would have said."""
    if missing := [name for name, value in keys.items() if value is None]:
        raise ValueError(
            f"{images} has no sidecar {sidecar_path(images).name}, "
            f"so give its {' and '.join(missing)}"
        )
