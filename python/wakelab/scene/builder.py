"""Turns parts into the beds, meshes, objects, lamps, movers and riders of a C scene."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wakelab.bindings.handles import Handle
from wakelab.bindings.library import ffi, lib, numbers, pointer
from wakelab.bindings.parameters import Settings
from wakelab.content.apron import MOST_TERRAINS, Apron
from wakelab.content.mesh import Array, Mesh
from wakelab.content.placement import TRIES, along_bow, homes, in_ellipse
from wakelab.content.shapes import shape
from wakelab.content.shores import mark_shores
from wakelab.content.terrain import Ground, make_ground
from wakelab.content.world_map import WorldMap
from wakelab.flow.shallow_water import c_forces
from wakelab.formats.heightmaps import read_heightmap
from wakelab.formats.models import read_meshes
from wakelab.scene.ground import bed_at, water_at
from wakelab.scene.rivers import Rivers, is_fed, make_rivers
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
from wakelab.schema.shallows import Shallows
from wakelab.shaders.choices import for_the_library

VARIATIONS = 6  # Of a built-in shape, in one scatter.


def _after_rivers(part: Part) -> bool:
    """Rivers run around what is solid, and all else is placed by where they run."""
    shapes_them = isinstance(part, Water | Terrain | Shallows) or (
        isinstance(part, Placed) and part.solid
    )
    return not shapes_them


class Builder:
    """Adds parts to a C scene, and remembers what later ones need to know of earlier ones."""

    def __init__(self, handle: Handle, threads: int) -> None:
        self._handle, self._threads = handle, threads
        self._bodies: list[Water] = []
        self.rivers: Rivers | None = None
        self._sea_level = -np.inf  # That of the highest endless one.
        self.files: dict[tuple[Path, str], list[Mesh]] = {}  # Mesh files that have been read.
        self._grounds: list[Ground] = []
        self._meshes: dict[tuple[Any, ...], list[tuple[int, Mesh]]] = {}
        # The mesh that holds each texture, by its array's id and by its content.
        self._albedos: dict[int | bytes, int] = {}
        self._solids: list[list[Mesh]] = []  # The meshes of each solid prop.
        # By a part's id: the index among its riders of each one in each of its groups.
        self._riders: dict[int, dict[int, Array]] = {}

    def add(self, parts: Sequence[Part]) -> None:
        if any(isinstance(part, Shallows) for part in parts):
            parts = sorted(parts, key=_after_rivers)
        for part in parts:
            self._add_part(part)

    def finish(self) -> None:
        """Adds the terrains' meshes, once everything on them has darkened their colors."""
        aprons = []
        for ground in self._grounds:
            mesh, center = (
                ground.mesh(self.rivers.waterline_at if self.rivers else None),
                ground.terrain.center,
            )
            self._add("object", mesh=self._add_mesh(mesh), position=(*center, 0))
            if self.rivers:  # Under dry land there is then no water to be seen from the side.
                sides = ground.sides(self.rivers.level - 2)
                self._add("object", mesh=self._add_mesh(sides), position=(*center, 0))
            if len(self._grounds) <= MOST_TERRAINS and (
                apron := Apron(ground, mesh, self._sea_level, partial(bed_at, self._handle))
            ):
                self._add("object", mesh=self._add_mesh(apron.mesh()), position=(*center, 0))
                aprons.append((center, *apron.bed()))
        for bed in aprons:
            self._add_bed(*bed)
        self._grounds, self.files = [], {}

    def _add_part(self, part: Part) -> None:
        kind = type(part).__name__.lower()
        try:
            getattr(self, "_add_riders" if isinstance(part, Riders) else f"_add_{kind}")(part)
        except ValueError as error:
            raise ValueError(f"{kind}: {error}") from None

    def mark_shores(self, world_map: WorldMap) -> None:
        """Marks where terrain and solid props stand out of the water that they are in."""
        mark_shores(world_map, self._still_level_at, partial(bed_at, self._handle), self._solids)
        if self.rivers:
            points = world_map.points()
            world_map.texels[self.rivers.surface_at(points) > -np.inf] = False
            world_map.texels[self.rivers.is_dry_at(points)] = True

    def positions(self, riders: Riders) -> Array:
        if id(riders) not in self._riders:
            raise ValueError("those are not among the scene's riders: take them from scene.parts")
        groups = self._riders[id(riders)]
        positions = np.empty((sum(map(len, groups.values())), 3))
        for group, members in groups.items():
            found = np.empty((len(members), 3))
            self._handle.call(lib.wake_scene_rider_positions, group, pointer("double", found))
            positions[members] = found
        return positions

    def _still_level_at(self, where: ArrayLike) -> Array:
        return water_at(self._handle, where)[1]

    def _level_at(self, where: ArrayLike) -> Array:
        level = self._still_level_at(where)
        return (
            np.maximum(level, self.rivers.surface_at(np.asarray(where))) if self.rivers else level
        )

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
        fields |= {
            "triangles": pointer("int32_t", numbers("triangles", mesh.triangles, np.int32)),
            "vertex_count": len(mesh.positions),
            "triangle_count": len(mesh.triangles),
            "grain": mesh.grain,
        }
        wrap = [getattr(lib, f"WAKE_WRAP_{mode.upper()}") for mode in mesh.style.wrap]
        style = asdict(mesh.style) | {"wrap": wrap}
        if (albedo := mesh.albedo) is None:
            return self._add("primitive", mesh=fields, **style)
        key = id(albedo) if id(albedo) in self._albedos else hashlib.sha256(albedo.data).digest()
        if key not in self._albedos:
            fields["albedo"] = {"texels": pointer("uint8_t", albedo), "size": len(albedo)}
        index = self._add("primitive", mesh=fields, albedo_of=self._albedos.get(key, -1), **style)
        self._albedos[id(albedo)] = self._albedos.setdefault(key, index)
        return index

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
        scale *= part.scale
        placement = {"scale": scale, "float_length": part.float_length} | placement
        meshes = self._meshes_of(part, variation)
        for index, _ in meshes:
            self._add("object", mesh=index, **placement)
        if not isinstance(part, Placed):
            return
        position, heading = placement["position"], placement["heading"]
        for _, mesh in meshes:
            self._shade_ground(mesh, position, heading, scale)
        if part.solid:
            rest, turn = self._at_rest(part, position), np.radians(heading)
            self._solids.append([mesh.moved(rest, turn, 0, scale) for _, mesh in meshes])

    def _at_rest(self, part: Shaped, position: Any) -> tuple[float, ...]:
        """Where a part is in still water. The z of one that floats counts from the surface."""
        x, y, z = position
        return x, y, z + (float(self._level_at((x, y))) if part.float_length else 0)

    def _shade_ground(self, mesh: Mesh, position: Any, heading: float, scale: float) -> None:
        turn = scale * np.exp(1j * np.radians(heading))
        for ground in self._grounds:
            for middle, radius, darkness in mesh.footprints:
                offset = complex(*middle) * turn
                center = np.add(position[:2], (offset.real, offset.imag))
                ground.shade(center, radius * scale, darkness)

    def _ground_height(self, where: Array, depth: float = 0.0) -> Array:
        """The highest terrain at (n, 2) points. Where there is none, `depth` below the water."""
        heights = bed_at(self._handle, where)
        bare = heights == -np.inf
        heights[bare] = self._level_at(where[bare]) - depth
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
        settings = Settings(for_the_library(water.overrides))
        self._handle.call(lib.wake_scene_set, index, *settings.arguments)
        self._bodies.append(water)
        if water.size is None:
            self._sea_level = max(self._sea_level, water.level)

    def _add_bed(self, center: tuple[float, float], x: Array, y: Array, heights: Array) -> None:
        arrays = {"x": x, "y": y, "heights": heights}
        self._add(
            "bed",
            center=center,
            columns=len(x),
            rows=len(y),
            **{name: pointer("double", numbers(name, array)) for name, array in arrays.items()},
        )

    def _add_terrain(self, terrain: Terrain) -> None:
        ground = make_ground(
            terrain, read_heightmap(terrain), self._bodies[0].level if self._bodies else 0.0
        )
        self._add_bed(terrain.center, ground.x, ground.y, ground.z)
        self._grounds.append(ground.thinned())

    def _add_shallows(self, part: Shallows) -> None:
        if not self._grounds or part.water >= len(self._bodies):
            if is_fed(part):
                raise ValueError(f"it needs a terrain to flow on, and water body {part.water}")
            return
        solids = [mesh for meshes in self._solids for mesh in meshes]
        place = self._bodies[part.water], self._grounds
        rivers = make_rivers(part, *place, solids, self._threads)
        shallows = {
            "bed": pointer("double", rivers.bed),
            "depth": pointer("float", rivers.depth),
            "velocity": pointer("float", rivers.velocity),
            "columns": rivers.bed.shape[1],
            "rows": len(rivers.bed),
            "center": rivers.ground.center,
            "extent": rivers.ground.size[0],
            "forces": c_forces(part),
        }
        keys = part.model_dump(include={"water", "surf", "frozen", "drives_current"})
        self._add("simulated_water", shallows=shallows, **keys)
        self.rivers = rivers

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
        fits = (heights >= low) & (heights <= high)
        if self.rivers:  # Trees keep out of rivers, as their heights keep them out of lakes.
            fits &= self.rivers.waterline_at(where) < np.maximum(
                heights - 0.25, self.rivers.level + 0.05
            )
        chosen = np.flatnonzero(fits)[: scatter.count]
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
        rest = self._at_rest(light, position)
        lamp = self._add("lamp", position=rest, color=color, range=light.range, **cone)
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
        afloat = mover.float_length or lib.WAKE_ON_STILL_WATER
        self._show(mover, position=(0, 0, mover.height), mover=index, float_length=afloat)

    def _add_riders(self, riders: Riders) -> None:
        fields = riders.model_dump(include={"scale", "scale_spread", "tints", "range", "mover"})
        if isinstance(riders, Spray) and riders.rapids:
            found = (
                self.rivers.rapids(riders.count, riders.seed) if self.rivers else np.empty((0, 2))
            )
            places, fields["mover"] = np.pad(found, ((0, 0), (0, 1))), -1
            groups = [np.arange(len(places))] if len(places) else []
        elif isinstance(riders, Spray):
            places = along_bow(riders)
            groups = [np.arange(len(places))] if len(places) else []
        else:
            assert isinstance(riders, Strewn)
            places = homes(riders, partial(self._ground_height, depth=1), self._level_at)
            groups = self._group_by_water(places)
        fields |= {"kind": riders.kind, "seed": riders.seed % 2**32}
        self._riders[id(riders)] = {}
        for members in groups:
            fields |= {"homes": pointer("double", places[members]), "count": len(members)}
            # All meshes of one file get the same seed, so they move together.
            added = [
                self._add("riders", mesh=mesh, **fields) for mesh, _ in self._meshes_of(riders)
            ]
            self._riders[id(riders)][added[0] if added else -1] = members

    def _group_by_water(self, places: Array) -> list[Array]:
        """The indices of the places in each body of water, since a group of riders keeps to one."""
        bodies, levels = water_at(self._handle, np.nan_to_num(places[:, :2]))
        for index, level in enumerate(body.level for body in self._bodies):
            bodies[(bodies < 0) & (levels == level)] = index
        return [np.flatnonzero(bodies == body) for body in np.unique(bodies)]
