"""The lives of C objects: turns between threads, closing, and forks."""

import os
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from wakelab.native import check, ffi


class _Life:
    """What the handles of one C object, and of the objects inside it, have in common."""

    def __init__(self, kind: str, address: Any, destroy: Callable[..., None]) -> None:
        self.kind = kind
        self.owned = ffi.gc(address, destroy)
        self.lock = threading.RLock()
        self.ending = ""  # Why it can no longer be used.
        self.calls: set[object] | None = None  # The functions called, while they are being listed.


_lives: weakref.WeakSet[_Life] = weakref.WeakSet()


def _abandon_those_in_use() -> None:
    """A fork copies no other thread, so what one was in the middle of will never be finished."""
    for life in _lives:
        if life.lock.acquire(blocking=False):
            life.lock.release()
            continue
        life.lock = threading.RLock()
        if not life.ending:
            life.ending = "was in use by another thread when this process was forked"
            ffi.gc(life.owned, None)


os.register_at_fork(after_in_child=_abandon_those_in_use)


class Closable(ABC):
    """Is closed at the end of a `with` block."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class Handle:
    """A C object. cffi releases the GIL, so calls on it take turns."""

    def __init__(self, address: Any, life: _Life) -> None:
        self._address, self._life = address, life

    @classmethod
    def create(
        cls, kind: str, create: Callable[..., int], destroy: Callable[..., None], *arguments: Any
    ) -> Self:
        created = ffi.new(f"wake_{kind.lower()} **")
        check(create(*arguments, created))
        life = _Life(kind, created[0], destroy)
        _lives.add(life)
        return cls(created[0], life)

    def inner(self, function: Callable[..., Any]) -> Self:
        """An object that this one owns. It keeps this one alive, and is closed with it."""
        return type(self)(self.get(function), self._life)

    @property
    def lock(self) -> threading.RLock:
        return self._life.lock

    @property
    def address(self) -> Any:
        """Good while the lock is held."""
        if self._life.ending:
            raise ValueError(f"this {self._life.kind} {self._life.ending}")
        return self._address

    @property
    def closed(self) -> bool:
        return bool(self._life.ending)

    def get(self, function: Callable[..., Any]) -> Any:
        with self._life.lock:
            return function(self.address)

    def call(self, function: Callable[..., int | None], *arguments: Any) -> None:
        with self._life.lock:
            if self._life.calls is not None:
                self._life.calls.add(function)
            if status := function(self.address, *arguments):
                check(status)

    @contextmanager
    def listing_calls(self) -> Iterator[set[object]]:
        """The C functions that `call` runs meanwhile, on this object or on one inside it."""
        self._life.calls = calls = set[object]()
        try:
            yield calls
        finally:
            self._life.calls = None

    def written(self, function: Callable[..., int]) -> bytearray:
        """What a function of (object, bytes, capacity, size) writes."""
        size = ffi.new("size_t *")
        with self._life.lock:
            self.call(function, ffi.NULL, 0, size)
            content = bytearray(size[0])
            self.call(function, ffi.from_buffer(content), len(content), size)
        return content

    def close(self) -> None:
        life = self._life
        if self._address != life.owned:
            raise ValueError(f"this belongs to a {life.kind}, and is closed with it")
        with life.lock:
            if not life.ending:
                life.ending = "has been closed"
                ffi.release(life.owned)
