"""Gives timed work its device to itself."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wakelab.hardware import Device


@contextmanager
def holding(device: Device, *, alone: bool) -> Iterator[None]:
    """Waits until this user's other studies on this machine let us have the device."""
    path = Path(tempfile.gettempdir(), f"wakelab-{os.getuid()}-{device.uuid or 'cpu'}.lock")
    descriptor = os.open(path, os.O_CREAT | os.O_RDONLY | os.O_NOFOLLOW, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        yield
    finally:
        os.close(descriptor)
