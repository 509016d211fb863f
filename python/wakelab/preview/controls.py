"""The mouse and the keys."""

from wakelab.formats.scene_file import built_in_scenes
from wakelab.preview.brush import TOOLS
from wakelab.preview.orbit import Vector
from wakelab.preview.session import Session
from wakelab.preview.window import imgui
from wakelab.scene.drawing import CHANNELS

HELP = (
    ("drag", "stir, or paint"),
    ("B", "next brush"),
    ("Ctrl+Z", "undo a stroke"),
    ("right drag", "orbit"),
    ("middle or Shift drag", "pan"),
    ("wheel", "zoom"),
    ("WASD, arrows", "steer"),
    ("Space", "pause"),
    (".", "single step"),
    ("X", "sparkle against forward"),
    ("C", "next channel"),
    ("F", "wireframe"),
    ("R", "reset the camera"),
    ("1 to 4", "scene"),
    ("P", "screenshot"),
    ("Ctrl+S", "save the look"),
    ("H", "hide the panels"),
    ("Esc", "quit"),
)
VIEWS = [None, *(name for name in CHANNELS if name != "linear")]
GRIP = 0.015  # A drag this near the split's line, in window heights, moves the line.


def _pressed(key: str, repeat: bool = False) -> bool:
    return bool(imgui.is_key_pressed(getattr(imgui.Key, key), repeat))


def _held(*keys: str) -> bool:
    return any(imgui.is_key_down(getattr(imgui.Key, key)) for key in keys)


def toggle_split(session: Session) -> None:
    session.split = 0.5 if session.split is None else None


def single_step(session: Session) -> None:
    session.paused = True
    session.step(1 / session.scene.get("tick_rate"))


class Controls:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.panels_shown = True
        self.quitting = False
        self._dragging = ""
        self._last_point: Vector | None = None

    def _start_drag(self, across: float, aspect: float) -> str:
        split = self.session.split
        if imgui.is_mouse_clicked(1):
            return "orbit"
        if imgui.is_mouse_clicked(2) or (imgui.is_mouse_clicked(0) and imgui.get_io().key_shift):
            return "pan"
        if not imgui.is_mouse_clicked(0):
            return ""
        return (
            "split" if split is not None and abs(across - (split - 0.5) * aspect) < GRIP else "stir"
        )

    def _stir(self, across: float, down: float, seconds: float) -> None:
        point = None if self.session.paused else self.session.water_under(across, down)
        if point is not None and self._last_point is not None:
            self.session.stroke(self._last_point, point, seconds)
        elif point is not None:
            self.session.touch(point)
        self._last_point = point

    def mouse(self, seconds: float) -> None:
        io, session = imgui.get_io(), self.session
        width, height = io.display_size
        if not imgui.is_mouse_pos_valid():
            return
        across, down = (io.mouse_pos.x - width / 2) / height, io.mouse_pos.y / height - 0.5
        moved = io.mouse_delta.x / height, io.mouse_delta.y / height
        if not any(imgui.is_mouse_down(button) for button in range(3)):
            self._dragging, self._last_point = "", None
            session.brush.lift()
        if not self._dragging and not io.want_capture_mouse:
            self._dragging, moved = self._start_drag(across, width / height), (0, 0)
        clicks = 0 if io.want_capture_mouse else io.mouse_wheel

        if self._dragging == "stir" and session.brush.tool != "stir":
            if (point := session.water_under(across, down)) is not None:
                session.brush.paint(session.scene, point)
        elif self._dragging == "stir":
            self._stir(across, down, seconds)
        elif self._dragging == "split" and session.split is not None:
            session.split = min(max(io.mouse_pos.x / width, 0.02), 0.98)
        elif self._dragging or clicks:
            (session.orbit.pan if self._dragging == "pan" else session.orbit.turn)(*moved)
            session.zoom(clicks)
            session.aim()

    def keys(self, seconds: float, pixels: tuple[int, int]) -> None:
        io, session = imgui.get_io(), self.session
        steering = not io.want_text_input and not io.key_ctrl
        if not session.paused:
            throttle = _held("w", "up_arrow") - _held("s", "down_arrow")
            turn = _held("a", "left_arrow") - _held("d", "right_arrow")
            session.steer(throttle * steering, turn * steering, seconds)
        if io.key_ctrl and _pressed("s"):
            session.save_look()
        if io.key_ctrl and _pressed("z", repeat=True) and not io.want_text_input:
            session.brush.undo(session.scene)
        if not steering:
            return
        session.paused ^= _pressed("space")
        self.panels_shown ^= _pressed("h")
        self.quitting |= _pressed("escape")
        if _pressed("period", repeat=True):
            single_step(session)
        if _pressed("x"):
            toggle_split(session)
        if _pressed("c"):
            session.channel = VIEWS[(VIEWS.index(session.channel) + 1) % len(VIEWS)]
        if _pressed("b"):
            session.brush.tool = TOOLS[(TOOLS.index(session.brush.tool) + 1) % len(TOOLS)]
        if _pressed("f"):
            session.scene.set(wireframe=not session.scene.get("wireframe"))
        if _pressed("r"):
            session.reset_camera(session.opened_with)
            session.aim()
        if _pressed("p"):
            session.screenshot(pixels)
        for number, name in enumerate(built_in_scenes(), 1):
            if _pressed(f"_{number}"):
                session.switch_to(name)
