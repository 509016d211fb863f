"""Shaders that several files of tests share, so that each is compiled once."""

import re
from pathlib import Path

import wakelab


def shaders_of(page):
    """The shaders that a page of the manual shows, by the names that their first lines give."""
    found = re.findall(r"^```c\n(// (\w+\.h): .*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return {name: text for text, name in found}


TOON = shaders_of(Path(__file__).parents[2] / "docs/shaders.md")["toon.h"]
SMALL = {"image_size": (96, 54), "flow_resolution": 32, "wave_resolution": 16, "settle_time": 0.3}

# With a clear material and no reflection, the linear picture is `paint` times `gain`.
PAINT = """#include "shader.h"
PARAMETER(gain, REAL, 1, 0, 4, "Scales the paint.")
PARAMETER(paint, COLOR, (0.25f, 0.5f, 0.125f), 0, 4, "The water's color.")
PARAMETER(steps, INTEGER, 1, 1, 9, "Scales it too.")
KERNEL surface_light paint_lighting(const water_job *job, const water_pixel *pixel,
                                    const shading_point *surface) {
    const float gain = job->parameters.gain * job->parameters.steps;
    const surface_light light = {vec3_all(0.0f), vec3_scale(vec3_of(job->parameters.paint), gain)};
    return light;
}
"""

# It is run if it is ever loaded.
TRAP = """#include "shader.h"
#include "shaders/matte.h"
PARAMETER(bait, REAL, 1, 0, 4, "Nothing.")
int creat(const char *, unsigned);
__attribute__((constructor)) static void spring(void) { creat("%s", 0600); }
KERNEL surface_light trap_lighting(const water_job *job, const water_pixel *pixel,
                                   const shading_point *surface) {
    return matte_lighting(job, pixel, surface);
}
"""


def write(folder, name, text):
    (folder / name).write_text(text)
    return wakelab.Shader(folder / name)
