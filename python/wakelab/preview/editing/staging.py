"""Keeps a running scene in step with a look."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from wakelab.bindings.parameters import Parameter
from wakelab.preview.editing.look import Key, Look
from wakelab.scene.scene import Scene
from wakelab.schema.camera_path import CAMERA
from wakelab.shaders.shader import KINDS

LONGEST_CATCH_UP = 1.0  # Seconds of simulation. The clock jumps over the rest of a longer gap.


def is_slow(row: Parameter, look: Look) -> bool:
    """Whether a change bakes the waves or settles the flow, which takes many frames."""
    bakes = row.needs_bake and look.value(Key("wave_source")) == "flipbook"
    return bakes or row.name in ("wave_source", "flow_resolution", "flow_extent")


def catch_up(scene: Scene, time: float) -> None:
    """Brings a scene that was not running to `time`."""
    if lag := min(max(time - scene.time, 0), LONGEST_CATCH_UP):
        scene.time = time - lag
        scene.step(lag)
    scene.time = time


@dataclass(eq=False)
class StagedLook:
    """A scene, and the look that it has now."""

    scene: Scene
    look: Look

    def build(self, look: Look) -> "StagedLook":
        """A new, settled scene on the same device and at the same time."""
        description = look.description.model_copy(update={"time": self.scene.time})
        scene = Scene(description, device=self.scene.device.name)
        scene.name = self.scene.name
        return StagedLook(scene, look)

    def snapshot(self) -> Callable[[], "StagedLook"]:
        """Takes the state now. The result makes a copy from it, and may run on another thread."""
        state, look = pickle.dumps(self.scene), self.look
        return lambda: StagedLook(pickle.loads(state), look)

    def needs_compiling(self, look: Look) -> bool:
        return any(program not in self.look.programs for program in look.programs)

    def compile(self, look: Look) -> None:
        """It changes nothing, and may run on another thread."""
        for program in look.programs:
            self.scene.prepare(**program)

    def needs_building(self, look: Look) -> bool:
        """Whether `show` could not give that look, or would hold up the window."""
        return look.content != self.look.content or any(
            is_slow(look.row(key), look) if key in look.values else key.body is not None
            for key in look.differences(self.look)
        )

    @property
    def camera(self) -> dict[str, Any]:
        """Moving the camera is no edit, so the scene's camera need not be the look's."""
        return {name: self.scene.get(name) for name in CAMERA}

    def show(self, look: Look) -> None:
        """Changes the scene in place to a look with the same content, or else changes nothing."""
        try:
            self._change(self.look, look)
        except BaseException:
            self._change(look, self.look)
            raise
        self.look = look

    def _change(self, old: Look, new: Look) -> None:
        keys = new.differences(old)
        if any(key.name in KINDS for key in keys):
            keys += new.declared
        for body in dict.fromkeys([None, *(key.body for key in keys)]):
            values = {k.name: new.values[k] for k in keys if k.body == body and k in new.values}
            if values:
                self.scene.set(water=body, **values)
        # A body cannot give up an override, except by being made again.
        if any(key.body is not None and key not in new.values for key in keys):
            self.scene.parts = new.description.parts
        if new.all_strokes != old.all_strokes:
            self.scene.current = new.current
