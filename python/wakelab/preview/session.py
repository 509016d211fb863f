"""What the preview shows and does, apart from its window."""

import time
from dataclasses import dataclass
from pathlib import Path

from wakelab.preview import stirring
from wakelab.preview.brush import Brush
from wakelab.preview.editing.comparison import Comparison
from wakelab.preview.editing.jobs import Jobs
from wakelab.preview.editing.look import Key, Look
from wakelab.preview.editing.notices import Notices
from wakelab.preview.editing.reloading import Reloader
from wakelab.preview.editing.saver import Saver
from wakelab.preview.editing.sources import (
    SHADER_SUFFIX,
    Permission,
    Reader,
    Source,
    as_source,
)
from wakelab.preview.editing.strip import Strip
from wakelab.preview.editing.visit import Visit
from wakelab.preview.navigation import Navigation
from wakelab.preview.orbit import Vector
from wakelab.scene.scene import Scene

LONGEST_STEP = 0.1  # Seconds. After a stall the scene slows down, and does not race to catch up.


@dataclass
class Workspace:
    """All that belongs to one open scene."""

    visit: Visit
    reloader: Reloader
    saver: Saver
    navigation: Navigation
    brush: Brush
    helm: stirring.Helm | None = None


class Session:
    def __init__(
        self, scene: Scene, source: Source | None = None, *, allow_shaders: bool = False
    ) -> None:
        """`source` is the name or file that the scene was made from, if there is one to reload."""
        self.paused = False
        self.settlings = 0  # Settling changes the picture and not the time, so it is counted.
        self.notices = Notices()
        self.permission = Permission(allow_shaders)
        self.strip: Strip | None = None
        self.step_ms: dict[Scene, float] = {}  # What each scene's last step took.
        self.workspaces: dict[Source, Workspace] = {}
        self._shader_kinds: dict[Path, str] = {}
        self._opening = Jobs(self.notices)

        reader, source = Reader(self.permission), source and as_source(source)
        for shader in scene.describe().shaders:
            self.permission.grant(shader.path)
        stored = reader.look(source) if source else reader.described(scene.describe())
        self.workspace = self._add(scene, stored, reader, source)
        self.comparison = Comparison(self.visit.staged, self.permission, self.notices)

    def _add(self, scene: Scene, stored: Look, reader: Reader, source: Source | None) -> Workspace:
        visit = Visit(scene, stored, self.notices)
        parts = Reloader(visit, reader, source), Saver(visit), Navigation(visit)
        workspace = Workspace(visit, *parts, Brush(scene.flow.extent))
        self.workspaces[source or Path(scene.name)] = workspace
        return workspace

    @property
    def visit(self) -> Visit:
        return self.workspace.visit

    @property
    def scene(self) -> Scene:
        return self.visit.scene

    @property
    def scenes(self) -> list[Scene]:
        """Every scene that is running: the edited one, and the twins that it is compared with."""
        return list(dict.fromkeys([self.scene, *(s.view.scene for s in self.comparison.sides)]))

    @property
    def activity(self) -> str:
        """What is being done on another thread, or "" if nothing is."""
        queues = [self._opening, self.visit.jobs, *(side.jobs for side in self.comparison.sides)]
        queues += [self.strip.jobs] if self.strip else []
        return next((jobs.label for jobs in queues if jobs.label), "")

    def update(self, editing: bool = False) -> None:
        """Takes in finished jobs and changed files. `editing` says that a gesture is under way."""
        self._opening.poll()
        self.workspace.reloader.poll()
        self.comparison.update(self.visit.staged)
        for look in (self.visit.look, *(side.look for side in self.comparison.sides)):
            self._shader_kinds |= {shader.path: shader.kind for shader in look.shaders.values()}
        if self.strip and self.strip.is_obsolete:
            self.strip = None
        if self.strip:
            self.strip.update(editing)

    def step(self, seconds: float) -> None:
        self.step_ms = {}
        for scene in self.scenes:
            start = time.perf_counter()
            scene.step(seconds)
            scene.flow.synchronize()
            self.step_ms[scene] = (time.perf_counter() - start) * 1e3
        self.workspace.navigation.update()

    def toggle_pause(self) -> None:
        self.paused ^= True

    def single_step(self) -> None:
        self.paused = True
        self.step(1 / self.scene.get("tick_rate"))

    def settle(self) -> None:
        """Stills the water and replays its last seconds, which shows a new decay at once."""
        for scene in self.scenes:
            scene.settle()
        self.settlings += 1

    def stir(self, start: Vector | None, end: Vector, seconds: float) -> None:
        """Stirs every side alike. A drag's first point has no `start`."""
        orbit = self.workspace.navigation.orbit
        for scene in self.scenes:
            if start is None:
                stirring.touch(scene, orbit, end, move_grid=self.workspace.helm is None)
            else:
                stirring.stir(scene, orbit, start, end, seconds)

    def pour(self, point: Vector, seconds: float) -> None:
        """Pours on every side alike, or says why it cannot."""
        with self.notices.reporting("pour"):
            for scene in self.scenes:
                stirring.pour(scene, point, self.workspace.brush.radius, min(seconds, LONGEST_STEP))

    def steer(self, throttle: float, turn: float, seconds: float) -> None:
        """Steers the first mover. The first key takes it off its path, and the camera follows."""
        workspace, movers = self.workspace, self.visit.look.base.mover
        if not movers or not (workspace.helm or throttle or turn):
            return
        helm = workspace.helm = workspace.helm or stirring.Helm(movers[0].speed, movers[0].speed)
        helm.ease(throttle, turn, seconds)
        for scene in self.scenes:
            if scene.describe().mover:
                scene.steer(helm.speed, helm.turn_rate)
        workspace.navigation.chase(self.scene.mover_pose()[:2], seconds)

    def sweep(self, key: Key | None) -> None:
        """Opens a strip for a parameter, or with None closes the strip."""
        self.strip = key and Strip(self.visit, key, self.notices)

    def pick(self, strip: Strip, value: object) -> None:
        """A paused scene is settled, as the strip's was, so that it shows what was picked."""
        self.visit.set(strip.key, value)
        if self.paused and strip.settles:
            self.settle()

    def shaders_of_kind(self, kind: str) -> list[Path]:
        """The files of the lightings, or of the materials, that have been shown so far."""
        return [path for path, found in self._shader_kinds.items() if found == kind]

    def open(self, path: Path, body: int | None = None) -> None:
        """Opens a scene file, or shades the scene or one of its bodies with a shader."""
        if path.suffix == SHADER_SUFFIX:
            self.workspace.reloader.use_shader(path, body)
        else:
            self.switch_to(path)

    def switch_to(self, source: Source) -> None:
        def read() -> tuple[Scene, Look]:
            stored = reader.look(source)
            scene = Scene(stored.base, device=device)
            scene.name = Path(source).stem
            return scene, stored

        def finish(opened: tuple[Scene, Look]) -> None:
            self._show(self._add(*opened, reader, source))

        self._opening.cancel()
        reader, device = Reader(self.permission), self.scene.device.name
        if source in self.workspaces:
            self._show(self.workspaces[source])
        else:
            self._opening.add(f"Opening {Path(source).name}", "open", read, finish)

    def _show(self, workspace: Workspace) -> None:
        if workspace is not self.workspace:
            self.workspace, self.strip = workspace, None
            self.comparison.restart(self.visit.staged)

    def save_look(self) -> None:
        with self.notices.reporting("save"):
            path = self.workspace.saver.save()
            self.comparison.offer(path)
            self.notices.say(f"Saved {path}")

    def save_edits(self) -> list[Path]:
        """Saves each look that has changed since it was opened or saved."""
        savers = (workspace.saver for workspace in self.workspaces.values())
        return [saver.rescue() for saver in savers if saver.has_unsaved_edits]
