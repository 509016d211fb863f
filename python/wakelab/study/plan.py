"""The points of a sweep, laid out along named dimensions."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wakelab.bindings.parameters import parameter, unknown

MAX_POINTS = 100_000

# A value for each of some parameters, and perhaps for "scene" and "device".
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

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(dimension.steps) for dimension in self.dimensions)

    @property
    def names(self) -> list[str]:
        return [name for dimension in self.dimensions for name in dimension.names]

    def points(self) -> Iterator[Point]:
        """Yields every point, in row-major order."""
        for steps in itertools.product(*(dimension.steps for dimension in self.dimensions)):
            yield self.constants | {name: value for step in steps for name, value in step.items()}


def label(value: Any) -> Any:
    """A value as a coordinate, which has to be a number or text."""
    if isinstance(value, tuple | list):
        if all(isinstance(component, int) for component in value):
            return "x".join(map(str, value))
        return ",".join(f"{component:.10g}" for component in value)
    return value


def _validated(name: str, value: Any) -> Any:
    return str(value) if name in ("scene", "device") else parameter(name).validated(value)


def _is_axis(name: str, value: Any) -> bool:
    """One value of a parameter's type is a constant, and a sequence of them is an axis."""

    def is_sequence(item: Any) -> bool:
        return np.iterable(item) and not isinstance(item, str | bytes | Mapping)

    if name in ("scene", "device") or parameter(name).components == 1:
        return is_sequence(value)
    return is_sequence(value) and all(map(is_sequence, value))


def _dimension(name: str, steps: Sequence[Mapping[str, Any]]) -> Dimension:
    if not steps:
        raise ValueError(f"{name} has no values")
    _check_size(len(steps))
    for step in steps:
        if not isinstance(step, Mapping) or step.keys() != steps[0].keys() or not step:
            raise ValueError(f"each {name} must give the same parameters, unlike {step!r:.80}")
    valid = [{key: _validated(key, step[key]) for key in steps[0]} for step in steps]
    seen = set()
    for step in valid:
        if (values := tuple(step.values())) in seen:
            raise ValueError(f"{name} has {', '.join(str(label(v)) for v in values)} twice")
        seen.add(values)
    return Dimension(name, valid)


def _check_size(points: int) -> None:
    if points > MAX_POINTS:
        raise ValueError(f"a sweep is limited to {MAX_POINTS} points, and this one has {points}")


def _zipped(names: Sequence[str], axes: dict[str, list[Any]]) -> Dimension:
    for name in names:
        if name not in axes:
            raise ValueError(f"zipped names {unknown('axis', name, axes)}")
    columns = [axes.pop(name) for name in names]
    if len(set(map(len, columns))) != 1:
        lengths = ", ".join(f"{n} has {len(c)}" for n, c in zip(names, columns, strict=True))
        raise ValueError(f"zipped axes must be equally long, but {lengths}")
    steps = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
    return _dimension("_".join(names), steps)


def _sobol(ranges: Mapping[str, Any], samples: int) -> Dimension:
    """Takes the first points of one fixed, scrambled Sobol sequence, so more samples extend it."""
    from scipy.stats import qmc

    if not isinstance(samples, int) or samples < 1:
        raise ValueError(f"samples must be a whole number from 1, not {samples!r}")
    _check_size(samples)
    names = sorted(ranges)
    shares = qmc.Sobol(len(names), rng=0).random_base2((samples - 1).bit_length())[:samples]
    columns = {}
    for name, share in zip(names, shares.T, strict=True):
        row = parameter(name)
        if row.type not in ("real", "integer") or np.shape(ranges[name]) != (2,):
            raise ValueError(f"sobol needs (low, high) for a parameter that is one number: {name}")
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
) -> Plan:
    """The product of every axis in `values`, each group of `zipped` axes, `cases` and `sobol`."""
    axes = {
        name: list(itertools.islice(value, MAX_POINTS + 1))
        for name, value in values.items()
        if _is_axis(name, value)
    }
    constants = {name: _validated(name, v) for name, v in values.items() if name not in axes}
    groups: Any = [zipped] if zipped and isinstance(zipped[0], str) else zipped
    joined = [_zipped(names, axes) for names in groups]
    dimensions = [_dimension(name, [{name: v} for v in axis]) for name, axis in axes.items()]
    dimensions += joined
    if cases is not None:
        dimensions.append(_dimension("case", cases))
    if sobol:
        dimensions.append(_sobol(sobol, samples))
    plan = Plan(constants, dimensions)
    for name in plan.names:
        if name in constants or plan.names.count(name) > 1:
            raise ValueError(f"{name} is given more than once")
    _check_size(math.prod(plan.shape))
    return plan


def flow_of(settings: Point) -> Point:
    """The settings that shape the flow. Points that agree on them share one simulation."""
    # The bake's settings count too, because the waves' crests leave foam.
    return {
        name: value
        for name, value in settings.items()
        if parameter(name).affects in ("bake", "simulation")
    }
