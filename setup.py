"""Builds the C library with CMake, and the cffi module that links to it."""

import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from cffi import FFI
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).parent.resolve()
CMAKE_FOLDER = ROOT / "build" / "library"
LIBRARY, KIT = "libwakelab", "shader_kit"
SUFFIXES = {LIBRARY: ".so", KIT: ".zip"}


def between(path: str, pattern: str) -> str:
    match = re.search(pattern, (ROOT / path).read_text(encoding="utf-8"), re.DOTALL)
    assert match, f"{path} lacks {pattern}"
    return match[1]


def write_kit(target: Path) -> None:
    """Bundles the headers that the library was built from, to compile users' shaders against."""
    kernels = ROOT / "kernels"
    files = {path: kernels for path in kernels.rglob("*") if path.suffix in (".h", ".cuh", ".json")}
    files[ROOT / "csrc/include/wakelab.h"] = ROOT / "csrc/include"
    files[ROOT / "csrc/parameters/table.h"] = ROOT / "csrc"
    with zipfile.ZipFile(target, "w") as kit:
        for path, folder in sorted(files.items()):
            # An entry with no date gives the same bytes from the same sources.
            kit.writestr(zipfile.ZipInfo(str(path.relative_to(folder))), path.read_bytes())


class BuildLibrary(build_ext):
    """Treats the shared library and the shader kit as extensions, so they go wherever those go."""

    def get_ext_filename(self, fullname: str) -> str:
        if suffix := SUFFIXES.get(fullname.rpartition(".")[2]):
            return f"{Path(*fullname.split('.'))}{suffix}"
        return str(super().get_ext_filename(fullname))

    def build_extension(self, ext: Extension) -> None:
        target = Path(self.get_ext_fullpath(ext.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        if ext.name.endswith(KIT):
            return write_kit(target)
        if ext.name.endswith(LIBRARY):
            # --fresh, because a cache would remember the tools of an earlier, deleted environment.
            configure = ["cmake", "--fresh", "-G", "Ninja", "-S", ROOT, "-B", CMAKE_FOLDER]
            configure.append(f"-DPython_EXECUTABLE={sys.executable}")
            subprocess.run(list(map(str, configure)), check=True)
            build = ["cmake", "--build", str(CMAKE_FOLDER), "--target", "all", "wakelab_python"]
            subprocess.run(build, check=True)
            shutil.copy(CMAKE_FOLDER / "python" / f"{LIBRARY}.so", target)
            return
        ffi = FFI()
        ffi.cdef(between("csrc/include/wakelab.h", r"\[declarations\](.*)// \[/declarations\]"))
        ffi.cdef(between("python/capsules/capsules.h", r"\[declarations\](.*)"))
        ffi.set_source(ext.name, '#include "capsules.h"')
        bindings = str(CMAKE_FOLDER.relative_to(ROOT) / "bindings.c")
        ffi.emit_c_code(bindings)
        ext.sources.append(bindings)
        super().build_extension(ext)


setup(
    version=between("CMakeLists.txt", r"wakelab VERSION (\S+)"),
    ext_modules=[
        Extension(f"wakelab.{LIBRARY}", sources=[]),
        Extension(f"wakelab.{KIT}", sources=[]),
        Extension(
            "wakelab._bindings",
            sources=["python/capsules/capsules.c"],
            include_dirs=["csrc/include", "python/capsules"],
            library_dirs=[str(CMAKE_FOLDER / "python")],
            libraries=["wakelab"],
            extra_link_args=["-Wl,--enable-new-dtags,-rpath,$ORIGIN"],
            py_limited_api=True,
        ),
    ],
    cmdclass={"build_ext": BuildLibrary},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
