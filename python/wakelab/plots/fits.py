"""Plots of a fit's results."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes

from wakelab.plots.figures import PALETTE, Plot, new_plot, panel_grid, plain, source_of
from wakelab.plots.sweeps import pareto_front
from wakelab.study.findings import findings
from wakelab.study.fitting.distances import DISTANCES
from wakelab.study.fitting.ranking import about, ranked
from wakelab.study.results import plan_of, short

MAX_FRAMES_SHOWN = 3
LEAST_ERROR_SCALE = 0.1  # Stretching fainter errors over all the colors would make them look bad.


def _first(rows: pd.DataFrame) -> str:
    """What to call the first of the ranked samples."""
    return "cheapest" if rows["excess_ms"].iloc[0] else "best"


def beside_target(results: xr.Dataset) -> Plot:
    """Shows the target, the best sample, and the error between them. A clip has three rows."""
    file = Path(results.attrs["folder"], about(results)["illustration"])
    with np.load(file) as stored:
        target, best, error, time = (stored[name] for name in ("target", "best", "error", "time"))
    frames = np.linspace(0, len(time) - 1, min(len(time), MAX_FRAMES_SHOWN)).round().astype(int)
    height = np.clip(3.3 * best.shape[1] / best.shape[2], 1, 5)
    figure, panels = new_plot(source_of(results), (11, 0.7 + height * len(frames)), 3, len(frames))
    top = max(float(np.quantile(error.astype(float), 0.999)), LEAST_ERROR_SCALE)
    for row, frame in enumerate(frames):
        left, middle, right = panels[3 * row : 3 * row + 3]
        left.imshow(target[frame])
        extent = middle.imshow(best[frame]).get_extent()
        shown = right.imshow(error[frame].astype(float), "magma", vmin=0, vmax=top, extent=extent)
        left.set_ylabel(f"after {time[frame]:.3g} s" if len(time) > 1 else "")
    for axes in panels:
        axes.set(xticks=[], yticks=[], frame_on=False)
    titles = "target", _first(ranked(results)), DISTANCES[about(results)["distance"]].title
    for axes, title in zip(panels, titles, strict=False):
        axes.set_title(title[0].upper() + title[1:])
    figure.colorbar(shown, ax=panels[2::3], aspect=12 * len(frames))
    return figure


def _scatter(axes: Axes, rows: pd.DataFrame, x: pd.Series) -> None:
    """Draws each sample's distance, with the best marked, and those over the budget in gray."""
    over, distance = rows["excess_ms"] > 0, rows["distance"]
    for chosen, color, name in ((~over, PALETTE[0], "samples"), (over, "#bbbbbb", "over budget")):
        if chosen.any():
            axes.scatter(x[chosen], distance[chosen], 14, color, alpha=0.7, lw=0, label=name)
    axes.scatter(
        x.iloc[0], distance.iloc[0], 190, PALETTE[1], marker="*", zorder=3, label=_first(rows)
    )
    if distance.max() > 20 * distance.min() and distance.max() > 1e-3:
        axes.set_yscale("symlog", linthresh=1e-3, linscale=0.3)  # It has room for a distance of 0.
    axes.set_ylabel("distance")
    axes.grid(color="#e8e8e8")


def convergence(results: xr.Dataset) -> Plot:
    """Plots each sample's distance in the order of the search, and the least so far."""
    rows = ranked(results)
    figure, (axes,) = new_plot(source_of(results), (5.3, 3.8))
    _scatter(axes, rows, rows["sample"])
    allowed = rows[rows["excess_ms"] == 0].sort_values("sample")
    so_far = allowed["distance"].cummin()
    axes.step(allowed["sample"], so_far, where="post", color="#222222", lw=1, label="least so far")
    axes.set(title="Progress of the search", xlabel="sample")
    figure.legend(loc="outside upper center", ncols=4, frameon=False, fontsize=9)
    return figure


def cost_against_distance(results: xr.Dataset) -> Plot:
    """Plots the timed samples' cost against distance, with the Pareto front and the budget."""
    if "frame_ms" not in results:
        raise ValueError("this fit was not timed")
    rows, budget = ranked(results).dropna(subset="frame_ms"), about(results)["budget_ms"]
    figure, (axes,) = new_plot(source_of(results), (5.3, 3.8))
    _scatter(axes, rows, rows["frame_ms"])
    front = pareto_front(rows, "frame_ms", "distance")
    style: dict[str, Any] = {"where": "post", "color": "#222222", "lw": 1}
    axes.step(front["frame_ms"], front["distance"], label="Pareto front", **style)
    if budget is not None:
        axes.axvline(budget, color=PALETTE[1], ls=":", label="budget")
    axes.set(
        title="Cost against distance", xlabel="ms a frame", xlim=(0, 1.05 * axes.get_xlim()[1])
    )
    figure.legend(loc="outside upper center", ncols=5, frameon=False, fontsize=9, columnspacing=0.8)
    return figure


def _components(results: xr.Dataset, rows: pd.DataFrame) -> dict[str, pd.Series]:
    """The samples' values of each setting, with each component of a range of colors apart."""
    steps, columns = plan_of(results).dimensions[0].steps, {}
    for name, each in about(results)["ranges"].items():
        if each["is_interval"] and isinstance(each["values"][0], list):
            for index in np.flatnonzero(np.less(*each["values"])):
                values = [steps[sample][name][index] for sample in rows["sample"]]
                columns[f"{name}[{index}]"] = pd.Series(values, rows.index)
        else:
            is_number = rows[name].dtype.kind in "if"
            columns[name] = rows[name] if is_number else rows[name].map(short).map(plain)
    return columns


def distance_by_setting(results: xr.Dataset) -> Plot:
    """Plots the distance against each setting. Those that made no difference are marked."""
    rows = ranked(results)
    columns = _components(results, rows)
    idle = [each.figures["setting"] for each in findings(results) if each.kind == "no_difference"]
    across = 4 if len(columns) in (4, 7, 8) else 3  # Whichever leaves the fewest gaps.
    figure, panels = panel_grid(source_of(results), len(columns), (10.7 / across, 2.9), across)
    for axes, (name, values) in zip(panels, columns.items(), strict=True):
        _scatter(axes, rows, values)
        axes.set_xlabel(
            plain(name) + "\n(little or no difference)" * (name.partition("[")[0] in idle)
        )
    figure.suptitle("Distance by setting")
    return figure
