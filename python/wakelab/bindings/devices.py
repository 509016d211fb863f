"""The devices that wakelab can run on."""

import operator
import warnings
from dataclasses import dataclass
from typing import Any

from wakelab.bindings.library import check, ffi, lib, text

CUDA_STREAM_LEGACY = 1  # The default stream, which other libraries give as 0.


@dataclass(frozen=True)
class Device:
    """A device, or with `available` false the reason why it is missing."""

    name: str
    description: str
    available: bool = True
    uuid: str = ""
    pci_address: str = ""
    architecture: str = ""  # A GPU's, such as "sm_90".
    graphs: bool = False
    texture_units: bool = False

    @classmethod
    def from_info(cls, info: Any) -> "Device":
        return cls(
            text(info.name),
            text(info.description),
            uuid=text(info.uuid),
            pci_address=text(info.pci_address),
            architecture=f"sm_{info.architecture}" if info.architecture else "",
            graphs=info.graphs,
            texture_units=info.texture_units,
        )

    @property
    def launches(self) -> str:
        """How it launches kernels and samples textures, for the caption of a figure."""
        sampler = " with the software sampler" if self.uuid and not self.texture_units else ""
        return ("CUDA graphs" if self.graphs else "plain launches") + sampler

    def __str__(self) -> str:
        return f"{self.name} ({self.description})"


def _stream_address(stream: Any) -> int:
    address = stream.__cuda_stream__()[1] if hasattr(stream, "__cuda_stream__") else stream
    if type(address) is not int or not 0 <= address < 2**64:
        raise ValueError(
            f"stream must have __cuda_stream__, or be a stream's address, not {stream!r:.60}"
        )
    return address or CUDA_STREAM_LEGACY


class DeviceRequest:
    """A wake_device_desc, in `desc`. Keep it until the call returns, and with it the stream."""

    def __init__(self, name: str, threads: int | None = None, stream: Any = None) -> None:
        self._given = str(name), threads
        self._name = ffi.new("char[]", str(name).encode())
        self.desc = ffi.new("wake_device_desc *", lib.wake_device_defaults())
        self.desc.name = self._name
        self.desc.should_stop = ffi.addressof(lib, "ctrl_c_was_pressed")
        if threads is not None:
            self.desc.threads = c_int("threads", threads)
        self.stream = stream
        self.stream_address = None if stream is None else _stream_address(stream)
        self.desc.stream = ffi.cast("void *", self.stream_address or 0)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.stream is not None:
            raise TypeError("what runs on a CUDA stream of yours cannot be pickled or copied")
        return DeviceRequest, self._given


def c_int(name: str, value: Any) -> int:
    """`value` as an int that C can hold; C checks the range."""
    try:
        whole = operator.index(value)
    except TypeError:
        raise ValueError(f"{name} must be a whole number, not {value!r:.60}") from None
    if abs(whole) >= 2**31:
        raise ValueError(f"{name} is far out of range: {whole}")
    return whole


def c_count(name: str, value: Any) -> int:
    if (whole := c_int(name, value)) < 0:
        raise ValueError(f"{name} must not be negative, not {whole}")
    return whole


def warn_of_a_gpu_passed_over() -> None:
    """Warns if "auto" skipped an installed GPU. Call it after opening a device."""
    if note := text(lib.wake_device_note()):
        warnings.warn(note, RuntimeWarning, stacklevel=1)


def resolve(name: str, threads: int | None = None) -> Device:
    """The device that a name such as "auto" stands for."""
    request, info = DeviceRequest(name, threads), ffi.new("wake_device_info *")
    check(lib.wake_device_query(request.desc, info))
    warn_of_a_gpu_passed_over()
    return Device.from_info(info)


def _query(name: str) -> Device:
    try:
        return resolve(name)
    except RuntimeError as error:
        return Device(name, str(error), available=False)


def devices() -> list[Device]:
    """The CPU and each GPU. Where there is no GPU, an unavailable "cuda" gives the reason."""
    found = [_query("cpu")]
    count = ffi.new("int *")
    try:
        check(lib.wake_gpu_count(count))
    except RuntimeError as error:
        return [*found, Device("cuda", str(error), available=False)]
    return found + [_query(f"cuda:{ordinal}") for ordinal in range(count[0])]
