"""A scene that is open in the preview, with its edits and their history."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any

from wakelab.preview.editing.history import History
from wakelab.preview.editing.jobs import Jobs
from wakelab.preview.editing.look import Key, Look, keyed
from wakelab.preview.editing.notices import Notices
from wakelab.preview.editing.staging import StagedLook, catch_up
from wakelab.scene.scene import Scene
from wakelab.schema.boundaries import Stroke

# A reload may build a new scene. Undo finds this many as they were, even if their files have
# changed since, and builds older ones again.
SCENES_KEPT = 6

Change = Callable[[Look], Look]


class Visit:
    """Every edit goes through here. It keeps them while another scene is shown."""

    def __init__(self, scene: Scene, stored: Look, notices: Notices) -> None:
        """`stored` is the scene as its file has it. What options have changed counts as edited."""
        moving = scene.camera_path.names if scene.camera_path else ()
        given = {
            k: v for k, v in keyed(scene.describe().parameters).items() if k.name not in moving
        }
        self.staged = StagedLook(scene, stored.with_settings(given))
        self.opened = self.look
        self.history = History(self.staged)
        self.notices, self.jobs = notices, Jobs(notices)
        self._kept = deque([self.staged], SCENES_KEPT)

    @property
    def scene(self) -> Scene:
        return self.staged.scene

    @property
    def look(self) -> Look:
        return self.staged.look

    def set(self, key: Key, value: Any) -> None:
        with self.notices.reporting():
            checked = self.look.row(key).validated(value)
            self._edit(str(key), lambda look: look.with_settings({key: checked}))

    def reset(self, keys: Iterable[Key], label: str) -> None:
        """Gives parameters the values that the file has."""
        with self.notices.reporting():
            self._edit(label, lambda look: look.without(keys))

    def paint(self, strokes: tuple[Stroke, ...], label: str) -> None:
        """Replaces the strokes that have been painted over the file's current."""
        with self.notices.reporting():
            self._edit(label, lambda look: replace(look, strokes=strokes))

    def _edit(self, label: str, change: Change) -> None:
        look = change(self.look)
        if self.staged.needs_compiling(look):
            self.edit_slowly(label, "Compiling", "edit", lambda: change)
        else:
            self._commit(label, look, self.staged)

    def edit_slowly(
        self,
        label: str,
        activity: str,
        topic: Hashable,
        read: Callable[[], Change],
        then: Callable[[Look, Look], object] = lambda before, after: None,
    ) -> None:
        """Reads, compiles and builds on another thread. Edits that are made meanwhile are kept."""

        def work() -> tuple[Change, StagedLook | None]:
            change, staged = read(), self.staged
            look = change(staged.look)
            if staged.needs_building(look):
                return change, staged.build(look)
            staged.compile(look)
            return change, None

        def finish(result: tuple[Change, StagedLook | None]) -> None:
            (change, built), before = result, self.look
            look = change(before)
            if not (look.matches(before) and look.unedited.matches(before.unedited)):
                self.history.end_gesture()
                self._commit(label, look, built)
                self.history.end_gesture()
            then(before, self.look)

        self.jobs.add(activity, topic, work, finish)

    def _commit(self, label: str, look: Look, staged: StagedLook | None) -> None:
        self._show(look, staged)
        self.history.record(label, self.staged)

    def _show(self, look: Look, staged: StagedLook | None) -> None:
        """Shows a look on `staged`, or else on the present scene if that can take it."""
        before, camera, time = self.look, self.staged.camera, self.scene.time
        if staged is None:
            staged = self.staged if look.content == before.content else self.staged.build(look)
        staged.show(look)
        if staged is not self.staged:
            catch_up(staged.scene, time)
            moved = {k.name: look.values[k] for k in look.differences(before) if k.name in camera}
            staged.scene.set(**camera | moved)
            self.staged = staged
            if staged in self._kept:
                self._kept.remove(staged)
            self._kept.append(staged)
        if look.base.time != before.base.time:
            catch_up(staged.scene, look.base.time)

    def go_to(self, position: int) -> None:
        """Undoes or redoes, up to that step of the history."""
        history = self.history
        history.end_gesture()
        with self.notices.reporting():
            step = history.steps[position]
            self._show(step.look, step.staged())
            history.position = position

    def undo(self) -> None:
        self.history.end_gesture()
        label = self.history.undo_label
        self.notices.say(f"Undid {label}" if label else "There is nothing to undo")
        if label:
            self.go_to(self.history.position - 1)

    def redo(self) -> None:
        self.history.end_gesture()
        label = self.history.redo_label
        self.notices.say(f"Redid {label}" if label else "There is nothing to redo")
        if label:
            self.go_to(self.history.position + 1)
