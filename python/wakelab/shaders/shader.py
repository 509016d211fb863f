"""A user's material or lighting, and the permission to compile it."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

from wakelab.bindings.parameters import OwnChoice, parameter
from wakelab.shaders import kit
from wakelab.shaders.declarations import DeclaredParameter, read_declarations
from wakelab.shaders.declarations import ShaderError as ShaderError

KINDS = ("material", "lighting")
MAX_BYTES = 128 << 10
HOW_TO_ALLOW = "if you trust it, pass allow_shaders=True or --allow-shaders"

# The digests of the texts that the caller has allowed. No other text is compiled or loaded.
_allowed: set[str] = set()


def _read(path: Path) -> str:
    if not path.is_file():
        raise FileNotFoundError(f"there is no shader file {path}")
    if path.stat().st_size > MAX_BYTES:
        raise ShaderError(f"{path}: a shader is limited to {MAX_BYTES >> 10} KiB")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ShaderError(f"{path} is not text in UTF-8: {error}") from None


class Shader(OwnChoice):
    """A file of lane C, to give as a `material` or a `lighting`.

    The file is read now, and compiled when a scene first uses it. It is native code, so making a
    Shader says that you trust it. After an edit, make another.
    """

    def __init__(self, path: str | Path) -> None:
        path = Path(path).expanduser().resolve()
        self.__setstate__((path, _read(path), True))

    @classmethod
    def stored(cls, path: str | Path, text: str) -> Self:
        """A shader whose text a file has kept. Until it is allowed, it can only be described."""
        shader = cls.__new__(cls)
        shader.__setstate__((Path(path), text, False))
        return shader

    def __getstate__(self) -> tuple[Path, str, bool]:
        return self.path, self.text, self.allowed

    def __setstate__(self, state: tuple[Path, str, bool]) -> None:
        path, text, allow = state
        self.path: Path = path
        self.text: str = text
        taken = any(path.stem in parameter(kind).choices for kind in KINDS)
        self.name = path.name if taken else path.stem
        self.digest: str = hashlib.sha256(text.encode()).hexdigest()
        self.declarations = read_declarations(text, self.name, str(path))
        self.kind = self.declarations.kind
        if allow:
            self.allow()

    def allow(self) -> None:
        """Lets this text be compiled and run, in this process and in those that it is sent to."""
        _allowed.add(self.digest)

    @property
    def parameters(self) -> Mapping[str, DeclaredParameter]:
        """The parameters that it declares, by name."""
        return MappingProxyType(self.declarations.parameters)

    @property
    def allowed(self) -> bool:
        return self.digest in _allowed

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Shader) and (self.name, self.digest) == (other.name, other.digest)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"Shader({str(self.path)!r})"


Choice = str | Shader  # A material or a lighting.


@cache
def _built_in(name: str) -> Shader:
    return Shader.stored(kit.header_of(name), kit.files()[kit.header_of(name)])


def as_shader(choice: Choice) -> Shader:
    """A user's shader as it is, or the source of the built-in one of that name."""
    return choice if isinstance(choice, Shader) else _built_in(choice)


def shaders_among(values: Iterable[Any]) -> list[Shader]:
    return list(dict.fromkeys(value for value in values if isinstance(value, Shader)))


def chooses_shader(name: str) -> bool:
    """Whether a setting is a material or a lighting: the scene's, or one like water.0.lighting."""
    return name.rpartition(".")[2] in KINDS


def names_a_file(value: Any) -> bool:
    """Whether a material or a lighting, as a file or a command gives it, is a shader's path."""
    return isinstance(value, str) and bool(Path(value).suffix)


# Turns the path that a file gives into a shader, or refuses to.
Opener = Callable[[Path], Shader]


def refuse(path: Path) -> Shader:
    raise ShaderError(f"it names the shader {path}, which is code that would run: {HOW_TO_ALLOW}")


def opener(allow_shaders: bool) -> Opener:
    return Shader if allow_shaders is True else refuse


def with_shaders(table: Any, folder: Path | None, open_shader: Opener) -> Any:
    """A file's table of settings, with the shaders that it names in place of their paths."""

    def opened(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(opened, value))
        if not names_a_file(value):
            return value
        return open_shader(Path(folder or ".", Path(value).expanduser()))

    if isinstance(table, list):
        return [with_shaders(each, folder, open_shader) for each in table]
    if not isinstance(table, dict):
        return table
    return table | {key: opened(table[key]) for key in table if chooses_shader(key)}
