"""Times every feature on a usual input and on a large or awkward one, and the fixed overheads.

Growth is the other input's time over the usual one's, divided by how much more work it is. Well
above 1, it shows a cost that grows faster than the work, or an input that misses a fast path.
"""

import argparse
import contextlib
import json
import os
import resource
import sys
import tempfile
import time
from fnmatch import fnmatchcase
from typing import Any

from markdown_table import figure, markdown_table
from overheads import call_overheads, cell_overheads, import_overhead
from side_by_side import new_process
from workloads.features import FEATURES

from wakelab.bindings.devices import resolve

SECONDS, MOST_CALLS = 0.4, 12  # For each input. Few calls, so that a flow keeps its character.


def _peak_megabytes(who: int) -> float:
    return resource.getrusage(who).ru_maxrss / 1024


def _measure(index: int, which: str) -> tuple[float, float]:
    """The fastest of at least two calls in milliseconds, and the megabytes that it all took."""
    feature, before = FEATURES[index], _peak_megabytes(resource.RUSAGE_SELF)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        call, seconds = feature.setup(getattr(feature, which)), list[float]()
        while len(seconds) < 2 or (sum(seconds) < SECONDS and len(seconds) < MOST_CALLS):
            start = time.perf_counter()
            call()
            seconds.append(time.perf_counter() - start)
    own = _peak_megabytes(resource.RUSAGE_SELF) - before
    return min(seconds) * 1e3, max(own, _peak_megabytes(resource.RUSAGE_CHILDREN))


def time_feature(index: int) -> dict[str, Any]:
    """Each input gets a new process, so that its peak memory is its own."""
    feature = FEATURES[index]
    line: dict[str, Any] = {"name": feature.name, "usual": feature.usual, "other": feature.other}
    for which in ("usual", "other"):
        with new_process() as process:
            line[f"{which}_ms"], line[f"{which}_mb"] = process.submit(
                _measure, index, which
            ).result()
    print(f"{feature.name}: {line['usual_ms']:.3g} and {line['other_ms']:.3g} ms", file=sys.stderr)
    return line | {
        "work": feature.work,
        "growth": line["other_ms"] / line["usual_ms"] / feature.work,
    }


def _print_tables(features: list[dict[str, Any]], overheads: list[dict[str, Any]]) -> None:
    keys = ("work", "usual_ms", "other_ms", "growth", "usual_mb", "other_mb")
    head = ["Feature", "Usual", "Other", "Work", "Usual, ms", "Other, ms", "Growth"]
    body = [
        [f["name"], f"{f['usual']!s:.14}", f"{f['other']!s:.14}", *(figure(f[k]) for k in keys)]
        for f in sorted(features, key=lambda f: -f["growth"])
    ]
    if body:
        print("\n" + markdown_table([*head, "Usual, MB", "Other, MB"], body))
    body = [
        [o["name"], f"{figure(o['value'])} {o['unit']}", figure(o["limit"]), o["verdict"]]
        for o in overheads
    ]
    if body:
        print("\n" + markdown_table(["Overhead", "Measured", "Limit", "Verdict"], body))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="*", help='as in "flow/*,frame/mesh,overheads"')
    parser.add_argument("--threads", type=int, help="1 is the steadiest on a busy machine")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    names, patterns = [*(f.name for f in FEATURES), "overheads"], options.only.split(",")
    wanted = {name for name in names if any(fnmatchcase(name, each) for each in patterns)}
    if not wanted:
        parser.error(f"{options.only!r} matches none of {', '.join(names)}")

    device = str(resolve("auto", options.threads))
    if options.threads:
        os.environ["OMP_NUM_THREADS"] = str(options.threads)
    features = [time_feature(index) for index, f in enumerate(FEATURES) if f.name in wanted]
    overheads = []
    if "overheads" in wanted:
        for each in (import_overhead(), *cell_overheads(), *call_overheads()):
            verdict = "met" if each.value <= each.limit else "missed"
            overheads.append(each._asdict() | {"verdict": verdict})
    if options.json:
        print(
            json.dumps({"device": device, "features": features, "overheads": overheads}, indent=1)
        )
    else:
        print(device)
        _print_tables(features, overheads)


if __name__ == "__main__":
    main()
