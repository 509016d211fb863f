"""Several views of one simulation, and what each parameter may affect."""

import copy
import gc
from dataclasses import fields

import numpy as np
import pytest
from stages import everything_in, living_pond, pond

import wakelab
from wakelab.content.waves import SeaState
from wakelab.schema.riders import Riders

MAP = {
    "camera_projection": "orthographic",
    "camera_position": (0, 0, 9),
    "image_size": (21, 17),
    "lighting": "forward",
    "light_count": 0,
}


def test_two_views_draw_one_simulation_as_two_scenes_would(device):
    scene, twin = living_pond(device), living_pond(device, **MAP)
    overhead = wakelab.View(scene, **MAP)
    for each in (scene, twin):
        each.step(0.11)
    ticks, first = scene.flow.ticks, scene.render("linear")
    np.testing.assert_array_equal(overhead.render("linear"), twin.render("linear"))
    assert scene.flow.ticks == ticks
    # Each keeps its own last frame.
    np.testing.assert_array_equal(scene.color_and_depth()[0], first)
    np.testing.assert_array_equal(overhead.color_and_depth()[1], twin.color_and_depth()[1])
    np.testing.assert_array_equal(scene.render("linear"), first)


CHANGES = {
    "step": lambda scene: scene.step(0.05),
    "a step between ticks": lambda scene: scene.flow.step(0.01),
    "time": lambda scene: setattr(scene, "time", 3.0),
    "the flow": lambda scene: setattr(scene.flow, "velocity", np.full((48, 48, 2), 4.0)),
    "the window": lambda scene: setattr(scene.flow, "center", (90, 0)),
    "the scene's waves": lambda scene: scene.set(wave_height=1),
    "a body's waves": lambda scene: scene.set(water=0, wave_offset=0.5),
    "the bake": lambda scene: scene.set(wave_seed=7),
    "a part": lambda scene: scene.add(wakelab.Prop(shape="rock", position=(1, 0, 1))),
    "the lamps": lambda scene: scene.set(light_count=0),
    "the camera": lambda scene: scene.set(camera_position=(1, -4, 3)),
    "settling": lambda scene: scene.settle(),
    "rewinding": lambda scene: scene.rewind(),
}


@pytest.mark.parametrize("change", CHANGES)
def test_objects_that_were_placed_for_one_frame_are_placed_again_after_any_change(change):
    drawn, undrawn = (living_pond(image_size=(64, 48), camera_position=(0, -3, 2)) for _ in "ab")
    for scene in (drawn, undrawn):
        scene.add(wakelab.Lamp(position=(0.5, 0, 0.5), shape="lantern"))
        scene.checkpoint()
        scene.step(0.21)
    before = drawn.render("view_depth")
    for scene in (drawn, undrawn):
        CHANGES[change](scene)
    assert not np.array_equal(drawn.render("view_depth"), before)
    np.testing.assert_array_equal(drawn.render("linear"), undrawn.render("linear"))


def test_objects_follow_writes_to_a_shared_grid():
    drawn, undrawn = (living_pond(image_size=(64, 48), camera_position=(0, -3, 2)) for _ in "ab")
    grids = [np.from_dlpack(scene.flow.buffer()) for scene in (drawn, undrawn)]
    drawn.draw()
    for grid in grids:
        grid[:] = 4
    np.testing.assert_array_equal(drawn.render("linear"), undrawn.render("linear"))


def test_a_view_follows_the_scene_except_where_it_has_its_own_values():
    scene = pond(wakelab.Water(roughness=0.5))
    view = wakelab.View(scene, exposure=2, roughness=0.9)
    scene.set(exposure=3, bloom=1)
    assert (view.get("exposure"), view.get("bloom"), scene.get("exposure")) == (2, 1, 3)
    np.testing.assert_array_equal(view.render("linear"), scene.render("linear"))
    scene.add(wakelab.Prop(shape="rock"))
    np.testing.assert_array_equal(view.render("linear"), scene.render("linear"))
    view.set_camera(*pond(camera_position=(4, 4, 4)).camera())
    assert view.get("camera_position") == pytest.approx((4, 4, 4))
    assert scene.get("camera_position") == (0, -12, 4)


def test_a_view_refuses_what_would_change_the_water_and_stays_as_it_was():
    scene = pond()
    view = wakelab.View(scene, camera_target=(1, 1, 1))
    for name in ("decay", "choppiness", "wind_speed"):
        with pytest.raises(ValueError, match=f"{name} changes the water itself"):
            view.set(exposure=2, **{name: 1})
    assert view.get("exposure") == 1
    scene.set(camera_position=(1, 1, 1))
    with pytest.raises(ValueError, match="camera_target must not be at camera_position"):
        view.render()
    with pytest.raises(TypeError, match="needs a Scene"):
        wakelab.View("lagoon")
    with pytest.raises(TypeError, match="cannot be pickled"):
        copy.copy(view)


def test_a_view_and_its_scene_may_end_in_either_order(device):
    scene = pond(device=device)
    expected = scene.render("linear")
    with wakelab.View(scene) as view:
        view.draw()
    with pytest.raises(ValueError, match="this View has been closed"):
        view.draw()
    view = wakelab.View(scene)
    del scene
    gc.collect()
    np.testing.assert_array_equal(view.render("linear"), expected)
    view.scene.close()
    with pytest.raises(ValueError, match="this Scene has been closed"):
        view.draw()
    assert "closed" in repr(view)
    view.close()


def another_value(row, value):
    if row.type in ("switch", "choice"):
        return next(other for other in row.choices or (False, True) if other != value)
    step = 1 if row.type in ("integer", "size") else 0.37
    return np.where(
        np.add(value, step) <= row.maximum, np.add(value, step), np.subtract(value, step)
    )


def settled_with(affects):
    """The state that stepping leaves, and the surface, after a change to each such parameter."""
    scene = living_pond(crest_foam=5, wave_height=0.5)
    rows = [row for row in wakelab.parameters().values() if row.affects in affects]
    scene.set(**{row.name: another_value(row, scene.get(row.name)) for row in rows})
    scene.settle()
    heights = scene.height_at(np.random.default_rng(0).uniform(-4, 4, (50, 2)))
    # Riders are drawn on the surface, so their state is read once that is as it was.
    scene.set(**living_pond(crest_foam=5, wave_height=0.5).describe().parameters)
    assert any(isinstance(part, Riders) for part in scene.parts)
    return everything_in(scene), heights


def test_no_parameter_affects_more_than_the_table_says():
    state, heights = settled_with(())
    np.testing.assert_array_equal(settled_with(("picture", "surface"))[0], state)
    np.testing.assert_allclose(settled_with(("picture",))[1], heights, atol=1e-4)
    assert np.abs(settled_with(("surface",))[1] - heights).max() > 0.1
    baked = {row.name for row in wakelab.parameters().values() if row.affects == "bake"}
    assert baked == {field.name for field in fields(SeaState)}
