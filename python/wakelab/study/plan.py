"""The points of a sweep, laid out along named dimensions."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np

from wakelab.bindings.parameters import unknown
from wakelab.study.part_keys import flattened
from wakelab.study.setting_table import LIBRARY_SETTINGS, SettingTable

MAX_POINTS = 100_000

# A value for each of some settings, by name. JSON can hold every value.
Point = dict[str, Any]


@dataclass(frozen=True)
class Dimension:
    """One dimension of a sweep. Each of its steps gives values to the same names."""

    name: str
    steps: list[Point]

    @property
    def names(self) -> list[str]:
        return list(self.steps[0])


@dataclass(frozen=True)
class Plan:
    constants: Point
    dimensions: list[Dimension]
    table: SettingTable = LIBRARY_SETTINGS

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(dimension.steps) for dimension in self.dimensions)

    @property
    def names(self) -> list[str]:
        return [name for dimension in self.dimensions for name in dimension.names]

    @property
    def pieces(self) -> list[Point]:
        """The constants and each step of each dimension, which between them have every value."""
        return [self.constants, *(step for each in self.dimensions for step in each.steps)]

    def values_of(self, name: str) -> list[Any]:
        return [piece[name] for piece in self.pieces if name in piece]

    def points(self) -> Iterator[Point]:
        """Yields every point, in row-major order."""
        for steps in itertools.product(*(dimension.steps for dimension in self.dimensions)):
            yield self.constants | {name: value for step in steps for name, value in step.items()}


def label(value: Any) -> Any:
    """A value as a coordinate, which has to be a number or text."""
    if isinstance(value, dict):
        return value.get("name") or " ".join(map(_text, value.values())) or "own"
    if not isinstance(value, tuple | list):
        return value
    if all(isinstance(component, int) for component in value):
        return "x".join(map(str, value)) or "none"
    return ("," if isinstance(value[0], Number) else "; ").join(map(_text, value))


def _text(value: Any) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(label(value))


def _split(values: Mapping[str, Any], table: SettingTable) -> tuple[Point, dict[str, list[Any]]]:
    """The constants, and the values of each axis."""
    constants, axes = {}, {}
    for name, value in flattened(values).items():
        if name == "camera" and _are_named_cameras(value):
            axes[name] = [{**camera, "name": title} for title, camera in value.items()]
        elif table[name].is_axis(value):
            axes[name] = list(itertools.islice(value, MAX_POINTS + 1))
        else:
            constants[name] = table[name].validated(value)
    return constants, axes


def _are_named_cameras(value: Any) -> bool:
    cameras = value.values() if isinstance(value, Mapping) else ()
    return bool(cameras) and all(isinstance(camera, Mapping) for camera in cameras)


def _dimension(name: str, given: Sequence[Any], table: SettingTable) -> Dimension:
    if not given:
        raise ValueError(f"{name} has no values")
    _check_size(len(given))
    steps = [flattened(step) if isinstance(step, Mapping) else {} for step in given]
    for step, as_given in zip(steps, given, strict=True):
        if not step or step.keys() != steps[0].keys():
            raise ValueError(f"each {name} must give the same parameters, unlike {as_given!r:.80}")
    rows = [table[key] for key in steps[0]]
    valid = [{row.name: row.validated(step[row.name]) for row in rows} for step in steps]
    seen = set()
    for step in valid:
        if (labels := tuple(map(label, step.values()))) in seen:
            raise ValueError(f"{name} has {', '.join(map(str, labels))} twice")
        seen.add(labels)
    return Dimension(name, valid)


def _check_cameras(plan: Plan) -> None:
    known: dict[str, Point] = {}
    for camera in plan.values_of("camera"):
        if known.setdefault(label(camera), camera) != camera:
            raise ValueError(f"two cameras are called {label(camera)!r}: give each its own name")
        for name in camera.keys() & {*plan.constants, *plan.names}:
            raise ValueError(f"{name} is given more than once: alone, and in a camera")


def _check_size(points: int) -> None:
    if points > MAX_POINTS:
        raise ValueError(f"a sweep is limited to {MAX_POINTS} points, and this one has {points}")


def _zipped(names: Sequence[str], axes: dict[str, list[Any]], table: SettingTable) -> Dimension:
    for name in names:
        if name not in axes:
            raise ValueError(f"zipped names {unknown('axis', name, axes)}")
    columns = [axes.pop(name) for name in names]
    if len(set(map(len, columns))) != 1:
        lengths = ", ".join(f"{n} has {len(c)}" for n, c in zip(names, columns, strict=True))
        raise ValueError(f"zipped axes must be equally long, but {lengths}")
    steps = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
    return _dimension("_".join(names), steps, table)


def _sobol(ranges: Mapping[str, Any], samples: int, table: SettingTable) -> Dimension:
    """Takes the first points of one fixed, scrambled Sobol sequence, so more samples extend it."""
    from scipy.stats import qmc

    if not isinstance(samples, int) or samples < 1:
        raise ValueError(f"samples must be a whole number from 1, not {samples!r}")
    _check_size(samples)
    names = sorted(ranges)
    shares = qmc.Sobol(len(names), rng=0).random_base2((samples - 1).bit_length())[:samples]
    columns = {}
    for name, share in zip(names, shares.T, strict=True):
        row = table[name]
        if not row.is_number or np.shape(ranges[name]) != (2,):
            raise ValueError(f"sobol needs (low, high) for a setting that is one number: {name}")
        low, high = (row.validated(end) for end in ranges[name])
        values = np.interp(share, (0, 1), np.array([low, high], float))
        columns[name] = [
            row.validated(v) for v in (values if row.type == "real" else values.round())
        ]
    return Dimension("sample", [{n: columns[n][i] for n in names} for i in range(samples)])


def make_plan(
    values: Mapping[str, Any],
    zipped: Sequence[str] | Sequence[Sequence[str]] = (),
    cases: Sequence[Mapping[str, Any]] | None = None,
    sobol: Mapping[str, Any] | None = None,
    samples: int = 16,
    table: SettingTable = LIBRARY_SETTINGS,
) -> Plan:
    """The product of every axis in `values`, each group of `zipped` axes, `cases` and `sobol`."""
    constants, axes = _split(values, table)
    groups: Any = [zipped] if zipped and isinstance(zipped[0], str) else zipped
    joined = [_zipped(names, axes, table) for names in groups]
    dimensions = [_dimension(name, [{name: v} for v in axis], table) for name, axis in axes.items()]
    dimensions += joined
    if cases is not None:
        dimensions.append(_dimension("case", cases, table))
    if sobol:
        dimensions.append(_sobol(flattened(sobol), samples, table))
    plan = Plan(constants, dimensions, table)
    for name in plan.names:
        if name in constants or plan.names.count(name) > 1:
            raise ValueError(f"{name} is given more than once")
    _check_size(math.prod(plan.shape))
    _check_cameras(plan)
    return plan
