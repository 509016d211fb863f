"""The steps that undo and redo go through."""

import weakref
from dataclasses import dataclass

from wakelab.preview.editing.look import Look
from wakelab.preview.editing.staging import StagedLook


@dataclass(frozen=True)
class Step:
    label: str
    look: Look
    staged: weakref.ref[StagedLook]  # The scene that had the look, for as long as it is kept.


class History:
    def __init__(self, staged: StagedLook) -> None:
        self.steps = [Step("open", staged.look, weakref.ref(staged))]
        self.position = 0
        self._undone: list[Step] | None = None  # What the gesture in progress has displaced.

    def record(self, label: str, staged: StagedLook) -> None:
        """Adds a step. Until `end_gesture`, edits with the same label all make one step."""
        if self._undone is None or label != self.steps[-1].label:
            self.position += 1
            self._undone = self.steps[self.position :]
        self.steps[self.position :] = [Step(label, staged.look, weakref.ref(staged))]

    def end_gesture(self) -> None:
        """A gesture that ended where it began leaves no step, and what was undone can be redone."""
        if self._undone is not None:
            before, after = (step.look for step in self.steps[-2:])
            if after.base is before.base and after.matches(before):
                self.steps[self.position :] = self._undone
                self.position -= 1
        self._undone = None

    @property
    def undo_label(self) -> str | None:
        return self.steps[self.position].label if self.position else None

    @property
    def redo_label(self) -> str | None:
        return next((step.label for step in self.steps[self.position + 1 :]), None)
