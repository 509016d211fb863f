"""The figures that every plot is drawn on."""

import io
import textwrap
from typing import Any

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wakelab.study import slices

# Okabe and Ito's palette, which holds up under color blindness.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#333333", "#999999")


class Plot(Figure):
    def _repr_png_(self) -> bytes:
        png = io.BytesIO()
        self.savefig(png, format="png", dpi=110)
        return png.getvalue()


def plain(text: object) -> str:
    """Escapes text so that Matplotlib will not read it as mathematics."""
    return str(text).replace("$", r"\$")


def new_plot(
    source: str, size: tuple[float, float], columns: int = 1, rows: int = 1, **shared: Any
) -> tuple[Plot, list[Axes]]:
    figure = Plot(figsize=size, layout="constrained")
    figure.supxlabel(plain(textwrap.fill(source, int(15 * size[0]))), fontsize=8, color="#666666")
    panels = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_axisbelow(True)
        axes.set_prop_cycle(color=PALETTE)
    return figure, panels


def source_of(results: xr.Dataset, note: str = "") -> str:
    parts = slices.fixed_work(results), results.attrs["devices"], results.attrs["timing"], note
    return "; ".join(filter(None, parts))


def panel_grid(
    source: str, count: int, size: tuple[float, float], across: int = 2
) -> tuple[Plot, list[Axes]]:
    """A figure with `count` panels, `across` to a row."""
    columns, rows = min(count, across), -(-count // across)
    figure, panels = new_plot(source, (size[0] * columns, size[1] * rows), columns, rows)
    for unused in panels[count:]:
        unused.remove()
    return figure, panels[:count]
