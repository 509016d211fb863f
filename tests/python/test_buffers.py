"""Arrays that cross to other libraries, and come from them, without a copy."""

import gc
import subprocess
import sys

import numpy as np
import pytest
from stages import OldDlpack, pond

import wakelab


def stirred(device="cpu", **settings):
    flow = wakelab.Flow((70, 45), 14.0, device=device, **settings)
    flow.splat((-4, 0), (1, 2), 1.5)
    flow.step(0.05)
    return flow


@pytest.mark.parametrize(
    "consume", [np.from_dlpack, np.asarray, lambda b: np.from_dlpack(OldDlpack(b))]
)
@pytest.mark.parametrize("decay", [1, [1, 2, 3]])
def test_a_buffer_is_the_grid_and_outlives_its_flow(consume, decay):
    flow = stirred(decay=decay)
    expected, view = flow.velocity, consume(flow.buffer())
    assert np.shares_memory(view, consume(flow.buffer()))
    del flow
    gc.collect()
    wakelab.Flow((70, 45), 14.0, device="cpu").step(0.1)
    np.testing.assert_array_equal(view, expected)


def test_what_is_written_into_a_still_tile_is_ticked():
    flow, twin = stirred(), stirred()
    view = np.from_dlpack(flow.buffer())
    view[40, 68] = (-300, 2)
    twin.velocity = view
    del view
    for each in (flow, twin):
        each.step(0.1)
    np.testing.assert_array_equal(flow.velocity, twin.velocity)


def test_skipping_resumes_once_the_buffer_is_let_go():
    # With three taps, the CPU finds the still tiles by looking, even while the buffer is held.
    flow = wakelab.Flow(256, blur=3, device="cpu")
    held = flow.buffer()
    held.__dlpack__()  # A capsule that nobody consumes must not keep it either.
    flow.step(1 / 60)
    assert flow.active_tiles == 1
    del held
    flow.step(2 / 60)
    assert flow.active_tiles == 0


def test_nan_written_into_a_buffer_does_not_last():
    flow = stirred()
    np.from_dlpack(flow.buffer())[20, 20] = np.nan
    flow.step(0.5)
    assert np.isfinite(flow.velocity).all()


@pytest.mark.parametrize("channel", [None, "linear", "foam", "flow"])
def test_a_frame_s_buffer_is_what_render_gives_and_survives_a_resize(channel):
    scene = pond(image_size=(37, 20))
    expected = np.asarray(scene.render(channel))
    scene.draw(channel)
    view = np.from_dlpack(scene.buffer())
    scene.set(image_size=(400, 300))
    scene.draw(channel)
    assert view.dtype == expected.dtype
    np.testing.assert_array_equal(view, expected)


def test_a_copy_or_a_frame_that_is_not_there_is_refused():
    with pytest.raises(BufferError, match="shared where it lies"):
        stirred().buffer().__dlpack__(copy=True)
    with pytest.raises(ValueError, match="no frame"):
        pond().buffer()


def test_capsules_and_views_that_are_alive_at_exit_do_no_harm():
    script = """
import numpy, wakelab
buffer = wakelab.Flow(8, device="cpu").buffer()
cycle = [buffer.__dlpack__(), numpy.from_dlpack(buffer)]
cycle.append(cycle)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


@pytest.mark.cuda
def test_a_gpu_buffer_counts_strides_in_bytes_and_is_taken_as_input():
    source, flow = stirred("cuda"), wakelab.Flow((70, 45), 14.0, decay=[1, 2], device="cuda")
    buffer = source.buffer()
    interface = buffer.__cuda_array_interface__
    assert (interface["shape"], interface["strides"][1], interface["stream"]) == (
        (45, 70, 2),
        4,
        None,
    )
    assert buffer.__dlpack_device__() == (2, 0)
    assert not hasattr(buffer, "__array_interface__")
    flow.velocity = buffer
    np.testing.assert_array_equal(flow.velocity, [source.velocity] * 2)


@pytest.mark.cuda
def test_a_backdrop_on_the_gpu_is_used_where_it_lies():
    scenes = [pond(device="cuda", field_of_view=5, wave_offset=-3) for _ in range(2)]
    on_host = scenes[0].render("linear"), scenes[1].render("view_depth")
    scene = pond(device="cuda", field_of_view=5)
    in_place = scene.render("linear", backdrop=(scenes[0].buffer(), scenes[1].buffer()))
    np.testing.assert_array_equal(in_place, scene.render("linear", backdrop=on_host))
    scenes[1].draw("elevation")
    with pytest.raises(ValueError, match="view depth must be from 0"):
        scene.render(backdrop=(scenes[0].buffer(), scenes[1].buffer()))


@pytest.mark.gpu
@pytest.mark.parametrize("library", ["torch", "cupy"])
def test_real_gpu_consumers_read_write_and_give_input(library):
    xp = pytest.importorskip(library)
    flow = stirred("cuda")
    for view in (xp.from_dlpack(flow.buffer()), xp.asarray(flow.buffer())):
        np.testing.assert_array_equal(np.from_dlpack(view, device="cpu"), flow.velocity)
    doubled = 2 * flow.velocity
    view = xp.from_dlpack(flow.buffer())
    view *= 2
    np.testing.assert_array_equal(flow.velocity, doubled)
    flow.velocity = view * 0.5
    np.testing.assert_array_equal(flow.velocity, doubled / 2)
    assert flow.sample(view[0, :3]).shape == (3, 2)
