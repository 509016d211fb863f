"""The two compilers: the system's for a CPU's instruction set, and NVRTC for a GPU."""

import json
import os
import re
import shlex
import subprocess
import tempfile
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from wakelab.bindings.devices import Device
from wakelab.shaders import kit
from wakelab.shaders.shader import ShaderError

MOST_ERROR_LINES = 30
_ERROR = re.compile(r"\S.*: (fatal |catastrophic )?error\b")
# How each compiler says that a double met a lane.
_DOUBLE = re.compile(r"scalar \W*(type \W*)?double|double.*deleted function")

# NVRTC has no C library, and the kernels need only this much of one.
_C_HEADERS = dict.fromkeys(("stdbool.h", "stddef.h", "string.h", "cuda_runtime.h"), "") | {
    "math.h": "#define INFINITY __int_as_float(0x7f800000)\n",
    "stdint.h": "#pragma once\n"
    + "".join(
        f"typedef signed {kind} int{bits}_t;\ntypedef unsigned {kind} uint{bits}_t;\n"
        for bits, kind in ((8, "char"), (16, "short"), (32, "int"), (64, "long"))
    ),
}


def _failure(log: str, source: str, target: str) -> ShaderError:
    """The compiler's first error, led by the user's file and line. Others often follow from it."""
    lines = log.strip().splitlines()
    starts = [index for index, line in enumerate(lines) if _ERROR.match(line)] or [0]
    first, second, *_ = *starts, len(lines)
    shown = lines[first:second][:MOST_ERROR_LINES]
    # GCC puts an error in a macro's argument at the macro's definition, and the user's line after.
    files = tuple(map(json.loads, re.findall(r'^#line 1 ("/.*")$', source, re.MULTILINE)))
    own = next((line for line in shown if line.startswith(files)), "")
    if "note: in expansion" in own:
        shown.insert(0, own.partition("note: ")[0] + shown[0].partition(": ")[2])
    hint = ["A constant in lane C is a float: write 0.1f, not 0.1."] * bool(
        _DOUBLE.search("\n".join(shown))
    )
    return ShaderError("\n".join([*shown, *hint, f"(compiling for {target})"]))


@dataclass(frozen=True)
class Compiler(ABC):
    target: str

    @abstractmethod
    def identity(self) -> str:
        """All that decides its output, apart from the sources."""

    @abstractmethod
    def compile(self, source: str) -> bytes: ...


@cache
def _version(command: tuple[str, ...]) -> str:
    try:
        return subprocess.run([*command, "--version"], capture_output=True, text=True).stdout
    except OSError as error:
        raise RuntimeError(
            f"a shader needs a C compiler to run on the CPU: install GCC or set CC ({error})"
        ) from None


class CCompiler(Compiler):
    """Makes a shared object for an instruction set, such as "avx2"."""

    def program(self) -> tuple[str, ...]:
        return tuple(shlex.split(os.environ.get("CC") or "cc"))

    def options(self) -> list[str]:
        return [
            *("-O3", "-std=gnu2x", "-xc", *kit.options("c", self.target, "cpu_shading")),
            *("-Werror=implicit-function-declaration", "-Werror=return-type"),
            *("-Werror=incompatible-pointer-types", "-Werror=int-conversion"),
        ]

    def identity(self) -> str:
        return repr((self.program(), _version(self.program()), self.options()))

    def compile(self, source: str) -> bytes:
        with tempfile.TemporaryDirectory(prefix="wakelab-") as folder:
            kit.unpack(folder)
            Path(folder, "unit").write_text(source, encoding="utf-8")
            done = subprocess.run(
                [
                    *self.program(),
                    *self.options(),
                    "-I.",
                    "-fPIC",
                    "-shared",
                    "unit",
                    "-omodule",
                    "-lm",
                ],
                cwd=folder,
                env=os.environ | {"LC_ALL": "C"},
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
            if done.returncode:
                raise _failure(done.stderr, source, self.target)
            return Path(folder, "module").read_bytes()


def _nvrtc(function: str, *arguments: Any) -> Any:
    from cuda.bindings import nvrtc

    status, *results = getattr(nvrtc, f"nvrtc{function}")(*arguments)
    if status not in (nvrtc.nvrtcResult.NVRTC_SUCCESS, nvrtc.nvrtcResult.NVRTC_ERROR_COMPILATION):
        raise RuntimeError(f"NVRTC failed: {status.name}")
    return results[0] if len(results) == 1 else results


def _output(kind: str, program: Any) -> bytearray:
    content = bytearray(_nvrtc(f"Get{kind}Size", program))
    if content:
        _nvrtc(f"Get{kind}", program, content)
    return content


@dataclass(frozen=True)
class Nvrtc(Compiler):
    """Makes a cubin for an architecture, such as "sm_90". It needs no GPU."""

    texture_units: bool = True

    def options(self) -> list[str]:
        return [
            *(f"--gpu-architecture={self.target}", "-std=c++20", "-default-device", "-DLANES_CUDA"),
            *kit.options("cuda_shading"),
            *["-DTEXTURE_UNITS"] * self.texture_units,
            "--diag-error=940",  # A function that does not return its value.
        ]

    def identity(self) -> str:
        return repr((_nvrtc("Version"), self.options()))

    def compile(self, source: str) -> bytes:
        known = [f"sm_{number}" for number in _nvrtc("GetSupportedArchs")]
        if self.target not in known:
            raise ValueError(f"NVRTC compiles for {', '.join(known)}, not for {self.target}")
        headers = kit.files() | _C_HEADERS
        texts, names = (
            [each.encode() for each in column] for column in (headers.values(), headers)
        )
        program = _nvrtc("CreateProgram", source.encode(), b"unit", len(names), texts, names)
        try:
            options = [option.encode() for option in self.options()]
            _nvrtc("CompileProgram", program, len(options), options)
            if cubin := _output("CUBIN", program):
                return bytes(cubin)
            log = _output("ProgramLog", program)[:-1].decode(errors="replace")
            raise _failure(log, source, self.target)
        finally:
            _nvrtc("DestroyProgram", program)


def compiler_for(device: Device) -> Compiler:
    if device.architecture:
        return Nvrtc(device.architecture, device.texture_units)
    instruction_set, _, _threads = device.description.partition(",")
    return CCompiler(instruction_set)
