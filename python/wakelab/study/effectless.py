"""Refuses a study whose settings would not do, in one of its scenes, what they seem to."""

from collections.abc import Iterable

from wakelab.schema.description import Description
from wakelab.shaders.shader import KINDS, shaders_among
from wakelab.study.part_keys import PartKey, changes_by_part, is_part_key
from wakelab.study.plan import Plan
from wakelab.study.worker import Method

# The source of waves that each of these parameters shapes.
_ONLY_FOR = dict.fromkeys(
    ["wave_tile", "wave_period", "wave_resolution", "wave_frames"], "flipbook"
)
_ONLY_FOR |= dict.fromkeys(
    ["wave_cascades", "cascade_tile", "cascade_resolution", "whitecap_threshold", "wave_gusts"],
    "spectral",
)


def refuse_effectless_axes(plan: Plan, name: str, scene: Description, method: Method) -> None:
    first = next(plan.points())
    try:
        changes = changes_by_part(scene, first)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None

    def every_body_has(key: str) -> bool:
        return bool(scene.water) and all(
            key in body.overrides or key in changes.get(("water", place), ())
            for place, body in enumerate(scene.water)
        )

    sources = plan.values_of("wave_source") or [scene.parameters.get("wave_source", "flipbook")]
    for swept in plan.names:
        if every_body_has(swept):
            raise ValueError(
                f"every water body of {name} has its own {swept}, so it cannot be swept: "
                f"sweep water.{swept} in its place"
            )
        if swept in _ONLY_FOR and _ONLY_FOR[swept] not in sources:
            raise ValueError(
                f"{swept} would change nothing in {name}, unless its wave_source were "
                f'"{_ONLY_FOR[swept]}"'
            )
        # wind_speed is exempt, because it also drifts textures.
        own_flipbook = scene.flipbook and "spectral" not in sources
        if own_flipbook and swept != "wind_speed" and _needs_bake(plan, swept):
            raise ValueError(f"{name} has its own flipbook, so {swept} would change nothing")

    for key in map(PartKey.parse, filter(is_part_key, plan.names)):
        own = (str(key._replace(place=place)) for place in key.places(scene))
        if key.place is None and all(each in first for each in own):
            raise ValueError(f"every {key.kind} of {name} is also given its own {key.key}")

    # The twins and FLIP change the scene's lighting, which a body with its own does not follow.
    compared = "flip" in method.metrics or (method.timing and method.timing.twins)
    followed = any("lighting" not in body.overrides for body in scene.water)
    if compared and followed and every_body_has("lighting"):
        raise ValueError(
            f"with its own lighting for every water body, {name} cannot be compared with forward "
            "shading: give `lighting` in place of the bodies' keys"
        )


def _needs_bake(plan: Plan, name: str) -> bool:
    row = plan.table[name].parameter
    return row is not None and row.needs_bake


def refuse_stray_parameters(plan: Plan, scenes: Iterable[Description]) -> None:
    """Refuses the parameters of a shader that no point gives to the scene as a whole."""
    table = plan.table
    given = [table.resolved(piece) for piece in plan.pieces]
    kinds = {kind for piece in given for kind in KINDS if kind in piece}
    chosen = [piece.get(kind) for piece in given for kind in KINDS]
    chosen += [
        scene.parameters.get(kind) for scene in scenes for kind in KINDS if kind not in kinds
    ]
    used = {name for shader in shaders_among(chosen) for name in shader.parameters}
    for name in {*plan.constants, *plan.names} & table.declared.keys() - used:
        shader = table.declared[name][0].group
        raise ValueError(
            f"{name} would change nothing, since no point gives {shader} to the scene as a whole; "
            f"for a body's own shader, write water.0.{name}"
        )
