"""Keeps a C scene's parts, maps and textures in step with their description."""

from typing import Any

from wakelab import scene_file
from wakelab.assembly import Assembly
from wakelab.basin import Current, Obstacles
from wakelab.charting import Charting, Rectangle, rectangle_of
from wakelab.content.maps import Chart
from wakelab.content.textures import GENERATORS
from wakelab.engines.textures import read_texture
from wakelab.handles import Handle
from wakelab.native import ffi, lib
from wakelab.parts import Part, Terrain, Water
from wakelab.scene_file import Description


class Furnishings:
    """Call it with the handle's lock held. A change that fails leaves the scene as it was."""

    def __init__(self, handle: Handle, charting: Charting, description: Description) -> None:
        self._handle, self._charting = handle, charting
        self._description = description
        self._added: list[Part] = []  # Since the description was last read.
        self.assembly = Assembly(handle)
        self.maps_are_stale = False

    @property
    def description(self) -> Description:
        """Takes in added parts only when it is read, so that many calls of `add` stay linear."""
        with self._handle.lock:
            if self._added:
                parts = *self._description.parts, *self._added
                self.description = self._description.with_parts(parts)
            return self._description

    @description.setter
    def description(self, description: Description) -> None:
        self._description, self._added = description, []

    def note(self, **keys: Any) -> None:
        self.description = self.description.model_copy(update=keys)

    def note_overrides(self, water: int, values: dict[str, Any]) -> None:
        bodies = list(self.description.water)
        bodies[water] = Water.model_validate(bodies[water].model_dump() | values)
        self.note(water=tuple(bodies))

    def build(self) -> None:
        for name in GENERATORS:
            self.assembly.set_texture(name, read_texture(name, self.description.textures.get(name)))
        self.assembly.rebuild(self.description.parts)
        self._lay_maps(self.description)

    def complete(self) -> None:
        """Before a step or a frame: one rebuild, however many calls have added parts."""
        self._complete_parts()
        if self.maps_are_stale:
            self._lay_maps(self.description)
            self.maps_are_stale = False

    def _complete_parts(self) -> None:
        if not self.assembly.complete:
            self.maps_are_stale = True
            self.assembly.rebuild(self.description.parts)

    def mend(self) -> None:
        """For calls that need every part to be there, but not to be ready to draw."""
        if self.assembly.torn:
            self._complete_parts()

    def add(self, parts: tuple[Part, ...]) -> None:
        scene_file.check_parts(parts)
        if any(isinstance(part, Terrain) for part in parts):
            return self.replace((*self.description.parts, *parts))
        self.mend()
        self.assembly.append(parts)
        self._added += parts

    def replace(self, parts: tuple[Part, ...]) -> None:
        description = self.description.with_parts(parts)
        # A rebuild sends riders home and movers back to their paths, which a refusal must not.
        state = self.assembly.complete and self._handle.written(lib.wake_scene_save_state)
        try:
            self.assembly.rebuild(description.parts)
            self._lay_maps(description)
        except BaseException:
            self.assembly.complete = False
            self.complete()
            if state:
                self._handle.call(lib.wake_scene_restore_state, ffi.from_buffer(state), len(state))
            raise
        self.description = description

    def set_texture(self, name: str, source: Any) -> None:
        textures = scene_file.checked(textures={name: source}).textures
        self.assembly.set_texture(name, read_texture(name, textures[name]))
        self.note(textures=self.description.textures | textures)

    def set_obstacles(self, obstacles: Obstacles | None) -> None:
        obstacles = scene_file.checked(obstacles=obstacles).obstacles
        self._complete_parts()
        self._lay_obstacles(obstacles)
        self.note(obstacles=obstacles)

    def set_current(self, current: Current | None) -> None:
        current = scene_file.checked(current=current).current
        self._charting.set_current(current, self._home_window())
        self.note(current=current)

    def _lay_maps(self, description: Description) -> None:
        if description.obstacles:
            self._lay_obstacles(description.obstacles)
        if description.current:
            self._charting.set_current(description.current, self._home_window())

    def _lay_obstacles(self, obstacles: Obstacles | None) -> None:
        source: Obstacles | Chart | None = obstacles
        if obstacles and obstacles.mask is None:
            area = rectangle_of(obstacles, self._home_window())
            source = Chart.blank(*area, obstacles.resolution, False)
            self.assembly.mark_shores(source)
        self._charting.set_obstacles(source, self._home_window())

    def _home_window(self) -> Rectangle:
        """Where a map lies unless it says otherwise, wherever the window has gone since."""
        center, extent = ffi.new("double[3]"), ffi.new("double[3]")
        self._handle.call(lib.wake_scene_get, -1, b"flow_center", center)
        self._handle.call(lib.wake_scene_get, -1, b"flow_extent", extent)
        return (center[0], center[1]), (extent[0], extent[0])
