"""What a fit's results say of the fit, and their samples in order of merit."""

import json
from typing import Any

import pandas as pd
import xarray as xr

from wakelab.study.results import table


def is_fit(results: xr.Dataset) -> bool:
    return "fit" in results.attrs


def about(results: xr.Dataset) -> dict[str, Any]:
    """A fit's `target`, `distance`, `ranges`, `budget_ms`, `seed` and `illustration`."""
    if not is_fit(results):
        raise ValueError("these are the results of a sweep, and not of a fit")
    return dict(json.loads(results.attrs["fit"]))


def ranked(results: xr.Dataset) -> pd.DataFrame:
    """The samples that did not fail, best first, each with its `excess_ms` over the budget."""
    rows, budget = table(results), about(results)["budget_ms"]
    rows = rows[rows["error"] == ""]
    excess = 0.0 if budget is None else (rows["frame_ms"] - budget).clip(lower=0)
    return rows.assign(excess_ms=excess).sort_values(["excess_ms", "distance", "sample"])
