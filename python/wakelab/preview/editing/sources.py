"""Reads looks and shaders from their files, and watches each file that it reads."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from wakelab.formats import scene_file
from wakelab.preview.editing.look import Look
from wakelab.preview.editing.watch import Watch
from wakelab.schema.description import Description
from wakelab.schema.values import MESH_SUFFIXES
from wakelab.shaders.shader import Shader, ShaderError

LOOK_SUFFIX, SHADER_SUFFIX = ".toml", ".h"
_MODEL_ASSETS = (".bin", ".mtl", ".png", ".jpg", ".jpeg", ".tga", ".webp")

Source = str | Path  # A built-in scene's name, or a file.


def as_source(name: Source) -> Source:
    return name if name in scene_file.built_in_scenes() else Path(name).expanduser().absolute()


def _files_read_for(description: Description) -> set[Path]:
    """A model's buffers and textures are taken to be beside it, or in a `textures` folder there."""
    files = set(scene_file.files_named_by(description))
    homes = {file.parent for file in files if file.suffix.lower() in MESH_SUFFIXES}
    near = (file for home in homes for file in (*home.iterdir(), *home.glob("[Tt]extures/*")))
    return files | {file for file in near if file.suffix.lower() in _MODEL_ASSETS}


def _file_names_in(value: Any) -> Iterator[str]:
    """Every string in a TOML document that ends as a file's name does."""
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _file_names_in(each)
    elif isinstance(value, str) and value.isprintable() and Path(value).suffix:
        yield value


@dataclass
class Permission:
    """Which shaders may be compiled. A shader is code, and a scene file can name any."""

    for_all: bool = False
    paths: set[Path] = field(default_factory=set)  # Those that the user has named.

    def grant(self, path: Path) -> None:
        self.paths.add(path.resolve())

    def check(self, path: Path) -> None:
        if not self.for_all and path.resolve() not in self.paths:
            raise ShaderError(
                f"it names the shader {path}, which is code that would run: if you trust it, "
                "open that file in the window, or start with --allow-shaders"
            )


class Reader:
    def __init__(self, permission: Permission) -> None:
        self.permission = permission
        self.watch = Watch()

    def shader(self, path: Path) -> Shader:
        self.permission.check(path)
        self.watch.add([path])
        return Shader(path)

    def look(self, source: Source) -> Look:
        if not isinstance(source, Path):
            return self.described(scene_file.read(source))
        self.watch.add([source])
        document = scene_file.read_toml(source)
        # A file that it names may be missing or damaged, and is watched for the fix.
        self.watch.add((source.parent / name).resolve() for name in _file_names_in(document))
        return self.described(scene_file.parse(document, source.name, source.parent, self.shader))

    def described(self, description: Description) -> Look:
        self.watch.add(_files_read_for(description))
        return Look.of(description)

    def again(self, look: Look) -> Look:
        """A look that has no scene file, with its shaders and other files as they are now."""
        shaders = {key: self.shader(old.path) for key, old in look.unedited.shaders.items()}
        return self.described(replace(look.unedited, settings=shaders).description)
