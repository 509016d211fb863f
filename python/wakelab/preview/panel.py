"""The panel of settings, generated from the parameter table."""

from typing import Any

from wakelab.bindings.parameters import Parameter, fading, parameters
from wakelab.formats.scene_file import built_in_scenes
from wakelab.preview.brush import TOOLS
from wakelab.preview.controls import HELP, VIEWS, single_step, toggle_split
from wakelab.preview.session import Session
from wakelab.preview.window import imgui
from wakelab.schema.parts import Water

FIRST = ("decay", "blur", "choppiness", "wave_height", "material", "lighting", "light_count")
# The window and the mouse own these.
HIDDEN = ("image_size", "camera_position", "camera_target")
# Too slow to apply at every step of a drag.
ON_RELEASE = ("flow_resolution", "flow_extent")
WIDTH = 23  # In heights of the font.


def _combo(label: str, current: Any, options: list[Any], none: str = "") -> Any:
    names = [option or none for option in options]
    index = imgui.combo(label, options.index(current) if current in options else -1, names)[1]
    return options[index] if index >= 0 else current


def _widget(row: Parameter, value: Any, opened_with: Any) -> tuple[bool, Any]:
    """Draws a parameter's widget. Sliders cover a useful range; Ctrl+click types any value."""
    label, unit = row.name, f" {row.unit}"
    low, high = row.slider_range(opened_with)
    if row.name == "wave_resolution":
        chosen = int(_combo(label, str(value), [str(2**power) for power in range(4, 10)]))
        return chosen != value, chosen
    result: tuple[bool, Any]
    match row.type:
        case "choice":
            chosen = _combo(label, value, list(row.choices))
            result = chosen != value, chosen
        case "switch":
            result = imgui.checkbox(label, value)
        case "color":
            result = imgui.color_edit3(
                label, list(value), imgui.ColorEditFlags_.float | imgui.ColorEditFlags_.hdr
            )
        case "pair":
            result = imgui.drag_float2(label, list(value), (high - low) / 400, format=f"%.3f{unit}")
        case "integer":
            result = imgui.slider_int(label, value, int(low), int(high), f"%d{unit}")
        case _:
            result = imgui.slider_float(
                label, value, low, high, f"%.3g{unit}", imgui.SliderFlags_.no_round_to_format
            )
    return result


class Panel:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._search = ""
        self._body: int | None = None
        self._held: dict[str, Any] = {}

    def _setting(self, row: Parameter) -> None:
        session = self.session
        water = self._body if row.scope == "water" else None
        value = self._held.get(row.name, session.scene.get(row.name, water=water))
        changed, value = _widget(row, value, session.opened_with[row.name])
        dragging = imgui.is_item_active()
        if imgui.begin_item_tooltip():
            imgui.push_text_wrap_pos(imgui.get_font_size() * WIDTH)
            imgui.text_unformatted(
                f"{row.effect}\nDefault {row.default_text}. Range: {row.range_text}."
            )
            imgui.end_tooltip()
        if row.name == "decay":
            imgui.text_disabled(fading(value, session.scene.get("tick_rate")))
        if changed:
            self._held[row.name] = value
        if row.name in self._held and not (dragging and (row.needs_bake or row.name in ON_RELEASE)):
            with session.reporting():
                session.scene.set(water=water, **{row.name: self._held.pop(row.name)})

    def _toolbar(self, pixels: tuple[int, int]) -> None:
        session = self.session
        names = list(dict.fromkeys([*built_in_scenes(), *session.visits]))
        if (name := _combo("scene", session.scene.name, names)) != session.scene.name:
            session.switch_to(name)
        session.channel = _combo("view", session.channel, VIEWS, "picture")
        if imgui.button("Play" if session.paused else "Pause"):
            session.paused ^= True
        for label, action in (
            ("Step", lambda: single_step(session)),
            ("Split", lambda: toggle_split(session)),
            ("Screenshot", lambda: session.screenshot(pixels)),
            ("Save look", session.save_look),
        ):
            imgui.same_line()
            if imgui.button(label):
                action()  # type: ignore[no-untyped-call]
        scale = session.scale
        fixed, scale.value = imgui.slider_float(
            "##scale", scale.value, 0.25, 1, "render scale %.2f", imgui.SliderFlags_.always_clamp
        )
        imgui.same_line()
        scale.adapts = imgui.checkbox("adapt", scale.adapts)[1] and not fixed

    def _brush(self) -> None:
        brush, scene = self.session.brush, self.session.scene
        brush.tool = _combo("brush", brush.tool, TOOLS)
        if brush.tool == "stir":
            return
        imgui.same_line()
        if imgui.button("Undo"):
            brush.undo(scene)
        clamped, extent = imgui.SliderFlags_.always_clamp, scene.flow.extent
        brush.radius = imgui.slider_float(
            "radius", brush.radius, extent / 200, extent / 4, "%.2g m", clamped
        )[1]
        if brush.tool != "erase":
            brush.speed = imgui.slider_float("speed", brush.speed, -5, 5, "%.2f m/s", clamped)[1]

    def _body_chooser(self) -> None:
        count = sum(isinstance(part, Water) for part in self.session.scene.parts)
        options = [None, *(f"body {index}" for index in range(count))]
        current = None if self._body is None or self._body >= count else options[self._body + 1]
        if count > 1:
            current = _combo("applies to", current, options, "the whole scene")
        self._body = options.index(current) - 1 if current else None

    def _settings(self) -> None:
        table = [row for row in parameters().values() if row.name not in HIDDEN]
        self._search = imgui.input_text_with_hint("search", "a parameter's name", self._search)[1]
        if word := self._search.strip().replace(" ", "_").lower():
            for row in table:
                if word in row.name:
                    self._setting(row)
            return
        for name in FIRST:
            self._setting(parameters()[name])
        for group in dict.fromkeys(row.group for row in table):
            if imgui.collapsing_header(f"{group.capitalize()}##group"):
                for row in table:
                    if row.group == group and row.name not in FIRST:
                        self._setting(row)

    def draw(self, pixels: tuple[int, int]) -> None:
        em = imgui.get_font_size()
        imgui.set_next_window_pos((em / 2, em / 2))
        imgui.set_next_window_size_constraints(
            (WIDTH * em, 0), (WIDTH * em, max(imgui.get_io().display_size.y - em, em))
        )
        if imgui.begin("Settings", flags=imgui.WindowFlags_.always_auto_resize)[0]:
            imgui.push_item_width(11.5 * em)
            self._toolbar(pixels)
            self._brush()
            imgui.separator()
            self._body_chooser()
            self._settings()
            if imgui.collapsing_header("Controls"):
                for keys, action in HELP:
                    imgui.text_disabled(keys)
                    imgui.same_line(10 * em)
                    imgui.text(action)
            imgui.pop_item_width()
        imgui.end()
