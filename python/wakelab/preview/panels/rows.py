"""The rows of parameters, generated from the table and from the shaders in use."""

from functools import partial
from pathlib import Path
from typing import Any

from wakelab.bindings.parameters import Parameter, fading, parameters
from wakelab.preview.editing.look import Key, Look
from wakelab.preview.editing.sources import SHADER_SUFFIX
from wakelab.preview.editing.staging import is_slow
from wakelab.preview.editing.strip import can_sweep
from wakelab.preview.keys import Interface
from wakelab.preview.panels import widgets
from wakelab.preview.panels.widgets import ACCENT, em
from wakelab.preview.session import Session
from wakelab.preview.window import icons, imgui
from wakelab.schema.camera_path import CAMERA
from wakelab.shaders.shader import KINDS, Shader

FIRST = ("decay", "blur", "choppiness", "wave_height", "material", "lighting", "light_count")
# The window and the mouse own these.
HIDDEN = ("image_size", "camera_position", "camera_target")
LABEL_WIDTH, WIDGET_WIDTH = 9.6, 10.4  # In heights of the font.


def value_text(row: Parameter, value: Any) -> str:
    return value.path.name if isinstance(value, Shader) else row.format(value)


def label(text: str, changed: bool = False) -> None:
    """Starts a row. The widget comes next."""
    imgui.align_text_to_frame_padding()
    shown = text
    while imgui.calc_text_size(shown).x > em(LABEL_WIDTH - 0.7):
        shown = f"{shown.removesuffix('..')[:-1]}.."
    widgets.note(shown, ACCENT) if changed else imgui.text_unformatted(shown)
    imgui.same_line(em(LABEL_WIDTH))
    imgui.set_next_item_width(em(WIDGET_WIDTH))


class Rows:
    def __init__(self, session: Session, interface: Interface) -> None:
        self.session, self.interface = session, interface
        self._held: dict[Key, Any] = {}  # Values that are too slow to apply until a drag ends.
        self._search = ""
        self._only_changed = False
        self._body: int | None = None

    def _keys(self) -> list[Key]:
        """Those of the shaders in use, and then the table's, for the scene or the chosen body."""
        own = [key for key in self.session.visit.look.declared if key.body in (None, self._body)]
        rows = (row for row in parameters().values() if row.name not in HIDDEN)
        return own + [Key(row.name, self._body if row.scope == "water" else None) for row in rows]

    def _shading_widget(self, row: Parameter, key: Key, value: Any) -> Any:
        reloader, browse = self.session.workspace.reloader, Path()
        shaders = [(path.name, path) for path in self.session.shaders_of_kind(row.name)]
        options: list[tuple[str, Any]] = [(name, name) for name in row.choices]
        options += [("shaders", None), *shaders, (f"Open a {SHADER_SUFFIX} file...", browse)]
        picked = widgets.menu(f"##{row.name}", value_text(row, value), options)
        if picked is browse:
            self.interface.browsing = partial(self.session.open, body=key.body)
        elif isinstance(picked, Path):
            reloader.use_shader(picked, key.body)
        elif picked:
            reloader.give_up_shader()
            return picked
        return value

    def _row(self, look: Look, key: Key) -> None:
        visit, row, changed = self.session.visit, look.row(key), key in look.changed
        # The scene is asked, because the mouse or a camera path may have moved the camera.
        value = visit.staged.camera[row.name] if row.name in CAMERA else look.value(key)
        value, original = self._held.get(key, value), look.original(key)
        imgui.push_id(repr(key))
        imgui.begin_group()
        label(row.name, changed)
        if row.name in KINDS:
            edited = self._shading_widget(row, key, value)
        else:
            edited = widgets.parameter_widget(row, value, row.slider_range(original))
        dragging = imgui.is_item_active()
        imgui.end_group()
        if not dragging:
            facts = f"Default {row.default_text}. Range: {row.range_text}."
            widgets.tooltip(f"{row.name}\n{row.effect}\n{facts}")
        self._buttons(row, key, original if changed else None)
        imgui.pop_id()
        if row.name == "decay":
            imgui.set_cursor_pos_x(em(LABEL_WIDTH))
            widgets.note(fading(value, look.value(Key("tick_rate"))))

        if edited != value:
            self._held[key] = edited
        if key in self._held and not (
            dragging and (is_slow(row, look) or imgui.get_io().want_text_input)
        ):
            visit.set(key, self._held.pop(key))

    def _buttons(self, row: Parameter, key: Key, original: Any) -> None:
        session, start = self.session, LABEL_WIDTH + WIDGET_WIDTH + 0.2
        if can_sweep(row):
            imgui.same_line(em(start))
            swept = session.strip is not None and session.strip.key == key
            hint = "Sweep this into a strip of pictures"
            if widgets.icon_button(icons.ICON_FA_FILM, hint, ACCENT if swept else None):
                session.sweep(None if swept else key)
        if original is not None:
            imgui.same_line(em(start + 1.35))
            hint = f"Reset to {value_text(row, original)}"
            if widgets.icon_button(icons.ICON_FA_ROTATE_LEFT, hint, ACCENT):
                session.visit.reset([key], f"reset {key}")

    def _filters(self, changed: list[Key]) -> None:
        look = self.session.visit.look
        bodies = range(len(look.base.water))
        self._body = self._body if self._body in bodies else None
        if len(bodies) > 1 or self._body is not None or any(map(look.values_of, bodies)):
            names = {None: "the whole scene"} | {body: f"body {body}" for body in bodies}
            label("applies to")
            options = [(name, [body]) for body, name in names.items()]
            (self._body,) = widgets.menu("##body", names[self._body], options) or [self._body]
        imgui.set_next_item_width(em(LABEL_WIDTH + 1.5))
        hint = f"{icons.ICON_FA_MAGNIFYING_GLASS}  find a parameter"
        self._search = imgui.input_text_with_hint("##search", hint, self._search)[1]
        imgui.same_line()
        text, hint = f"{len(changed)} changed###changed", "List only what you have changed"
        self._only_changed ^= widgets.button(text, hint, lit=self._only_changed, width=em(6))
        imgui.same_line()
        hint = "Give every parameter the value that the scene's file has"
        if widgets.button("Reset all", hint, enabled=bool(changed), width=-1):
            self.session.visit.reset(changed, "reset all")

    def draw(self) -> None:
        changed = [key for key in self.session.visit.look.changed if key.name not in HIDDEN]
        self._filters(changed)
        look, keys = self.session.visit.look, self._keys()
        word = self._search.strip().replace(" ", "_").lower()
        if word or self._only_changed:
            found = [k for k in keys if word in k.name and (k in changed or not self._only_changed)]
            for key in found:
                self._row(look, key)
            if not found:
                widgets.note("No parameter matches.")
            return
        for key in (key for name in FIRST for key in keys if key.name == name):
            self._row(look, key)
        groups: dict[str, list[Key]] = {}
        for key in (key for key in keys if key.name not in FIRST):
            title = f"{key.shader}##{key.body}" if key.shader else look.row(key).group.capitalize()
            groups.setdefault(title, []).append(key)
        for title, members in groups.items():
            self._group(look, title, members)

    def _group(self, look: Look, title: str, keys: list[Key]) -> None:
        """A shader's group starts open. A group says how many of its rows have been changed."""
        flags = imgui.TreeNodeFlags_.default_open if keys[0].shader else 0
        is_open = imgui.collapsing_header(title, flags)
        if count := sum(key in look.changed for key in keys):
            imgui.same_line(em(LABEL_WIDTH))
            widgets.note(f"{count} changed", ACCENT)
        for key in keys if is_open else ():
            self._row(look, key)
