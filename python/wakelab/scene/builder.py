"""Turns parts into the beds, meshes, objects, lamps, movers and riders of a C scene."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wakelab.bindings.handles import Handle
from wakelab.bindings.library import ffi, lib, numbers, pointer
from wakelab.bindings.parameters import Settings
from wakelab.bindings.points import as_points
from wakelab.content.mesh import Array, Mesh
from wakelab.content.placement import TRIES, along_bow, homes, in_ellipse
from wakelab.content.shapes import shape
from wakelab.content.shores import mark_shores
from wakelab.content.terrain import Ground, make_ground
from wakelab.content.world_map import WorldMap
from wakelab.formats.heightmaps import read_heightmap
from wakelab.formats.mesh_files import read_meshes
from wakelab.schema.parts import (
    Lamp,
    Lanterns,
    Light,
    Modeled,
    Mover,
    Part,
    Placed,
    Prop,
    Scatter,
    Shaped,
    Terrain,
    Water,
)
from wakelab.schema.riders import Riders, Spray, Strewn

VARIATIONS = 6  # Of a built-in shape, in one scatter.


def bed_at(handle: Handle, points: ArrayLike) -> NDArray[np.float64]:
    array = as_points(points)
    heights = np.empty(array.shape[:-1])
    handle.call(
        lib.wake_scene_bed_at,
        pointer("double", array),
        heights.size,
        pointer("double", heights.reshape(-1)),
    )
    return heights


class Builder:
    """Adds parts to a C scene, and remembers what later ones need to know of earlier ones."""

    def __init__(self, handle: Handle, level: float | None = None) -> None:
        self._handle = handle
        self.level = level  # The level of the first body of water.
        self.files: dict[tuple[Path, str], list[Mesh]] = {}  # Mesh files that have been read.
        self._grounds: list[Ground] = []
        self._meshes: dict[tuple[Any, ...], list[tuple[int, Mesh]]] = {}
        self._solids: list[Mesh] = []
        self._riders: dict[int, tuple[int, int]] = {}  # A part's id, to its group and its count.

    def add(self, parts: Iterable[Part]) -> None:
        for part in parts:
            self._add_part(part)

    def finish(self) -> None:
        """Adds the terrains' meshes, once everything on them has darkened their colors."""
        for ground in self._grounds:
            mesh = self._add_mesh(ground.mesh())
            self._add("object", mesh=mesh, position=(*ground.terrain.center, 0))
        self._grounds, self.files = [], {}

    def _add_part(self, part: Part) -> None:
        kind = type(part).__name__.lower()
        try:
            getattr(self, "_add_riders" if isinstance(part, Riders) else f"_add_{kind}")(part)
        except ValueError as error:
            raise ValueError(f"{kind}: {error}") from None

    def mark_shores(self, world_map: WorldMap) -> None:
        """Marks where terrain and solid props stand out of the first body of water."""
        mark_shores(world_map, self._level, partial(bed_at, self._handle), self._solids)

    def positions(self, riders: Riders) -> Array:
        if id(riders) not in self._riders:
            raise ValueError("those are not among the scene's riders: take them from scene.parts")
        group, count = self._riders[id(riders)]
        positions = np.empty((count, 3))
        if count:
            self._handle.call(lib.wake_scene_rider_positions, group, pointer("double", positions))
        return positions

    @property
    def _level(self) -> float:
        return self.level or 0.0

    def _add(self, kind: str, /, **fields: Any) -> int:
        """Calls wake_scene_add_<kind> with `fields` over the defaults, and gives the index."""
        defaults: Callable[[], Any] = getattr(lib, f"wake_{kind}_defaults", dict)
        desc, index = ffi.new(f"wake_{kind}_desc *", defaults()), ffi.new("int *")
        for name, value in fields.items():
            setattr(desc, name, value)
        self._handle.call(getattr(lib, f"wake_scene_add_{kind}"), desc, index)
        return int(index[0])

    def _add_mesh(self, mesh: Mesh) -> int:
        fields: dict[str, Any] = {
            name: pointer("float", numbers(name, array, np.float32))
            for name in ("positions", "normals", "colors", "uvs")
            if (array := getattr(mesh, name)) is not None
        }
        if mesh.albedo is not None:
            fields["albedo"] = {"texels": pointer("uint8_t", mesh.albedo), "size": len(mesh.albedo)}
        return self._add(
            "mesh",
            triangles=pointer("int32_t", numbers("triangles", mesh.triangles, np.int32)),
            vertex_count=len(mesh.positions),
            triangle_count=len(mesh.triangles),
            grain=mesh.grain,
            **fields,
        )

    def _meshes_of(self, part: Modeled, variation: int = 0) -> list[tuple[int, Mesh]]:
        if part.shape is None:
            return []
        built_in = isinstance(part.shape, str)
        seed = part.seed + variation % VARIATIONS if built_in else 0
        key = (part.shape, seed, part.up, part.color)
        if key not in self._meshes:
            meshes = [shape(part.shape, seed)] if built_in else self._read(part.shape, part.up)
            self._meshes[key] = [(self._add_mesh(mesh.tinted(part.color)), mesh) for mesh in meshes]
        return self._meshes[key]

    def _read(self, path: Path, up: str) -> list[Mesh]:
        if (path, up) not in self.files:
            self.files[path, up] = read_meshes(path, up)
        return self.files[path, up]

    def _show(self, part: Shaped, variation: int = 0, scale: float = 1.0, **placement: Any) -> None:
        placement |= {"scale": part.scale * scale, "float_length": part.float_length}
        for index, mesh in self._meshes_of(part, variation):
            self._add("object", mesh=index, **placement)
            if isinstance(part, Placed):
                position, heading, scale = map(
                    placement.__getitem__, ("position", "heading", "scale")
                )
                self._shade_ground(mesh, position, heading, scale)
                if part.solid:
                    lift = np.array([0, 0, self._level if part.float_length else 0])
                    self._solids.append(mesh.moved(lift + position, np.radians(heading), 0, scale))

    def _shade_ground(self, mesh: Mesh, position: Any, heading: float, scale: float) -> None:
        turn = scale * np.exp(1j * np.radians(heading))
        for ground in self._grounds:
            for middle, radius, darkness in mesh.footprints:
                offset = complex(*middle) * turn
                center = np.add(position[:2], (offset.real, offset.imag))
                ground.shade(center, radius * scale, darkness)

    def _ground_height(self, where: Array, elsewhere: float = 0.0) -> Array:
        """The highest terrain at (n, 2) points."""
        heights = bed_at(self._handle, where)
        heights[heights == -np.inf] = elsewhere
        return heights

    def _add_water(self, water: Water) -> None:
        stops = numbers("gradient", water.gradient)
        index = self._add(
            "water",
            level=water.level,
            center=water.center,
            size=water.size or (np.inf, np.inf),
            gradient=pointer("double", stops),
            gradient_stops=len(stops),
        )
        settings = Settings(water.overrides)
        self._handle.call(lib.wake_scene_set, index, *settings.arguments)
        if self.level is None:
            self.level = water.level

    def _add_terrain(self, terrain: Terrain) -> None:
        ground = make_ground(terrain, read_heightmap(terrain), self._level)
        arrays = {"x": ground.x, "y": ground.y, "heights": ground.z}
        self._add(
            "bed",
            center=terrain.center,
            columns=len(ground.x),
            rows=len(ground.y),
            **{name: pointer("double", numbers(name, array)) for name, array in arrays.items()},
        )
        self._grounds.append(ground.thinned())

    def _add_prop(self, prop: Prop) -> None:
        position = prop.position
        if len(position) == 2:
            position += (0 if prop.float_length else self._ground_height(np.array([position]))[0],)
        self._show(prop, position=position, heading=prop.heading)

    def _add_scatter(self, scatter: Scatter) -> None:
        rng = np.random.default_rng(scatter.seed)
        tries = scatter.count * (TRIES if scatter.heights else 1)
        where = in_ellipse(rng, tries, scatter.center, scatter.size)
        heights = self._ground_height(where)
        low, high = sorted(scatter.heights or (-np.inf, np.inf))
        chosen = np.flatnonzero((heights >= low) & (heights <= high))[: scatter.count]
        for variation, index in enumerate(chosen):
            self._show(
                scatter,
                variation,
                scale=scatter.scale_spread ** rng.uniform(-1, 1),
                position=(*where[index], 0 if scatter.float_length else heights[index]),
                heading=rng.uniform(0, 360),
            )

    def _light(
        self, light: Light, position: Any, variation: int, heading: float, **cone: Any
    ) -> None:
        color = [light.intensity * component for component in light.light_color]
        lamp = self._add("lamp", position=position, color=color, range=light.range, **cone)
        self._show(light, variation, position=position, heading=heading, lamp=lamp)

    def _add_lamp(self, lamp: Lamp) -> None:
        cone = lamp.model_dump(include={"direction", "inner_angle", "outer_angle"})
        self._light(lamp, lamp.position, 0, lamp.heading, **cone)

    def _add_lanterns(self, lanterns: Lanterns) -> None:
        rng = np.random.default_rng(lanterns.seed)
        where = in_ellipse(rng, lanterns.count, lanterns.center, lanterns.size)
        for variation, (x, y) in enumerate(where):
            position = (x, y, rng.uniform(min(lanterns.heights), max(lanterns.heights)))
            self._light(lanterns, position, variation, rng.uniform(0, 360))

    def _add_mover(self, mover: Mover) -> None:
        motion = {"closed", "speed", "start", "radius", "intensity", "push", "followed"}
        index = self._add(
            "mover",
            points=pointer("double", numbers("path", mover.path)),
            point_count=len(mover.path),
            **mover.model_dump(include=motion),
        )
        self._show(mover, position=(0, 0, mover.height), mover=index)

    def _add_riders(self, riders: Riders) -> None:
        fields = riders.model_dump(include={"scale", "scale_spread", "tints", "range", "mover"})
        if isinstance(riders, Spray):
            places = along_bow(riders)
        else:
            assert isinstance(riders, Strewn)
            places = homes(
                riders, partial(self._ground_height, elsewhere=self._level - 1), self._level
            )
        fields |= {"homes": pointer("double", places), "count": len(places), "kind": riders.kind}
        # All meshes of one file get the same seed, so they move together.
        groups = [
            self._add("riders", mesh=index, seed=riders.seed % 2**32, **fields)
            for index, _ in (self._meshes_of(riders) if len(places) else ())
        ]
        self._riders[id(riders)] = groups[0] if groups else -1, len(places)
