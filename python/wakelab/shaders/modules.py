"""A material and a lighting compiled into one file, cached by content, build and target."""

import hashlib
import json
import os
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from wakelab.shaders import kit
from wakelab.shaders.compilers import Compiler
from wakelab.shaders.shader import (
    HOW_TO_ALLOW,
    Choice,
    Shader,
    ShaderError,
    as_shader,
    shaders_among,
)

# The kernels of kernels/shader_module.h, without the "_kernel" that ends their symbols.
SHADE, INSPECT = "shade_water", "inspect_water"


def _at_line(shader: Shader, line: int, code: str, with_paths: bool) -> str:
    """Makes the compiler report `code` as that line of the user's file."""
    place = json.dumps(str(shader.path) if with_paths else "", ensure_ascii=False)
    return f"#line {line} {place}\n{code}"


def _unit(material: Choice, lighting: Choice, *, with_paths: bool) -> str:
    """The text to compile. The user's comes last, so that its mistakes cannot show up in ours."""
    own = shaders_among((material, lighting))
    lines = [
        f"#define {each.kind.upper()} {each.declarations.function}"
        for each in map(as_shader, (material, lighting))
    ]
    if isinstance(material, Shader):
        lines.append(f"#define DETAILED {int('detail_waves' in material.declarations.uses)}")
    fields = [
        _at_line(
            shader,
            row.line,
            f"float {row.name}{f'[{row.components}]' * (row.components > 1)};",
            with_paths,
        )
        for shader in own
        for row in shader.parameters.values()
    ]
    if fields:
        lines += ["struct declared {", *fields, "};", "#define DECLARED_PARAMETERS struct declared"]
    lines += ['#line 1 "wakelab"', '#include "shader_module.h"']
    lines += [
        f'#include "{kit.header_of(each)}"'
        for each in (material, lighting)
        if isinstance(each, str)
    ]
    return "\n".join(lines + [_at_line(shader, 1, shader.text, with_paths) for shader in own])


def compiled(material: Choice, lighting: Choice, compiler: Compiler) -> Path:
    """The pair's file in the cache. It is compiled now if it is not there."""
    for shader in shaders_among((material, lighting)):
        if not shader.allowed:
            raise ShaderError(f"the shader {shader.name} is code that would run: {HOW_TO_ALLOW}")
    key = repr((_unit(material, lighting, with_paths=False), kit.digest(), compiler.identity()))
    folder = Path(
        os.environ.get("WAKELAB_CACHE") or user_cache_path("wakelab"), "shaders"
    ).absolute()
    file = folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.{compiler.target}"
    if not file.exists():
        content = compiler.compile(_unit(material, lighting, with_paths=True))
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Another process may be making the same file, so it appears whole or not at all.
            with tempfile.TemporaryDirectory(dir=folder) as drafts:
                Path(drafts, file.name).write_bytes(content)
                Path(drafts, file.name).replace(file)
        except OSError as error:
            raise OSError(
                f"a shader cannot be cached; WAKELAB_CACHE chooses where: {error}"
            ) from None
    return file
