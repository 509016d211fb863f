"""What the report of a fit shows, in place of a sweep's plots."""

from collections.abc import Iterator
from typing import Any

import xarray as xr

from wakelab import plots
from wakelab.study.fitting.distances import DISTANCES
from wakelab.study.fitting.ranking import about, ranked
from wakelab.study.plan import label
from wakelab.study.results import plan_of, short, swept

BEST_SHOWN = 10


def title(results: xr.Dataset) -> str:
    return f"Fit of {plan_of(results).constants['scene']} to {about(results)['target']}"


def _range_text(name: str, is_interval: bool, values: list[Any]) -> str:
    joint = " to " if is_interval else " or "
    return f"{name} {joint.join(short(label(value)) for value in values)}"


def facts(results: xr.Dataset) -> dict[str, str]:
    fit = about(results)
    ranges = (_range_text(name, **each) for name, each in fit["ranges"].items())
    budget = "none" if fit["budget_ms"] is None else f"{fit['budget_ms']:g} ms a frame"
    return {
        "Ranges": "; ".join(ranges),
        "Distance": f"mean {DISTANCES[fit['distance']].title}",
        "Budget": budget,
        "Seed": str(fit["seed"]),
    }


def best_first(results: xr.Dataset) -> xr.Dataset:
    """The samples that did not fail, from the best."""
    samples = ranked(results)["sample"].to_numpy()
    return results.sel(sample=samples) if "sample" in results.dims else results


def best_rows(results: xr.Dataset, count: int = BEST_SHOWN) -> tuple[list[str], list[list[str]]]:
    """The best samples as a table of text."""
    rows = ranked(results).head(count)
    columns = ["sample", *swept(results), "distance", *(["frame_ms"] if "frame_ms" in rows else [])]
    cells = rows[columns].astype(object).fillna("").map(short)
    return columns, cells.to_numpy().tolist()


def figures(results: xr.Dataset) -> Iterator[tuple[str, plots.Plot]]:
    yield "Progress of the search", plots.convergence(results)
    if "frame_ms" in results:
        yield "Cost against distance", plots.cost_against_distance(results)
    yield "Distance by setting", plots.distance_by_setting(results)
