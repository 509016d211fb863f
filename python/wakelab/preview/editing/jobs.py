"""Slow work, done on another thread so that the window keeps drawing."""

from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from wakelab.preview.editing.notices import Notices

Result = TypeVar("Result")


class _Job(NamedTuple):
    label: str
    topic: Hashable
    work: Callable[[], Any]
    finish: Callable[[Any], object]


class Jobs:
    """A queue of jobs. Each starts once the one before it has finished."""

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._thread = ThreadPoolExecutor(1)
        self._queue: deque[_Job] = deque()
        self._running: Future[Any] | None = None

    @property
    def label(self) -> str:
        """What is being done, or "" if there is nothing to do."""
        return self._queue[0].label if self._queue else ""

    def add(
        self,
        label: str,
        topic: Hashable,
        work: Callable[[], Result],
        finish: Callable[[Result], object],
    ) -> None:
        """`poll` gives the result of `work` to `finish`, or reports an error under `topic`."""
        self._queue.append(_Job(label, topic, work, finish))

    def cancel(self) -> None:
        """Work that has started runs to its end, and its result is dropped."""
        if self._running:
            self._running.cancel()
        self._queue.clear()
        self._running = None

    def poll(self) -> None:
        if self._running and self._running.done():
            job, done, self._running = self._queue.popleft(), self._running, None
            with self._notices.reporting(job.topic):
                job.finish(done.result())
        if self._queue and not self._running:
            self._running = self._thread.submit(self._queue[0].work)
