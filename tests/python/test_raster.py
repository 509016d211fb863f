"""The rasterizer, against rays cast in float64."""

import numpy as np
import pytest
import trimesh
from reference.surface import Camera, settings_of
from stages import SMALL, from_above, pixels, pond

import wakelab
from wakelab.formats.scene_file import built_in_scenes


def with_triangles(path, corners, **settings):
    trimesh.Trimesh(
        corners.reshape(-1, 3), np.arange(corners.size // 3).reshape(-1, 3), process=False
    ).export(path)
    return pond(wakelab.Prop(shape=path, up="z", position=(0, 0, 0)), **settings)


def cast(camera, corners):
    nearest = np.full(camera.rays.shape[:2], 1e6)
    for a, b, c in corners - camera.eye:
        weights = camera.rays @ np.linalg.inv([a, b, c])
        depth = 1 / weights.sum(-1)
        nearest = np.where(
            (weights >= 0).all(-1) & (depth > 0.05), np.minimum(nearest, depth), nearest
        )
    return nearest


@pytest.mark.parametrize(
    ("count", "spread", "size"),
    [(400, 4, 0.3), (40, 10, 12), (30, 3000, 3000), (1500, 3, 8)],
    ids=["small", "through the near plane", "past the guard band", "more than the queue holds"],
)
def test_depth_is_that_of_the_nearest_triangle(device, tmp_path, count, spread, size):
    rng = np.random.default_rng(count)
    corners = rng.normal(0, spread, (count, 1, 3)) + rng.normal(0, size, (count, 3, 3))
    corners = corners.astype(np.float32).astype(float)
    scene = with_triangles(tmp_path / "soup.glb", corners, device=device, image_size=(83, 67))
    expected, depth = cast(Camera(settings_of(scene)), corners), scene.render("view_depth")
    assert (expected < 1e6).mean() > 0.1
    # A pixel within the snapping distance of an edge may go either way.
    assert (np.abs(depth / expected - 1) < 2e-3).mean() > 0.995


def test_shared_edges_through_pixel_centers_leave_no_gap(device, tmp_path):
    axis = (np.arange(-12, 13) * 3 + 0.5) / 24
    grid = np.stack([*np.meshgrid(axis, axis), np.zeros((25, 25))], -1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    corners = np.stack([a, b, c, a, d, c], 2)
    scene = with_triangles(
        tmp_path / "grid.glb", corners, device=device, field_of_view=90, **from_above(1)
    )
    np.testing.assert_allclose(scene.render("view_depth"), 1, rtol=1e-5)


@pytest.mark.parametrize("name", built_in_scenes())
def test_thread_count_changes_no_pixel(name):
    images = {
        pixels(wakelab.Scene(name, device="cpu", threads=n, image_size=(333, 187))).tobytes()
        for n in (1, 3)
    }
    assert len(images) == 1


@pytest.mark.parametrize("name", built_in_scenes())
def test_back_ends_draw_the_same_picture(device, name, monkeypatch):
    settings = SMALL | {"image_size": (96, 64)}
    scene = wakelab.Scene(name, device=device, **settings)
    monkeypatch.delenv("WAKELAB_ISA", raising=False)
    difference = np.abs(pixels(scene) - pixels(wakelab.Scene(name, device="cpu", **settings)))
    assert difference.mean() < 0.25
    assert (difference > 4).mean() < 0.005


def test_back_ends_smooth_the_same_pixels_alike(device, monkeypatch):
    """With few shades, many steps in brightness are equal, and a tie must fall the same way."""
    shades = np.random.default_rng(1).integers(1, 6, (24, 32, 1)).repeat(2, 0).repeat(2, 1)
    backdrop = (shades.repeat(3, 2) / 6) ** 2, np.ones((48, 64))
    ours = pixels(pond(device=device, bloom=0), backdrop=backdrop)
    monkeypatch.delenv("WAKELAB_ISA", raising=False)
    assert np.abs(ours - pixels(pond(bloom=0), backdrop=backdrop)).max() <= 1


@pytest.mark.parametrize("size", [(1, 1), (17, 1), (1, 33), (65, 65)])
def test_any_size_of_picture_can_be_drawn(device, size):
    scene = pond(wakelab.Water(), wakelab.Lamp(position=(0, 0, 2), shape="lantern"), device=device)
    scene.set(image_size=size, lighting="forward")
    image = pixels(scene)
    assert image.shape == (size[1], size[0], 3)
    assert image.any(-1).all()
    assert np.isfinite(scene.render("linear")).all()
