"""`wakelab sweep`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wakelab.command.options import AllowShadersOption, JsonOption, print_json, print_table
from wakelab.command.studies import (
    AfreshOption,
    FolderOption,
    SchedulerOption,
    as_keywords,
    executor_at,
    own_folder,
    print_files,
    print_findings,
)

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
    print_findings(found)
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

    given = as_keywords(settings)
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
    out: FolderOption = None,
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
    scheduler: SchedulerOption = None,
    overwrite: AfreshOption = False,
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
    from wakelab.study.sweep import run_study

    if device:
        settings["device"] = device.split(",")
    if time:
        settings = with_assignments(settings, [f"time={time}"], scene, allow_shaders)
    studies = _studies(scene, settings, timing, cold, clip_seconds, allow_shaders)
    out = out or own_folder(Path(scene).stem, studies.values())
    with executor_at(scheduler) as executor:
        results = [
            run_study(study, out / folder, executor, progress=True, overwrite=overwrite)
            for folder, study in studies.items()
        ]
    kept = [
        path
        for index, each in enumerate(results)
        if (each["error"] == "").any()
        for path in save_views(each, overwrite, beside=results[1:] if index == 0 else ())
    ]
    _print(results, out, as_json)
    print_files(out, kept)
    outcomes = [error for each in results for error in each["error"].values.ravel()]
    if errors := list(filter(None, outcomes)):
        raise RuntimeError(
            f"{len(errors)} of {len(outcomes)} points failed; the first: {errors[0]}"
        )
