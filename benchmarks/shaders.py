"""A copy of each built-in shader against its original: the same picture, and the time of each."""

import argparse
import os
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from markdown_table import figure, markdown_table
from side_by_side import race

import wakelab
from wakelab.shaders.shader import KINDS
from wakelab.shaders.starters import starter

STAGES = ("volume", "culling", "water")  # All that a shader can change.
MOST_DIFFERENT = 0.001  # The share of values that may be over one code value apart.


def shading_ms(view: wakelab.View) -> float:
    times = view.draw(timed=True)
    return sum(times[stage] for stage in STAGES)


def measure(scene: wakelab.Scene, kind: str, like: str, folder: Path, rounds: int) -> list[str]:
    (file := folder / f"my_{like}.h").write_text(starter(kind, file.stem, like), encoding="utf-8")
    start = time.perf_counter()
    views = {"copy": wakelab.View(scene, **{kind: wakelab.Shader(file)})}
    compiling = time.perf_counter() - start
    views["original"] = wakelab.View(scene, **{kind: like})
    copy, original = (np.asarray(view.render(), int) for view in views.values())
    if (np.abs(copy - original) > 1).mean() > MOST_DIFFERENT:
        raise SystemExit(f"The copy of {like} draws another picture.")
    times = race({name: partial(shading_ms, view) for name, view in views.items()}, rounds)
    ratio = np.median(np.divide(times["copy"], times["original"]))
    return [like, figure(compiling), figure(np.median(times["original"])), f"{ratio:.3f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--height", type=int, default=540)
    parser.add_argument("--rounds", type=int, default=100)
    options = parser.parse_args()
    size = options.height * 16 // 9, options.height
    scene = wakelab.Scene("lagoon", device=options.device, image_size=size)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WAKELAB_CACHE"] = folder
        rows = [
            measure(scene, kind, like, Path(folder), options.rounds)
            for kind in KINDS
            for like in wakelab.parameters()[kind].choices
        ]
    print(f"On {scene.device}, at {size[0]}x{size[1]}\n")
    print(markdown_table(["Shader", "Compiling, s", "Original, ms", "Copy / original"], rows))


if __name__ == "__main__":
    main()
