"""Writing a file so that a failure leaves the old one, and never half of the new."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DRAFT_PREFIX = ".writing-"


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A path with the same name to write to, which takes `path`'s place if all goes well."""
    target = Path(path).expanduser().resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=DRAFT_PREFIX) as folder:
        draft = Path(folder, target.name)
        yield draft
        draft.replace(target)


def write_whole(path: str | Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)
