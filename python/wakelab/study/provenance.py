"""What made a result: the build, the machine, and the content of a scene."""

import hashlib
import json
import os
import platform
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import wakelab
from wakelab.bindings.devices import Device
from wakelab.formats.models import read_meshes
from wakelab.formats.scene_file import files_named_by
from wakelab.schema.description import Description
from wakelab.schema.values import MESH_SUFFIXES
from wakelab.shaders.shader import shaders_among


def digest(value: Any) -> str:
    """A short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def build() -> str:
    """The version, and a digest of the code that is really installed."""
    package = Path(wakelab.__file__).parent
    files = [package / "libwakelab.so", package / "shader_kit.zip", *sorted(package.rglob("*.py"))]
    return f"{wakelab.__version__}+{digest([file_digest(file) for file in files])[:10]}"


def _content_digest(path: Path) -> str:
    """Hashes a file. A mesh is hashed as loaded, since its buffers may be in other files."""
    if path.suffix.lower() not in MESH_SUFFIXES:
        return file_digest(path)
    values = [value for mesh in read_meshes(path, "z") for value in vars(mesh).values()]
    arrays = {id(value): value for value in values if isinstance(value, np.ndarray)}
    hashes = {key: hashlib.sha256(array.tobytes()).hexdigest() for key, array in arrays.items()}
    return digest([hashes.get(id(value)) or repr(value) for value in values])


def files_digest(description: Description) -> str:
    files = files_named_by(description)
    contents = {file: _content_digest(file) for file in dict.fromkeys(files)}
    return digest([contents[file] for file in files])


def scene_digest(description: Description) -> str:
    """Hashes a description and the contents of its files, but not their paths."""
    files = [*files_named_by(description), *(shader.path for shader in description.shaders)]
    places = {path.as_posix() for file in files for path in (file, file.parent)}

    def without_places(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: without_places(each) for key, each in value.items()}
        if isinstance(value, list):
            return [without_places(each) for each in value]
        return "a file" if isinstance(value, str) and value in places else value

    document = without_places(tomllib.loads(description.to_toml()))
    # Two shaders may trade places, so each is hashed where it is used.
    tables = description.parameters, *(body.overrides for body in description.water)
    shaders = [shader.digest for table in tables for shader in shaders_among(table.values())]
    return digest([document, files_digest(description), *shaders])


@cache
def processor() -> str:
    listing = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.+)", listing.read_text()) if listing.exists() else None
    return found[1] if found else platform.machine()


def model(device: Device) -> str:
    """A device's model name. Devices with the same model give times that can be pooled."""
    return device.description if device.uuid else f"{processor()} ({device.description})"


def machine() -> dict[str, Any]:
    return {
        "host": platform.node(),
        "system": platform.platform(),
        "processor": processor(),
        "cores": os.cpu_count(),
        "python": platform.python_version(),
        "numpy": np.__version__,
    }
