"""The panel on the left: the scene, the tools, the comparison, the parameters and the history."""

from functools import partial
from pathlib import Path
from typing import Any

from wakelab.formats.scene_file import built_in_scenes
from wakelab.preview.brush import TOOLS
from wakelab.preview.display import VIEWS, Display
from wakelab.preview.editing.comparison import built_in_choices
from wakelab.preview.editing.side import EDITED, Choice
from wakelab.preview.keys import Interface
from wakelab.preview.panels import widgets
from wakelab.preview.panels.rows import Rows
from wakelab.preview.panels.widgets import button, em
from wakelab.preview.session import Session
from wakelab.preview.window import icons, imgui
from wakelab.shaders.shader import KINDS

WIDTH = 24.8  # In heights of the font.
CLAMPED = imgui.SliderFlags_.always_clamp


def _share(count: int) -> float:
    """The width of each of `count` items that fill the rest of the line."""
    gaps = (count - 1) * imgui.get_style().item_spacing.x
    return float((imgui.get_content_region_avail().x - gaps) / count)


class SettingsPanel:
    def __init__(self, session: Session, display: Display, interface: Interface) -> None:
        self.session, self.display, self.interface = session, display, interface
        self._rows = Rows(session, interface)

    def _toolbar(self) -> None:
        session, visit, history = self.session, self.session.visit, self.session.visit.history
        play = icons.ICON_FA_PLAY if session.paused else icons.ICON_FA_PAUSE
        undo, redo = history.undo_label, history.redo_label
        tools: list[tuple[str, str, Any]] = [
            (f"{play}###play", "Pause or play (Space)", session.toggle_pause),
            (icons.ICON_FA_FORWARD_STEP, "Step one tick (Period)", session.single_step),
            (icons.ICON_FA_WATER, "Settle: replay the last seconds of the wake", session.settle),
            (icons.ICON_FA_REPLY, f"Undo {undo or ''} (Ctrl+Z)", undo and visit.undo),
            (icons.ICON_FA_SHARE, f"Redo {redo or ''} (Ctrl+Y)", redo and visit.redo),
            (icons.ICON_FA_FOLDER_OPEN, "Open a scene or a shader (Ctrl+O)", self._browse),
            (icons.ICON_FA_FLOPPY_DISK, "Save the look as a new file (Ctrl+S)", session.save_look),
            (icons.ICON_FA_CAMERA, "Save a screenshot (P)", self.display.screenshot),
        ]
        width = _share(len(tools))
        for icon, hint, action in tools:
            if button(icon, hint, enabled=bool(action), width=width):
                with session.notices.reporting():
                    action()
            imgui.same_line()
        imgui.new_line()

    def _browse(self) -> None:
        self.interface.browsing = self.session.open

    def _scene_and_view(self) -> None:
        session, display, width = self.session, self.display, _share(2)
        sources = dict.fromkeys([*built_in_scenes(), *session.workspaces])
        imgui.set_next_item_width(width)
        if source := widgets.menu(
            "##scene", session.scene.name, [(Path(s).name, s) for s in sources]
        ):
            session.switch_to(source)
        widgets.tooltip("The scene. Each keeps its edits for when you come back")
        imgui.same_line()
        imgui.set_next_item_width(width)
        views = [(view or "picture", [view]) for view in VIEWS]
        picked = widgets.menu("##view", display.channel or "picture", views)
        (display.channel,) = picked or [display.channel]
        widgets.tooltip("The picture, or one of its channels (C)")

    def _brush(self) -> None:
        brush, width = self.session.workspace.brush, _share(len(TOOLS))
        for tool, hint in TOOLS.items():
            if button(tool.capitalize(), f"{hint} (B)", lit=tool == brush.tool, width=width):
                brush.tool = tool
            imgui.same_line()
        imgui.new_line()
        if brush.tool == "stir":
            return
        imgui.push_item_width(_share(2))
        flags = CLAMPED | imgui.SliderFlags_.logarithmic
        brush.resize(
            imgui.slider_float("##radius", brush.radius, *brush.radii, "radius %.3g m", flags)[1]
        )
        if brush.tool not in ("erase", "pour"):
            imgui.same_line()
            speed = imgui.slider_float("##speed", brush.speed, -5, 5, "speed %.2f m/s", CLAMPED)[1]
            brush.speed = round(speed, 2)
        imgui.pop_item_width()

    def _side_options(self) -> list[tuple[str, Any]]:
        session = self.session
        looks = [
            EDITED,
            Choice("as opened", look=session.visit.opened),
            *session.comparison.offered,
        ]
        options: list[tuple[str, Any]] = [(look.name, look) for look in looks]
        options.append(("Open a look or a shader...", "browse"))
        for kind in reversed(KINDS):
            options += [(kind, None), *built_in_choices(kind).items()]
            options += [(path.name, path) for path in session.shaders_of_kind(kind)]
        return options

    def _comparison(self) -> None:
        comparison, width = self.session.comparison, _share(2)
        text = f"{icons.ICON_FA_TABLE_COLUMNS}  Compare"
        if button(
            text, "Show two looks, each with its cost (X)", lit=comparison.is_on, width=width
        ):
            comparison.toggle()
        imgui.same_line()
        hint = "Hold this look on the left, and go on editing on the right (K)"
        if button(f"{icons.ICON_FA_THUMBTACK}  Keep this look", hint, width=width):
            comparison.keep(self.session.visit.look)
        if not comparison.is_on:
            return
        for index, side in enumerate(comparison.sides):
            imgui.set_next_item_width(width)
            picked = widgets.menu(f"##side {index}", side.choice.name, self._side_options())
            if picked == "browse":
                self.interface.browsing = partial(comparison.choose, index)
            elif picked:
                comparison.choose(index, picked)
            imgui.same_line()
        imgui.new_line()
        for text, wipes, hint in (
            ("wipe", True, "One picture, with a line to drag"),
            ("two pictures", False, "The same view on both sides"),
        ):
            if imgui.radio_button(text, comparison.wipes == wipes):
                comparison.wipes = wipes
            widgets.tooltip(hint)
            imgui.same_line()
        if button(f"{icons.ICON_FA_RIGHT_LEFT}  Swap", "Exchange the sides", width=-1):
            comparison.swap()

    def _history(self) -> None:
        history = self.session.visit.history
        if imgui.collapsing_header("History##steps"):
            for position, step in reversed(list(enumerate(history.steps))):
                dim = imgui.Col_.text_disabled if position > history.position else imgui.Col_.text
                imgui.push_style_color(imgui.Col_.text, imgui.get_style_color_vec4(dim))
                if imgui.selectable(f"{step.label}##{position}", position == history.position)[0]:
                    self.session.visit.go_to(position)
                imgui.pop_style_color()

    def draw(self, bottom: float) -> float:
        """Draws the panel above `bottom`, and gives its right edge."""
        imgui.set_next_window_pos((em(0.5), em(0.5)))
        imgui.set_next_window_size((em(WIDTH), 0))
        imgui.begin("Settings", flags=imgui.WindowFlags_.no_decoration)
        self._toolbar()
        self._scene_and_view()
        self._brush()
        self._comparison()
        imgui.separator()
        # The tools stay in place while the parameters scroll.
        room = bottom - imgui.get_cursor_screen_pos().y - imgui.get_style().window_padding.y
        imgui.set_next_window_size_constraints((0, 0), (em(WIDTH), max(room - em(0.5), em())))
        imgui.begin_child("parameters", child_flags=imgui.ChildFlags_.auto_resize_y)
        self._rows.draw()
        self._history()
        imgui.end_child()
        imgui.end()
        return em(WIDTH + 1)
