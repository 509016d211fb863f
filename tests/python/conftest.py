import ctypes

import pytest
import trimesh
from hypothesis import settings

import wakelab

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

INSTRUCTION_SETS = ["baseline", "avx2", "avx512"]


@pytest.fixture(params=[*INSTRUCTION_SETS, pytest.param("cuda", marks=pytest.mark.cuda)])
def device(request, monkeypatch):
    """Each back end in turn. Under scripts/stand-in, "cuda" is the host stand-in."""
    if request.param == "cuda":
        return request.getfixturevalue("gpu")
    monkeypatch.setenv("WAKELAB_ISA", request.param)
    if not wakelab.devices()[0].available:
        pytest.skip(f"this CPU lacks {request.param}")
    return "cpu"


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
