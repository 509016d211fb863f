"""What a shader's text says about itself. Reading it compiles and runs nothing."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from wakelab.bindings.parameters import Parameter, Value, parameters, unknown
from wakelab.shaders import kit

COMPONENTS = {"REAL": 1, "INTEGER": 1, "SWITCH": 1, "PAIR": 2, "POINT": 3, "COLOR": 3}
MAX_NUMBERS = 24  # In one shader's parameters. A water job has room for two shaders'.
LARGEST = 1e30  # A float holds it.
# The calls that take parameters as keywords have these of their own.
KEYWORDS = (
    *("self", "source", "scene", "device", "threads", "stream", "water", "time", "camera"),
    *("allow_shaders", "out", "executor", "progress", "overwrite", "zipped", "cases", "sobol"),
    *("samples", "metrics", "timing", "clip_seconds", "target", "ranges", "budget_ms"),
)

# What a frame prepares or counts only for a shader that has one of these words, itself or in a
# built-in shader that it includes.
_FEATURES = {
    "volume": {"diffuse_light", "locate_in_volume", "volume"},
    "glint_map": {"glinting_lamp", "glints"},
    "lamp_lists": {"EACH_LAMP", "listed_lamps", "lists"},
    "detail_waves": {"detail_waves"},
}

_STRING = r'"(?:\\.|[^"\\\n])*+"'
_FUNCTION = re.compile(r"\b(?:attributes\s+(\w+_material)|surface_light\s+(\w+_lighting))\s*\(")
_PARAMETER = re.compile(
    rf'^[ \t]*PARAMETER\s*(\((?:{_STRING}|\([^()"]*+\)|[^()"])*+\))?', re.MULTILINE
)
_INCLUDE = re.compile(r"^[ \t]*#[ \t]*include\b(.*)", re.MULTILINE)
_FORM = 'PARAMETER(name, TYPE, default, minimum, maximum, "effect")'


class ShaderError(ValueError):
    """A shader cannot be read or compiled. The message gives its file and line."""


@dataclass(frozen=True)
class DeclaredParameter(Parameter):
    """A shader's parameter. Its group is the shader's name."""

    line: int

    def validated(self, value: Any) -> Value:
        components = self.encode(value)[1]
        for number in components:
            if not self.minimum <= number <= self.maximum:
                allowed = f"from {self.minimum:g} to {self.maximum:g}"
                raise ValueError(f"{self.name} must be {allowed}, not {number:.10g}")
            if self.type in ("integer", "switch") and number % 1:
                raise ValueError(f"{self.name} must be a whole number, not {number:.10g}")
        return self.decode(components)

    def slider_range(self, value: Any) -> tuple[float, float]:
        return self.minimum, self.maximum


@dataclass(frozen=True)
class Declarations:
    kind: str  # "material" or "lighting"
    function: str
    parameters: dict[str, DeclaredParameter]
    uses: frozenset[str]  # Keys of _FEATURES.


def _without_comments(text: str) -> str:
    """Keeps each line where it was."""
    pattern = rf"({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)"
    return re.sub(pattern, lambda m: m[1] or " " + "\n" * m[0].count("\n"), text, flags=re.DOTALL)


def _numbered(pattern: re.Pattern[str], code: str) -> Iterator[tuple[int, str]]:
    return ((code.count("\n", 0, m.start()) + 1, m[1] or "") for m in pattern.finditer(code))


def _arguments(text: str) -> tuple[Any, ...]:
    """A declaration's arguments. Apart from the f after a float, they read the same in Python."""
    plain = re.sub(rf"({_STRING})|\b(\d+\.?\d*(?:e[-+]?\d+)?)f\b", lambda m: m[1] or m[2], text)
    try:
        match ast.parse(plain, mode="eval").body:
            case ast.Tuple([ast.Name(name), ast.Name(kind), *rest]):
                default, low, high, effect = map(ast.literal_eval, rest)
                return name, kind, default, float(low), float(high), str(effect)
    except (SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError):
        pass
    raise ValueError(f"write {_FORM}, with plain numbers")


def _parameter(text: str, group: str, line: int) -> DeclaredParameter:
    name, kind, default, low, high, effect = _arguments(text)
    if name in parameters() or name in KEYWORDS:
        raise ValueError(f"wakelab already has a setting named {name}: choose another name")
    if kind not in COMPONENTS:
        raise ValueError(unknown("type", kind, COMPONENTS))
    if not -LARGEST <= low <= high <= LARGEST:
        raise ValueError(f"{name} needs a minimum up to its maximum, both within ±{LARGEST:g}")
    fields: dict[str, Any] = {
        **{"name": name, "group": group, "type": kind.lower(), "components": COMPONENTS[kind]},
        **{"minimum": low, "maximum": high, "effect": effect, "line": line, "unit": ""},
        **{"scope": "water", "affects": "picture", "needs_bake": False, "choices": ()},
    }
    default = DeclaredParameter(default=0, **fields).validated(default)
    return DeclaredParameter(default=default, **fields)


def _included(header: str) -> str:
    """The code of a header, if it is a built-in shader. No file of the user's may be included,
    since a change to it would go unnoticed by the cache and by studies."""
    name = header.strip().strip('"<>')
    if name == "shader.h":
        return ""
    if name.startswith("shaders/") and name in kit.files():
        return _without_comments(kit.files()[name])
    allowed = '"shader.h", or a built-in one such as "shaders/stylized.h"'
    raise ValueError(f"a shader is one file, which can include only {allowed}")


def read_declarations(text: str, name: str, file: str) -> Declarations:
    code, line = _without_comments(text), 1
    declared: dict[str, DeclaredParameter] = {}
    words = set(re.findall(r"\w+", code))
    try:
        if not (functions := _FUNCTION.findall(code)):
            raise ValueError(
                "it defines no `surface_light NAME_lighting` or `attributes NAME_material`; "
                "`wakelab new` writes a starter"
            )
        for line, header in _numbered(_INCLUDE, code):  # noqa: B007 (an error gives the line)
            words.update(re.findall(r"\w+", _included(header)))
        for line, arguments in _numbered(_PARAMETER, code):
            row = _parameter(arguments, name, line)
            if declared.setdefault(row.name, row) is not row:
                raise ValueError(f"{row.name} is declared twice")
            if sum(each.components for each in declared.values()) > MAX_NUMBERS:
                raise ValueError(f"a shader's parameters are limited to {MAX_NUMBERS} numbers")
    except ValueError as error:
        raise ShaderError(f"{file}:{line}: {error}") from None
    material, lighting = functions[-1]
    kind = "material" if material else "lighting"
    uses = frozenset(feature for feature, theirs in _FEATURES.items() if theirs & words)
    return Declarations(kind, material or lighting, declared, uses)
