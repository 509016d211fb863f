"""A built-in shader's source, as the start of a user's own."""

import re

from wakelab.bindings.parameters import parameter
from wakelab.shaders.shader import as_shader

SIMPLEST = {"material": "stylized", "lighting": "matte"}
_INCLUDES = '#pragma once\n\n#include "shader.h"\n'
_ADVICE = """\
//
// This is lane C, which compiles for the CPU and for CUDA. Write constants as floats, as in 0.5f,
// and choose between values with lane_select(lane_less(a, b), this, that) in place of `if`.
#include "shader.h"

// A line like this makes a keyword, a slider and an axis. Read it as job->parameters.strength.
// PARAMETER(strength, REAL, 1, 0, 4, "What raising it does.")
"""


def starter(kind: str, name: str, like: str | None = None) -> str:
    """The text of a shader that draws just what the built-in `like` does."""
    source = as_shader(str(parameter(kind).validated(like or SIMPLEST[kind])))
    identifier = re.sub(r"^(?=\d)|\W", "_", name, flags=re.ASCII)
    text = source.text.replace(source.declarations.function, f"{identifier}_{kind}")
    return text.replace(_INCLUDES, _ADVICE)
