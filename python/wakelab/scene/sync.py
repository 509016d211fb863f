"""Keeps a C scene in step with its description. Content goes one way, from here to C."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

from wakelab.bindings.devices import c_count
from wakelab.bindings.handles import Handle
from wakelab.bindings.library import ffi, lib, pointer
from wakelab.bindings.parameters import Settings
from wakelab.content.mesh import Array
from wakelab.content.world_map import WorldMap
from wakelab.flow.map_upload import MapUpload, Rectangle, rectangle_of
from wakelab.formats.textures import read_texture
from wakelab.scene.builder import Builder
from wakelab.scene.rivers import Rivers
from wakelab.scene.shading import Shading
from wakelab.schema.boundaries import Current, Obstacles
from wakelab.schema.description import TEXTURES, Description, check_parts, checked
from wakelab.schema.parts import Part, Terrain, Water
from wakelab.schema.riders import Riders, Spray
from wakelab.schema.shallows import Shallows
from wakelab.shaders.choices import for_the_library, validated

# The C calls whose results a rebuild would not change. Every other call runs a pending rebuild
# first, so leaving a call out of this list can make it slow, but never wrong.
_NEED_NO_REBUILD = frozenset(
    getattr(lib, f"wake_{name}")
    for name in (
        *(name.removeprefix("wake_") for name in dir(lib) if name.startswith("wake_scene_add_")),
        *("scene_begin_edit", "scene_end_edit", "scene_set_texture", "scene_set_flipbook"),
        *("scene_get", "scene_set", "scene_set_time", "scene_mover_pose", "scene_bed_at"),
        *("scene_water_at", "scene_height_at", "scene_normal_at", "scene_velocity_at"),
        "scene_jacobian_at",
        *("view_create", "view_get", "view_set", "view_camera", "view_set_camera"),
        *("scene_load_kernel", "view_set_shaders"),
        *("flow_describe", "flow_get", "flow_set", "flow_set_center"),
        *("flow_splat", "flow_stir", "flow_drop"),
    )
)


def _is_in_rapids(part: Part) -> bool:
    return isinstance(part, Spray) and part.rapids


class Sync:
    """Owns a scene's parts, maps and textures. C owns its parameters and its time.

    Call it with the handle's lock held. A change that fails leaves the scene as it was.
    """

    def __init__(
        self,
        handle: Handle,
        threads: int,
        maps: MapUpload,
        shading: Shading,
        description: Description,
    ) -> None:
        self._handle, self._maps, self._shading = handle, maps, shading
        self._description = description.model_copy(update={"parameters": {}, "time": 0.0})
        self._added: list[Part] = []
        self._new_builder = partial(Builder, handle, threads)
        self._builder = self._new_builder()  # It made the parts of the last rebuild.
        self._appender = self._new_builder()  # It makes those that have been added since.
        for name in TEXTURES:
            self._upload_texture(name, description.textures.get(name))
        self._rebuild()

    @property
    def description(self) -> Description:
        """The description. Added parts are merged in on reading, so many adds take linear time."""
        with self._handle.lock:
            if self._added:
                parts = *self._description.parts, *self._added
                self._description, self._added = self._description.with_parts(parts), []
            return self._description

    def note(self, **keys: Any) -> None:
        """Records in the description a change that C has already applied."""
        self._description = self.description.model_copy(update=keys)

    def body_index(self, water: int) -> int:
        if (index := c_count("water", water)) >= (count := len(self.description.water)):
            raise ValueError(f"there is no water body {index}: the scene has {count}")
        return index

    def set_body(self, water: int, values: dict[str, Any]) -> None:
        index, bodies = self.body_index(water), list(self.description.water)
        overrides = validated(values, before=bodies[index].overrides)
        keys = {name: getattr(bodies[index], name) for name in Water.model_fields}
        bodies[index] = Water.model_construct(**keys, **overrides)
        settings = Settings(for_the_library(values))
        with self._shading.with_bodies(bodies):
            self._handle.call(lib.wake_scene_set, index, *settings.arguments)
        self.note(water=tuple(bodies))

    @contextmanager
    def _editing(self, *, replace: bool) -> Iterator[None]:
        """C undoes the block's changes to its parts if the block fails."""
        finished = False
        try:
            self._handle.call(lib.wake_scene_begin_edit, replace)
            yield
            finished = True
        finally:
            self._handle.call(lib.wake_scene_end_edit, finished)

    def add(self, parts: tuple[Part, ...]) -> None:
        """Gives C the parts at once, so that a bad one is refused now.

        Their order, and the shade that they cast on the terrain, take a rebuild. That is put off
        until a call needs it, so that there is one rebuild for any number of additions.
        """
        check_parts(parts)
        if any(isinstance(part, Terrain | Shallows) or _is_in_rapids(part) for part in parts):
            return self.replace((*self.description.parts, *parts))
        water = [part for part in parts if isinstance(part, Water)]
        shading = (
            self._shading.with_bodies((*self.description.water, *water)) if water else nullcontext()
        )
        try:
            with shading, self._editing(replace=False):
                self._appender.add(parts)
        except BaseException:
            self._appender = self._new_builder()
            raise
        self._added += parts
        self._handle.defer(self._rebuild, _NEED_NO_REBUILD)

    def replace(self, parts: tuple[Part, ...]) -> None:
        description = self.description.with_parts(parts)
        builder = self._new_builder()
        builder.files = self._appender.files
        self._appender.files = {}
        with (
            self._shading.with_bodies(description.water),
            self._handle.superseding(),
            self._editing(replace=True),
        ):
            builder.add(description.parts)
            builder.finish()
            self._lay_maps(description, builder)
        self._description, self._builder = description, builder
        self._appender = self._new_builder()

    def _rebuild(self) -> None:
        self.replace(self.description.parts)

    @property
    def rivers(self) -> Rivers | None:
        self._handle.catch_up()
        return self._builder.rivers

    def positions(self, riders: Riders) -> Array:
        self._handle.catch_up()
        return self._builder.positions(riders)

    def set_texture(self, name: str, source: Any) -> None:
        textures = checked(textures={name: source}).textures
        self._upload_texture(name, textures[name])
        self.note(textures=self.description.textures | textures)

    def _upload_texture(self, name: str, source: Any) -> None:
        texels = read_texture(name, source)
        data = pointer("uint8_t", texels)
        desc = ffi.new("wake_texture_desc *", {"texels": data, "size": len(texels)})
        self._handle.call(lib.wake_scene_set_texture, name.encode(), desc)

    def set_obstacles(self, obstacles: Obstacles | None) -> None:
        obstacles = checked(obstacles=obstacles).obstacles
        self._handle.catch_up()
        self._lay_obstacles(obstacles, self._builder)
        self.note(obstacles=obstacles)

    def set_current(self, current: Current | None) -> None:
        current = checked(current=current).current
        self._handle.catch_up()
        self._maps.set_current(current, self._home_window())
        self.note(current=current)

    def follow_home_window(self) -> None:
        """Lays the maps out again after a change of flow_center or flow_extent."""
        self._handle.defer(self._lay_maps_again, _NEED_NO_REBUILD)
        self._handle.catch_up()

    def _lay_maps_again(self) -> None:
        self._lay_maps(self.description, self._builder)

    def _lay_maps(self, description: Description, builder: Builder) -> None:
        before = self._maps.save()
        try:
            if description.obstacles:
                self._lay_obstacles(description.obstacles, builder)
            if description.current:
                self._maps.set_current(description.current, self._home_window())
        except BaseException:
            self._maps.restore(before)
            raise

    def _lay_obstacles(self, obstacles: Obstacles | None, builder: Builder) -> None:
        source: Obstacles | WorldMap | None = obstacles
        if obstacles and obstacles.mask is None:
            area = rectangle_of(obstacles, self._home_window())
            source = WorldMap.blank(*area, obstacles.resolution, False)
            builder.mark_shores(source)
        self._maps.set_obstacles(source, self._home_window())

    def _home_window(self) -> Rectangle:
        """The flow's window as the parameters give it, before it has followed any mover.

        A map with no center or size of its own lies there.
        """
        center, extent = ffi.new("double[3]"), ffi.new("double[3]")
        self._handle.call(lib.wake_scene_get, -1, b"flow_center", center)
        self._handle.call(lib.wake_scene_get, -1, b"flow_extent", extent)
        return (center[0], center[1]), (extent[0], extent[0])
