"""Plots of a sweep's results.

Keywords select points, as in `scene_at`. Nothing is pooled: each scene, device and image size has
its own panel, and an axis that a plot has no room for is held at its middle step, and named.
"""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from wakelab.bindings.parameters import unknown
from wakelab.plots.figures import PALETTE, Plot, new_plot, panel_grid, plain, source_of
from wakelab.study import slices
from wakelab.study.lamp_curve import break_even_of, contenders, curve_of
from wakelab.study.results import captions, select, short, table

LIGHTING_COLORS = dict(
    zip(("sparkle", "forward", "matte", "phong", "unlit"), PALETTE, strict=False)
)
MAX_LABELS = 40


def _color(rows: pd.DataFrame, lighting: str) -> str:
    """A built-in lighting's fixed color, or for a user's own, one that no other in `rows` has."""
    if lighting in LIGHTING_COLORS:
        return LIGHTING_COLORS[lighting]
    used = list(rows["lighting"].unique())
    free = [color for color in PALETTE if color not in map(LIGHTING_COLORS.get, used)]
    return free[[name for name in used if name not in LIGHTING_COLORS].index(lighting) % len(free)]


def _title(title: str, where: str) -> str:
    return plain(f"{title}\n{textwrap.fill(where, 52)}".strip())


def _check(results: xr.Dataset, *needed: str) -> None:
    known = table(results).columns
    for name in needed:
        if name not in known:
            raise ValueError(f"these results have an {unknown('result or axis', name, known)}")


def _groups(results: xr.Dataset, along: list[str], *needed: str) -> list[tuple[str, pd.DataFrame]]:
    _check(results, *needed)
    if not (found := slices.groups(results, along)):
        raise ValueError("every point that the plot would show has failed")
    return found


def _label_rows(axes: Axes, labels: list[str]) -> None:
    stride = -(-len(labels) // MAX_LABELS)
    axes.set_yticks(range(0, len(labels), stride), map(plain, labels[::stride]), fontsize=8)
    axes.set_ylim(len(labels) - 0.5, -0.5)


def _height(rows: int) -> float:
    return 1.9 + 0.21 * min(rows, MAX_LABELS)


def _interval(rows: pd.DataFrame, name: str) -> list[Any]:
    return [rows[name] - rows[f"{name}_ci_low"], rows[f"{name}_ci_high"] - rows[name]]


def cost(results: xr.Dataset, **where: Any) -> Plot:
    """Plots each point's frame time, raw and drift-corrected, and its water against forward's."""
    results = select(results, **where)
    _check(results, "frame_ms")
    rows = slices.measured(results)
    labels = pd.Series(captions(results, "lighting"))[rows.index]
    places = labels.map({label: place for place, label in enumerate(labels.unique())})
    titles = {
        "frame_ms": ("Whole frame, as measured", "ms"),
        "relative_cost": ("Whole frame, free of drift", "ratio to one point timed beside it"),
        "water_cost_vs_forward": ("Water alone", "ratio to forward"),
    }
    shown = [name for name in titles if name in rows]
    source = source_of(results, "bars are 95% intervals")
    figure, panels = new_plot(source, (10.5, _height(labels.nunique())), len(shown), sharey=True)
    for axes, name in zip(panels, shown, strict=True):
        for order, (lighting, group) in enumerate(rows.groupby("lighting", sort=False)):
            y = places[group.index] + 0.22 * (order - (rows["lighting"].nunique() - 1) / 2)
            if (name, lighting) != ("water_cost_vs_forward", "forward"):
                style: dict[str, Any] = {"fmt": "o", "ms": 4, "lw": 1, "label": lighting}
                color = _color(rows, str(lighting))
                axes.errorbar(group[name], y, xerr=_interval(group, name), color=color, **style)
        if name != "frame_ms":
            axes.axvline(1, color="#666666", lw=1, zorder=1)
        axes.set(title=titles[name][0], xlabel=titles[name][1], xlim=(0, 1.05 * axes.get_xlim()[1]))
        axes.grid(color="#e8e8e8")
    _label_rows(panels[0], list(labels.unique()))
    if rows["lighting"].nunique() > 1:
        handles = panels[0].get_legend_handles_labels()
        figure.legend(*handles, loc="outside upper center", ncols=5, frameon=False)
    return figure


def stack_stages(axes: Axes, labels: list[str], stages: list[str], stage_ms: np.ndarray) -> None:
    starts = np.cumsum(stage_ms, axis=1) - stage_ms
    for index, stage in enumerate(stages):
        axes.barh(range(len(labels)), stage_ms[:, index], left=starts[:, index], label=stage)
    axes.set(title="Stages of a frame", xlabel="ms")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    _label_rows(axes, labels)


def stages(results: xr.Dataset, **where: Any) -> Plot:
    """Plots each point's frame time, split by stage."""
    results = select(results, **where)
    _check(results, "frame_ms")
    rows = slices.measured(results)
    rows = rows.iloc[:: -(-len(rows) // MAX_LABELS)]
    labels = list(pd.Series(captions(results))[rows.index])
    figure, (axes,) = new_plot(source_of(results), (10.5, _height(len(rows))))
    names = results["stage"].values.tolist()
    stack_stages(axes, labels, names, rows[[f"{name}_stage_ms" for name in names]].to_numpy())
    return figure


def heat_map(results: xr.Dataset, value: str, x: str, y: str, **where: Any) -> Plot:
    """One result over two axes."""
    results = select(results, **where)
    groups = _groups(results, [x, y], value, x, y)
    figure, panels = panel_grid(source_of(results), len(groups), (5.2, 4))
    for axes, (held, rows) in zip(panels, groups, strict=True):
        grid = rows.pivot(index=y, columns=x, values=value)
        image = axes.imshow(grid.to_numpy(float), cmap="viridis", origin="lower", aspect="auto")
        for set_ticks, labels in ((axes.set_xticks, grid.columns), (axes.set_yticks, grid.index)):
            stride = -(-len(labels) // 10)
            set_ticks(range(0, len(labels), stride), [plain(short(v)) for v in labels[::stride]])
        for (row, column), cell in np.ndenumerate(grid) if grid.size <= 64 else ():
            color = "white" if np.less(image.norm(cell), 0.6) else "black"
            axes.text(column, row, f"{cell:.3g}", ha="center", va="center", color=color, fontsize=9)
        axes.set(title=_title(value, held), xlabel=x, ylabel=y)
        figure.colorbar(
            image, label=results[value].attrs.get("units", "") if value in results else "ms"
        )
    return figure


def _lamp_axis(axes: Axes, counts: list[float]) -> None:
    """Sets a square-root axis, which has room for 0 and spreads the small counts."""
    axes.set_xscale("function", functions=(lambda x: np.sqrt(np.maximum(x, 0)), np.square))
    axes.set_xticks(counts[:: -(-len(counts) // 9)])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(
        xlabel="lamps, on a square-root scale", xlim=(counts[0], max(counts[-1], counts[0] + 1))
    )
    axes.grid(color="#e8e8e8")


def draw_lights(axes: Axes, rows: pd.DataFrame, value: str = "water_ms") -> None:
    """Draws a curve for each lighting, with a band for its confidence interval."""
    counts: set[float] = set()
    for lighting in rows["lighting"].unique():
        curve, color = curve_of(rows, lighting), _color(rows, lighting)
        counts.update(curve.index)
        axes.plot(curve.index, curve[value], "o-", ms=4, color=color, label=lighting, clip_on=False)
        if f"{value}_ci_low" in curve:
            ends = curve[f"{value}_ci_low"], curve[f"{value}_ci_high"]
            axes.fill_between(curve.index, *ends, color=color, alpha=0.15, lw=0)
    _lamp_axis(axes, sorted(counts))
    axes.set_ylim(min(axes.get_ylim()[0], 0) if value == "lighting_ms" else 0, None)


def _mark_break_even(axes: Axes, rows: pd.DataFrame) -> None:
    for order, lighting in enumerate(contenders(rows)):
        found, color = break_even_of(rows, lighting), _color(rows, lighting)
        if found and found.lamps is not None:
            axes.axvline(found.lamps, color=color, ls=":", label=f"{lighting}'s break-even")
            height, place = 0.98 - 0.07 * order, axes.get_xaxis_transform()
            axes.text(
                found.lamps, height, f" {found.lamps:.0f}", color=color, transform=place, va="top"
            )
            high = axes.get_xlim()[1] if found.high is None else found.high
            axes.axvspan(found.low or 0, high, color=color, alpha=0.06, lw=0)


def has_lamp_curve(results: xr.Dataset) -> bool:
    if "water_ms" not in results or "light_count" not in results.dims:
        return False
    return bool(slices.groups(results, ["light_count", "lighting"]))


def lights(results: xr.Dataset, **where: Any) -> Plot:
    """Plots the water's cost against `light_count`, the break-evens, and its FLIP error."""
    results = select(results, **where)
    groups = _groups(results, ["light_count", "lighting"], "water_ms", "light_count")
    titles = {
        "lighting_ms": ("Lighting alone", "ms above the same water unlit"),
        "water_ms": ("Water alone", "ms"),
        "flip": ("Difference from forward", "mean FLIP"),
    }
    shown = [name for name in titles if name in results]
    size = (max(3.8 * len(shown), 6.5), 0.6 + 3.5 * len(groups))
    source = source_of(results, "bands are 95% intervals")
    figure, panels = new_plot(source, size, len(shown), len(groups))
    for index, axes in enumerate(panels):
        (held, rows), name = groups[index // len(shown)], shown[index % len(shown)]
        draw_lights(axes, rows, name)
        axes.set(title=_title(titles[name][0], held), ylabel=titles[name][1])
        if name != "flip":
            _mark_break_even(axes, rows)
    handles = panels[0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside upper center", ncols=6, frameon=False)
    return figure


def pareto_front(rows: pd.DataFrame, cost: str, error: str) -> pd.DataFrame:
    """The rows that no other row beats on both cost and error."""
    ordered = rows.dropna(subset=[cost, error]).sort_values([cost, error])
    return ordered[ordered[error] < ordered[error].cummin().shift(fill_value=np.inf)]


def pareto(results: xr.Dataset, cost: str = "frame_ms", **where: Any) -> Plot:
    """Plots cost against the FLIP difference from forward shading, with the Pareto front."""
    results = select(results, **where)
    # Each lamp count has a different reference picture, so each gets its own front.
    apart = (*slices.WORK, "light_count")
    _check(results, cost, "flip")
    rows = slices.measured(results)
    groups = slices.split(rows, [name for name in apart if name in results.dims])
    figure, panels = panel_grid(source_of(results), len(groups), (5.2, 3.6))
    for axes, (held, rows) in zip(panels, groups, strict=True):
        for lighting, group in rows.groupby("lighting", sort=False):
            color = _color(rows, str(lighting))
            axes.plot(
                group[cost], group["flip"], "o", ms=5, alpha=0.75, color=color, label=lighting
            )
        front = pareto_front(rows, cost, "flip")
        style: dict[str, Any] = {"color": "#222222", "lw": 1, "ms": 9, "mfc": "none"}
        axes.step(front[cost], front["flip"], "o-", where="post", label="Pareto front", **style)
        axes.set(title=_title("Cost against look", held), xlabel=cost, ylabel="FLIP from forward")
        axes.grid(color="#e8e8e8")
        axes.legend(frameon=False)
    return figure
