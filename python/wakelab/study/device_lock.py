"""A file lock that gives timed work exclusive use of its device."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from wakelab.bindings.devices import Device


@contextmanager
def _locked(name: str, mode: int) -> Iterator[None]:
    path = Path(tempfile.gettempdir(), f"wakelab-{os.getuid()}-{name}.lock")
    descriptor = os.open(path, os.O_CREAT | os.O_RDONLY | os.O_NOFOLLOW, 0o600)
    try:
        fcntl.flock(descriptor, mode)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def holding(device: Device, *, alone: bool) -> Iterator[None]:
    """Waits until this user's other studies on this machine let us have the device."""
    name = device.uuid or "cpu"
    with ExitStack() as stack:
        # The next waiter holds the queue lock, so the last holder cannot jump back in ahead of it.
        with _locked(f"{name}-queue", fcntl.LOCK_EX):
            stack.enter_context(_locked(name, fcntl.LOCK_EX if alone else fcntl.LOCK_SH))
        yield
