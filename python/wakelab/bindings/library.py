"""The C library, and the conversions that every call to it needs."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from wakelab._bindings import ffi as ffi
from wakelab._bindings import lib as lib

DLPACK_CPU, DLPACK_CUDA = 1, 2


class GpuLostError(RuntimeError):
    """CUDA has had an error after which it does nothing more until the process restarts."""


_ERRORS: dict[int, type[BaseException]] = {
    lib.WAKE_ERROR_VALUE: ValueError,
    lib.WAKE_ERROR_NAME: TypeError,
    lib.WAKE_ERROR_DEVICE: RuntimeError,
    lib.WAKE_ERROR_MEMORY: MemoryError,
    lib.WAKE_ERROR_FILE: OSError,
    lib.WAKE_INTERRUPTED: KeyboardInterrupt,
}


def text(string: Any) -> str:
    return str(ffi.string(string).decode(errors="replace"))


__version__ = text(lib.wake_version())


def check(status: int) -> None:
    if status == lib.WAKE_ERROR_DEVICE and lib.wake_gpu_is_lost():
        raise GpuLostError(text(lib.wake_last_error()))
    if status:
        raise _ERRORS[status](text(lib.wake_last_error()))


def gpu_holding(interface: dict[str, Any]) -> int:
    """The GPU of an array, from its __cuda_array_interface__."""
    gpu = ffi.new("int *")
    check(lib.wake_gpu_locate(ffi.cast("void *", interface["data"][0]), gpu))
    return int(gpu[0])


def byte_strides(interface: dict[str, Any]) -> list[int]:
    shape, size = interface["shape"], np.dtype(interface["typestr"]).itemsize
    packed = (size * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    return list(interface.get("strides") or packed)


def _download(interface: dict[str, Any]) -> NDArray[Any]:
    """Copies every byte from a GPU array's first element to its last, and keeps its strides."""
    shape, dtype = interface["shape"], np.dtype(interface["typestr"])
    if interface.get("mask") is not None:
        raise TypeError("a masked array on a GPU cannot be used: fill in its masked values first")
    if 0 in shape:
        return np.empty(shape, dtype)
    strides = byte_strides(interface)
    reaches = [(size - 1) * stride for size, stride in zip(shape, strides, strict=True)]
    before = -sum(reach for reach in reaches if reach < 0)
    span = np.empty(sum(map(abs, reaches)) + dtype.itemsize, np.uint8)
    first = ffi.cast("void *", interface["data"][0] - before)
    check(lib.wake_gpu_read(gpu_holding(interface), ffi.from_buffer(span), first, span.nbytes))
    return np.ndarray(shape, dtype, span, before, strides)


def on_host(value: Any) -> NDArray[Any]:
    """Converts any array-like to a NumPy array. One on a GPU is copied."""
    if interface := getattr(value, "__cuda_array_interface__", None):
        return _download(interface)
    if not hasattr(value, "__dlpack__") or hasattr(value, "__array__"):
        return np.asarray(value)
    if value.__dlpack_device__()[0] == DLPACK_CPU:
        return np.from_dlpack(value)
    try:
        return np.from_dlpack(value, device="cpu")
    except (TypeError, BufferError) as error:
        raise TypeError(
            f"a {type(value).__name__} on a GPU needs __cuda_array_interface__, or DLPack 1.0 with "
            f"a copy to the host ({error}): copy it to the host first"
        ) from None


def numbers(name: str, value: ArrayLike, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """`value` as a contiguous array, or a ValueError that names it."""
    if type(value) is np.ndarray and value.dtype == dtype:
        return np.asarray(value, order="C")
    try:
        array = on_host(value)
    except ValueError:
        raise ValueError(f"{name} must be a regular array of numbers") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold numbers, not {value!r:.60}")
    if array.dtype == dtype:
        return np.asarray(array, order="C")
    with np.errstate(over="ignore"):  # What overflows becomes infinite, which C refuses.
        return np.asarray(array, dtype, order="C")


def one_number(name: str, value: Any) -> float:
    if type(value) is float:
        return value
    if (array := numbers(name, value)).ndim:
        raise ValueError(f"{name} takes one number, not {value!r:.60}")
    return float(array)


def pointer(c_type: str, array: NDArray[Any]) -> Any:
    return ffi.from_buffer(f"{c_type}[]", array)
