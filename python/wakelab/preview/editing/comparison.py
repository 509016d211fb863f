"""One picture, or two side by side."""

from pathlib import Path

from wakelab.bindings.parameters import parameter
from wakelab.preview.editing.look import Key, Look
from wakelab.preview.editing.notices import Notices
from wakelab.preview.editing.side import EDITED, Choice, Side
from wakelab.preview.editing.sources import SHADER_SUFFIX, Permission
from wakelab.preview.editing.staging import StagedLook


def built_in_choices(kind: str) -> dict[str, Choice]:
    """The edited look with each built-in lighting, or with each material."""
    return {name: Choice(name, {Key(kind): name}) for name in parameter(kind).choices}


class Comparison:
    def __init__(self, live: StagedLook, permission: Permission, notices: Notices) -> None:
        self.line: float | None = None  # Where it has been dragged to, as a share of the width.
        self.wipes = True  # Whether the sides share one picture, or each has half of the window.
        self.offered: list[Choice | Path] = []  # Kept looks, and files of looks.
        self.is_on = False
        self._permission, self._notices = permission, notices
        self.restart(live)

    @property
    def sides(self) -> list[Side]:
        return self._pair if self.is_on else [self._alone]

    def restart(self, live: StagedLook) -> None:
        """Goes back to sparkle against forward, on another scene."""
        self._alone, *self._pair = (Side(live, self._permission, self._notices) for _ in range(3))
        for side, lighting in zip(self._pair, ("sparkle", "forward"), strict=True):
            side.choose(built_in_choices("lighting")[lighting])

    def update(self, live: StagedLook) -> None:
        for side in self.sides:
            side.update(live)

    def toggle(self) -> None:
        self.is_on, self.line = not self.is_on, None

    def swap(self) -> None:
        self._pair.reverse()

    def offer(self, choice: Choice | Path) -> None:
        if choice not in self.offered:
            self.offered.append(choice)

    def choose(self, index: int, choice: Choice | Path) -> None:
        """Puts a look or a shader on the left (0) or the right (1)."""
        if isinstance(choice, Path) and choice.suffix != SHADER_SUFFIX:
            self.offer(choice)
        self.is_on = True
        self._pair[index].choose(choice)

    def keep(self, look: Look) -> None:
        """Holds a look on the left, while the one on the right goes on being edited."""
        number = 1 + sum(isinstance(choice, Choice) for choice in self.offered)
        self.offer(kept := Choice(f"kept look {number}", look=look))
        self.choose(0, kept)
        self.choose(1, EDITED)
        self._notices.say("Kept this look on the left. Your edits show on the right")
