"""Writing a file so that a failure leaves the old one, and never half of the new."""

import json
import os
import secrets
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

DRAFT_PREFIX = ".writing-"
MAX_FILE_BYTES = 256 * 2**20  # The limit for a mesh, a scene file or a sidecar.


def check_file_size(name: object, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise ValueError(
            f"{name} takes {size / 2**20:.0f} MiB, and is limited to {MAX_FILE_BYTES >> 20} MiB"
        )


def _check_writable(path: Path) -> None:
    """Refuses a read-only file, which a rename would replace given the folder's permission."""
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise PermissionError(f"{path} is read-only, so it was not replaced")


def _create_like(draft: Path, original: os.stat_result) -> None:
    """Creates an empty draft with the original's owner and mode, so content is never exposed."""
    draft.touch(0o600, exist_ok=False)
    mode = stat.S_IMODE(original.st_mode)
    with suppress(PermissionError):
        os.chown(draft, -1, original.st_gid)
        os.chown(draft, original.st_uid, -1)
    if draft.stat().st_gid != original.st_gid:  # A different group gets no more than others had.
        mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    draft.chmod(mode)


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A path with the same suffix to write to, which takes `path`'s place if all goes well."""
    target = Path(path).expanduser().absolute()
    target = target.resolve() if target.is_symlink() else target
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f"{DRAFT_PREFIX}{secrets.token_hex(8)}{target.suffix}")
    _check_writable(target)
    try:
        if target.is_file():
            _create_like(draft, target.stat())
        yield draft
        draft.replace(target)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def write_whole(path: str | Path, content: bytes | bytearray) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


def check_free(paths: Iterable[Path], overwrite: bool) -> None:
    """Refuses, before any work, paths that cannot be written or would be overwritten unasked."""
    for path in map(Path.expanduser, paths):
        if path.is_dir():
            raise IsADirectoryError(f"{path} is a folder, so a file cannot take its name")
        if path.exists() and not overwrite:
            raise FileExistsError(f"{path} exists: give --overwrite (overwrite=True) to replace it")
        _check_writable(path)
        if not (above := next(filter(Path.exists, path.absolute().parents))).is_dir():
            raise NotADirectoryError(f"{above} is a file, so nothing can be saved in it")


@contextmanager
def replacing_together(
    paths: Sequence[Path], overwrite: bool, superseded: Sequence[Path] = ()
) -> Iterator[dict[Path, Path]]:
    """A draft for each path. None takes its place until all have been written.

    The `superseded` files are then deleted, such as the leftover frames of a longer sequence.
    """
    check_free([*paths, *superseded], overwrite)
    with ExitStack() as stack:
        yield {path: stack.enter_context(replacing(path)) for path in paths}
    for path in set(superseded).difference(paths):
        path.unlink()


def as_json(value: Any) -> str:
    """Serializes to JSON. NaN and infinity, which JSON lacks, become null."""
    return json.dumps(json.loads(json.dumps(value), parse_constant=lambda _: None), indent=1)
