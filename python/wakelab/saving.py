"""Writing a file so that a failure leaves the old one, and never half of the new."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DRAFT_PREFIX = ".writing-"


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A path with the same suffix to write to, which takes `path`'s place if all goes well."""
    target = Path(path).expanduser().absolute()
    target = target.resolve() if target.is_symlink() else target
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f"{DRAFT_PREFIX}{secrets.token_hex(8)}{target.suffix}")
    try:
        yield draft
        draft.replace(target)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def write_whole(path: str | Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)
