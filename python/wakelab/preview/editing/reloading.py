"""Keeps an open scene up to date with its file, the files that it names, and its shaders."""

from dataclasses import replace
from pathlib import Path

from wakelab.preview.editing.look import Key, Look
from wakelab.preview.editing.sources import Reader, Source
from wakelab.preview.editing.visit import Change, Visit


def _rebased(look: Look, fresh: Look) -> Look:
    """The edits of `look` over a new file. Strokes that the file has gained are not doubled."""
    strokes = tuple(stroke for stroke in look.strokes if stroke not in fresh.all_strokes)
    return replace(fresh, settings=look.settings, strokes=strokes)


def _overruled(before: Look, after: Look) -> list[Key]:
    """What the file has changed, to no effect because the user has set it too."""
    return [key for key in after.unedited.differences(before.unedited) if key in after.changed]


class Reloader:
    def __init__(self, visit: Visit, reader: Reader, source: Source | None) -> None:
        self.visit, self.source, self._reader = visit, source, reader
        # The shader that the user has chosen and that has not compiled yet, and its body of water.
        self._awaited: tuple[Path, int | None] | None = None
        reader.watch.add(shader.path for shader in visit.look.shaders.values())

    def poll(self) -> None:
        self.visit.jobs.poll()
        if self.visit.jobs.label:
            return
        changed = self._reader.watch.changed()
        if self._awaited and self._awaited[0] in changed:
            changed.remove(self._awaited[0])
            self.use_shader(*self._awaited)
        if changed:
            self._reload(changed[0].name)

    def use_shader(self, path: Path, body: int | None = None) -> None:
        """Shades with a file that the user has named. If it has a fault, it waits for the fix."""

        def read() -> Change:
            shader = self._reader.shader(path)
            return lambda look: look.with_settings({Key(shader.kind, body): shader})

        def then(before: Look, after: Look) -> None:
            self._awaited = None
            self.visit.notices.say(f"Shading with {path.name}")
            if self in self.visit.notices.errors:  # The scene may have needed this permission.
                self._reload(path.name)

        self._reader.permission.grant(path)
        self._awaited = path, body
        self.visit.edit_slowly(path.name, f"Compiling {path.name}", (self, "shader"), read, then)

    def give_up_shader(self) -> None:
        self._awaited = None
        self.visit.notices.errors.pop((self, "shader"), None)

    def _read(self) -> Change:
        reader, look = self._reader, self.visit.look
        fresh = reader.look(self.source) if self.source else reader.again(look)
        chosen = {old for key, old in look.shaders.items() if key in look.settings}
        shaders = {old: reader.shader(old.path) for old in chosen}

        def change(look: Look) -> Look:
            settings = {key: shaders.get(value, value) for key, value in look.settings.items()}
            return _rebased(replace(look, settings=settings), fresh)

        return change

    def _reload(self, name: str) -> None:
        def then(before: Look, after: Look) -> None:
            kept = ", ".join(map(str, _overruled(before, after)))
            note = kept and f", but kept your {kept}. A reset takes the file's value"
            self.visit.notices.say(f"Reloaded {name}{note}")

        self.visit.edit_slowly(f"reload {name}", f"Reloading {name}", self, self._read, then)
