"""A dialog to pick a scene file or a shader."""

from pathlib import Path

from wakelab.preview.editing.sources import LOOK_SUFFIX, SHADER_SUFFIX
from wakelab.preview.keys import Interface
from wakelab.preview.panels import widgets
from wakelab.preview.panels.widgets import em
from wakelab.preview.window import icons, imgui

TITLE = "Open a scene (.toml) or a shader (.h)"
_ICONS = {LOOK_SUFFIX: icons.ICON_FA_WATER, SHADER_SUFFIX: icons.ICON_FA_CODE}


def _entries(folder: Path) -> list[tuple[str, Path]]:
    """The labels and paths of the parent, the folders, and the files that can be opened."""
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    return [
        (f"{icons.ICON_FA_ARROW_UP}  ..", folder.parent),
        *((f"{icons.ICON_FA_FOLDER}  {path.name}", path) for path in paths if path.is_dir()),
        *(
            (f"{_ICONS[p.suffix]}  {p.name}", p)
            for p in paths
            if p.suffix in _ICONS and p.is_file()
        ),
    ]


class FilePicker:
    def __init__(self, interface: Interface) -> None:
        self._interface = interface
        self._folder = Path.cwd()
        self._entries: list[tuple[str, Path]] = []
        self._typed = self._fault = ""

    def _go_to(self, path: Path) -> None:
        """Lists a folder, or hands over a file."""
        try:
            path = self._folder / path.expanduser()
            if path.is_file() and self._interface.browsing:
                self._interface.browsing(path)
                self._interface.browsing = None
            else:
                self._entries, self._folder, self._fault = _entries(path), path.resolve(), ""
            self._typed = ""
        except (OSError, RuntimeError) as error:
            self._fault = str(error)

    def draw(self) -> None:
        if self._interface.browsing and not imgui.is_popup_open(TITLE):
            imgui.open_popup(TITLE)
            self._go_to(self._folder)
        width, height = imgui.get_io().display_size
        imgui.set_next_window_pos((width / 2, height / 2), pivot=(0.5, 0.5))
        imgui.set_next_window_size((min(em(32), width), min(em(26), height)))
        if not imgui.begin_popup_modal(TITLE, flags=imgui.WindowFlags_.no_resize)[0]:
            return
        imgui.push_text_wrap_pos(0)
        widgets.note(self._fault or str(self._folder), widgets.ACCENT if self._fault else None)
        imgui.pop_text_wrap_pos()
        imgui.begin_child("entries", (0, -imgui.get_frame_height_with_spacing()))
        for text, path in self._entries:
            if imgui.selectable(text, False)[0]:
                self._go_to(path)
        imgui.end_child()
        if not imgui.is_any_item_active() and not imgui.is_any_mouse_down():
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-em(5))
        flags = imgui.InputTextFlags_.enter_returns_true
        entered, self._typed = imgui.input_text_with_hint(
            "##path", "or type a path", self._typed, flags
        )
        if entered:
            self._go_to(Path(self._typed))
        imgui.same_line()
        if imgui.button("Cancel", (-1, 0)) or imgui.is_key_pressed(imgui.Key.escape):
            self._interface.browsing = None
        if not self._interface.browsing:
            imgui.close_current_popup()
        imgui.end_popup()
