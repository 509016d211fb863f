"""The headers and compiler options that the installed library was built from."""

import hashlib
import json
import shlex
import zipfile
from functools import cache
from pathlib import Path

KIT = Path(__file__).parents[1] / "shader_kit.zip"


@cache
def files() -> dict[str, str]:
    """The text of each file, by the name that includes it."""
    with zipfile.ZipFile(KIT) as kit:
        return {name: kit.read(name).decode() for name in kit.namelist()}


@cache
def digest() -> str:
    return hashlib.sha256(KIT.read_bytes()).hexdigest()


def header_of(built_in: str) -> str:
    return f"shaders/{built_in}.h"


def options(*groups: str) -> list[str]:
    listed = json.loads(files()["compiler_options.json"])
    return [option for group in groups for option in shlex.split(listed[group])]


def unpack(folder: str) -> None:
    with zipfile.ZipFile(KIT) as kit:
        kit.extractall(folder)
