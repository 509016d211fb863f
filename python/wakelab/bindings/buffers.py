"""Arrays that cross between wakelab and other libraries without a copy."""

import ctypes
from typing import Any, NoReturn

import numpy as np

from wakelab.bindings.library import (
    DLPACK_CPU,
    DLPACK_CUDA,
    byte_strides,
    check,
    ffi,
    gpu_holding,
    lib,
)

_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)(
    ("PyCapsule_New", ctypes.pythonapi)
)


def _address(c_pointer: Any) -> int:
    return int(ffi.cast("uintptr_t", c_pointer))


class Buffer:
    """A view of device memory, for `torch.from_dlpack`, `cupy.asarray` or `numpy.from_dlpack`.

    It shows the state until the next call that changes it, keeps its memory alive, and may be
    written to. All of wakelab's work on it has finished, so any stream can use it at once.
    """

    def __init__(self, array: Any, drop_axis: int | None = None) -> None:
        """Takes ownership of a filled-in wake_array, and drops `drop_axis`, of length 1."""
        self._memory = ffi.gc(array.memory, lib.wake_memory_release)
        self._array = array
        axes = [axis for axis in range(array.dimensions) if axis != drop_axis]
        self.shape: tuple[int, ...] = tuple(array.shape[axis] for axis in axes)
        self._strides = [array.strides[axis] for axis in axes]
        self.dtype = np.dtype(np.uint8 if array.bytes else np.float32)
        array.dimensions, array.shape, array.strides = len(axes), self.shape, self._strides

    def __repr__(self) -> str:
        where = "cpu" if self._array.gpu < 0 else f"cuda:{self._array.gpu}"
        return f"<Buffer {self.shape} {self.dtype} on {where}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            f"{self} is a view, and cannot be pickled or copied: flow.velocity and render() can"
        )

    def __dlpack_device__(self) -> tuple[int, int]:
        return (DLPACK_CPU, 0) if self._array.gpu < 0 else (DLPACK_CUDA, self._array.gpu)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError(
                f"{self} is shared where it lies: flow.velocity and render() give copies"
            )
        versioned = max_version is not None and max_version[0] >= 1
        tensor = lib.capsule_tensor(self._array, versioned)
        if not tensor:
            raise MemoryError
        destructor = ffi.addressof(lib, "capsule_destroy")
        return _new_capsule(*map(_address, (tensor, lib.capsule_name(versioned), destructor)))

    def _interface(self, on_gpu: bool) -> dict[str, Any]:
        if on_gpu != (self._array.gpu >= 0):
            raise AttributeError(f"{self} is not on {'a GPU' if on_gpu else 'the host'}")
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "data": (_address(self._array.data), False),
            "strides": tuple(stride * self.dtype.itemsize for stride in self._strides),
        }

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return self._interface(on_gpu=True) | {"stream": None}

    @property
    def __array_interface__(self) -> dict[str, Any]:
        return self._interface(on_gpu=False)


def on_gpu(value: Any, gpu: int, stream: int | None, shape: tuple[int, ...], least: int = 0) -> Any:
    """A wake_array of `value` if it is float32 on that GPU, else None.

    It must have the `shape`, or the `least` last dimensions of it. `stream` is the caller's stream,
    if the library runs on that.
    """
    interface = getattr(value, "__cuda_array_interface__", None)
    if (
        interface is None
        or interface["typestr"] != np.dtype(np.float32).str
        or interface.get("mask") is not None
        or tuple(interface["shape"]) not in (shape, shape[-least:])
        or any(offset % 4 for offset in (interface["data"][0], *byte_strides(interface)))
        or gpu_holding(interface) != gpu
    ):
        return None
    # On its own stream the library waits for all others, so only the caller's needs this.
    if stream is not None and interface.get("stream") not in (None, stream):
        check(lib.wake_gpu_wait(gpu, ffi.cast("void *", interface["stream"])))
    own = [step // 4 for step in byte_strides(interface)]
    strides = [0] * (len(shape) - len(own)) + own
    data = ffi.cast("void *", interface["data"][0])
    fields = {
        "data": data,
        "gpu": gpu,
        "dimensions": len(shape),
        "shape": shape,
        "strides": strides,
    }
    return ffi.new("wake_array *", fields)
