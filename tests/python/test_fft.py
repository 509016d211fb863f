"""The library's Fourier transform against NumPy's."""

import numpy as np
import pytest

from wakelab.bindings.fft import timed_fft


def noise(shape):
    rng = np.random.default_rng(shape)
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


@pytest.mark.parametrize("shape", [(32, 1024), (512, 32), (64, 128), (256, 32)])
def test_it_agrees_with_numpy_both_ways(device, shape):
    values = noise(shape)
    for inverse, expected in (
        (False, np.fft.fft2(values)),
        (True, np.fft.ifft2(values, norm="forward")),
    ):
        found, _ = timed_fft(values, device, inverse=inverse)
        assert np.abs(found - expected).max() < 5e-7 * np.abs(expected).max()


def test_threads_do_not_change_its_bits():
    values = noise((256, 512))
    assert np.array_equal(timed_fft(values, "cpu", 1)[0], timed_fft(values, "cpu", 3)[0])


@pytest.mark.parametrize(
    ("shape", "message"), [((48, 32), "rows must be a power of two"), ((32, 2048), "columns.*1024")]
)
def test_other_sizes_are_refused(shape, message):
    with pytest.raises(ValueError, match=message):
        timed_fft(np.zeros(shape), "cpu")
