"""Choosing among GPUs, losing one, and taking other libraries' arrays from one."""

import ctypes
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from stages import QUICK, OldDlpack, pond, quick_sweep

import wakelab
from wakelab.command.main import main

pytestmark = pytest.mark.cuda


class InterfaceOnly:
    """An array as Numba or PyCUDA gives it: with no DLPack."""

    def __init__(self, buffer, **changes):
        self.buffer = buffer
        self.__cuda_array_interface__ = buffer.__cuda_array_interface__ | changes


def stirred(device="cuda"):
    flow = wakelab.Flow((20, 12), 10.0, device=device)
    flow.velocity = np.random.default_rng(0).uniform(-3, 3, (12, 20, 2))
    return flow


@pytest.mark.parametrize("target", ["cuda", "cpu"])
def test_an_array_with_only_the_interface_is_taken_anywhere(target):
    source, flow = stirred(), wakelab.Flow((20, 12), 10.0, device=target)
    given = InterfaceOnly(source.buffer())
    flow.velocity = given
    np.testing.assert_array_equal(flow.velocity, source.velocity)
    np.testing.assert_array_equal(flow.sample(given), flow.sample(source.velocity))


@pytest.mark.parametrize("target", ["cuda", "cpu"])
def test_an_array_may_run_backward(target):
    source, flow = stirred(), wakelab.Flow((20, 12), 10.0, device=target)
    buffer = source.buffer()
    first, (row, *rest) = (buffer.__cuda_array_interface__[key] for key in ("data", "strides"))
    flow.velocity = InterfaceOnly(buffer, data=(first[0] + 11 * row, False), strides=(-row, *rest))
    np.testing.assert_array_equal(flow.velocity, source.velocity[::-1])


def test_arrays_that_cannot_be_read_are_refused_with_the_cause():
    flow = stirred()
    buffer = flow.buffer()
    with pytest.raises(TypeError, match=r"OldDlpack on a GPU needs .* DLPack 1\.0"):
        flow.velocity = OldDlpack(buffer)
    with pytest.raises(TypeError, match="masked array"):
        flow.velocity = InterfaceOnly(buffer, mask=buffer)
    with pytest.raises(ValueError, match="no GPU holds"):
        flow.velocity = InterfaceOnly(buffer, data=(np.zeros(9).ctypes.data, False))
    assert flow.sample(InterfaceOnly(buffer, shape=(0, 2), data=(0, False))).shape == (0, 2)
    on_host = stirred("cpu")
    flow.velocity = OldDlpack(on_host.buffer())
    np.testing.assert_array_equal(flow.velocity, on_host.velocity)


def test_an_array_on_another_gpu_is_copied(stand_in):
    source, flow = stirred("cuda:1"), wakelab.Flow((20, 12), 10.0, device="cuda:0")
    flow.velocity = source.buffer()
    np.testing.assert_array_equal(flow.velocity, source.velocity)


def test_the_stream_that_an_array_names_is_waited_for(stand_in):
    cuda = ctypes.CDLL("libwakelab.so")
    cuda.stand_in_stream_create.restype = ctypes.c_void_p
    ours, theirs = cuda.stand_in_stream_create(), cuda.stand_in_stream_create()
    given = InterfaceOnly(stirred().buffer(), stream=theirs)
    first = ctypes.c_void_p(given.__cuda_array_interface__["data"][0])
    cuda.stand_in_stream_fill(ctypes.c_void_p(theirs), first, ctypes.c_size_t(1), ctypes.c_float(7))
    with wakelab.Flow((20, 12), 10.0, device="cuda", stream=ours) as flow:
        flow.velocity = given
        assert flow.velocity[0, 0, 0] == 7


def test_a_picture_larger_than_the_pinned_memory_s_pieces_comes_back_whole():
    scene = pond(wakelab.Lamp(position=(0, 0, 2)), device="cuda", image_size=(640, 290))
    color = np.random.default_rng(0).uniform(0, 1, (290, 640, 3)).astype(np.float32)
    backdrop = color, np.ones((290, 640))
    np.testing.assert_array_equal(scene.render("linear", backdrop=backdrop), color)


def test_auto_warns_of_a_gpu_that_it_passes_over(stand_in, capsys):
    stand_in.gpus[0].lacks_kernels = stand_in.gpus[1].lacks_kernels = True
    for make in (lambda: wakelab.Flow(8), lambda: pond(device="auto")):
        with pytest.warns(RuntimeWarning, match="took cpu: cuda:0 could not load"):
            make()
    with warnings.catch_warnings(action="default"):
        assert main(["devices", "--device", "auto"]) == 0
    assert "wakelab: device 'auto' passed over a GPU" in capsys.readouterr().err


def test_figures_say_which_way_they_ran(monkeypatch, tmp_path):
    def sweep(**options):
        return quick_sweep(None, device="cuda:0", timing=QUICK, flow_resolution=8, **options)

    with_graphs = sweep(out=tmp_path)
    assert with_graphs.attrs["timing"] == "warm caches, CUDA graphs"
    monkeypatch.setenv("WAKELAB_GRAPHS", "0")
    plain = sweep()
    assert plain.attrs["timing"] == "warm caches, plain launches"
    assert "; CUDA graphs)" in wakelab.compare(plain, with_graphs)["result"][0]
    with pytest.raises(ValueError, match="way of launching"):
        sweep(out=tmp_path)


def test_a_lost_gpu_ends_a_sweep_which_then_resumes(stand_in, tmp_path):
    script = """
import ctypes, sys, conftest, stages
gpus = conftest.StandInControls.in_dll(ctypes.CDLL("libwakelab.so"), "cuda_stand_in").gpus
def fails_at_3(scene):
    print(scene.get("exposure"))
    gpus[0].faults = scene.get("exposure") == 3 and len(sys.argv) > 2
    return scene.render("linear").mean()
stages.quick_sweep(None, device="cuda:0", exposure=[2, 3, 4], metrics=[fails_at_3], out=sys.argv[1])
"""

    def run(*more):
        command = [sys.executable, "-c", script, tmp_path, *more]
        return subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parent)

    failed = run("with a fault")
    assert failed.stdout.split() == ["2.0", "3.0"]
    assert "GpuLostError" in failed.stderr.splitlines()[-1]
    assert "restart the process" in failed.stderr.splitlines()[-1]
    # The finished point comes last: a metric that reads outside state is computed again.
    assert run().stdout.split() == ["3.0", "4.0", "2.0"]
