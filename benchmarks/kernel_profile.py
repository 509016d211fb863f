"""Nsight Compute's view of the dearest kernels of a 1080p frame with its tick."""

import argparse
import ctypes
import io
import os
import subprocess
import sys

import pandas as pd
from markdown_table import figure, markdown_table

import wakelab

METRICS = {
    "gpu__time_duration.sum": "µs",
    "sm__throughput.avg.pct_of_peak_sustained_elapsed": "Compute, %",
    "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed": "Memory, %",
    "sm__warps_active.avg.pct_of_peak_sustained_active": "Occupancy, %",
    "launch__registers_per_thread": "Registers",
}


def draw_one_frame(name: str) -> None:
    scene = wakelab.Scene(name, device="cuda", image_size=(1920, 1080), flow_resolution=1024)
    scene.time_frames(10)
    driver = ctypes.CDLL("libcuda.so.1")
    # The profiler starts in the thread's context, and wakelab leaves none current.
    context = ctypes.c_void_p()
    driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
    driver.cuCtxSetCurrent(context)
    driver.cuProfilerStart()
    scene.time_frames(1)
    driver.cuProfilerStop()


def summary(listing: str, count: int = 5) -> str:
    """From ncu's raw page as CSV, whose second row has the units."""
    launches = pd.read_csv(
        io.StringIO(listing[listing.index('"ID"') :]), skiprows=[1], thousands=","
    )
    launches = launches.rename(columns=METRICS)
    launches["µs"] /= 1000
    names = launches["Kernel Name"].str.extract(r"(\w+)_kernel", expand=False)
    kernels = launches.groupby(names).agg(dict.fromkeys(METRICS.values(), "mean") | {"µs": "sum"})
    rows = [
        [str(name), *map(figure, row)] for name, row in kernels.nlargest(count, "µs").iterrows()
    ]
    total = f"All {len(launches)} launches take {figure(launches['µs'].sum())} µs"
    return f"{total}, one at a time.\n\n{markdown_table(['Kernel', *METRICS.values()], rows)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", nargs="?", default="lagoon")
    parser.add_argument("--count", type=int, default=5)
    parser.add_argument("--frame", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.frame:
        return draw_one_frame(given.scene)
    options = ["--profile-from-start=off", "--clock-control=none", "--cache-control=none", "--csv"]
    options += ["--page=raw", "--print-units=base", f"--metrics={','.join(METRICS)}"]
    done = subprocess.run(
        ["ncu", *options, sys.executable, __file__, given.scene, "--frame"],
        env=os.environ | {"WAKELAB_GRAPHS": "0"},
        stdout=subprocess.PIPE,
        text=True,
    )
    if done.returncode or '"ID"' not in done.stdout:
        raise SystemExit(f"ncu profiled nothing:\n{done.stdout}")
    print(summary(done.stdout, given.count))


if __name__ == "__main__":
    main()
