"""The number of lamps from which sparkle is cheaper than forward shading."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd


def break_even(counts: Any, sparkle_ms: Any, forward_ms: Any) -> float | None:
    """The lamp count from which forward stays costlier than sparkle, or None if it does not."""
    excess = np.subtract(forward_ms, sparkle_ms)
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


def sparkle_break_even(rows: pd.DataFrame) -> BreakEven | None:
    """The break-even. Its interval is where the ends of the saving's own interval cross zero."""
    sparkle = curve_of(rows, "sparkle")
    if len(sparkle) < 2 or "saving_ms" not in sparkle:
        return None
    ends = ("saving_ms", "saving_ms_ci_high", "saving_ms_ci_low")
    return BreakEven(*(break_even(sparkle.index, 0, sparkle[end].to_numpy()) for end in ends))
