"""`wakelab sweep`."""

import shutil
import sys
import textwrap
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wakelab.command.options import AllowShadersOption, JsonOption, print_json, print_table

if TYPE_CHECKING:
    import xarray as xr

    from wakelab.study.sweep import Study

DEFAULT_IMAGE_SIZE = (640, 360)
MAX_STEPS_SHOWN = 8
MAX_WHOLE_TABLE = 20  # Points.

_SUMMARY = {
    "frame_ms": "frame ms",
    "water_ms": "water ms",
    "lighting_ms": "lighting ms",
    "flip": "FLIP",
    "flicker": "flicker",
    "wake_half_life": "half-life s",
    "wake_area": "wake m²",
    "foam_cover": "foam",
    "min_jacobian": "Jacobian",
}


def _print_points(results: "xr.Dataset") -> None:
    """Prints every point, or for a large study each axis with the others at middle steps."""
    from wakelab.study import slices
    from wakelab.study.results import axes_of, captions, table

    title, parts = f"On {results.attrs['devices']}; {results.attrs['timing']}", [results]
    if results["error"].size > MAX_WHOLE_TABLE:
        if len(axes := axes_of(results)) > 1:
            title += f"\nOne setting at a time, from {slices.hold_others(results, ())[1]}"
        strides = {
            axis: slice(None, None, -(-results.sizes[axis] // MAX_STEPS_SHOWN)) for axis in axes
        }
        parts = [
            slices.hold_others(results, slices.names_on(results, axis))[0].isel({axis: stride})
            for axis, stride in strides.items()
        ]
    shown = [name for name in _SUMMARY if name in results]
    lines = [
        [caption, *("failed" if row["error"] else f"{row[name]:.3g}" for name in shown)]
        for part in parts
        for caption, (_, row) in zip(captions(part), table(part).iterrows(), strict=True)
    ]
    print_table(title, ["", *(_SUMMARY[name] for name in shown)], lines)


def _print(studies: list["xr.Dataset"], out: Path, as_json: bool) -> None:
    from wakelab.study.findings import findings_of
    from wakelab.study.results import table

    main, *beside = studies
    found = findings_of([*beside, main])
    if as_json:
        points = {"points": main} | {f"{Path(r.attrs['folder']).name}_points": r for r in beside}
        return print_json(
            {
                "folder": str(out),
                "devices": main.attrs["devices"],
                "findings": list(map(asdict, found)),
            }
            | {key: table(results).to_dict("records") for key, results in points.items()}
        )
    width = min(shutil.get_terminal_size().columns, 100)
    for finding in found:
        print(textwrap.fill(finding.text, width, initial_indent="- ", subsequent_indent="  "))
    for results in (*beside, main):
        print()
        _print_points(results)


def _studies(
    scene: str,
    settings: dict[str, list[Any]],
    timing: bool,
    cold: bool,
    clip_seconds: float | None,
    allow_shaders: bool,
) -> dict[str, "Study"]:
    """The studies to run, each by the name of its folder within the sweep's folder."""
    from wakelab.study.default_study import default_studies
    from wakelab.study.study_file import is_study_file, read_study
    from wakelab.study.sweep import make_study
    from wakelab.study.timing import Timing

    given = {name: values if len(values) > 1 else values[0] for name, values in settings.items()}
    given["allow_shaders"] = allow_shaders
    wanted: dict[str, dict[str, Any]]
    if is_study_file(scene):
        wanted = {"": read_study(scene, allow_shaders=allow_shaders) | given}
    elif any(len(values) > 1 for values in settings.values()):
        wanted = {"": {"scene": scene, "image_size": DEFAULT_IMAGE_SIZE} | given}
    else:
        wanted = default_studies(scene, given)
    for keywords in wanted.values():
        if not timing:
            keywords["timing"] = False
        elif cold:
            own = keywords.get("timing")
            own = own if isinstance(own, Timing) else Timing()
            keywords["timing"] = own.model_copy(update={"cold": True})
        if clip_seconds is not None:
            keywords["clip_seconds"] = clip_seconds
    return {folder: make_study(**keywords) for folder, keywords in wanted.items()}


def sweep(
    scene: Annotated[
        str, typer.Argument(help="A built-in scene's name, a scene file, or a study file.")
    ] = "lagoon",
    *,
    out: Annotated[
        Path | None, typer.Option(help="The study's folder. [default: under runs/]")
    ] = None,
    device: Annotated[
        str | None, typer.Option(help="auto, cpu, cuda or cuda:N; several make an axis.")
    ] = None,
    time: Annotated[
        str | None, typer.Option(help="The scene's time, in seconds; several make an axis.")
    ] = None,
    timing: Annotated[bool, typer.Option(help="Time each point, or only look at it.")] = True,
    cold: Annotated[
        bool, typer.Option("--cold", help="Flush the caches before each frame.")
    ] = False,
    clip_seconds: Annotated[float | None, typer.Option(help="Keep a clip of each point.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Start afresh, in place of the folder's study.")
    ] = False,
    as_json: JsonOption = False,
    allow_shaders: AllowShadersOption = False,
    settings: dict[str, list[Any]],
) -> None:
    """Measure look and cost over axes, such as --decay 0.3,0.8,2.

    With no axis it shows what decay, blur and choppiness do, and finds the number of lamps from
    which sparkle is cheaper than forward shading. The same command resumes it.
    """
    from wakelab.command.assignments import with_assignments
    from wakelab.reports.outputs import save_views
    from wakelab.study.provenance import digest
    from wakelab.study.sweep import run_study

    if device:
        settings["device"] = device.split(",")
    if time:
        settings = with_assignments(settings, [f"time={time}"], scene, allow_shaders)
    studies = _studies(scene, settings, timing, cold, clip_seconds, allow_shaders)
    # Each distinct study gets its own folder, so that none overwrites another's results.
    whole = [
        (s.identity(), s.scene_digests, s.file_digests, s.plan.pieces) for s in studies.values()
    ]
    out = out or Path("runs", f"{Path(scene).stem}-{digest(whole)[:6]}")

    with ExitStack() as stack:
        executor = None
        if scheduler:
            from wakelab.preview.extras import need

            client = stack.enter_context(need("distributed", "cluster").Client(scheduler))
            executor = client.get_executor(pure=False)
        results = [
            run_study(study, out / folder, executor, progress=True, overwrite=overwrite)
            for folder, study in studies.items()
        ]

    for index, each in enumerate(results):
        if (each["error"] == "").any():
            for kept in save_views(each, overwrite, beside=results[1:] if index == 0 else ()):
                print(
                    f"Kept {kept}, which the sweep did not write: move it to get a new one",
                    file=sys.stderr,
                )
    _print(results, out, as_json)
    print(
        f"\nSaved in {out}: {', '.join(sorted(p.name for p in out.expanduser().glob('[!.]*.*')))}",
        file=sys.stderr,
    )
    outcomes = [error for each in results for error in each["error"].values.ravel()]
    if errors := list(filter(None, outcomes)):
        raise RuntimeError(
            f"{len(errors)} of {len(outcomes)} points failed; the first: {errors[0]}"
        )
