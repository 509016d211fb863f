"""Scene files and shaders for the preview's tests, and ways to run it with no window."""

import time

import tomli_w
from driving import wait
from stages import SMALL

import wakelab
from wakelab.preview.editing.look import Key
from wakelab.preview.session import Session

TINT = """\
#include "shader.h"
PARAMETER(gain, REAL, 1, 0, 4, "Brightens the water.")
PARAMETER(tint, COLOR, (1, 0, 0), 0, 1, "Colors the water.")
KERNEL surface_light tint_lighting(const water_job *job, const water_pixel *pixel,
                                   const shading_point *surface) {
    const vec3 color = vec3_scale(vec3_of(job->parameters.tint), job->parameters.gain);
    const surface_light light = {vec3_all(0.0f), color};
    return light;
}
"""
BOAT = "[[mover]]\npath = [[-2, 0], [2, 0], [0, 2]]\nspeed = 3\n"


def scene_text(parts="", **settings):
    values = SMALL | {"wave_tile": 16, "flow_extent": 12} | settings
    return f"{tomli_w.dumps({'parameters': values})}\n[[water]]\n{parts}"


def opened(path, text=None, allow_shaders=False, **options):
    path.write_text(text or scene_text())
    scene = wakelab.Scene(path, device="cpu", allow_shaders=allow_shaders, **options)
    return Session(scene, path, allow_shaders=allow_shaders)


def until(session, condition):
    wait(condition, lambda: (session.update(), time.sleep(0.002)))


def finish(session):
    session.update()
    until(session, lambda: not session.activity)


def edit(session, body=None, shader="", **values):
    """Makes each value one step of the history."""
    for name, value in values.items():
        session.visit.set(Key(name, body, shader), value)
        session.visit.history.end_gesture()


def labels(session):
    return [step.label for step in session.visit.history.steps[1:]]


def error(session):
    until(session, lambda: session.notices.errors)
    (text,) = session.notices.errors.values()
    return text
