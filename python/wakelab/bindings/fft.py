"""The library's Fourier transform on an array, to check it and to time it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wakelab.bindings.devices import DeviceRequest
from wakelab.bindings.library import check, lib, pointer


def timed_fft(
    values: ArrayLike,
    device: str,
    threads: int | None = None,
    *,
    inverse: bool = False,
    count: int = 1,
) -> tuple[NDArray[np.complex64], NDArray[np.float64]]:
    """The unscaled 2D transform, and the milliseconds that it took each of `count` times."""
    planes = np.array([np.real(values), np.imag(values)], np.float32, order="C")
    request, times = DeviceRequest(device, threads), np.empty(count)
    _, rows, columns = planes.shape
    check(
        lib.wake_time_fft(
            request.desc,
            columns,
            rows,
            inverse,
            pointer("float", planes),
            count,
            pointer("double", times),
        )
    )
    return planes[0] + 1j * planes[1], times
