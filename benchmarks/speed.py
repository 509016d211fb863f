"""wakelab against its peers: checks their outputs, times them in turns, and prints the table.

A ratio is the fastest peer's median time over wakelab's. Pictures are 1080p unless a row says not.
"""

import argparse
import json
import os
import statistics
import sys
from collections.abc import Iterable
from dataclasses import asdict
from fnmatch import fnmatchcase
from typing import Any

from markdown_table import figure, markdown_table
from referee import Outcome, WrongOutputError, contest
from rows import Row, Target, cpu_rows, gpu_rows

from wakelab.bindings.devices import resolve


def chosen(names: Iterable[str], patterns: str) -> set[str]:
    wanted = patterns.lower().split(",")
    return {name for name in names if any(fnmatchcase(name.lower(), each) for each in wanted)}


def run(row: Row, peers: set[str], threads: int, rounds: int) -> Outcome:
    entries = {name: entry for name, entry in row.peers.items() if name in peers}
    return contest(row.work, {"wakelab": row.ours} | entries, threads, rounds)


def judge(target: Target, outcome: Outcome) -> dict[str, Any]:
    medians = {name: statistics.median(ms) for name, ms in outcome.samples_ms.items()}
    ours, peers = medians.get("wakelab"), {n: medians[n] for n in target.peers if n in medians}
    ratio = min(peers.values()) / ours if ours and peers else None
    left_out = [name for name in target.peers if name not in peers]
    if ours is None or (target.peers and not peers):
        verdict = "not measured"
    elif (ratio or 0) < (target.ratio or 0) or ours > (target.ms or ours):
        verdict = "missed"
    else:
        verdict = "met" if target.ratio or target.ms else "no target"
        verdict += f", without {', '.join(left_out)}" if left_out else ""
    return {
        "work": target.title,
        "wakelab_ms": ours,
        "peers_ms": dict(sorted(peers.items(), key=lambda peer: peer[1])),
        "ratio": ratio,
        "target_ratio": target.ratio,
        "target_ms": target.ms,
        "verdict": verdict,
    }


def _cells(device: str, line: dict[str, Any]) -> list[str]:
    return [
        line["work"],
        device,
        figure(line["wakelab_ms"]),
        ", ".join(f"{name} {figure(ms)}" for name, ms in line["peers_ms"].items()),
        figure(line["ratio"]),
        f"{line['target_ms']:g} ms" if line["target_ms"] else figure(line["target_ratio"]),
        line["verdict"],
    ]


def _parser() -> argparse.ArgumentParser:
    rows = [*cpu_rows(bounded=True), *gpu_rows()]
    names = ", ".join(dict.fromkeys(row.name for row in rows))
    peers = ", ".join(dict.fromkeys(peer for row in rows for peer in row.peers))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", default="*", help=f'as in "dense/*,wake", out of {names}')
    parser.add_argument("--peers", default="*", help=f'as in "halide,glsl*", out of {peers}')
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument(
        "--unbounded",
        action="store_true",
        help="do not tell the tick's peers how far traces go, so that they must gather",
    )
    parser.add_argument("--json", action="store_true", help="with every round's time")
    return parser


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    rows = [*cpu_rows(not options.unbounded), *gpu_rows()]
    names, peers = {row.name for row in rows}, {peer for row in rows for peer in row.peers}
    for known, patterns in ((names, options.rows), (peers, options.peers)):
        for pattern in patterns.split(","):
            if not chosen(known, pattern):
                parser.error(f"{pattern!r} matches none of {', '.join(sorted(known))}")
    if options.rounds < 1 or not 1 <= options.threads <= len(os.sched_getaffinity(0)):
        parser.error("--rounds must be at least 1, and --threads from 1 to the number of cores")
    try:
        device = str(resolve(options.device, options.threads))
    except RuntimeError as error:
        raise SystemExit(str(error)) from None

    results: list[dict[str, Any]] = []
    for row in (row for row in rows if row.name in chosen(names, options.rows)):
        outcome = Outcome()
        if row.device == options.device:
            print(f"Timing {row.name}", file=sys.stderr)
            try:
                outcome = run(row, chosen(peers, options.peers), options.threads, options.rounds)
            except WrongOutputError as error:
                raise SystemExit(f"{row.name}: {error}") from None
        lines = [judge(target, outcome) for target in row.targets]
        results.append({"row": row.name, "device": row.device, "lines": lines} | asdict(outcome))

    if options.json:
        print(json.dumps({"device": device, "options": vars(options), "rows": results}, indent=1))
        return
    head = ["Work", "On", "wakelab, ms", "Peers, ms", "Ratio", "Target", "Verdict"]
    body = [_cells(result["device"], line) for result in results for line in result["lines"]]
    print(f"{device}, medians of {options.rounds} rounds\n\n{markdown_table(head, body)}")
    for name, reason in {k: v for result in results for k, v in result["absent"].items()}.items():
        print(f"{name} did not run: {reason}")


if __name__ == "__main__":
    main()
