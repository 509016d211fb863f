"""The texture units against the software sampler: the same pictures, and the water's time.

Give it the folder of a libwakelab.so that was built with WAKELAB_TEXTURE_UNITS=OFF.
"""

import argparse
import os
import pickle
import subprocess
import sys
from typing import Any

import numpy as np
from markdown_table import figure, markdown_table

import wakelab
from wakelab.scene.drawing import STAGES

CASES = [("lagoon", "sparkle"), ("lagoon", "forward"), ("reef", "sparkle"), ("ocean", "sparkle")]
MEAN_DIFFERENCE = 0.25  # Of a code value, as between any two back ends.


def measure(height: int) -> list[tuple[bool, Any, float]]:
    results = []
    for name, lighting in CASES:
        size = height * 16 // 9, height
        scene = wakelab.Scene(name, device="cuda", lighting=lighting, image_size=size)
        picture = scene.render().pixels[..., :3].astype(int)
        water_ms = np.median(scene.time_frames(40)[10:, 1 + STAGES.index("water")])
        results.append((scene.device.texture_units, picture, float(water_ms)))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--height", type=int, default=1080)
    parser.add_argument("--only-measure", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.only_measure:
        return pickle.dump(measure(options.height), sys.stdout.buffer)

    path = os.pathsep.join(filter(None, [options.folder, os.environ.get("LD_LIBRARY_PATH")]))
    command = [sys.executable, *sys.argv, "--only-measure"]
    software = pickle.loads(
        subprocess.check_output(command, env=os.environ | {"LD_LIBRARY_PATH": path})
    )
    rows, worst = [], 0.0
    for case, units, plain in zip(CASES, measure(options.height), software, strict=True):
        if (units[0], plain[0]) != (True, False):
            raise SystemExit("The installed build must use the texture units, and the other not.")
        difference = float(np.abs(units[1] - plain[1]).mean())
        worst = max(worst, difference)
        rows.append([*case, *map(figure, (units[2], plain[2], plain[2] / units[2], difference))])
    head = ["Scene", "Lighting", "Texture units, ms", "Software, ms", "Ratio", "Mean difference"]
    print(markdown_table(head, rows))
    if worst > MEAN_DIFFERENCE:
        raise SystemExit(f"The pictures differ by over {MEAN_DIFFERENCE} of a code value.")


if __name__ == "__main__":
    main()
