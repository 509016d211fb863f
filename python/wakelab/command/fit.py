"""`wakelab fit`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wakelab.command.options import (
    AllowShadersOption,
    DeviceOption,
    JsonOption,
    SceneArgument,
    TimeOption,
    print_json,
    print_table,
    single_values,
)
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

BEST_SHOWN = 5


def _parse_range(text: str) -> tuple[str, list[Any]]:
    """Reads "decay=0.2:3", or "deep_color=0,0,0:0.1,0.3,0.5" for a setting with components."""
    name, _, span = text.partition("=")
    try:
        low, high = ([float(word) for word in end.split(",")] for end in span.split(":"))
    except ValueError:
        raise ValueError(
            f"--range takes NAME=LOW:HIGH, as in decay=0.2:3, not {text!r}. Give choices as in "
            "--lighting sparkle,phong or --set NAME=A,B"
        ) from None
    return name.strip(), [end if len(end) > 1 else end[0] for end in (low, high)]


def _parse_ranges(texts: list[str]) -> dict[str, list[Any]]:
    ranges: dict[str, list[Any]] = {}
    for name, ends in map(_parse_range, texts):
        if ranges.setdefault(name, ends) is not ends:
            raise ValueError(f"{name} is given more than once")
    return ranges


def _parse_target(
    texts: list[str], scene: str, settings: dict[str, list[Any]], allow_shaders: bool
) -> str | dict[str, Any]:
    from wakelab.command.assignments import with_assignments

    if all("=" in text and not Path(text).expanduser().exists() for text in texts):
        names = [text.partition("=")[0].strip() for text in texts]
        # The other settings are passed along, since their shaders say what names there are.
        others = {name: values for name, values in settings.items() if name not in names}
        values = with_assignments(others, texts, scene, allow_shaders)
        return single_values({name: values[name] for name in names})
    if len(texts) > 1:
        raise ValueError("--target takes one file or scene, or else any number of NAME=VALUE")
    return texts[0]


def _print(results: "xr.Dataset", out: Path, as_json: bool) -> None:
    from wakelab.reports import fit_report
    from wakelab.study.findings import findings
    from wakelab.study.results import table
    from wakelab.study.slices import fixed_work

    if as_json:
        return print_json(
            {
                "folder": str(out),
                "devices": results.attrs["devices"],
                "findings": list(map(asdict, findings(results))),
                "points": table(results).to_dict("records"),
            }
        )
    print_findings(findings(results))
    print()
    where = "; ".join(filter(None, [fixed_work(results), results.attrs["devices"]]))
    print_table(f"The best samples; {where}", *fit_report.best_rows(results, BEST_SHOWN))


def fit(
    scene: SceneArgument = "lagoon",
    *,
    target: Annotated[
        list[str],
        typer.Option(
            metavar="FILE",
            help="A picture, a clip, a folder of frames, or a scene. Or NAME=VALUE, which can be "
            "repeated, for this scene with other settings, as in lighting=forward.",
        ),
    ],
    ranges: Annotated[
        list[str] | None,
        typer.Option(
            "--range",
            metavar="NAME=LOW:HIGH",
            help="A setting to find, such as decay=0.2:3. It can be repeated.",
        ),
    ] = None,
    budget_ms: Annotated[float | None, typer.Option(help="The most a frame may take.")] = None,
    samples: Annotated[int, typer.Option(help="How many points to try.")] = 150,
    seed: Annotated[int, typer.Option(help="The same seed gives the same search.")] = 0,
    distance: Annotated[
        str, typer.Option(help="flip compares pixels; texture is for a target with other waves.")
    ] = "flip",
    clip_seconds: Annotated[
        float | None,
        typer.Option(help="How long to compare for. [default: 4 of a clip; one frame of a scene]"),
    ] = None,
    fps: Annotated[float, typer.Option(help="The rate of a folder of frames.")] = 30,
    time: TimeOption = None,
    out: FolderOption = None,
    device: DeviceOption = "auto",
    timing: Annotated[bool, typer.Option(help="Time the samples, or only look at them.")] = True,
    scheduler: SchedulerOption = None,
    allow_shaders: AllowShadersOption = False,
    overwrite: AfreshOption = False,
    as_json: JsonOption = False,
    settings: dict[str, list[Any]],
) -> None:
    """Find the settings that come closest to a picture, a clip or another scene.

    An option with several values, such as --lighting sparkle,phong, gives choices to pick from. The
    same command resumes, and more --samples go on from there.
    """
    from wakelab.reports.outputs import save_views
    from wakelab.study.fitting.fit import make_fit
    from wakelab.study.fitting.run import run_fit
    from wakelab.study.results import best

    planned = make_fit(
        scene,
        _parse_target(target, scene, settings, allow_shaders),
        _parse_ranges(ranges or []),
        samples=samples,
        budget_ms=budget_ms,
        seed=seed,
        distance=distance,
        clip_seconds=clip_seconds,
        fps=fps,
        timing=timing,
        remote=bool(scheduler),
        device=device,
        allow_shaders=allow_shaders,
        **as_keywords(settings if time is None else settings | {"time": [time]}),
    )
    aim = planned.target.comparison.digest(), planned.description()
    out = out or own_folder(f"{Path(scene).stem}-fit", [planned.study], aim)
    with executor_at(scheduler) as executor:
        results = run_fit(planned, out, executor, progress=True, overwrite=overwrite)
    kept = save_views(results, overwrite)
    _print(results, out, as_json)
    print_files(out, kept)
    best(results)  # It raises if no sample met the budget, so that the command fails.
