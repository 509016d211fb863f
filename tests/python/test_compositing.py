"""The camera as matrices, and color and depth going in and out of one render."""

import ctypes

import numpy as np
import pytest
from headless_gl import GL, context, loader, read_pixels
from OpenGL.GL.ARB.clip_control import GL_LOWER_LEFT, GL_ZERO_TO_ONE, glClipControl
from scipy.spatial.transform import Rotation
from stages import from_above, pixels, pond

import wakelab

WIDTH, HEIGHT = 37, 30
VIEW = {"image_size": (WIDTH, HEIGHT), "camera_position": (0, -3, 6), "field_of_view": 30}
NEAR, FAR = 0.5, 200


def world_points(scene, depth):
    """What each pixel sees, by the matrices alone."""
    view, projection = scene.camera()
    rows, columns = np.indices(depth.shape) + 0.5
    x = (2 * columns / depth.shape[1] - 1) * depth / projection[0, 0]
    y = (1 - 2 * rows / depth.shape[0]) * depth / projection[1, 1]
    return (np.dstack([x, y, -depth, np.ones_like(x)]) @ np.linalg.inv(view).T)[..., :3]


@pytest.mark.parametrize("roll", [0, 35, -170])
def test_the_matrices_put_each_pixel_on_the_water_that_it_shows(roll):
    scene = pond(wakelab.Water(level=1, center=(0.5, 0), size=(1, 2)), wave_height=0, **VIEW)
    scene.set(camera_roll=roll)
    wet = scene.render("water") > 0
    points = world_points(scene, scene.render("view_depth"))
    np.testing.assert_allclose(points[wet][:, 2], 1, atol=5e-3)
    outside = np.abs(points[wet][:, :2] - (0.5, 0)) - (0.5, 1)
    assert -0.1 < outside[:, 0].max() < 0.005
    assert wet.sum() > 100


def test_leaning_right_lifts_the_right_of_the_horizon():
    wet = pond(camera_position=(0, -9, 1), camera_target=(0, 0, 1), camera_roll=20).render("water")
    assert wet[:, -1].sum() - wet[:, 0].sum() == pytest.approx(63 * np.tan(np.radians(20)), abs=1.5)


def test_the_projection_takes_its_depths_to_the_ends_of_gl_s_range():
    for far in (FAR, np.inf):
        clip = pond().camera(NEAR, far).projection @ [
            [0, 0],
            [0, 0],
            [-NEAR, -min(far, 1e12)],
            [1, 1],
        ]
        np.testing.assert_allclose(clip[2] / clip[3], (-1, 1), atol=1e-9)
    with pytest.raises(ValueError, match="far_depth must be more than near_depth"):
        pond().camera(2, 1)


def test_any_renderer_s_camera_comes_back_as_it_was_set():
    scene, rng = pond(), np.random.default_rng(0)
    turns = [
        *Rotation.random(20, rng),
        *Rotation.from_euler("zx", [(1, 0), (2, np.pi), (3, 1e-12)]),
    ]
    for turn in turns:
        view, focal = np.eye(4), rng.uniform(0.5, 9)
        view[:3, :3], view[:3, 3] = turn.as_matrix(), rng.normal(size=3) * 1000
        reversed_z = [[focal * 48 / 64, 0, 0, 0], [0, focal, 0, 0], [0, 0, 0, 0.1], [0, 0, -1, 0]]
        scene.set_camera(np.float32(view), np.float32(reversed_z))
        np.testing.assert_allclose(scene.camera().view[:, :3], view[:, :3], atol=1e-6)
        np.testing.assert_allclose(scene.camera().view[:, 3], view[:, 3], atol=1e-3)
        np.testing.assert_allclose(scene.camera().projection[:2], reversed_z[:2], atol=1e-6)


def test_a_camera_that_is_set_from_another_s_matrices_draws_its_picture():
    first, second = pond(**VIEW, camera_roll=-25), pond(image_size=(WIDTH, HEIGHT))
    second.set_camera(*first.camera())
    assert np.abs(pixels(first) - pixels(second)).max() <= 1


@pytest.mark.parametrize(
    ("matrix", "where", "change", "message"),
    [
        (0, np.s_[:3, :3], lambda part: part * 1.01, "not scale or shear"),
        (0, np.s_[0], np.negative, "must not mirror"),
        (0, np.s_[:], np.transpose, "is it transposed"),
        (0, np.s_[0, 3], lambda _: np.nan, "camera_position"),
        (1, np.s_[3], lambda _: (0, 0, 1, 0), "last row must be 0 0 -1 0"),
        (1, np.s_[0, 1], lambda _: 0.1, "must have no skew"),
        (1, np.s_[0, 3], lambda _: 0.1, "must have no skew"),
        (1, np.s_[0, 2], lambda _: 300, "lens_shift must be from"),
        (1, np.s_[1], np.negative, r"\+y up"),
        (
            1,
            np.s_[0],
            lambda row: row * 0.75,
            "1.778 times as wide as high, and image_size is 64 x 48",
        ),
        (1, np.s_[:2], lambda rows: rows * 100, "field_of_view must be from 1"),
    ],
)
def test_a_camera_that_cannot_be_drawn_is_refused(matrix, where, change, message):
    scene = pond()
    before, camera = scene.camera(), scene.camera()
    camera[matrix][where] = change(camera[matrix][where].copy())
    with pytest.raises(ValueError, match=message):
        scene.set_camera(*camera)
    np.testing.assert_array_equal(scene.camera(), before)


def test_one_render_gives_the_image_the_linear_color_and_the_depth(device):
    layers = wakelab.Water(size=(2, 9)), wakelab.Water(level=0.6, size=(9, 1))
    scene = pond(*layers, wakelab.Prop(shape="rock", scale=0.5), device=device, **VIEW)
    linear, view_depth = scene.render("linear"), scene.render("view_depth")
    with pytest.raises(ValueError, match="render the image or the linear channel first"):
        scene.color_and_depth()
    scene.draw()
    for _ in range(2):
        color, depth = scene.color_and_depth()
        np.testing.assert_array_equal(color, linear)
        np.testing.assert_allclose(depth, view_depth, rtol=1e-6)
    assert depth.max() == 1e6 > 7 > depth.min()
    if device == "cpu":
        np.testing.assert_array_equal(np.asarray(scene.color_and_depth_buffer())[..., 3], depth)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def scene(request):
    return pond(device=request.param, **VIEW)


@pytest.fixture
def gl():
    with context(), wakelab.GL(loader) as made:
        yield made


def texture(texels, internal):
    """From rows with the top first. Its default filter wants mip levels that it does not have."""
    name, layout = GL.glGenTextures(1), GL.GL_RGB if texels.ndim == 3 else GL.GL_DEPTH_COMPONENT
    GL.glBindTexture(GL.GL_TEXTURE_2D, name)
    rows = np.ascontiguousarray(texels[::-1], np.float32)
    GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, internal, *rows.shape[1::-1], 0, layout, GL.GL_FLOAT, rows)
    GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_COMPARE_MODE, GL.GL_COMPARE_REF_TO_TEXTURE)
    return name


def bed():
    """Noise on a slope that comes out of the water, with a strip of sky."""
    color = np.random.default_rng(0).random((HEIGHT, WIDTH, 3), np.float32)
    depth = np.linspace(5, 9, WIDTH) + np.linspace(1, 0, HEIGHT)[:, None]
    depth[:4] = np.inf
    return color, depth


def convention(scene, name):
    """A projection, whether it is zero to one, and what it stores for a view depth."""
    if name == "orthographic":
        scene.set(camera_projection=name, orthographic_height=3.6, lens_shift=(0.1, 0))
        projection = scene.camera(NEAR, 20).projection
        return projection, False, lambda depth: np.minimum((depth - NEAR) / (20 - NEAR), 1)
    projection = scene.camera(NEAR, FAR).projection
    if name == "usual":
        return (
            projection,
            False,
            lambda depth: np.minimum(FAR * (1 - NEAR / depth) / (FAR - NEAR), 1),
        )
    projection[2] = (0, 0, 0, NEAR)
    glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE)
    return projection, True, lambda depth: np.where(depth < 1e6, NEAR / depth, 0)


def bind_target(internal):
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, GL.glGenFramebuffers(1))
    color = texture(np.zeros((HEIGHT, WIDTH, 3)), internal)
    depth = texture(np.full((HEIGHT, WIDTH), 0.5), GL.GL_DEPTH_COMPONENT32F)
    for place, name in ((GL.GL_COLOR_ATTACHMENT0, color), (GL.GL_DEPTH_ATTACHMENT, depth)):
        GL.glFramebufferTexture2D(GL.GL_FRAMEBUFFER, place, GL.GL_TEXTURE_2D, name, 0)


def read_floats(layout, *components):
    floats = np.empty((HEIGHT, WIDTH, *components), np.float32)
    GL.glReadPixels(0, 0, WIDTH, HEIGHT, layout, GL.GL_FLOAT, floats.data)
    return floats[::-1]


@pytest.mark.parametrize(("name", "times"), [("usual", 1), ("reversed", 3), ("orthographic", 1)])
def test_gl_textures_make_the_backdrop_that_arrays_do(gl, scene, name, times):
    color, depth = bed()
    projection, zero_to_one, stored = convention(scene, name)
    scene.draw(backdrop=(color, depth))
    expected = scene.color_and_depth()
    color, stored = (rows.repeat(times, 0).repeat(times, 1) for rows in (color, stored(depth)))
    textures = texture(color, GL.GL_RGBA32F), texture(stored, GL.GL_DEPTH_COMPONENT32F)
    gl.draw(scene, *textures, projection, zero_to_one=zero_to_one)
    assert gl.path.startswith("upload" if scene.device.name == "cpu" else "interop")
    color, depth = scene.color_and_depth()
    np.testing.assert_allclose(depth, expected[1], rtol=1e-5)
    assert np.abs(color - expected[0]).mean() < 1e-4
    assert 0.2 < (depth < bed()[1] - 0.01).mean() < 0.8


def test_an_srgb_texture_is_decoded_and_bad_colors_are_black(gl):
    scene = pond(**VIEW)
    near = texture(np.zeros((1, 1)), GL.GL_DEPTH_COMPONENT24)
    for given, internal, seen in [
        ((0, 188 / 255, 1), GL.GL_SRGB8_ALPHA8, (0, 0.503, 1)),
        ((np.nan, -1, np.inf), GL.GL_RGBA32F, (0, 0, 1e9)),
    ]:
        gl.draw(scene, texture(np.array([[given]]), internal), near, scene.camera(NEAR).projection)
        np.testing.assert_allclose(np.dstack(scene.color_and_depth())[7, 9], (*seen, NEAR), 5e-3)


@pytest.mark.parametrize("name", ["usual", "reversed", "orthographic"])
def test_compositing_writes_the_frame_s_color_and_depth(gl, scene, name):
    scene.parts = [wakelab.Water(size=(2, 2))]
    projection, zero_to_one, stored = convention(scene, name)
    image, (color, depth) = np.asarray(scene.render()), scene.color_and_depth()
    assert 0.1 < (depth < FAR).mean() < 0.9
    bind_target(GL.GL_RGBA8)
    gl.present(scene, (0, 0, WIDTH, HEIGHT))
    assert (read_floats(GL.GL_DEPTH_COMPONENT) == 0.5).all()
    for internal in (GL.GL_RGBA8, GL.GL_RGBA32F):
        bind_target(internal)
        linear = internal == GL.GL_RGBA32F
        gl.composite(
            scene, (0, 0, WIDTH, HEIGHT), projection, zero_to_one=zero_to_one, linear=linear
        )
        np.testing.assert_allclose(read_floats(GL.GL_DEPTH_COMPONENT), stored(depth), atol=3e-7)
        if linear:
            np.testing.assert_allclose(read_floats(GL.GL_RGB, 3), color, atol=1e-4)
        else:
            np.testing.assert_array_equal(read_pixels(WIDTH, HEIGHT), image)


def test_the_caller_s_state_neither_changes_nor_gets_in_the_way(gl):
    scene = pond(**VIEW)
    projection, _, stored = convention(scene, "usual")
    color, depth = bed()
    textures = texture(color, GL.GL_RGBA32F), texture(stored(depth), GL.GL_DEPTH_COMPONENT32F)
    gl.draw(scene, *textures, projection)
    expected = scene.color_and_depth()
    bind_target(GL.GL_RGBA32F)
    GL.glDepthMask(False)
    GL.glDepthFunc(GL.GL_NEVER)
    GL.glEnable(GL.GL_SCISSOR_TEST)
    GL.glScissor(0, 0, 1, 1)
    GL.glActiveTexture(GL.GL_TEXTURE1)
    GL.glBindTexture(GL.GL_TEXTURE_2D, GL.glGenTextures(1))
    GL.glBindSampler(1, GL.glGenSamplers(1))
    GL.glBindBuffer(GL.GL_PIXEL_PACK_BUFFER, GL.glGenBuffers(1))
    GL.glPixelStorei(GL.GL_PACK_SKIP_ROWS, 2)
    names = (
        "DEPTH_WRITEMASK DEPTH_FUNC DEPTH_TEST TEXTURE_BINDING_2D SAMPLER_BINDING PACK_SKIP_ROWS"
    )
    names += " PIXEL_PACK_BUFFER_BINDING DRAW_FRAMEBUFFER_BINDING ACTIVE_TEXTURE FRAMEBUFFER_SRGB"

    def state():
        return [int(GL.glGetIntegerv(getattr(GL, f"GL_{name}"))) for name in names.split()]

    before = state()
    gl.draw(scene, *textures, projection, linear=True)
    gl.composite(scene, (0, 0, WIDTH, HEIGHT), projection, linear=True)
    assert (GL.glGetError(), state()) == (GL.GL_NO_ERROR, before)
    GL.glBindBuffer(GL.GL_PIXEL_PACK_BUFFER, 0)
    GL.glPixelStorei(GL.GL_PACK_SKIP_ROWS, 0)
    np.testing.assert_allclose(read_floats(GL.GL_RGB, 3), expected[0], atol=1e-4)
    np.testing.assert_allclose(read_floats(GL.GL_DEPTH_COMPONENT), stored(expected[1]), atol=3e-7)


def test_mistakes_in_gl_are_named(gl):
    scene = pond(**from_above(5))
    projection = scene.camera().projection
    color = texture(np.zeros((1, 1, 3)), GL.GL_RGBA8)
    depth = texture(np.zeros((1, 1)), GL.GL_DEPTH_COMPONENT24)
    multisampled, oblique = GL.glGenTextures(1), projection.copy()
    GL.glBindTexture(GL.GL_TEXTURE_2D_MULTISAMPLE, multisampled)
    oblique[2, 1] = 0.3
    for arguments, message in [
        ((0, depth, projection), "color_texture must name a GL_TEXTURE_2D"),
        ((color, multisampled, projection), "depth_texture must name a GL_TEXTURE_2D"),
        ((depth, color, projection), "color_texture is a depth texture"),
        ((color, depth, np.ones((4, 4))), "last row must be"),
        ((color, depth, oblique), "oblique near plane"),
        ((color, depth, np.eye(3)), r"must have the shape \(4, 4\)"),
    ]:
        with pytest.raises(ValueError, match=message):
            gl.draw(scene, *arguments)
    assert GL.glGetError() == GL.GL_NO_ERROR
    with pytest.raises(ValueError, match="no color and depth"):
        gl.composite(scene, (0, 0, 8, 8), projection)


@pytest.mark.cuda
def test_without_interop_the_backdrop_goes_through_the_host(stand_in, gl):
    stand_in.gl_gpu = -1
    scene = pond(device="cuda", **VIEW)
    near = texture(np.zeros((1, 1)), GL.GL_DEPTH_COMPONENT24)
    gl.draw(scene, texture(bed()[0], GL.GL_RGBA32F), near, scene.camera().projection)
    assert gl.path.startswith("upload")
    np.testing.assert_array_equal(scene.color_and_depth()[0], bed()[0])


@pytest.mark.cuda
def test_work_goes_on_a_stream_that_is_given_by_the_protocol(stand_in):
    library = ctypes.CDLL("libwakelab.so")
    library.stand_in_stream_create.restype = ctypes.c_void_p
    address = ctypes.c_void_p(library.stand_in_stream_create())

    class Stream:
        def __cuda_stream__(self):
            return 0, address.value

    flow = wakelab.Flow(16, device="cuda", stream=Stream())
    flow.synchronize()
    flow.step(1 / 60)
    assert library.stand_in_stream_length(address) > 0
    scene = pond(device="cuda", stream=address.value, **VIEW)
    np.testing.assert_array_equal(pixels(scene), pixels(pond(device="cuda", **VIEW)))
    assert library.stand_in_stream_length(address) == 0
    library.stand_in_stream_destroy(address)


def test_a_stream_needs_its_gpu_to_be_named():
    with pytest.raises(ValueError, match="with a stream, device must name its GPU"):
        wakelab.Flow(16, stream=0)
    with pytest.raises(ValueError, match="stream must have __cuda_stream__"):
        pond(device="cuda", stream="default")
