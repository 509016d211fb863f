"""What `sweep` and `fit` share: their options, their folders, and how they print findings."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from wakelab.study.findings import Finding
    from wakelab.study.sweep import Study

FolderOption = Annotated[
    Path | None, typer.Option(help="The study's folder. [default: under runs/]")
]
SchedulerOption = Annotated[str | None, typer.Option(help="A Dask scheduler's address.")]
AfreshOption = Annotated[
    bool, typer.Option("--overwrite", help="Start afresh, in place of the folder's study.")
]


def as_keywords(settings: dict[str, list[Any]]) -> dict[str, Any]:
    """One value is a constant, and several are an axis."""
    return {name: values if len(values) > 1 else values[0] for name, values in settings.items()}


def own_folder(name: str, studies: Iterable["Study"], *more: Any) -> Path:
    """A folder for these studies alone, so that no command overwrites another's results."""
    from wakelab.study.provenance import digest

    whole = [(s.identity(), s.scene_digests, s.file_digests, s.plan.pieces) for s in studies]
    return Path("runs", f"{name}-{digest([*whole, *more])[:6]}")


@contextmanager
def executor_at(scheduler: str | None) -> Iterator[Executor | None]:
    if not scheduler:
        yield None
        return
    from wakelab.preview.extras import need

    with need("distributed", "cluster").Client(scheduler) as client:
        yield client.get_executor(pure=False)


def print_findings(found: Sequence["Finding"]) -> None:
    width = min(shutil.get_terminal_size().columns, 100)
    for finding in found:
        print(textwrap.fill(finding.text, width, initial_indent="- ", subsequent_indent="  "))


def print_files(out: Path, kept: Sequence[Path]) -> None:
    """Lists the folder, and the outputs that were `kept` because the user has changed them."""
    for path in kept:
        print(
            f"Kept {path}, which wakelab did not write: move it to get a new one", file=sys.stderr
        )
    names = sorted(path.name for path in out.expanduser().glob("[!.]*.*"))
    print(f"\nSaved in {out}: {', '.join(names)}", file=sys.stderr)
