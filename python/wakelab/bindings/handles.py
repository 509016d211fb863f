"""Handles to C objects: locking, closing, forks, and work that is put off."""

import os
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from typing import Any, Self

from wakelab.bindings.library import check, ffi


class _Owner:
    """The state that the handles of one C object, and of the objects inside it, share."""

    def __init__(self, kind: str, address: Any, destroy: Callable[..., None]) -> None:
        self.kind = kind
        self.owned = ffi.gc(address, destroy)
        self.lock = threading.RLock()
        self.ending = ""  # Why it can no longer be used.
        self.calls: set[object] | None = None  # The functions called, while they are being listed.
        self.deferred: list[weakref.WeakMethod[Callable[[], None]]] = []
        self.independent: Container[object] = ()  # C functions that may run before deferred work.


_owners: weakref.WeakSet[_Owner] = weakref.WeakSet()


def _abandon_those_in_use() -> None:
    """After a fork, disables objects that another thread was using, as they may be half changed."""
    for owner in _owners:
        if owner.lock.acquire(blocking=False):
            owner.lock.release()
            continue
        owner.lock = threading.RLock()
        if not owner.ending:
            owner.ending = "was in use by another thread when this process was forked"
            ffi.gc(owner.owned, None)


os.register_at_fork(after_in_child=_abandon_those_in_use)


class Closable(ABC):
    """An object that a `with` block closes when it ends."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class Handle:
    """A C object. cffi releases the GIL, so a lock lets in one call at a time."""

    def __init__(self, address: Any, owner: _Owner) -> None:
        self._address, self._owner = address, owner
        self._kind = owner.kind
        self._own: Any = None  # Frees an object that `create_inner` made.

    @classmethod
    def create(
        cls,
        kind: str,
        create: Callable[..., int],
        destroy: Callable[..., None],
        *arguments: Any,
        c_name: str = "",
    ) -> Self:
        created = ffi.new(f"wake_{c_name or kind.lower()} **")
        check(create(*arguments, created))
        owner = _Owner(kind, created[0], destroy)
        _owners.add(owner)
        return cls(created[0], owner)

    def inner(self, function: Callable[..., Any]) -> Self:
        """An object that this one owns. It keeps this one alive, and is closed with it."""
        return type(self)(self.get(function), self._owner)

    def create_inner(
        self, kind: str, create: Callable[..., int], destroy: Callable[..., None], *arguments: Any
    ) -> Self:
        """A new object that depends on this one and shares its lock, but is freed on its own."""
        created, owner = ffi.new(f"wake_{kind.lower()} **"), self._owner
        self.call(create, *arguments, created)

        def destroy_with_lock(address: Any) -> None:
            with owner.lock:
                destroy(address)

        inner = type(self)(created[0], owner)
        inner._kind, inner._own = kind, ffi.gc(created[0], destroy_with_lock)
        return inner

    @property
    def lock(self) -> threading.RLock:
        return self._owner.lock

    def check_open(self) -> None:
        if self._owner.ending:
            raise ValueError(f"this {self._owner.kind} {self._owner.ending}")
        if self._address is None:
            raise ValueError(f"this {self._kind} has been closed")

    @property
    def address(self) -> Any:
        """The C pointer, which is valid only while the lock is held."""
        self.check_open()
        return self._address

    @property
    def closed(self) -> bool:
        return bool(self._owner.ending) or self._address is None

    def get(self, function: Callable[..., Any]) -> Any:
        with self._owner.lock:
            return function(self.address)

    def call(self, function: Callable[..., int | None], *arguments: Any) -> None:
        with self._owner.lock:
            if self._owner.deferred and function not in self._owner.independent:
                self.catch_up()
            if self._owner.calls is not None:
                self._owner.calls.add(function)
            if status := function(self.address, *arguments):
                check(status)

    def defer(self, work: Callable[[], None], independent: Container[object]) -> None:
        """Runs a method once, before the next call of any C function that is not `independent`."""
        if (method := weakref.WeakMethod(work)) not in self._owner.deferred:
            self._owner.deferred.append(method)
        self._owner.independent = independent

    @contextmanager
    def superseding(self) -> Iterator[None]:
        """Drops the deferred work, because the block does it. If the block fails, it is kept."""
        waiting, self._owner.deferred = self._owner.deferred, []
        try:
            yield
        except BaseException:
            self._owner.deferred = waiting
            raise

    def catch_up(self) -> None:
        """Does the deferred work now."""
        waiting = [method() for method in self._owner.deferred]
        with self.superseding():
            for work in filter(None, waiting):
                work()

    @contextmanager
    def listing_calls(self) -> Iterator[set[object]]:
        """The C functions that `call` runs meanwhile, on this object or on one inside it."""
        self._owner.calls = calls = set[object]()
        try:
            yield calls
        finally:
            self._owner.calls = None

    def written(self, function: Callable[..., int]) -> bytearray:
        """Calls `function(object, buffer, capacity, size)` to measure, then to fill a buffer."""
        size = ffi.new("size_t *")
        with self._owner.lock:
            self.call(function, ffi.NULL, 0, size)
            content = bytearray(size[0])
            self.call(function, ffi.from_buffer(content), len(content), size)
        return content

    def close(self) -> None:
        owner = self._owner
        if self._own is not None:
            with owner.lock:
                self._address = None
                ffi.release(self._own)
            return
        if self._address != owner.owned:
            raise ValueError(f"this belongs to a {owner.kind}, and is closed with it")
        with owner.lock:
            if not owner.ending:
                owner.ending = "has been closed"
                ffi.release(owner.owned)
