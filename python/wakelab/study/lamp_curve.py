"""The number of lamps from which a lighting is cheaper than forward shading."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wakelab.bindings.parameters import parameter


def break_even(counts: Any, own_ms: Any, forward_ms: Any) -> float | None:
    """The lamp count from which forward stays costlier than another, or None if it does not."""
    excess = np.subtract(forward_ms, own_ms)
    cheaper = np.flatnonzero(excess <= 0)
    if not len(cheaper):
        return float(counts[0])
    if (last := cheaper[-1]) == len(excess) - 1:
        return None
    return float(np.interp(0, excess[last : last + 2], counts[last : last + 2]))


class BreakEven(NamedTuple):
    """A lamp count and its interval. None stands for more lamps than were tried."""

    lamps: float | None
    low: float | None
    high: float | None


def curve_of(rows: pd.DataFrame, lighting: str) -> pd.DataFrame:
    """One lighting's rows, by the number of lamps that were really lit."""
    lamps = "lit_lamps" if "lit_lamps" in rows else "light_count"
    own = rows[rows["lighting"] == lighting]
    return own.drop_duplicates(lamps).set_index(lamps).sort_index()


def contenders(rows: pd.DataFrame) -> list[str]:
    """The lightings that are judged against forward shading: sparkle, and each user's own."""
    controls = set(parameter("lighting").choices) - {"sparkle"}
    return [name for name in rows["lighting"].unique() if name not in controls]


def break_even_of(rows: pd.DataFrame, lighting: str) -> BreakEven | None:
    """The break-even. Its interval is where the ends of the saving's own interval cross zero."""
    own = curve_of(rows, lighting)
    if len(own) < 2 or "saving_ms" not in own:
        return None
    ends = ("saving_ms", "saving_ms_ci_high", "saving_ms_ci_low")
    return BreakEven(*(break_even(own.index, 0, own[end].to_numpy()) for end in ends))
