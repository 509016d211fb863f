"""The parameter table, read from C, and the conversion of values to and from C."""

import difflib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import count, takewhile
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np

from wakelab.bindings.library import check, ffi, lib, numbers, text


class OwnChoice:
    """A user's own value for the parameter named `kind`, beside its built-in choices."""

    kind: str
    name: str


Value: TypeAlias = float | int | bool | str | tuple[float, ...]

_TYPES = ("real", "integer", "switch", "choice", "pair", "size", "point", "color")
_AFFECTS = ("bake", "simulation", "surface", "picture")
_SCOPES = ("scene", "water", "flow", "member")


@dataclass(frozen=True)
class Parameter:
    """A row of the table. `minimum` and `maximum` are inclusive, and hold for each component.

    `affects` is the earliest thing that it changes: the "bake" of the waves, the "simulation", the
    "surface" that queries and floating things find, or only the "picture".
    """

    name: str
    group: str
    type: str
    scope: str
    unit: str
    default: Value
    minimum: float
    maximum: float
    choices: tuple[str, ...]
    components: int
    needs_bake: bool
    effect: str
    affects: str

    @property
    def default_text(self) -> str:
        text = self.format(self.default)
        return f"{text} ({fading(self.default)})" if self.name == "decay" else text

    @property
    def range_text(self) -> str:
        words = ("on", "off") if self.type == "switch" else self.choices
        return ", ".join(words) or f"{self.minimum:g} to {self.maximum:g}"

    def slider_range(self, value: Any) -> tuple[float, float]:
        """A useful range for a slider, which includes `value` and the default."""
        if self.choices or self.maximum <= 4 or self.unit == "deg":
            return self.minimum, self.maximum
        reach = 5 * float(np.abs([value, self.default]).max()) or min(self.maximum / 20, 10)
        return max(self.minimum, -reach), min(self.maximum, reach)

    def format(self, value: Any) -> str:
        if self.type in ("switch", "choice"):
            return str(value) if self.choices else "on" if value else "off"
        components = value if self.components > 1 else [value]
        return f"{', '.join(f'{component:g}' for component in components)} {self.unit}".strip()

    def decode(self, components: Any) -> Value:
        return _decode(self.type, self.choices, list(components)[: self.components])

    def encode(self, value: Any) -> tuple[Any, ...]:
        """The fields of a wake_setting. Keep them while it is in use, as it points into them."""
        name = _c_name(self.name)
        if self.choices:
            if not isinstance(value, str):
                options = ", ".join(self.choices)
                raise ValueError(f"{self.name} must be one of {options}, not {value!r:.60}")
            if "." in value and self.name in ("material", "lighting"):
                raise ValueError(f"give a shader's file as wakelab.Shader({value!r:.200})")
            return name, (), ffi.new("char[]", value.encode())
        if type(value) is float and self.components == 1:
            return name, (value,)
        array = numbers(self.name, value)
        if array.shape != ((self.components,) if self.components > 1 else ()):
            wanted = f"{self.components} numbers" if self.components > 1 else "one number"
            raise ValueError(f"{self.name} takes {wanted}, not {value!r:.60}")
        return name, array.ravel().tolist()

    def validated(self, value: Any) -> Any:
        """`value` in its usual Python type, if the table allows it."""
        if isinstance(value, OwnChoice):
            if value.kind != self.name:
                raise ValueError(f"{value.name} is a {value.kind}, so it cannot be the {self.name}")
            return value
        fields = self.encode(value)
        setting = ffi.new("wake_setting *", fields)
        check(lib.wake_setting_check(setting))
        return str(value) if self.choices else self.decode(setting.value)


@cache
def _c_name(name: str) -> Any:
    return ffi.new("char[]", name.encode())


def fading(decay: Any, tick_rate: float = 60) -> str:
    """Describes a decay rate as a half-life and a factor per tick."""
    half_life = f"half-life {math.log(2) / decay:.3g} s" if decay else "never fades"
    return f"{half_life}, x{math.exp(-decay / tick_rate):.4f} a tick"


def _decode(kind: str, choices: tuple[str, ...], components: list[float]) -> Value:
    match kind:
        case "real":
            return components[0]
        case "integer":
            return int(components[0])
        case "switch":
            return bool(components[0])
        case "choice":
            return choices[int(components[0])]
        case "size":
            return tuple(map(int, components))
        case _:
            return tuple(components)


def _read_row(row: Any) -> Parameter:
    choices = tuple(text(row.choices).split())
    return Parameter(
        name=text(row.name),
        group=text(row.group),
        type=_TYPES[row.type],
        scope=_SCOPES[row.scope],
        unit=text(row.unit),
        default=_decode(_TYPES[row.type], choices, list(row.initial)[: row.components]),
        minimum=row.minimum,
        maximum=row.maximum,
        choices=choices,
        components=row.components,
        needs_bake=row.needs_bake,
        affects=_AFFECTS[row.affects],
        effect=text(row.effect),
    )


@cache
def parameters() -> Mapping[str, Parameter]:
    """Every parameter, by name."""
    rows = (_read_row(lib.wake_parameter_at(i)) for i in range(lib.wake_parameter_count()))
    return MappingProxyType({row.name: row for row in rows})


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """The message for a name that is not among the `known`."""
    known = list(known)
    if nearest := difflib.get_close_matches(name, known, n=1, cutoff=0.5):
        return f"unknown {kind} {name!r}; did you mean {nearest[0]!r}?"
    return f"unknown {kind} {name!r}" + (f"; there are {', '.join(known)}" * (len(known) < 20))


@cache
def parameter(name: str) -> Parameter:
    if name not in parameters():
        raise TypeError(unknown("parameter", name, parameters()))
    return parameters()[name]


class Settings:
    """Values as the (settings, count) arguments of a C call. Keep it until the call returns."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._fields = [parameter(name).encode(value) for name, value in values.items()]
        self.arguments = (ffi.new("wake_setting[]", self._fields), len(values))


def implied_by(version: int) -> dict[str, Any]:
    """The values that keep a scene file of an older version looking as it did."""
    values: dict[str, Any] = {}
    for setting in takewhile(bool, (lib.wake_implied_setting(version, index) for index in count())):
        name = text(setting.name)
        values.setdefault(name, parameter(name).decode(setting.value))
    return values
