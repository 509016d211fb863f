"""The table, pictures and report that the commands leave in a study's folder."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

import xarray as xr

from wakelab import plots
from wakelab.formats.saving import as_json, replacing, write_whole
from wakelab.reports.report import MAX_POINTS, report
from wakelab.study.findings import findings_of
from wakelab.study.fitting.ranking import is_fit, ranked
from wakelab.study.provenance import file_digest
from wakelab.study.results import axes_of, scene_at, to_csv
from wakelab.study.sheet import contact_sheet

# Holds each output's digest as it was written, to tell a user's edit from a stale output.
RECORD = ".views.json"
OPTIONAL = {"report.html", "cost.png", "lamps.png", "settings.png"}


Writers = dict[str, Callable[[Path], object]]


def _sweep_writers(results: xr.Dataset, beside: Sequence[xr.Dataset]) -> Writers:
    writers: Writers = {"contact_sheet.png": lambda path: contact_sheet(results).save(path)}
    if len(axes_of(results)) > 1 and (results["error"] == "").all():
        writers["settings.png"] = lambda path: contact_sheet(results, one_at_a_time=True).save(path)
    if curve := next(filter(plots.has_lamp_curve, (results, *beside)), None):
        writers["lamps.png"] = lambda path: plots.lights(curve).savefig(path, dpi=150)
    if "frame_ms" in results:
        writers["cost.png"] = lambda path: plots.cost(results).savefig(path, dpi=130)
    return writers


def _fit_writers(results: xr.Dataset) -> Writers:
    writers: Writers = {
        "best.png": lambda path: plots.beside_target(results).savefig(path, dpi=150),
        "best.toml": lambda path: scene_at(results, sample=ranked(results)["sample"].iloc[0]).save(
            path
        ),
    }
    if "frame_ms" in results:
        writers["cost.png"] = lambda path: plots.cost_against_distance(results).savefig(
            path, dpi=130
        )
    return writers


def _writers(results: xr.Dataset, beside: Sequence[xr.Dataset]) -> Writers:
    found = [asdict(finding) for finding in findings_of([*beside, results])]
    writers: Writers = {
        "results.csv": lambda path: to_csv(results, path),
        "findings.json": lambda path: path.write_text(as_json(found)),
    }
    if results["error"].size <= MAX_POINTS:
        writers["report.html"] = lambda path: report(results, path, beside=beside)
    return writers | (_fit_writers(results) if is_fit(results) else _sweep_writers(results, beside))


def save_views(
    results: xr.Dataset, overwrite: bool, beside: Sequence[xr.Dataset] = ()
) -> list[Path]:
    """Updates the outputs, and lists those that it left alone because a user has edited them."""
    folder, kept = Path(results.attrs["folder"]), []
    try:
        written = dict(json.loads((folder / RECORD).read_bytes()))
    except (FileNotFoundError, ValueError):
        written = {}
    writers = _writers(results, beside)
    for name in OPTIONAL - writers.keys():  # Removes stale outputs of an earlier run.
        if (folder / name).exists() and file_digest(folder / name) == written.get(name):
            (folder / name).unlink()
    for name, write in writers.items():
        path = folder / name
        if path.exists() and not overwrite and file_digest(path) != written.get(name):
            kept.append(path)
            continue
        with replacing(path) as draft:
            write(draft)
        written[name] = file_digest(path)
        write_whole(folder / RECORD, json.dumps(written).encode())
    return kept
