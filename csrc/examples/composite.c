// Draws a pack's water over this program's own blocks, and then posts that the water partly hides.
//
//     wakelab export cove.toml --pack
//     composite cove.wakepack [PICTURE.ppm]
#include "window.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LAND, RAFT, POSTS }; // The kinds of blocks that are drawn.

// clang-format off
static const char *const VERTEX_SHADER = GLSL(
    uniform mat4 view, projection;
    uniform int kind;
    uniform vec4 raft; // x, y, z and the heading.
    out vec3 world;
    flat out vec4 paint; // The color, and the z of the block's top.

    float hill(vec2 at, vec2 center, float radius) {
        return exp(-dot(at - center, at - center) / (radius * radius));
    }

    void main() {
        int face = gl_VertexID / 6, corner = gl_VertexID % 3 + gl_VertexID / 3 % 2;
        vec3 unit = vec3(corner & 1, corner >> 1, face & 1);
        unit = (face < 2 ? unit : face < 4 ? unit.yzx : unit.zxy) - vec3(0.5, 0.5, 1);
        float index = float(gl_InstanceID), luck = fract(sin(index * 12.9898) * 4375.85);
        if (kind == 0) {
            vec2 at = vec2(gl_InstanceID % 64, gl_InstanceID / 64) - vec2(32, 22);
            float top = -8.0 + 6.0 * min(1.3 * hill(at, vec2(-3, 9), 24.0), 1.0) + 0.3 * luck +
                        6.5 * hill(at, vec2(-11, 9), 6.5) + 3.2 * hill(at, vec2(-1, 16), 6.0) +
                        4.2 * hill(at, vec2(12, 6), 4.0) + 1.9 * hill(at, vec2(-11, -3), 5.0);
            top = 0.4 * floor(top / 0.4) + 0.25;
            world = vec3(at, top) + unit * vec3(1, 1, 6);
            paint = vec4(top > 0.9 ? vec3(0.16, 0.4, 0.05) : vec3(0.95, 0.72, 0.36), top);
        } else if (kind == 1) {
            vec3 plank = vec3(0, 0.3 * index - 0.6, 0.17) + unit * vec3(2 + 0.3 * luck, 0.25, 0.3);
            mat2 turn = mat2(cos(raft.w), sin(raft.w), -sin(raft.w), cos(raft.w));
            world = raft.xyz + vec3(turn * plank.xy, plank.z);
            paint = vec4(0.62, 0.27, 0.08, raft.z + 0.17);
        } else {
            world = vec3(4.0 + 1.3 * index, -6.0 + 1.2 * index, 1.5) + unit * vec3(0.25, 0.25, 5);
            paint = vec4(0.9, 0.04, 0.02, 1.5);
        }
        paint.rgb *= mix(vec3(1), vec3(0.05, 0.45, 0.6), smoothstep(0.0, 3.5, -paint.w));
        paint.rgb *= 0.88 + 0.24 * luck;
        gl_Position = projection * view * vec4(world, 1);
    });

static const char *const FRAGMENT_SHADER = GLSL(
    uniform int kind;
    in vec3 world;
    flat in vec4 paint;
    out vec3 color;

    void main() {
        vec3 normal = normalize(cross(dFdx(world), dFdy(world)));
        float below = paint.w - world.z;
        color = paint.rgb;
        if (kind == 0 && paint.w > 0.9 && below > 0.12)
            color = vec3(0.42, 0.24, 0.11);
        if (kind == 2 && fract(1.4 * below + 0.1) > 0.55)
            color = vec3(0.9);
        color *= vec3(0.3, 0.38, 0.5) * (1.0 - 0.6 * min(below, 0.6)) +
                 vec3(1, 0.92, 0.75) * max(dot(normal, vec3(0.62, -0.3, 0.72)), 0.0);
        if (kind == 2)
            color = pow(color, vec3(1.0 / 2.2)); // Posts skip tone mapping, so encode gamma here.
    });
// clang-format on

static void set_matrix(GLuint program, const char *name, const double matrix[16]) {
    float narrow[16];
    for (int i = 0; i < 16; i++)
        narrow[i] = (float)matrix[i];
    glUniformMatrix4fv(glGetUniformLocation(program, name), 1, GL_FALSE, narrow);
}

static void draw_blocks(GLuint program, int kind, int count) {
    glUniform1i(glGetUniformLocation(program, "kind"), kind);
    glDrawArraysInstanced(GL_TRIANGLES, 0, 36, count);
}

static GLuint attach_texture(const window *window, GLenum attachment, GLint format, GLenum layout) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, format, window->width, window->height, 0, layout, GL_FLOAT,
                 NULL);
    glFramebufferTexture2D(GL_FRAMEBUFFER, attachment, GL_TEXTURE_2D, texture, 0);
    return texture;
}

// This program draws the raft itself, at the pack's first mover and at the height of the waves.
static void place_raft(GLuint program, wake_scene *scene) {
    double pose[3];
    float height = 0;
    check(wake_scene_mover_pose(scene, 0, pose));
    check(wake_scene_height_at(scene, 0, pose, 1, &height));
    glUniform4f(glGetUniformLocation(program, "raft"), (float)pose[0], (float)pose[1], height,
                (float)(pose[2] * acos(-1) / 180));
}

int main(int count, char **arguments) {
    if (count < 2) {
        fputs("usage: composite PACK [PICTURE.ppm]\n", stderr);
        return 2;
    }
    window window = open_window("Water over your geometry", count > 2 ? arguments[2] : NULL);
    const GLuint program = make_program(VERTEX_SHADER, FRAGMENT_SHADER);
    glUseProgram(program);
    glEnable(GL_DEPTH_TEST);
    glClearColor(0.42f, 0.72f, 1.1f, 1);

    wake_load_desc load = wake_load_defaults();
    load.settings = &(wake_setting){.name = "image_size", .value = {window.width, window.height}};
    load.setting_count = 1;
    wake_scene *scene = NULL;
    wake_gl *gl = NULL;
    wake_camera camera;
    check(wake_scene_load(arguments[1], &load, &scene));
    check(wake_gl_create(glfwGetProcAddress, &gl));
    check(wake_scene_camera(scene, 0.5, 500, &camera));
    set_matrix(program, "view", camera.view);
    set_matrix(program, "projection", camera.projection);

    GLuint offscreen = 0;
    glGenFramebuffers(1, &offscreen);
    glBindFramebuffer(GL_FRAMEBUFFER, offscreen);
    wake_gl_backdrop backdrop = {
        .color_texture = attach_texture(&window, GL_COLOR_ATTACHMENT0, GL_RGBA16F, GL_RGBA),
        .depth_texture =
            attach_texture(&window, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT)};
    memcpy(backdrop.depth.projection, camera.projection, sizeof camera.projection);
    const wake_gl_area area = {.width = window.width, .height = window.height, .to = 1};

    do {
        check(wake_scene_step(scene, window.step));
        place_raft(program, scene);

        // First draw the geometry that the water refracts and foams against.
        glBindFramebuffer(GL_FRAMEBUFFER, offscreen);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        draw_blocks(program, LAND, 64 * 64);
        draw_blocks(program, RAFT, 5);
        check(wake_gl_render(gl, scene, &backdrop, &(wake_render_desc){0}));

        // Then draw what is only depth-tested against the water, as particles and markers would be.
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        check(wake_gl_composite(gl, scene, &area, &backdrop.depth, false));
        draw_blocks(program, POSTS, 4);
    } while (next_frame(&window));

    wake_gl_destroy(gl);
    wake_scene_destroy(scene);
    glfwTerminate();
}
