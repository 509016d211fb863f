"""A scene that can be put back into its settled state, and lent to a user's metric."""

from collections.abc import Callable
from functools import partial

from wakelab.bindings.library import ffi, lib
from wakelab.bindings.parameters import parameters
from wakelab.scene.scene import Scene
from wakelab.schema.camera_path import CAMERA
from wakelab.schema.parts import Part
from wakelab.shaders.shader import KINDS
from wakelab.study.part_keys import body_parameters
from wakelab.study.plan import Point
from wakelab.study.timing import Trial
from wakelab.study.variants import keywords_of

# C calls that change nothing, or only what restoring the parameters and the checkpoint undoes.
_UNDONE = frozenset(
    getattr(lib, f"wake_{name}")
    for name in (
        *("scene_get", "scene_set", "scene_set_time", "scene_step", "scene_bed_at"),
        *("scene_water_at", "scene_load_kernel", "view_set_shaders"),
        *("view_create", "view_get", "view_camera", "view_set_camera", "view_render"),
        *(
            "view_set",
            "view_read_color_and_depth",
            "view_share_color_and_depth",
            "view_share_frame",
        ),
        *("scene_mover_pose", "scene_rider_positions", "flow_read_field"),
        *("scene_height_at", "scene_normal_at", "scene_velocity_at", "scene_time_frames"),
        *("flow_get", "flow_set", "flow_describe", "flow_read_layer", "flow_sample", "flow_step"),
        *("flow_active_share", "flow_synchronize"),
    )
)


class SettledScene:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.spoiled = False  # A metric has done something to the scene that cannot be undone.
        self._first = scene.describe()
        self._remember()

    def resettle(self, flow_settings: Point) -> None:
        self._set_parameters(flow_settings)
        self.scene.time = flow_settings.get("time", self._time)
        self.scene.settle()
        self._remember()

    def replace_parts(self, parts: tuple[Part, ...]) -> None:
        """Takes parts that differ only in their looks, and keeps the settled simulation."""
        scene = self.scene
        scene.rewind()
        state = scene._handle.written(lib.wake_scene_save_state)
        scene.parts = parts
        scene._handle.call(lib.wake_scene_restore_state, ffi.from_buffer(state), len(state))
        self._remember()

    def _remember(self) -> None:
        self._time: float = self.scene.time
        self._ticks = self.scene.flow.ticks
        self.scene.checkpoint()

    def _set_parameters(self, settings: Point) -> None:
        scene = self.scene
        keywords = keywords_of(settings, {kind: scene.get(kind) for kind in KINDS})
        # A shader's parameters are always set, since the shader may be changing in the same call.
        kept = {
            name for name in keywords if name in parameters() and scene.get(name) == keywords[name]
        }
        scene.set(**{name: value for name, value in keywords.items() if name not in kept})
        for body, values in body_parameters(self._first, settings).items():
            scene.set(water=body, **values)

    def _apply(self, settings: Point) -> None:
        self._set_parameters(settings)
        self.scene.time = self._time

    def restore(self, settings: Point) -> None:
        """Goes back to a point. In all that it leaves out, the camera is the scene's own."""
        stepped = (self.scene.time, self.scene.flow.ticks) != (self._time, self._ticks)
        self._apply({name: self._first.parameters[name] for name in CAMERA} | settings)
        if stepped:
            self.scene.rewind()
            self._ticks = self.scene.flow.ticks
        self.scene.camera_path = self._first.holding_camera(keywords_of(settings, {})).camera_path

    def lend(self, metric: Callable[[Scene], float]) -> float:
        """Runs a metric, and then undoes what it did to the scene, or else sets `spoiled`."""
        scene, before = self.scene, self.scene.describe()
        self.spoiled, shader_values = True, scene._shading.choices(scene._view).values
        try:
            with scene._handle.listing_calls() as calls:
                return float(metric(scene))
        finally:
            if calls <= _UNDONE and not scene._handle.closed:
                same = scene.describe().water is before.water and (
                    scene._shading.choices(scene._view).values == shader_values
                )
                self._undo(before.parameters, same_otherwise=same)

    def _undo(self, values: Point, *, same_otherwise: bool) -> None:
        self._apply(values)
        try:
            self.scene.rewind()
        except ValueError:  # A field of the flow was turned on or off.
            return
        self._ticks, self.spoiled = self.scene.flow.ticks, not same_otherwise

    def trial(self, settings: Point, cold: bool) -> Trial:
        return Trial(partial(self.restore, settings), partial(self.scene.time_frames, cold=cold))
