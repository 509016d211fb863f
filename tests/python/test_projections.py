"""Orthographic and off-center cameras."""

import numpy as np
import pytest
from stages import flat_backdrop, from_above, pond

import wakelab

ORTHOGRAPHIC = {"camera_projection": "orthographic", "orthographic_height": 8}
PROJECTIONS = [{}, ORTHOGRAPHIC]


def cove(device="cpu", **settings):
    """With lamps, a shore, and things that stand out of the water and are reflected in it."""
    return pond(
        wakelab.Water(),
        wakelab.Terrain(heightmap=np.eye(3)[::-1], size=(14, 14), base=-1, height_scale=1.4),
        wakelab.Prop(shape="rock", position=(-1, 2, 0.3)),
        wakelab.Lanterns(count=6, size=(8, 8), range=4),
        device=device,
        **{"camera_position": (0, -12, 5), "scenery_reflection": 1, "cloud_cover": 0} | settings,
    )


def world_points(scene, depth):
    """What each pixel sees, by the matrices alone."""
    view, projection = scene.camera()
    rows, columns = np.indices(depth.shape) + 0.5
    w = projection[3, 3] - projection[3, 2] * depth
    across = (2 * columns / depth.shape[1] - 1) * w, (1 - 2 * rows / depth.shape[0]) * w
    x, y = (
        (clip + projection[i, 2] * depth - projection[i, 3]) / projection[i, i]
        for i, clip in enumerate(across)
    )
    return (np.dstack([x, y, -depth, np.ones_like(x)]) @ np.linalg.inv(view).T)[..., :3]


@pytest.mark.parametrize("projection", PROJECTIONS, ids=["perspective", "orthographic"])
def test_the_matrices_put_each_pixel_on_the_water_that_it_shows(device, projection):
    water = wakelab.Water(level=1, center=(1.5, 0), size=(3, 4))
    camera = {"camera_position": (0, -6, 7), "camera_roll": 25, "lens_shift": (0.2, 0.1)}
    scene = pond(water, device=device, wave_height=0, **camera | projection)
    wet = scene.render("water") > 0
    points = world_points(scene, scene.render("view_depth"))[wet]
    np.testing.assert_allclose(points[:, 2], 1, atol=2e-3)
    np.testing.assert_allclose(scene.render("elevation")[wet], 1, atol=2e-3)
    np.testing.assert_allclose([points.min(0)[:2], points.max(0)[:2]], [(0, -2), (3, 2)], atol=0.1)


@pytest.mark.parametrize("lighting", ["sparkle", "forward"])
@pytest.mark.parametrize("projection", PROJECTIONS, ids=["perspective", "orthographic"])
def test_a_shifted_lens_shows_part_of_a_wider_picture(device, projection, lighting):
    # What is off the screen is neither reflected nor seen through the water. An orthographic mesh
    # is finer in a smaller picture, so there the water is flat.
    plain = {"scenery_reflection": 0, "refraction": 0, "wave_height": 0 if projection else 0.15}
    scene = cove(device, image_size=(64, 48), lighting=lighting, **plain | projection)
    whole = scene.render("linear")
    half = np.degrees(2 * np.arctan(np.tan(np.radians(22.5)) / 2))
    scene.set(image_size=(32, 24), field_of_view=half, orthographic_height=4)
    for shift, part in {(0.5, -0.5): whole[24:, 32:], (-0.25, 0.25): whole[6:30, 8:40]}.items():
        scene.set(lens_shift=shift)
        assert part.std() > 0.05
        assert np.isclose(scene.render("linear"), part, 0.02, 0.005).mean() > 0.98


@pytest.mark.parametrize("lighting", ["sparkle", "forward"])
def test_an_orthographic_picture_is_the_limit_of_a_long_lens(device, lighting):
    distance = 4 / np.tan(np.radians(0.5))
    position = np.multiply((0, -0.8, 0.6), distance)
    still = {"wave_height": 0, "haze": 0, "sparkle_intensity": 0, "scenery_reflection": 0}
    scene = cove(device, camera_position=position, field_of_view=1, lighting=lighting, **still)
    expected = scene.render("linear")
    scene.set(**ORTHOGRAPHIC)
    assert np.isclose(scene.render("linear"), expected, 0.1, 0.02).mean() > 0.95
    scene.set(light_count=0)
    assert np.isclose(scene.render("linear"), expected, 0.1, 0.02).mean() < 0.85


def test_an_orthographic_map_from_far_above_keeps_the_waves(device):
    scene = cove(device, image_size=(32, 32), light_count=0, **ORTHOGRAPHIC | from_above(900))
    scene.set(wave_height=0.3, mesh_detail=8)
    depth = scene.render("view_depth")
    points = world_points(scene, depth)[..., :2]
    np.testing.assert_allclose(points[0, 0], (-3.875, 3.875), atol=1e-6)
    top = scene.height_at(points)
    clear_of_the_rock = np.linalg.norm(points - (-1, 2), axis=-1) > 1.6
    wet = clear_of_the_rock & (scene.render("water") > 0)
    assert wet.sum() > 100
    assert np.abs(900 - depth - top)[wet].mean() < 0.15 * top[wet].std()


@pytest.mark.parametrize("projection", PROJECTIONS, ids=["perspective", "orthographic"])
def test_a_reflection_lies_where_a_mirror_would_put_it(device, projection, box_file):
    post = wakelab.Prop(shape=box_file, position=(1, 0, 1.5), scale=1.5, color=(1, 0, 0))
    flat = {"wave_height": 0, "normal_strength": 0, "metallic": 1, "deep_color": (1, 1, 1)}
    camera = {"camera_position": (0, -12, 3), "lens_shift": (0.15, -0.05), "sun_azimuth": -90}
    scene = pond(wakelab.Water(), post, device=device, **flat | camera | projection)
    sky = scene.render("linear")
    scene.set(scenery_reflection=1)
    rows, columns = np.nonzero((sky - scene.render("linear"))[..., 2] > 0.2)
    view, projected = scene.camera()
    x, y, _, w = projected @ view @ (1, -0.75, -2.25, 1)
    assert len(rows) > 30
    # This is the middle of the top edge of its front, which is lowest in the mirror.
    edge = np.mean(columns[rows == rows.max()]) + 0.5, rows.max() + 1
    np.testing.assert_allclose(edge, (32 + 32 * x / w, 24 - 24 * y / w), atol=1)


def test_an_orthographic_camera_clips_at_its_plane_and_orders_close_surfaces(device, box_file):
    boxes = [
        wakelab.Prop(shape=box_file, position=(0, 0, -2000 + lift), scale=4000, color=color)
        for lift, color in ((0.01, (1, 0, 0)), (0, (0, 0, 1)))
    ]
    scene = pond(*boxes, device=device, haze=0, **ORTHOGRAPHIC | from_above(50))
    red, _, blue = np.moveaxis(scene.render("linear"), -1, 0)
    assert (red > 10 * blue).all()
    scene = pond(device=device, wave_height=0, camera_position=(0, -2, 2), **ORTHOGRAPHIC)
    wet = scene.render("water", backdrop=flat_backdrop(scene)) > 0
    # The water crosses the camera's plane 2.83 m below the middle, which is 17 pixels.
    assert wet[:41].all()
    assert not wet[41:].any()


@pytest.mark.parametrize("projection", PROJECTIONS, ids=["perspective", "orthographic"])
def test_the_camera_comes_back_from_its_matrices(projection):
    first = cove(lens_shift=(0.3, -0.002), camera_roll=10, field_of_view=30, **projection)
    second = cove(camera_position=(5, 5, 5), **({} if projection else ORTHOGRAPHIC))
    second.set_camera(*map(np.float32, first.camera(0.5, 100)))
    assert second.get("camera_projection") == first.get("camera_projection")
    assert second.get("lens_shift") == pytest.approx((0.3, -0.002))
    assert np.isclose(first.render("linear"), second.render("linear"), atol=0.01).mean() > 0.99


def test_an_orthographic_projection_takes_its_depths_to_the_ends_of_gl_s_range():
    for far, reach in ((200, 200), (np.inf, 16385)):
        projection = pond(**ORTHOGRAPHIC).camera(1, far).projection
        np.testing.assert_allclose(projection[2] @ [[0, 0], [0, 0], [-1, -reach], [1, 1]], (-1, 1))
