"""The settings that a fit may choose, as a space of numbered coordinates."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from wakelab.bindings.parameters import parameters
from wakelab.study.plan import Plan, Point
from wakelab.study.setting import Setting

DIGITS = 4  # A real value is rounded to this many digits of its range's width.
MAX_PROBED_CHOICES = 8

# A whole number for each coordinate, so that positions compare exactly and can be counted.
Position = tuple[int, ...]


@dataclass(frozen=True)
class Coordinate:
    count: int  # It runs from 0 to count - 1.
    ordered: bool = True  # Neighboring steps are alike, unlike materials in a list.


@dataclass(frozen=True)
class Interval:
    """The values from `low` to `high`. Each component of a color or a pair varies on its own."""

    setting: Setting
    low: Any
    high: Any

    def __post_init__(self) -> None:
        if np.shape(self.low) != np.shape(self.high) or self.low == self.high:
            raise ValueError(f"the range of {self.setting.name} needs two different ends")
        if np.greater(self.low, self.high).any():
            raise ValueError(
                f"the range of {self.setting.name} must be (low, high), not {self.low, self.high}"
            )

    @property
    def _ends(self) -> list[tuple[float, float]]:
        return list(zip(np.ravel(self.low).tolist(), np.ravel(self.high).tolist(), strict=True))

    @property
    def coordinates(self) -> list[Coordinate]:
        return [
            Coordinate(1 + (int(high - low) if isinstance(low, int) else 10**DIGITS))
            for low, high in self._ends
            if low < high
        ]

    def value(self, steps: Iterator[int]) -> Any:
        """Takes a step from `steps` for each coordinate, and gives the value there."""

        def component(low: float, high: float) -> float:
            if low == high or isinstance(low, int):
                return low + (next(steps) if low < high else 0)
            # There are just enough decimals to keep neighboring steps apart.
            decimals = DIGITS - math.floor(math.log10(high - low))
            exact = low + (high - low) * next(steps) / 10**DIGITS
            return min(max(round(exact, decimals), low), high)

        values = [component(*ends) for ends in self._ends]
        return self.setting.validated(values if np.ndim(self.low) else values[0])

    @property
    def extremes(self) -> list[Any]:
        return [self.low, self.high]

    def edges_at(self, value: Any, margin: float) -> list[str]:
        """Which of "low" and "high" a value is within `margin` of, if the range could be wider."""
        found = set()
        for index, (low, high) in enumerate(self._ends):
            width = high - low
            for side, end, outward in (("low", low, -1), ("high", high, 1)):
                beyond = np.array(value)
                near = width and abs(beyond.flat[index] - end) <= margin * width
                beyond.flat[index] = end + outward * (1 if isinstance(end, int) else margin * width)
                if near and self._allows(beyond.tolist()):
                    found.add(side)
        return sorted(found, reverse=True)

    def _allows(self, value: Any) -> bool:
        try:
            self.setting.validated(value)
        except ValueError:
            return False
        return True


@dataclass(frozen=True)
class Choices:
    setting: Setting
    values: list[Any]

    @property
    def coordinates(self) -> list[Coordinate]:
        return [Coordinate(len(self.values), ordered=self.setting.is_number)]

    def value(self, steps: Iterator[int]) -> Any:
        return self.values[next(steps)]

    @property
    def extremes(self) -> list[Any]:
        """Every value, or some that are evenly spaced along a long list."""
        places = np.linspace(0, len(self.values) - 1, min(len(self.values), MAX_PROBED_CHOICES))
        return [self.values[round(place)] for place in places]


def as_axes(ranges: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Each range as an axis of its ends or its choices, for a study to validate."""
    axes = {}
    for name, given in ranges.items():
        if not np.iterable(given) or isinstance(given, str | bytes | Mapping):
            raise ValueError(
                f"the range of {name} must be (low, high) or a list of choices, not {given!r:.60}"
            )
        values = sorted(given) if isinstance(given, set | frozenset) else list(given)
        row = parameters().get(name.rpartition(".")[2])
        if row and row.components > 1 and row.type != "size" and len(values) == 2:
            # One number stands for the same end in every component.
            values = [[end] * row.components if isinstance(end, Real) else end for end in values]
        axes[name] = values
    return axes


def _is_interval(setting: Setting, values: list[Any]) -> bool:
    of_numbers = setting.is_number or (setting.depth == 1 and setting.type != "size")
    return of_numbers and len(values) == 2 and np.hstack(values).dtype.kind in "if"


@dataclass(frozen=True)
class Space:
    ranges: dict[str, Interval | Choices]

    @classmethod
    def of(cls, plan: Plan, given_as_ranges: Collection[str]) -> Self:
        """The space of a plan's axes. Two numbers that were given as a range are its ends."""
        ranges: dict[str, Interval | Choices] = {}
        for name in sorted(plan.names):
            setting, values = plan.table[name], plan.values_of(name)
            if name in given_as_ranges and _is_interval(setting, values):
                ranges[name] = Interval(setting, *values)
            else:
                ranges[name] = Choices(setting, sorted(values) if setting.is_number else values)
        return cls(ranges)

    @property
    def coordinates(self) -> list[Coordinate]:
        return [coordinate for each in self.ranges.values() for coordinate in each.coordinates]

    @property
    def size(self) -> int:
        return math.prod(coordinate.count for coordinate in self.coordinates)

    def settings_at(self, position: Position) -> Point:
        steps = iter(position)
        return {name: each.value(steps) for name, each in self.ranges.items()}

    def description(self) -> dict[str, dict[str, Any]]:
        """The ends or the choices of each setting."""
        return {
            name: {"is_interval": True, "values": each.extremes}
            if isinstance(each, Interval)
            else {"is_interval": False, "values": each.values}
            for name, each in self.ranges.items()
        }
