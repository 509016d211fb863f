"""Plots of a sweep's results. Each returns a Matplotlib figure that shows itself in a notebook.

Keywords select points, as in `scene_at`. Where a plot has no room for an axis it takes the median
over it, and says so. Times from different devices are never pooled.
"""

import io
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wakelab.scene import STAGES
from wakelab.study.results import captions, select, short, swept, table
from wakelab.table import unknown

# Okabe and Ito's palette, which holds up under color blindness.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#333333", "#999999")
LIGHTING_COLORS = dict(zip(("sparkle", "forward", "matte", "phong"), PALETTE, strict=False))
MAX_LABELS = 40


class Plot(Figure):
    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        self.savefig(png, format="png", dpi=110)
        return png.getvalue()


def plain(text: object) -> str:
    """Text that Matplotlib will not read as mathematics."""
    return str(text).replace("$", r"\$")


def new_plot(
    source: str, size: tuple[float, float], columns: int = 1, **shared: Any
) -> tuple[Plot, list[Axes]]:
    figure = Plot(figsize=size, layout="constrained")
    figure.supxlabel(plain(source), fontsize=8, color="#666666")
    panels = list(figure.subplots(1, columns, squeeze=False, **shared)[0])
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_axisbelow(True)
        axes.set_prop_cycle(color=PALETTE)
    return figure, panels


def _source(results: xr.Dataset, *shown: str) -> str:
    pooled = [name for name in swept(results) if shown and name not in (*shown, "device")]
    note = f"; medians over {', '.join(pooled)}" if pooled else ""
    return f"{results.attrs['devices']}; {results.attrs['timing']}{note}"


def _rows(results: xr.Dataset, *needed: str) -> pd.DataFrame:
    """The points that did not fail, with a caption and a lighting for each."""
    rows = table(results).assign(caption=captions(results), rest=captions(results, "lighting"))
    for name in needed:
        if name not in rows:
            raise ValueError(
                f"these results have an {unknown('result or axis', name, rows.columns)}"
            )
    if "lighting" not in rows:
        rows["lighting"] = ""
    return rows[rows["error"] == ""]


def _label_rows(axes: Axes, labels: list[str]) -> None:
    stride = -(-len(labels) // MAX_LABELS)
    axes.set_yticks(range(0, len(labels), stride), map(plain, labels[::stride]), fontsize=8)
    axes.set_ylim(len(labels) - 0.5, -0.5)


def _height(rows: int) -> float:
    return 1.9 + 0.21 * min(rows, MAX_LABELS)


def _interval(rows: pd.DataFrame, name: str) -> list[Any]:
    return [rows[name] - rows[f"{name}_ci_low"], rows[f"{name}_ci_high"] - rows[name]]


def cost(results: xr.Dataset, **where: Any) -> Plot:
    """Each point's frame cost, and its water's cost as a share of forward's, with 95% intervals."""
    results = select(results, **where)
    rows = _rows(results, "frame_ms")
    places = {caption: place for place, caption in enumerate(dict.fromkeys(rows["rest"]))}
    figure, (frame, ratio) = new_plot(
        _source(results), (10.5, _height(len(places))), 2, sharey=True
    )
    for order, (lighting, group) in enumerate(rows.groupby("lighting", sort=False)):
        y = group["rest"].map(places) + 0.22 * (order - (rows["lighting"].nunique() - 1) / 2)
        style: dict[str, Any] = {
            "fmt": "o",
            "ms": 4,
            "lw": 1,
            "color": LIGHTING_COLORS.get(lighting),
        }
        frame.errorbar(
            group["frame_ms"], y, xerr=_interval(group, "frame_ms"), label=lighting, **style
        )
        if lighting != "forward":
            name = "water_cost_vs_forward"
            ratio.errorbar(group[name], y, xerr=_interval(group, name), **style)
    ratio.axvline(1, color=LIGHTING_COLORS["forward"], lw=1)
    frame.set(title="Whole frame", xlabel="ms", xlim=(0, None))
    ratio.set(title="Water alone, against forward", xlabel="ratio", xlim=(0, None))
    _label_rows(frame, list(places))
    for axes in (frame, ratio):
        axes.grid(color="#e8e8e8")
    if rows["lighting"].any():
        frame.legend(loc="upper left", framealpha=1)
    return figure


def stack_stages(axes: Axes, labels: list[str], stage_ms: np.ndarray) -> None:
    starts = np.cumsum(stage_ms, axis=1) - stage_ms
    for index, stage in enumerate(STAGES):
        axes.barh(range(len(labels)), stage_ms[:, index], left=starts[:, index], label=stage)
    axes.set(title="Stages of a frame", xlabel="ms")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    _label_rows(axes, labels)


def stages(results: xr.Dataset, **where: Any) -> Plot:
    """Where each point's frame goes."""
    results = select(results, **where)
    rows = _rows(results, "frame_ms")
    rows = rows.iloc[:: -(-len(rows) // MAX_LABELS)]
    figure, (axes,) = new_plot(_source(results), (10.5, _height(len(rows))))
    stack_stages(axes, list(rows["caption"]), rows[[f"{s}_stage_ms" for s in STAGES]].to_numpy())
    return figure


def _by_device(rows: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    several = rows["model"].nunique() > 1
    return [(f", {model}" if several else "", group) for model, group in rows.groupby("model")]


def heat_map(results: xr.Dataset, value: str, x: str, y: str, **where: Any) -> Plot:
    """One result over two axes."""
    results = select(results, **where)
    devices = _by_device(_rows(results, value, x, y))
    if "device" in (x, y):
        devices = [("", _rows(results))]
    figure, panels = new_plot(_source(results, x, y), (5.2 * len(devices), 4), len(devices))
    for axes, (device, rows) in zip(panels, devices, strict=True):
        grid = rows.groupby([y, x])[value].median().unstack()
        image = axes.imshow(grid.to_numpy(float), cmap="viridis", origin="lower", aspect="auto")
        for set_ticks, labels in ((axes.set_xticks, grid.columns), (axes.set_yticks, grid.index)):
            stride = -(-len(labels) // 10)
            set_ticks(range(0, len(labels), stride), [plain(short(v)) for v in labels[::stride]])
        for (row, column), cell in np.ndenumerate(grid) if grid.size <= 64 else ():
            color = "white" if np.less(image.norm(cell), 0.6) else "black"
            axes.text(column, row, f"{cell:.3g}", ha="center", va="center", color=color, fontsize=9)
        axes.set(title=plain(value + device), xlabel=x, ylabel=y)
        figure.colorbar(
            image, label=results[value].attrs.get("units", "") if value in results else "ms"
        )
    return figure


def break_even(counts: Any, sparkle_ms: Any, forward_ms: Any) -> float | None:
    """The light count from which forward stays dearer than sparkle, or None if it does not."""
    excess = np.subtract(forward_ms, sparkle_ms)
    cheaper = np.flatnonzero(excess <= 0)
    if not len(cheaper):
        return float(counts[0])
    if (last := cheaper[-1]) == len(excess) - 1:
        return None
    return float(np.interp(0, excess[last : last + 2], counts[last : last + 2]))


def draw_lights(axes: Axes, rows: pd.DataFrame, title: str = "") -> None:
    columns = ["water_ms", "water_ms_ci_low", "water_ms_ci_high"]
    curves = {}
    for lighting, group in rows.groupby("lighting", sort=False):
        curves[lighting] = curve = group.groupby("light_count")[columns].median()
        color = LIGHTING_COLORS.get(lighting)
        axes.plot(
            curve.index, curve["water_ms"], "o-", ms=4, color=color, label=lighting or "water"
        )
        axes.fill_between(
            curve.index, *curve[columns[1:]].T.to_numpy(), color=color, alpha=0.15, lw=0
        )
    if {"sparkle", "forward"} <= curves.keys():
        both = pd.concat([curves[k]["water_ms"] for k in ("sparkle", "forward")], axis=1).dropna()
        count = break_even(both.index.to_numpy(), *both.T.to_numpy())
        if count is None:
            axes.plot([], [], " ", label="no break-even in this range")
        else:
            at = "at or below" if count == both.index[0] else "at"
            axes.axvline(
                count, color="#666666", ls=":", label=f"break-even {at} {count:.0f} lights"
            )
    axes.set_xscale("symlog", linthresh=1, base=2)
    counts = sorted(rows["light_count"].unique())
    axes.set_xticks(counts, [f"{count:g}" for count in counts])
    axes.set(title=plain(f"Water alone{title}"), xlabel="lights", ylabel="ms", ylim=(0, None))
    axes.grid(color="#e8e8e8")
    axes.legend(frameon=False)


def lights(results: xr.Dataset, **where: Any) -> Plot:
    """The water's cost against `light_count`, and where sparkle starts to pay."""
    results = select(results, **where)
    devices = _by_device(_rows(results, "water_ms", "light_count"))
    source = _source(results, "light_count", "lighting")
    figure, panels = new_plot(source, (6.5 * len(devices), 4.2), len(devices))
    for axes, (device, rows) in zip(panels, devices, strict=True):
        draw_lights(axes, rows, device)
    return figure


def pareto_front(rows: pd.DataFrame, cost: str, error: str) -> pd.DataFrame:
    """The rows that no other beats on both."""
    ordered = rows.dropna(subset=[cost, error]).sort_values([cost, error])
    return ordered[ordered[error] < ordered[error].cummin().shift(fill_value=np.inf)]


def pareto(results: xr.Dataset, cost: str = "frame_ms", **where: Any) -> Plot:
    """Cost against FLIP's difference from forward, with the points that nothing beats on both."""
    results = select(results, **where)
    devices = _by_device(_rows(results, cost, "flip"))
    figure, panels = new_plot(_source(results), (6.5 * len(devices), 4.2), len(devices))
    for axes, (device, rows) in zip(panels, devices, strict=True):
        for lighting, group in rows.groupby("lighting", sort=False):
            color = LIGHTING_COLORS.get(lighting)
            axes.plot(
                group[cost], group["flip"], "o", ms=5, alpha=0.75, color=color, label=lighting
            )
        front = pareto_front(rows, cost, "flip")
        axes.step(
            front[cost],
            front["flip"],
            "o-",
            where="post",
            color="#222222",
            lw=1,
            ms=9,
            mfc="none",
            label="Pareto front",
        )
        axes.set(title=plain(f"Cost against look{device}"), xlabel=cost, ylabel="FLIP from forward")
        axes.grid(color="#e8e8e8")
        axes.legend(frameon=False)
    return figure
