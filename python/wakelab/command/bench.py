"""`wakelab bench` and `wakelab compare`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from wakelab.command.options import (
    AllowShadersOption,
    DeviceOption,
    JsonOption,
    OverwriteOption,
    print_json,
    print_table,
)
from wakelab.formats.saving import check_free


def bench(
    scene: Annotated[
        str | None,
        typer.Argument(help="A scene file or a built-in scene, to time in place of the suite."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A .json file. A report is written beside it.")
    ] = None,
    only: Annotated[str, typer.Option(help='Cases to run, as in "tick/*,frame/4K".')] = "*",
    cold: Annotated[
        bool, typer.Option("--cold", help="Flush the caches before each frame.")
    ] = False,
    precision: Annotated[
        float | None,
        typer.Option(help="Stop when every interval is within this many percent. [default: 1]"),
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(help="Stop after this long for each case. [default: 3]")
    ] = None,
    rounds: Annotated[
        int | None, typer.Option(help="Never stop before this many rounds. [default: 12]")
    ] = None,
    device: DeviceOption = "auto",
    overwrite: OverwriteOption = False,
    as_json: JsonOption = False,
    allow_shaders: AllowShadersOption = False,
) -> None:
    """Check and time a fixed suite of flows and frames, or time the frames of one scene."""
    from pydantic import ValidationError

    from wakelab.reports.report import report
    from wakelab.schema.values import explain
    from wakelab.study import bench as suite
    from wakelab.study.timing import Timing

    if out and out.suffix.lower() != ".json":
        raise ValueError(f"--out must end in .json, not {out.name!r}")
    check_free([out, out.with_suffix(".html")] if out else [], overwrite)
    given = {"precision": precision and precision / 100, "seconds": seconds, "min_rounds": rounds}
    asked = {key: value for key, value in given.items() if value is not None} | {"cold": cold}
    try:
        timing = Timing.model_validate(suite.DEFAULT_TIMING.model_dump() | asked)
    except ValidationError as error:
        raise ValueError(explain(error).replace("min_rounds", "rounds")) from None
    result = suite.bench(
        device, scene=scene, allow_shaders=allow_shaders, only=only, timing=timing, out=out
    )
    if as_json:
        print_json(result)
    else:
        print_table(
            f"{suite.title_of(result)}, on {result['model']}; {result['timing']}; "
            f"stopped by {result['stop_reason']}",
            *suite.rows(result),
        )
    for name, reason in result["skipped"].items():
        print(f"Left out {name}: {reason}", file=sys.stderr)
    if out:
        report(result, out.with_suffix(".html"))
        print(f"Saved {out} and {out.with_suffix('.html')}", file=sys.stderr)


def compare(
    results: Annotated[
        list[Path],
        typer.Argument(help="Benchmark files or sweep folders; the first is the baseline."),
    ],
    fail_above: Annotated[
        float | None,
        typer.Option(
            help="Fail unless every case is shown to be at most this many percent slower."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Compare the cases that results share."""
    from wakelab.study import compare as comparison

    if fail_above is not None and not fail_above >= 0:
        raise ValueError(f"--fail-above takes a percentage from 0, not {fail_above}")
    table = comparison.compare(*results)
    if as_json:
        print_json(table.to_dict("records"))
    for (baseline, result), rows in (
        () if as_json else table.groupby(["baseline", "result"], sort=False)
    ):
        lines = [
            (
                r.case,
                f"{r.baseline_ms:.4g}",
                f"{r.ms:.4g}",
                f"{r.ratio:.3f}",
                f"{r.ratio_ci_low:.3f} to {r.ratio_ci_high:.3f}",
                r.verdict,
            )
            for r in rows.itertuples()
        ]
        print_table(
            f"{result} against {baseline}",
            ("case", "baseline ms", "ms", "ratio", "95% interval", "verdict"),
            lines,
        )
    if fail_above is None:
        for result, cases in table.attrs["missing"].items():
            if cases:
                print(f"{result} lacks {'; '.join(cases)}", file=sys.stderr)
    elif found := comparison.objections(table, fail_above):
        raise RuntimeError(". ".join(found))
