"""One picture in the window: the look that is being edited, or one to compare it with."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from wakelab.preview.editing.jobs import Jobs
from wakelab.preview.editing.look import Key, Look
from wakelab.preview.editing.notices import Notices
from wakelab.preview.editing.sources import SHADER_SUFFIX, Permission, Reader
from wakelab.preview.editing.staging import StagedLook, catch_up
from wakelab.scene.view import View
from wakelab.schema.camera_path import CAMERA

SHARED = (*CAMERA, "wireframe")  # Every side takes these from the scene that is being edited.
HISTORY = 120  # Frames whose costs are kept.


@dataclass(frozen=True, eq=False)
class Choice:
    """A fixed `look`, or else the one that is being edited, with `settings` on top."""

    name: str
    settings: Mapping[Key, Any] = field(default_factory=dict)
    look: Look | None = None

    def resolve(self, edited: Look) -> Look:
        return self.look or (edited.with_settings(self.settings) if self.settings else edited)


EDITED = Choice("your look")


def _view_settings(look: Look, running: Look) -> dict[str, Any] | None:
    """What makes a View of a scene that has the `running` look show `look`, if anything can."""
    if look is running:
        return {}
    # A parameter that only the running look's shader has is of no concern to the View.
    keys = [key for key in look.differences(running) if key in look.values or key.body is not None]
    if (look.content, look.all_strokes) != (running.content, running.all_strokes) or any(
        key.body is not None or look.row(key).affects != "picture" for key in keys
    ):
        return None
    keys += [key for key in look.declared if key.body is None]
    # The shading is always given, so that an edit cannot pair a shader with an uncompiled partner.
    return {key.name: look.values[key] for key in keys if key.name not in SHARED} | look.shading()


class Side:
    """It draws the edited scene if only the picture differs, and otherwise runs a twin of that."""

    def __init__(self, live: StagedLook, permission: Permission, notices: Notices) -> None:
        self.choice = EDITED
        self.name = EDITED.name  # Of what it shows, which lags the choice while that is prepared.
        self.look = live.look
        self.view = View(live.scene)
        self.stage_ms: deque[np.ndarray] = deque(maxlen=HISTORY)
        self.jobs = Jobs(notices)
        self._notices, self._permission = notices, permission
        self._file: tuple[Path, Reader] | None = None
        self._staged = live  # What the view draws, or is about to.
        self._given: dict[str, Any] = {}  # The view's own values.
        self._compiled: list[dict[str, Any]] = []
        self._shown: Choice | None = None
        self._inputs: tuple[object, ...] = ()

    def choose(self, choice: Choice | Path) -> None:
        """A path is a look or a shader that the user has named. It is read again if it changes."""
        self.jobs.cancel()
        self._notices.errors.pop(self, None)
        self._file, self._inputs = None, ()
        if isinstance(choice, Choice):
            self.choice = choice
            return
        if choice.suffix == SHADER_SUFFIX:
            self._permission.grant(choice)
        self._file = choice, Reader(self._permission)
        self._load(*self._file)

    def _load(self, path: Path, reader: Reader) -> None:
        def read() -> Choice:
            if path.suffix != SHADER_SUFFIX:
                return Choice(path.name, look=reader.look(path))
            shader = reader.shader(path)
            return Choice(path.name, {Key(shader.kind): shader})

        self.jobs.add(f"Reading {path.name}", self, read, lambda new: setattr(self, "choice", new))

    def update(self, live: StagedLook) -> None:
        self.jobs.poll()
        if not self.jobs.label and self._file and self._file[1].watch.changed():
            self._load(*self._file)
        if not self.jobs.label and self._inputs != (inputs := (live, live.look, self.choice)):
            self._inputs = inputs
            with self._notices.reporting((self, "show")):
                self._follow(live, self.choice.resolve(live.look))
        if abs(self.view.scene.time - live.scene.time) > 1e-6:
            catch_up(self.view.scene, live.scene.time)

    def _follow(self, live: StagedLook, look: Look) -> None:
        if live.needs_compiling(look) and look.programs != self._compiled:
            return self._prepare("Compiling", lambda: live.compile(look), look)
        # After a reload, the scene from before it is the only one that has the old files' content.
        for staged in (live, self._staged):
            if (settings := _view_settings(look, staged.look)) is not None:
                return self._show(staged, look, settings)
        if (
            self._shown is self.choice
            and self._staged is live
            and look.content == live.look.content
        ):
            # An edit has just parted the two simulations, so the twin goes on from the same state.
            (twin := live.snapshot()()).show(look)
            return self._show(twin, look, {})
        self._prepare("Building", lambda: live.build(look), look)

    def _prepare(self, verb: str, work: Callable[[], StagedLook | None], look: Look) -> None:
        def finish(twin: StagedLook | None) -> None:
            self._staged, self._compiled, self._inputs = twin or self._staged, look.programs, ()

        self.jobs.add(f"{verb} {self.choice.name}", self, work, finish)

    def _show(self, staged: StagedLook, look: Look, settings: dict[str, Any]) -> None:
        # A View cannot give up a value of its own.
        if self.view.scene is staged.scene and self._given.keys() <= settings.keys():
            self.view.set(**settings)
        else:
            self.view = View(staged.scene, **settings)
        if self._shown is not self.choice:
            self.stage_ms.clear()
        self._staged, self.look, self._given = staged, look, settings
        self._shown, self.name = self.choice, self.choice.name
