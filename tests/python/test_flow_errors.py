import numpy as np
import pytest

import wakelab

NAN = float("nan")


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"resolution": 7}, ValueError, "resolution must be from 8 to 16384, not 7"),
        ({"resolution": (64, 10**12)}, ValueError, "resolution is far out of range"),
        ({"resolution": 64.5}, ValueError, "resolution must be a whole number"),
        ({"resolution": (8, 8, 8)}, ValueError, r"n or \(columns, rows\)"),
        ({"extent": NAN}, ValueError, "extent must be from"),
        ({"extent": "wide"}, ValueError, "extent must hold numbers"),
        ({"decay": -1}, ValueError, "decay must be from 0 to 100, not -1"),
        ({"decay": []}, ValueError, "members must be from 1"),
        ({"decay": [1, 2], "blur": [1, 2, 3]}, ValueError, "blur takes one number or 2"),
        ({"extent": 0.05}, ValueError, "blur of 0.05 would reach .* limit is 256"),
        ({"dekay": 1}, TypeError, "unknown parameter 'dekay'; did you mean 'decay'"),
        ({"choppiness": 1}, TypeError, "a flow has no parameter 'choppiness'"),
        ({"device": "gpu"}, ValueError, "auto, cpu, cuda or cuda:N"),
        ({"device": "cuda:99"}, RuntimeError, "'cuda:99' is not available: .+"),
        ({"threads": 0}, ValueError, "threads must be from 1"),
    ],
)
def test_a_bad_flow_is_refused_with_the_cause(arguments, error, message):
    with pytest.raises(error, match=message):
        wakelab.Flow(**arguments)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: f.step(-0.1), "time step must be from 0"),
        (lambda f: f.step(NAN), "time step .* not nan"),
        (lambda f: f.step("1"), "time step must hold numbers"),
        (lambda f: f.splat((0, NAN), (1, 0), 1), "position"),
        (lambda f: f.splat((0, 0, 0), (1, 0), 1), r"position must have the shape \(2,\)"),
        (lambda f: f.splat((0,), (1, 0), 1), r"position must have the shape \(2,\)"),
        (lambda f: f.splat([(0, 0), (1, 1)], (1, 0), [1, 0]), "radius must be from"),
        (lambda f: f.splat([(0, 0), (1, 1)], (1, 0), [1, 1, 1]), "differ in length"),
        (lambda f: f.splat([(0, 0), (1,)], (1, 0), 1), "position must be a regular array"),
        (lambda f: f.stir((0, 0), (np.inf, 0), 1, 1), "velocity"),
        (lambda f: f.stir((0, 0), (1, 0), 1, -1), "duration"),
        (lambda f: f.stir((0, 0), (1, 0), None, 1), "radius must hold numbers"),
        (lambda f: f.sample([1, 2, 3]), r"points must have the shape \(n, 2\)"),
        (lambda f: f.sample([(NAN, 0)]), "points"),
        (lambda f: f.set(decay=5, blur=NAN), "blur"),
        (lambda f: f.set(decay=[1, 2]), "decay takes one number"),
        (lambda f: setattr(f, "center", (NAN, 0)), "center"),
        (lambda f: setattr(f, "center", 3), "center takes 2 numbers"),
        (lambda f: setattr(f, "velocity", np.zeros((24, 16, 2))), r"shape \(16, 24, 2\)"),
        (lambda f: setattr(f, "velocity", np.full((16, 24, 2), NAN)), "velocity .* not nan"),
        (lambda f: setattr(f, "velocity", np.full((16, 24, 2), 1e300)), "velocity .* not inf"),
    ],
)
def test_a_refused_call_names_the_cause_and_changes_nothing(call, message):
    flow, untouched = (wakelab.Flow((24, 16), 6.0) for _ in range(2))
    for each in (flow, untouched):
        each.splat((0, 0), (1, 0), 1)
        each.step(0.02)
    with pytest.raises(ValueError, match=message):
        call(flow)
    for each in (flow, untouched):
        each.step(0.1)
    np.testing.assert_array_equal(flow.velocity, untouched.velocity)


def test_a_batch_keeps_its_settings_when_one_member_is_refused():
    flow = wakelab.Flow(16, 4.0, decay=[1, 2])
    with pytest.raises(ValueError, match="decay"):
        flow.set(decay=[3, -1], blur=0.3)
    assert (flow.get("decay"), flow.get("blur")) == ((1, 2), (0.05, 0.05))


def test_the_velocity_copy_cannot_be_mistaken_for_the_grid():
    with pytest.raises(ValueError, match="read-only"):
        wakelab.Flow(8).velocity[0, 0] = 1


def test_a_missing_gpu_comes_with_a_reason():
    cpu, gpu, *_ = wakelab.devices()
    assert cpu.available
    assert gpu.name.startswith("cuda")
    assert gpu.description


def test_an_unknown_instruction_set_is_refused(monkeypatch):
    monkeypatch.setenv("WAKELAB_ISA", "mmx")
    with pytest.raises(RuntimeError, match=r"WAKELAB_ISA .* not 'mmx'"):
        wakelab.Flow(8, device="cpu")
