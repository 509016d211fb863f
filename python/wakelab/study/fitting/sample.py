"""What a search knows of one position that it has measured."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wakelab.study.fitting.space import Position


class Sample(NamedTuple):
    distance: float  # It is infinite if the sample failed.
    overrun_ms: float  # A frame's time less the budget, or 0 with no budget.
    residual: Callable[[], NDArray[np.float64]]  # Reads its differences from the target.

    @property
    def excess_ms(self) -> float:
        return max(self.overrun_ms, 0.0)

    @property
    def rank(self) -> tuple[float, float]:
        """Samples within the budget come first, by distance, and then the rest, by cost."""
        return self.excess_ms, self.distance


def best_first(samples: dict[Position, Sample]) -> dict[Position, Sample]:
    """The samples that did not fail, in order of rank."""
    succeeded = (item for item in samples.items() if item[1].distance < math.inf)
    return dict(sorted(succeeded, key=lambda item: item[1].rank))
