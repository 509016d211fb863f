"""A study's folder, in which each point is saved as it finishes.

study.json   the settings that identify this study
points/      a JSON file for each finished point, named by its key
pictures/    their pictures and clips, named by their content
results.nc   all the points of the last run, as one dataset
"""

import fcntl
import hashlib
import itertools
import json
import os
import re
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from wakelab.formats.saving import DRAFT_PREFIX, write_whole
from wakelab.study.worker import Outcome

FORMAT_VERSION = 1
RESULTS = "results.nc"
FILES = ("picture", "flow_picture", "clip")  # The variables that name a file in the folder.
_CHECKED = (*FILES, "residual")  # A fit keeps residuals for its search, and does not publish them.


def _name_of(content: bytes, suffix: str) -> str:
    return f"pictures/{hashlib.sha1(content).hexdigest()[:16]}{suffix}"


class Store:
    """A study's folder, which is locked against other runs while it is open."""

    def __init__(self, folder: Path, identity: dict[str, Any], overwrite: bool = False) -> None:
        self.folder = folder
        self._overwrite = overwrite
        # A round trip through JSON makes it compare equal to what is read back.
        self._identity = json.loads(json.dumps({"format version": FORMAT_VERSION} | identity))
        self._pins: dict[str, str] = {}

    def __enter__(self) -> Self:
        self.folder.mkdir(parents=True, exist_ok=True)
        self._lock = os.open(self.folder, os.O_RDONLY)
        try:
            self._claim()
        except BaseException:
            os.close(self._lock)
            raise
        return self

    def __exit__(self, *error: type[BaseException] | BaseException | TracebackType | None) -> None:
        os.close(self._lock)

    def _claim(self) -> None:
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ValueError(f"another sweep is running in {self.folder}") from None
        manifest = self.folder / "study.json"
        if manifest.exists():
            try:
                stored = json.loads(manifest.read_bytes())
                identity, self._pins = stored["identity"], stored["pins"]
            except (ValueError, KeyError, TypeError):
                raise ValueError(
                    f"{manifest} is not a wakelab study: choose another folder"
                ) from None
            if self._overwrite:
                return self._start_afresh()
            for name, value in self._identity.items():
                if identity.get(name) != value:
                    raise ValueError(self._clash(name, identity.get(name), value))
        elif any(not entry.name.startswith(DRAFT_PREFIX) for entry in self.folder.iterdir()):
            raise ValueError(
                f"{self.folder} is not empty, and holds no study: choose another folder"
            )
        else:
            self._write_manifest()

    def _start_afresh(self) -> None:
        """Removes only a study's own files. The manifest goes last, so no old point is reused."""
        for path in (*self.folder.glob("points/*"), *self.folder.glob("pictures/*")):
            if re.fullmatch(r"[0-9a-f]{16}", path.stem):
                path.unlink()
        for path in self.folder.glob("results*.nc"):
            if re.fullmatch(r"results(-\d+)?", path.stem):
                path.unlink()
        self._pins = {}
        self._write_manifest()

    def _clash(self, what: str, stored: Any, ours: Any) -> str:
        return (
            f"{self.folder} holds another study: its {what} is {stored!r:.200}, not {ours!r:.200}. "
            "Choose another folder, or start afresh with --overwrite (overwrite=True)"
        )

    def _write_manifest(self) -> None:
        manifest = {"identity": self._identity, "pins": self._pins}
        write_whole(self.folder / "study.json", json.dumps(manifest, indent=1).encode())

    def pin(self, what: str, value: str) -> None:
        """Fixes what a device's or a scene's name stands for, or refuses if that has changed."""
        if what not in self._pins:
            self._pins[what] = value
            self._write_manifest()
        elif self._pins[what] != value:
            raise ValueError(self._clash(what, self._pins[what], value))

    def first_given(self, what: str, value: Any) -> Any:
        """Returns the value that the study's first run stored for `what`, or stores `value`."""
        if what not in self._pins:
            self.pin(what, json.dumps(value))
        return json.loads(self._pins[what])

    def set_aside_results(self) -> Path:
        """Renames the last results, for a run that would leave out some of their points."""
        names = (self.folder / f"results-{number}.nc" for number in itertools.count(1))
        return (self.folder / RESULTS).rename(next(name for name in names if not name.exists()))

    def _path(self, key: str) -> Path:
        return self.folder / "points" / f"{key}.json"

    def read(self, key: str) -> dict[str, Any]:
        """A point's values. One that is missing or damaged, or has lost a file, has an error."""
        try:
            values = dict(json.loads(self._path(key).read_bytes()))
        except (FileNotFoundError, ValueError):
            return {"error": "not measured"}
        whole = all(self._holds(values[variable]) for variable in _CHECKED if variable in values)
        return values if whole else {"error": "not measured"}

    def _holds(self, name: str) -> bool:
        """Whether a picture exists, and its content matches the digest in its name."""
        try:
            return _name_of((self.folder / name).read_bytes(), Path(name).suffix) == name
        except FileNotFoundError:
            return False

    def save(self, outcome: Outcome) -> None:
        values = dict(outcome.values)
        for variable, (suffix, content) in outcome.files.items():
            values[variable] = _name_of(content, suffix)
            if not self._holds(values[variable]):
                write_whole(self.folder / values[variable], content)
        # This is written last, so that a point is never finished without its pictures.
        write_whole(self._path(outcome.key), json.dumps(values).encode())
