"""The kinds of value that parts and scene files hold, and how each is checked and written."""

import base64
import io
import os
import re
import zipfile
import zlib
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import (
    AfterValidator,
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

from wakelab.bindings.library import numbers
from wakelab.bindings.parameters import unknown
from wakelab.schema.presets import find_preset
from wakelab.shaders.shader import Shader, shaders_among

MAX_EMBEDDED_BYTES = 513 * 2**20  # The largest texture, in doubles.
MESH_SUFFIXES = (".glb", ".gltf", ".obj")

# Each built-in shape, and the module of content.shapes that has a function of that name.
SHAPES = {
    name: module
    for module, names in {
        "stones": ("rock", "mossy_rock", "coral", "plate_coral"),
        "plants": ("palm", "tree", "pine", "bush", "fern", "grass", "reeds", "lily"),
        "crafted": ("boat", "ship", "wader", "jetty", "hut", "log", "lantern", "lantern_post"),
        "small": ("leaf", "fish", "weed", "reed", "grain", "droplet"),
    }.items()
    for name in names
}


class UnknownNameError(TypeError):
    """A misspelled keyword, or key in a file."""


def _declared_in(keys: dict[str, Any]) -> set[str]:
    return {name for shader in shaders_among(keys.values()) for name in shader.parameters}


class Model(BaseModel):
    """An immutable, validated record. For an unknown key it suggests the closest known one."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            for key in data:
                if key not in (known := cls.known_keys()) and key not in _declared_in(data):
                    kind = cls.model_config.get("title") or cls.__name__.lower()
                    raise UnknownNameError(unknown(f"{kind} key", key, known))
            # A None counts as a missing key, for keys whose default is None.
            optional = {key for key, field in cls.model_fields.items() if field.default is None}
            return {k: value for k, value in data.items() if value is not None or k not in optional}
        return data

    @classmethod
    def known_keys(cls) -> list[str]:
        return list(cls.model_fields)


def explain(error: ValidationError) -> str:
    """Describes the first validation error in one line."""
    fault = error.errors()[0]
    # For a union, pydantic adds the type that it tried to the path, which would only confuse.
    steps = [p for p in fault["loc"] if not re.fullmatch(r"str|list\[.*", str(p))]
    where = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in steps).lstrip(".")
    if fault["type"] == "value_error":
        return f"{where}: {fault['ctx']['error']}".lstrip(": ")
    given = "" if fault["type"] == "missing" else f", not {fault['input']!r:.60}"
    return f"{where}: {fault['msg'][0].lower()}{fault['msg'][1:]}{given}"


def _read_path(value: str | Path, info: ValidationInfo) -> Path:
    """Resolves a path from the scene file's folder (the context), or else the current one."""
    path = Path(info.context or ".", Path(value).expanduser()).resolve()
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    return path


def _read_images(value: Any, info: ValidationInfo) -> Path:
    if not isinstance(value, str | Path):
        raise ValueError(f"must be an image file or a folder of frames, not {value!r:.60}")
    folder = Path(info.context or ".", Path(value).expanduser()).resolve()
    return folder if folder.is_dir() else _read_path(value, info)


def _unpacked(embedded: dict[str, Any]) -> Any:
    try:
        with np.load(io.BytesIO(base64.b64decode(embedded["npz"]))) as arrays:
            if arrays.zip.getinfo("arr_0.npy").file_size <= MAX_EMBEDDED_BYTES:
                return arrays["arr_0"]
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        raise ValueError("the embedded array is damaged") from None
    raise ValueError(f"an embedded array is limited to {MAX_EMBEDDED_BYTES >> 20} MiB")


def _read_picture(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, str | Path):
        return _read_path(value, info)
    if isinstance(value, dict):
        value = _unpacked(value)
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
    if isinstance(value, Model):
        return value.model_dump(mode="json", exclude_none=True, context=info.context)
    if isinstance(value, Shader):
        value = value.path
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
# An image file, or a folder of them.
Images = Annotated[Path, PlainValidator(_read_images), PlainSerializer(_write, when_used="json")]
# A parameter's value. A shader is written as its path.
Setting = Annotated[Any, PlainSerializer(_write, when_used="json")]
PresetName = Annotated[str, AfterValidator(lambda name: find_preset(name).name)]


class Texture(Model):
    """A picture that follows another program's conventions."""

    image: Picture
    preset: PresetName


def _read_texture(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, Texture) or (isinstance(value, dict) and "npz" not in value):
        return Texture.model_validate(value, context=info.context)
    return _read_picture(value, info)


# A Picture or a Texture.
TextureSource = Annotated[
    Any, PlainValidator(_read_texture), PlainSerializer(_write, when_used="json")
]

Positive = Annotated[float, Field(gt=0, le=1e6)]
Share = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[int, Field(ge=0)]
Pair = tuple[float, float]
Extent = tuple[Positive, Positive]
Point = tuple[float, float, float]
Color = tuple[Share, Share, Share]
