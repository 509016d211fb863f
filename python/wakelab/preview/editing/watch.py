"""Notices that files have changed.

It polls by path. That follows a file which an editor replaces by a rename, and it works on network
and container mounts, which send no events.
"""

import time
from collections.abc import Iterable
from pathlib import Path

# Seconds between looks. A change counts once two looks agree, so a save in steps is seen as one.
INTERVAL = 0.2

Stamp = tuple[int, ...] | None


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Watch:
    """Call `add` before reading a file, so that no change falls between the two."""

    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self._reported: dict[Path, Stamp] = {}
        self._last_seen: dict[Path, Stamp] = {}
        self._next_look = 0.0
        self.add(paths)

    def add(self, paths: Iterable[Path]) -> None:
        for path in paths:
            self._reported.setdefault(path, _stamp(path))

    def changed(self) -> list[Path]:
        """The files that have changed since they were last reported, once all are at rest."""
        if time.monotonic() < self._next_look:
            return []
        self._next_look = time.monotonic() + INTERVAL
        # The keys are copied, because a job may be adding to them.
        before, self._last_seen = self._last_seen, {p: _stamp(p) for p in list(self._reported)}
        if self._last_seen != before:
            return []
        changed = [path for path, stamp in before.items() if stamp != self._reported[path]]
        self._reported.update(before)
        return changed
