import ctypes
import os
from pathlib import Path

import pytest
import trimesh
from hypothesis import settings

import wakelab
from wakelab.scene import shading
from wakelab.shaders.compilers import CCompiler, compiler_for

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

INSTRUCTION_SETS = ["baseline", "avx2", "avx512"]


def _use(back_end, monkeypatch):
    if back_end == "cuda":
        return back_end
    monkeypatch.setenv("WAKELAB_ISA", back_end)
    if not wakelab.devices()[0].available:
        pytest.skip(f"this CPU lacks {back_end}")
    return "cpu"


@pytest.fixture(params=[*INSTRUCTION_SETS, pytest.param("cuda", marks=pytest.mark.cuda)])
def device(request, monkeypatch):
    """Each back end in turn. Under scripts/stand-in, "cuda" is the host stand-in."""
    return _use(request.param, monkeypatch)


@pytest.fixture(params=[*INSTRUCTION_SETS, pytest.param("cuda", marks=pytest.mark.gpu)])
def fast_device(request, monkeypatch):
    """Each back end but the stand-in, which would take minutes over thousands of ticks."""
    return _use(request.param, monkeypatch)


@pytest.fixture
def gpu():
    """Tests that ask for CUDA fail without it; they are left out unless `-m cuda` is given."""
    return "cuda"


@pytest.fixture
def box_file(tmp_path):
    """A white unit cube around the origin."""
    path = tmp_path / "box.glb"
    box = trimesh.creation.box()
    box.visual.vertex_colors = (255, 255, 255, 255)
    box.export(path)
    return path


class StandInCompiler(CCompiler):
    """Compiles the text that NVRTC would get into a library that the stand-in can run."""

    def program(self):
        return ("g++",)

    def options(self):
        headers = Path(__file__).parents[1] / "cuda_stand_in"
        return [
            *("-O1", "-ffp-contract=off", "-fno-strict-aliasing", "-fsanitize=address,undefined"),
            *("-fno-sanitize-recover=all", "-DLANES_CUDA", "-DTEXTURE_UNITS", f"-I{headers}"),
            *("-Wl,--no-as-needed", f"{os.environ['LD_LIBRARY_PATH']}/libwakelab.so", "-xc++"),
        ]


@pytest.fixture(scope="session", autouse=True)
def _shaders_for_this_run(tmp_path_factory):
    def compiler(device):
        stands_in = "stand-in" in device.description
        return StandInCompiler("stand_in") if stands_in else compiler_for(device)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WAKELAB_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setattr(shading, "compiler_for", compiler)
        yield


class StandInGpu(ctypes.Structure):
    _fields_ = [
        (name, ctypes.c_bool)
        for name in ("has_context", "lacks_kernels", "sliced", "faults", "lost")
    ]


class StandInControls(ctypes.Structure):
    """tests/cuda_stand_in/controls.h"""

    _fields_ = [
        ("driver_version", ctypes.c_int),
        ("free_bytes", ctypes.c_size_t),
        *((name, ctypes.c_long) for name in ("waits", "allocations", "registrations")),
        ("gl_gpu", ctypes.c_int),
        *((name, ctypes.c_long) for name in ("device_waits", "launches", "graphs")),
        *((name, ctypes.c_long) for name in ("graph_launches", "node_updates")),
        ("gpu_count", ctypes.c_int),
        ("gpus", StandInGpu * 2),
    ]


@pytest.fixture
def stand_in():
    if "stand-in" not in wakelab.devices()[1].description:
        pytest.skip("it sets up the CUDA stand-in")
    controls = StandInControls.in_dll(ctypes.CDLL("libwakelab.so"), "cuda_stand_in")
    yield controls
    controls.gl_gpu = 0
    for gpu in controls.gpus:
        gpu.lacks_kernels = False
