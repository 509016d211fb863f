"""The kinds of value that parts and scene files hold, and how each is checked and written."""

import base64
import io
import os
import zipfile
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    SerializationInfo,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from wakelab.content.files import MESH_SUFFIXES
from wakelab.content.shapes import SHAPES
from wakelab.native import numbers
from wakelab.table import unknown


class UnknownNameError(TypeError):
    """A misspelt keyword, or key in a file."""


class Model(BaseModel):
    """An immutable, validated record that names the nearest key to one that it does not know."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            for key in data:
                if key not in (known := cls.known_keys()):
                    raise UnknownNameError(
                        unknown(
                            f"{cls.__name__.lower().replace('description', 'scene')} key",
                            key,
                            known,
                        )
                    )
        return data

    @classmethod
    def known_keys(cls) -> list[str]:
        return list(cls.model_fields)


def explain(error: ValidationError) -> str:
    """The first fault, in one line."""
    fault = error.errors()[0]
    where = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in fault["loc"]).lstrip(".")
    if fault["type"] == "value_error":
        return f"{where}: {fault['ctx']['error']}".lstrip(": ")
    given = "" if fault["type"] == "missing" else f", not {fault['input']!r:.60}"
    return f"{where}: {fault['msg'][0].lower()}{fault['msg'][1:]}{given}"


def _read_path(value: str | Path, info: ValidationInfo) -> Path:
    """Relative to the scene file's folder, which is the context, or to the current one."""
    path = Path(info.context or ".", Path(value).expanduser()).resolve()
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    return path


def _read_picture(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, str | Path):
        return _read_path(value, info)
    if isinstance(value, dict):
        try:
            value = np.load(io.BytesIO(base64.b64decode(value["npz"])))["arr_0"]
        except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile):
            raise ValueError("the embedded array is damaged") from None
    array = np.array(value) if isinstance(value, np.ndarray) else numbers("an image", value)
    numbers("an image", array.flat[:1])
    array.flags.writeable = False
    return array


def _read_shape(value: Any, info: ValidationInfo) -> str | Path:
    if not isinstance(value, str | Path):
        raise ValueError(f"must be a shape's name or a mesh file, not {value!r:.60}")
    if value in SHAPES:
        return value
    if Path(value).suffix.lower() in MESH_SUFFIXES:
        return _read_path(value, info)
    raise ValueError(f"{unknown('shape', str(value), SHAPES)} (mesh files are glTF or OBJ)")


def _write(value: Any, info: SerializationInfo) -> Any:
    if isinstance(value, Path):
        return Path(os.path.relpath(value, info.context) if info.context else value).as_posix()
    if isinstance(value, np.ndarray):
        packed = io.BytesIO()
        np.savez_compressed(packed, value)
        return {"npz": base64.b64encode(packed.getvalue()).decode()}
    return value


# An image file, or an array, which a scene file embeds.
Picture = Annotated[Any, PlainValidator(_read_picture), PlainSerializer(_write, when_used="json")]
# A built-in shape's name, or a mesh file.
Shape = Annotated[Any, PlainValidator(_read_shape), PlainSerializer(_write, when_used="json")]

Positive = Annotated[float, Field(gt=0, le=1e6)]
Share = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[int, Field(ge=0)]
Pair = tuple[float, float]
Extent = tuple[Positive, Positive]
Point = tuple[float, float, float]
Color = tuple[Share, Share, Share]
