"""What the window has to tell the user."""

import time
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager

MISTAKES = (ValueError, TypeError, RuntimeError, OSError, MemoryError)
SECONDS_A_LETTER = 0.06


class Notices:
    def __init__(self) -> None:
        self.errors: dict[Hashable, str] = {}  # The latest on each topic.
        self.message = ""
        self.expiry = 0.0  # When the message has been shown long enough, by time.monotonic.

    def say(self, message: str) -> None:
        self.message = message
        self.expiry = time.monotonic() + 2 + SECONDS_A_LETTER * len(message)

    @contextmanager
    def catching(self, topic: Hashable) -> Iterator[None]:
        """Shows an error from the block in the window, and carries on."""
        try:
            yield
        except MISTAKES as error:
            self.errors[topic], self.expiry = str(error), 0.0

    def reporting(self, topic: Hashable = "edit") -> AbstractContextManager[None]:
        """As `catching`, and a block that succeeds takes its topic's last error away."""
        self.errors.pop(topic, None)
        return self.catching(topic)
