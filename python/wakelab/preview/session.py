"""What the preview shows and does, apart from its window."""

import itertools
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wakelab.bindings.parameters import parameter
from wakelab.preview.brush import Brush
from wakelab.preview.orbit import Orbit, Vector
from wakelab.preview.pacing import RenderScale
from wakelab.scene.drawing import STAGES
from wakelab.scene.gl import GL
from wakelab.scene.scene import Scene
from wakelab.scene.view import View
from wakelab.schema.parts import Mover, Water
from wakelab.study.costs import water_stages

HISTORY = 120  # Frames in the graph.
LONGEST_STEP = 0.1  # Seconds. After a stall the scene slows down, and does not race to catch up.
NOT_EDITS = ("camera_position", "camera_target", "wireframe")
TURN_RATE = 70.0  # Degrees a second.


@dataclass
class Helm:
    """The first mover's speed and turning, which ease toward what the keys ask for."""

    speed: float
    turn_rate: float = 0.0


def unused_name(stem: str, suffix: str) -> Path:
    names = (Path(f"{stem}-{number}{suffix}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())


def _look_of(scene: Scene) -> str:
    """The scene as TOML, without the time and the camera's place, which do not count as edits."""
    described = scene.describe()
    kept = {k: v for k, v in described.parameters.items() if k not in NOT_EDITS}
    return described.model_copy(update={"parameters": kept, "time": 0.0}).to_toml()


class Visit:
    """A scene that has been opened. It keeps its edits while another scene is shown."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.opened_with = scene.describe().parameters
        self.brush = Brush(radius=scene.flow.extent / 25)
        self._saved = _look_of(scene)

    @property
    def edited(self) -> bool:
        return _look_of(self.scene) != self._saved

    def save(self) -> Path:
        path = unused_name(f"{self.scene.name}-look", ".toml")
        self.scene.save(path)
        self._saved = _look_of(self.scene)
        return path.resolve()


class Session:
    def __init__(self, scene: Scene, render_scale: float | None = None) -> None:
        self.scale = (
            RenderScale() if render_scale is None else RenderScale(render_scale, adapts=False)
        )
        self.paused = False
        self.channel: str | None = None
        self.split: float | None = None  # The share of the width that has sparkle.
        self.message = ""
        self.stage_ms: deque[np.ndarray] = deque(maxlen=HISTORY)
        self.split_ms = {name: deque[float](maxlen=30) for name in ("sparkle", "forward")}
        self._flow_ms = 0.0
        self.visits = {scene.name: Visit(scene)}
        self._show(self.visits[scene.name])

    def _show(self, visit: Visit) -> None:
        self.scene, self.opened_with, self.brush = visit.scene, visit.opened_with, visit.brush
        self.helm: Helm | None = None
        self._views: dict[str | None, View] = {}
        self.stage_ms.clear()
        self.reset_camera(self.scene.describe().parameters)

    def reset_camera(self, values: dict[str, Any]) -> None:
        self.orbit = Orbit.between(values["camera_position"], values["camera_target"])

    def aim(self) -> None:
        self.scene.set(camera_position=self.orbit.position, camera_target=self.orbit.target)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Shows an error from the block in the window, and carries on."""
        try:
            yield
        except (ValueError, RuntimeError, OSError, MemoryError) as error:
            self.message = str(error)

    def zoom(self, clicks: float) -> None:
        """Moves the camera in or out. An orthographic camera has its height scaled too."""
        before = self.orbit.distance
        self.orbit.zoom(clicks)
        if clicks and self.scene.get("camera_projection") == "orthographic":
            row = parameter("orthographic_height")
            height = self.scene.get(row.name) * self.orbit.distance / before
            self.scene.set(orthographic_height=min(max(height, row.minimum), row.maximum))

    def water_under(self, across: float, down: float) -> Vector | None:
        """The water's (x, y) under a place in the window, in window heights from its center."""
        shown = next(iter(self._views.values()), self.scene)
        view, projection = shown.camera(1, 2)
        across *= projection[0, 0] / projection[1, 1]
        ends = np.linalg.solve(
            projection @ view, [[2 * across] * 2, [-2 * down] * 2, [-1, 1], [1, 1]]
        )
        near, far = (ends[:3] / ends[3]).T
        ray, start = far - near, 2 * near - far
        # Near the horizon a pixel covers too many meters to aim with.
        if abs(ray[2]) < 0.02:
            return None
        levels = [part.level for part in self.scene.parts if isinstance(part, Water)]
        point = None
        for level in sorted(levels or [0], reverse=bool(ray[2] < 0)):
            rise = level + self.scene.get("wave_offset") - start[2]
            if rise * ray[2] > 0:
                point = np.asarray(start + ray * rise / ray[2])[:2]
                if self.scene.level_at(point) == level:
                    break
        return point

    def touch(self, point: Vector) -> None:
        """Starts a stroke with a small burst, and brings the grid there if it is elsewhere."""
        flow = self.scene.flow
        if self.helm is None and np.abs(point - flow.center).max() > 0.45 * flow.extent:
            flow.center = point
        radius = self._reach(point)
        flow.splat(point, 0.1 * radius * self.orbit.forward[:2], 1.3 * radius, push=80)
        if flow.get("rings"):
            flow.drop(point, 1.3 * radius, depth=min(0.4 * radius, 100))

    def _reach(self, point: Vector) -> float:
        distance = np.hypot(np.linalg.norm(point - self.orbit.position[:2]), self.orbit.position[2])
        return float(max(0.035 * distance, 2 * self.scene.flow.cell_size))

    def stroke(self, start: Vector, end: Vector, seconds: float) -> None:
        """Stirs along a drag, leaving the water at up to about a third of the mouse's speed."""
        velocity = (end - start) / seconds
        speed, radius = np.linalg.norm(velocity), self._reach(end)
        if 0 < speed < 1e4:
            intensity = 0.35 / (1 + speed / (60 * radius))
            self.scene.flow.stir(start, velocity, radius, seconds, intensity, push=1.2)

    def steer(self, throttle: float, turn: float, seconds: float) -> None:
        """Steers the first mover. The first key takes it off its path, and the camera follows."""
        mover = next((part for part in self.scene.parts if isinstance(part, Mover)), None)
        if mover is None or (self.helm is None and not throttle and not turn):
            return
        place = np.array(self.scene.mover_pose()[:2])
        helm = self.helm = self.helm or Helm(mover.speed)
        wanted = min(1.6 * max(mover.speed, 0.5), 1000) * (
            throttle if throttle > 0 else throttle / 2
        )
        helm.speed += (wanted - helm.speed) * -np.expm1(-seconds * (1.5 if throttle else 0.7))
        helm.turn_rate += (TURN_RATE * turn - helm.turn_rate) * -np.expm1(-5 * seconds)
        self.scene.steer(helm.speed, helm.turn_rate)
        lag = (place - self.orbit.target[:2]) * -np.expm1(-1.5 * seconds)
        self.orbit.target[:2] += lag
        self.aim()

    def step(self, seconds: float) -> None:
        start = time.perf_counter()
        self.scene.step(seconds)
        self.scene.flow.synchronize()
        self._flow_ms = (time.perf_counter() - start) * 1e3

    def draw(self, gl: GL, pixels: tuple[int, int]) -> None:
        """Draws a View for each side of the split, or one with the scene's lighting (None)."""
        sides: dict[str | None, tuple[float, float]] = {None: (0, 1)}
        if self.split is not None:
            sides = {"sparkle": (0, self.split), "forward": (self.split, 1)}
        if self._views.keys() != sides.keys():
            self._views = {
                side: View(self.scene, **({"lighting": side} if side else {})) for side in sides
            }
        draw_ms = 0.0
        for lighting, view in self._views.items():
            view.set(image_size=self.scale.size(pixels))
            costs = view.draw(self.channel, false_color=True, timed=True)
            gl.present(view, (0, 0, *pixels), sides[lighting])
            draw_ms += costs["frame"]
            if lighting:
                self.split_ms[lighting].append(sum(costs[s] for s in water_stages(lighting)))
        costs["flow"], self._flow_ms = self._flow_ms, 0.0
        self.stage_ms.append(np.array([costs[stage] for stage in STAGES]))
        self.scale.observe(draw_ms)

    def screenshot(self, pixels: tuple[int, int]) -> None:
        """Saves a picture at the window's full size, whatever the render scale."""
        with self.reporting(), View(self.scene, image_size=RenderScale().size(pixels)) as view:
            path = unused_name(self.scene.name, ".png")
            view.render().save(path)
            self.message = f"Saved {path.resolve()}"

    def save_look(self) -> None:
        with self.reporting():
            self.message = f"Saved {self.visits[self.scene.name].save()}"

    def switch_to(self, name: str) -> None:
        with self.reporting():
            if name not in self.visits:
                self.visits[name] = Visit(Scene(name, device=self.scene.device.name))
            self._show(self.visits[name])

    def save_edits(self) -> list[Path]:
        """Saves each look that has changed since it was opened or saved."""
        return [visit.save() for visit in self.visits.values() if visit.edited]
