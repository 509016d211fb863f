"""One thing that a study found, and how its figures are put into words."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wakelab.study.timing import Estimate


@dataclass(frozen=True)
class Finding:
    kind: str
    text: str
    figures: dict[str, Any]

    def __str__(self) -> str:
        return self.text


def number(value: float, digits: int = 2) -> str:
    return np.format_float_positional(value, digits, unique=False, fractional=False, trim="-")


def estimate_of(row: Any, name: str) -> Estimate:
    return Estimate(*(float(row[f"{name}{end}"]) for end in ("", "_ci_low", "_ci_high")))


def told(found: Estimate, unit: str) -> str:
    return f"{number(found.median)} {unit} ({number(found.low)} to {number(found.high)})"


def listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
