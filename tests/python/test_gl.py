"""Presenting and exporting, in a headless context."""

import subprocess

import numpy as np
import pytest
from headless_gl import GL, context, framebuffer, loader, read_pixels
from stages import pond

import wakelab


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def where(request):
    return request.param


@pytest.fixture
def gl():
    with context(), wakelab.GL(loader) as made:
        yield made


def test_presented_pixels_are_the_frame_before_and_after_a_resize(gl, where):
    scene = pond(device=where)
    for size in ((64, 48), (37, 50), (37, 50)):
        scene.set(image_size=size)
        scene.step(0.1)
        image = np.asarray(scene.render())
        framebuffer(*size)
        gl.present(scene, (0, 0, *size))
        np.testing.assert_array_equal(read_pixels(*size), image)
    if where == "cpu":
        assert gl.path == "upload: the device is the CPU"


def test_a_part_of_a_frame_stretches_into_a_multisampled_framebuffer(gl):
    scene = pond()
    image = np.asarray(scene.render()).astype(int)
    samples = framebuffer(138, 96, samples=4)
    gl.present(scene, (10, 0, 128, 96), part=(0.5, 1))
    resolved = framebuffer(138, 96)
    GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, samples)
    GL.glBlitFramebuffer(0, 0, 138, 96, 0, 0, 138, 96, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST)
    GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, resolved)
    drawn = read_pixels(138, 96)
    assert not drawn[:, :74].any()
    assert np.abs(drawn[::2, 74::2] - image[:, 32:]).mean() < 3


def test_the_flow_texture_holds_the_grid_under_its_transform(gl, where):
    flow = wakelab.Flow((45, 30), 9.0, center=(100.3, -7), decay=[0.1, 9], device=where)
    flow.splat((101, -6), (1, 2), 2)
    flow.step(0.1)
    first, texture = gl.export_flow(flow), gl.export_flow(flow, member=1)
    assert texture.name == first.name
    GL.glBindTexture(GL.GL_TEXTURE_2D, texture.name)
    texels = np.empty((30, 45, 2), np.float32)
    GL.glGetTexImage(GL.GL_TEXTURE_2D, 0, GL.GL_RG, GL.GL_FLOAT, texels)
    np.testing.assert_array_equal(texels, flow.velocity[1])
    world = (np.array([26.5 / 45, 19.5 / 30]) - texture.offset) / texture.scale
    np.testing.assert_allclose(flow.sample(world)[1], texels[19, 26], rtol=1e-4)
    assert texels[19, 26].all()


def test_the_caller_s_state_neither_changes_nor_gets_in_the_way(gl, where):
    scene = pond(device=where)
    image = np.asarray(scene.render())
    framebuffer(64, 48)
    switches = [
        GL.GL_BLEND,
        GL.GL_SCISSOR_TEST,
        GL.GL_CULL_FACE,
        GL.GL_RASTERIZER_DISCARD,
        GL.GL_COLOR_LOGIC_OP,
    ]
    for switch in switches:
        GL.glEnable(switch)
    GL.glDisablei(GL.GL_BLEND, 1)
    GL.glBlendFunc(GL.GL_ZERO, GL.GL_ZERO)
    GL.glLogicOp(GL.GL_CLEAR)
    GL.glColorMask(False, True, False, True)
    GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_LINE)
    GL.glViewport(1, 2, 3, 4)
    GL.glBindVertexArray(GL.glGenVertexArrays(1))
    GL.glBindBuffer(GL.GL_PIXEL_UNPACK_BUFFER, GL.glGenBuffers(1))
    GL.glBindTexture(GL.GL_TEXTURE_2D, GL.glGenTextures(1))
    GL.glBindSampler(0, GL.glGenSamplers(1))
    GL.glActiveTexture(GL.GL_TEXTURE3)
    unpack = [GL.GL_UNPACK_ALIGNMENT, GL.GL_UNPACK_ROW_LENGTH, GL.GL_UNPACK_SKIP_ROWS]
    for name in unpack:
        GL.glPixelStorei(name, 8)

    def state():
        names = [
            *switches,
            *unpack,
            GL.GL_COLOR_WRITEMASK,
            GL.GL_POLYGON_MODE,
            GL.GL_VIEWPORT,
            GL.GL_CURRENT_PROGRAM,
        ]
        names += [
            GL.GL_VERTEX_ARRAY_BINDING,
            GL.GL_PIXEL_UNPACK_BUFFER_BINDING,
            GL.GL_ACTIVE_TEXTURE,
        ]
        values = [
            np.ravel(GL.glGetIntegerv(name))[
                0 if name == GL.GL_POLYGON_MODE else slice(None)
            ].tolist()
            for name in names
        ]
        GL.glActiveTexture(GL.GL_TEXTURE0)
        values += [
            int(GL.glGetIntegerv(name))
            for name in (GL.GL_TEXTURE_BINDING_2D, GL.GL_SAMPLER_BINDING)
        ]
        GL.glActiveTexture(GL.GL_TEXTURE3)
        return values, GL.glIsEnabledi(GL.GL_BLEND, 1)

    before = state()
    gl.present(scene, (0, 0, 64, 48))
    gl.export_flow(scene.flow)
    assert GL.glGetError() == GL.GL_NO_ERROR
    assert state() == before
    np.testing.assert_array_equal(read_pixels(64, 48), image)


@pytest.mark.cuda
def test_a_buffer_is_registered_once_for_each_size_and_outlives_a_scene(stand_in, gl):
    framebuffer(64, 48)
    before = stand_in.registrations
    for size in ((64, 48), (64, 48), (32, 32), (32, 32)):
        scene = pond(device="cuda", image_size=size, field_of_view=5)
        scene.draw()
        gl.present(scene, (0, 0, *size))
    assert stand_in.registrations - before == 2
    assert gl.path == "interop: OpenGL and CUDA are both on cuda:0"


@pytest.mark.cuda
@pytest.mark.parametrize(
    ("gl_gpu", "setting", "reason"),
    [
        (-1, "", "not running on a CUDA GPU"),
        (1, "", "on another GPU than cuda:0"),
        (0, "0", "WAKELAB_INTEROP is 0"),
    ],
)
def test_without_interop_the_frame_is_uploaded_and_the_path_says_why(
    stand_in, gl, monkeypatch, gl_gpu, setting, reason
):
    stand_in.gl_gpu = gl_gpu
    monkeypatch.setenv("WAKELAB_INTEROP", setting)
    scene = pond(device="cuda", field_of_view=5)
    image = np.asarray(scene.render())
    framebuffer(64, 48)
    gl.present(scene, (0, 0, 64, 48))
    np.testing.assert_array_equal(read_pixels(64, 48), image)
    assert gl.path.startswith("upload: ")
    assert reason in gl.path


def test_mistakes_are_named(gl):
    scene = pond()
    with pytest.raises(ValueError, match="no image to present"):
        gl.present(scene, (0, 0, 8, 8))
    scene.render("foam")
    with pytest.raises(ValueError, match="no image to present"):
        gl.present(scene, (0, 0, 8, 8))
    gl.close()
    with pytest.raises(ValueError, match="has been closed"):
        gl.export_flow(scene.flow)


def test_no_context_is_an_error():
    with pytest.raises(RuntimeError, match="no OpenGL context is current"):
        wakelab.GL(lambda name: None)


def test_the_library_exports_only_its_own_names_and_does_not_link_to_gl():
    library = wakelab.__file__.replace("__init__.py", "libwakelab.so")
    symbols = subprocess.check_output(
        ["nm", "-D", "--defined-only", "-j", library], text=True
    ).split()
    assert "wake_gl_present" in symbols
    assert [name for name in symbols if not name.startswith("wake_")] == []
    assert "libGL" not in subprocess.check_output(["ldd", library], text=True)
