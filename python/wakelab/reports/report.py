"""One self-contained HTML page for a sweep, a fit or a benchmark."""

import base64
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
import PIL.Image
import xarray as xr

from wakelab import plots
from wakelab.formats.saving import write_whole
from wakelab.reports import fit_report
from wakelab.shaders.shader import ShaderError
from wakelab.study import bench, instructions, machine_code, provenance, slices
from wakelab.study.findings import findings_of
from wakelab.study.fitting.ranking import is_fit
from wakelab.study.results import axes_of, metric_names, plan_of, short, swept, table
from wakelab.study.sheet import contact_sheet
from wakelab.study.store import FILES

MAX_POINTS = 2000
PIXEL_BUDGET = 60e6  # Pixels over all pictures, which keeps a page near 15 MB.

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("wakelab.reports"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)


def _data_uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _embedded(path: Path, pixels: float) -> str:
    if path.suffix == ".mp4":
        return _data_uri("video/mp4", path.read_bytes())
    with PIL.Image.open(path) as image:
        shrink = min(np.sqrt(pixels / (image.width * image.height)), 1)
        image.thumbnail((max(image.width * shrink, 1), max(image.height * shrink, 1)))
        encoded = io.BytesIO()
        image.save(encoded, "jpeg", quality=85)
    return _data_uri("image/jpeg", encoded.getvalue())


def _figures(row: pd.Series, results: xr.Dataset) -> list[tuple[str, str]]:
    """A point's results as text, each with its interval and unit."""
    lines = []
    for name, variable in results.data_vars.items():
        if name not in row or name in (*FILES, "uuid") or "_ci_" in str(name):
            continue
        if row[name] == "" or pd.isna(row[name]):
            continue
        text = row[name] if isinstance(row[name], str) else short(row[name])
        if f"{name}_ci_low" in row and row[f"{name}_ci_low"] < row[f"{name}_ci_high"]:
            text += f" ({short(row[f'{name}_ci_low'])} to {short(row[f'{name}_ci_high'])})"
        lines.append((str(name), f"{text} {variable.attrs.get('units', '')}".strip()))
    return lines


def _explorer(results: xr.Dataset) -> dict[str, Any]:
    """What the page's script needs: the axes, the points in row-major order, and their files."""
    rows = table(results)
    names = sorted({name for column in FILES if column in rows for name in rows[column] if name})
    folder = Path(results.attrs["folder"])
    if missing := [name for name in names if not (folder / name).is_file()]:
        raise FileNotFoundError(
            f"a report needs the sweep's whole folder, and {folder} lacks {len(missing)} of its "
            f"files, such as {missing[0]}"
        )
    axes = []
    for dimension in plan_of(results).dimensions:
        if dimension.name in axes_of(results):
            values = zip(*(results[name].values.tolist() for name in dimension.names), strict=True)
            axes.append(
                {
                    "name": ", ".join(dimension.names),
                    "steps": [", ".join(map(short, v)) for v in values],
                }
            )
    points = [
        {column: row.get(column, "") for column in FILES} | {"figures": _figures(row, results)}
        for _, row in rows.iterrows()
    ]
    files = {name: _embedded(folder / name, PIXEL_BUDGET / len(rows)) for name in names}
    return {"axes": axes, "points": points, "files": files}


def _heat_maps(results: xr.Dataset) -> Iterator[plots.Plot]:
    """A heat map of each metric that varies, over the two axes that change it most."""
    grid = [name for name in swept(results) if name in results.dims]
    for name in metric_names(results) if len(grid) > 1 else ():
        finite = results[name].where(np.isfinite(results[name])).to_series().dropna()
        if finite.nunique() > 1:
            moved = {axis: finite.groupby(axis).mean().std(ddof=0) for axis in grid}
            x, y, *_ = sorted(grid, key=lambda axis: -moved[axis])
            if slices.groups(results, [x, y]):
                yield plots.heat_map(results, name, x, y)


def _sweep_plots(results: xr.Dataset) -> Iterator[tuple[str, plots.Plot]]:
    if "frame_ms" in results:
        if plots.has_lamp_curve(results):
            yield "Cost", plots.lights(results)
        yield "Cost", plots.cost(results)
        yield "Cost", plots.stages(results)
        if "flip" in results and not plots.has_lamp_curve(results):
            yield "Cost", plots.pareto(results)
    for figure in _heat_maps(results):
        yield "Heat maps", figure


def _used(results: xr.Dataset, name: str) -> list[str]:
    """The materials or the lightings of a study's water."""
    given = np.unique(results[name]).tolist() if name in results.coords else []
    plan = plan_of(results)
    used: list[str] = []
    for scene in json.loads(results.attrs["scenes"]):
        for place, water in enumerate(slices.scene_values(results, scene).get("water", ())):
            usual = given or [slices.usual_value(results, scene, name)]
            own = plan.values_of(f"water.{place}.{name}") or plan.values_of(f"water.{name}")
            used += own or ([water[name]] if name in water else usual)
    return used


def _sheet(results: xr.Dataset) -> str | None:
    if len(axes_of(results)) < 2 or (results["error"] != "").any():
        return None
    encoded = io.BytesIO()
    pixels = contact_sheet(results, one_at_a_time=True).pixels
    PIL.Image.fromarray(pixels).convert("RGB").save(encoded, "jpeg", quality=88)
    return _data_uri("image/jpeg", encoded.getvalue())


def _instructions(results: xr.Dataset) -> dict[str, Any] | None:
    """The table of instruction counts, or None with no water or in a build without CUDA."""
    # To count a shader is to compile it, so one that has not been allowed is left out.
    shaders = plan_of(results).table.by_name
    materials, lightings = (
        [
            shaders.get(name, name)
            for name in _used(results, kind)
            if name not in shaders or shaders[name].allowed
        ]
        for kind in ("material", "lighting")
    )
    if not materials or not machine_code.architectures():
        return None
    # Forward shading is always included, as the baseline of every cost in the report.
    try:
        counts = instructions.instructions(material=materials, lighting=[*lightings, "forward"])
    except ShaderError as error:  # The CPU's compiler takes some code that CUDA's does not.
        return {"table": ([], []), "note": f"A shader does not compile for CUDA: {error}"}
    note = f"Counted in the machine code for {counts['arch'][0]}, not measured."
    if results.attrs["build"] != provenance.build():
        note += f" They are of the build {provenance.build()}, which did not run this sweep."
    return {"table": instructions.rows(counts), "note": f"{note} {instructions.EXPLANATION}"}


def _fit(results: xr.Dataset) -> dict[str, Any]:
    return {
        "beside_target": _data_uri("image/png", plots.beside_target(results)._repr_png_()),
        "plots": {
            name: _data_uri("image/png", figure._repr_png_())
            for name, figure in fit_report.figures(results)
        },
        "table": fit_report.best_rows(results),
    }


def _bench_plots(result: dict[str, Any]) -> Iterator[tuple[str, plots.Plot]]:
    cases = pd.DataFrame.from_dict(result["cases"], orient="index")
    source = f"{result['model']}; {result['timing']}"
    if "gb_per_s" in cases:
        figure, (axes,) = plots.new_plot(source, (6.5, 4.2))
        for kind in ("tick", "copy"):
            rows = cases[cases.index.str.startswith(kind)]
            axes.plot(rows["size"].map("{:.0f}²".format), rows["gb_per_s"], "o-", label=kind)
        axes.set(
            title="A dense tick against a copy of its field",
            xlabel="cells",
            ylabel="GB/s",
            ylim=(0, None),
        )
        axes.legend(frameon=False)
        yield "Plots", figure
    if len(rows := cases[cases.index.str.startswith("lights/")]):
        figure, (axes,) = plots.new_plot(source, (6.5, 4.2))
        plots.draw_lights(axes, rows)
        axes.set(title="Water alone", ylabel="ms")
        axes.legend(frameon=False)
        yield "Plots", figure
    if "stage_ms" in cases:
        staged = cases["stage_ms"].dropna()
        figure, (axes,) = plots.new_plot(source, (10.5, 2 + 0.22 * len(staged)))
        plots.stack_stages(
            axes, list(staged.index), bench.stages_of(result), np.array(staged.tolist())
        )
        yield "Plots", figure


def report(
    results: xr.Dataset | dict[str, Any], path: str | Path, *, beside: Sequence[xr.Dataset] = ()
) -> None:
    """Writes a page that needs no other file and no network, for a sweep, fit or benchmark.

    The page opens with the findings and the lamp curves of the sweeps `beside` it too.
    """
    page: dict[str, Any] = dict.fromkeys(
        ("explorer", "table", "instructions", "findings", "sheet", "fit")
    )
    page["curves"] = [
        _data_uri("image/png", plots.lights(each)._repr_png_())
        for each in beside
        if plots.has_lamp_curve(each)
    ]
    figures: Iterable[tuple[str, plots.Plot]] = ()
    if isinstance(results, xr.Dataset):
        count, constants = results["error"].size, plan_of(results).constants
        if count > MAX_POINTS:
            raise ValueError(
                f"a report holds {MAX_POINTS} points, not {count}: select some with isel"
            )
        machine = json.loads(results.attrs["machine"])
        about = results.attrs | {"model": results.attrs["devices"]}
        facts = {"Points": f"{count}, of which {int((results['error'] != '').sum())} failed"}
        facts["Fixed"] = ", ".join(f"{name} {value}" for name, value in constants.items())
        page["findings"] = findings_of([*beside, results])
        if is_fit(results):
            facts |= fit_report.facts(results)
            page |= {
                "title": fit_report.title(results),
                "explorer": _explorer(fit_report.best_first(results)),
                "fit": _fit(results),
            }
        else:
            page |= {
                "title": f"Sweep of {', '.join(json.loads(results.attrs['scenes']))}",
                "explorer": _explorer(results),
                "instructions": _instructions(results),
                "sheet": _sheet(results),
            }
            figures = _sweep_plots(results)
    else:
        machine, figures, about = results["machine"], _bench_plots(results), results
        facts = {
            "Stopped by": results["stop_reason"],
            **{f"Left out: {k}": v for k, v in results["skipped"].items()},
        }
        page |= {
            "title": bench.title_of(results),
            "table": bench.rows(results),
        }
    sections: dict[str, list[tuple[str, str]]] = {}
    for section, figure in figures:
        sections.setdefault(section, []).append(
            (
                figure.axes[0].get_title().partition("\n")[0],
                _data_uri("image/png", figure._repr_png_()),
            )
        )
    page["facts"] = {
        "Device": about["model"],
        "Timing": about["timing"],
        **facts,
        "Build": about["build"],
        "Machine": f"{machine['host']}, {machine['system']}",
        "Made": about["created"],
    }
    write_whole(
        path, _templates.get_template("report.html").render(page, sections=sections).encode()
    )
