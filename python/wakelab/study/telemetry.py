"""A GPU's clock, throttling and energy under a steady load, through NVML."""

import time
from contextlib import suppress
from typing import Any

import pynvml

from wakelab.bindings.devices import Device
from wakelab.study.timing import Trial

# NVML's counters move in steps of up to 100 ms.
LOAD_SECONDS = 0.5
FRAMES_PER_READING = 100

_THROTTLES = {
    "power cap": pynvml.nvmlClocksEventReasonSwPowerCap,
    "hardware slowdown": pynvml.nvmlClocksEventReasonHwSlowdown,
    "temperature": pynvml.nvmlClocksEventReasonSwThermalSlowdown
    | pynvml.nvmlClocksEventReasonHwThermalSlowdown,
    "power brake": pynvml.nvmlClocksEventReasonHwPowerBrakeSlowdown,
}


def _millijoules(gpu: Any) -> float:
    with suppress(pynvml.NVMLError_NotSupported):
        return float(pynvml.nvmlDeviceGetTotalEnergyConsumption(gpu))
    return float("nan")


def _watch(gpu: Any, trial: Trial) -> dict[str, Any]:
    clocks, reasons, frames = [], 0, 0
    trial.restore()
    before, end = _millijoules(gpu), time.monotonic() + LOAD_SECONDS
    while not frames or time.monotonic() < end:
        frames += trial.repeats * len(trial.run(-(-FRAMES_PER_READING // trial.repeats)))
        clocks.append(pynvml.nvmlDeviceGetClockInfo(gpu, pynvml.NVML_CLOCK_SM))
        reasons |= pynvml.nvmlDeviceGetCurrentClocksEventReasons(gpu)
    return {
        "joules_per_frame": (_millijoules(gpu) - before) / 1000 / frames,
        "gpu_clock_mhz": float(sorted(clocks)[len(clocks) // 2]),
        "memory_clock_mhz": float(pynvml.nvmlDeviceGetClockInfo(gpu, pynvml.NVML_CLOCK_MEM)),
        "throttling": ", ".join(name for name, bits in _THROTTLES.items() if reasons & bits)
        or "none",
    }


def under_load(device: Device, trial: Trial) -> dict[str, Any]:
    """Readings of the whole board while a trial is repeated. A CPU has none."""
    if not device.uuid:
        return {}
    try:
        pynvml.nvmlInit()
        try:
            return _watch(pynvml.nvmlDeviceGetHandleByUUID(device.uuid), trial)
        finally:
            pynvml.nvmlShutdown()
    except pynvml.NVMLError as error:
        return {"throttling": f"unknown (NVML: {error})"}
