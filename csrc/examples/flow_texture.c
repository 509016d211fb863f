// Stirs a flow, and bends a pool's tiles with its texture in a shader of this program's own.
//
//     flow_texture [PICTURE.ppm]
#include "window.h"

#include <math.h>

// clang-format off
static const char *const VERTEX_SHADER = GLSL(
    out vec2 world;
    void main() {
        gl_Position = vec4(ivec2(gl_VertexID & 1, gl_VertexID >> 1) * 2 - 1, 0, 1);
        world = gl_Position.xy * vec2(8, 4.5);
    });

static const char *const FRAGMENT_SHADER = GLSL(
    uniform sampler2D flow;
    uniform vec2 scale, offset, ball;
    in vec2 world;
    out vec3 color;

    vec2 velocity(vec2 at) { return texture(flow, at * scale + offset).xy; }

    void main() {
        float speed = length(velocity(world));
        vec2 bed = 1.5 * (world - 0.35 * velocity(world));
        vec2 to_grout = 0.5 - abs(fract(bed) - 0.5);
        float tile = fract(sin(dot(floor(bed), vec2(12.9, 78.2))) * 437.5);
        color = mix(vec3(0.02, 0.42, 0.62), vec3(0.05, 0.56, 0.7), tile);
        color = mix(vec3(0.5, 0.8, 0.86), color, smoothstep(0.01, 0.05, min(to_grout.x, to_grout.y)));

        color *= 1.0 + 0.9 * (length(velocity(world + vec2(0.05, -0.05))) - speed);
        color = mix(color, vec3(0.45, 0.9, 0.9), 0.6 * smoothstep(0.0, 0.9, speed));
        vec2 froth = 9.0 * (world - 0.25 * velocity(world));
        froth = sin(froth + 1.5 * sin(0.71 * froth.yx));
        color = mix(color, vec3(1), smoothstep(0.0, 0.1, min(speed, 1.5) - 1.15 + 0.8 * froth.x * froth.y));

        color *= 0.7 + 0.3 * smoothstep(0.3, 0.6, distance(world, ball + vec2(0.15, -0.2)));
        vec3 orange = mix(vec3(1, 0.75, 0.4), vec3(0.9, 0.25, 0.08),
                          1.8 * distance(world, ball + vec2(-0.12, 0.14)));
        color = mix(orange, color, smoothstep(0.39, 0.41, distance(world, ball)));
    });
// clang-format on

static void ball_at(double time, double position[2]) {
    position[0] = 5.5 * sin(0.9 * time);
    position[1] = 2.8 * sin(1.8 * time);
}

// Stirs along the ball's path in straight segments, each short enough to follow the curve.
static void move_ball(wake_flow *flow, double from, double seconds) {
    const int pieces = (int)ceil(60 * seconds);
    for (int piece = 0; piece < pieces; piece++) {
        wake_stir stir = wake_stir_defaults();
        stir.radius = 0.55;
        stir.intensity = 0.5;
        stir.push = 1;
        stir.duration = seconds / pieces;
        double end[2];
        ball_at(from + piece * stir.duration, stir.position);
        ball_at(from + (piece + 1) * stir.duration, end);
        for (int axis = 0; axis < 2; axis++)
            stir.velocity[axis] = (end[axis] - stir.position[axis]) / stir.duration;
        check(wake_flow_stir(flow, &stir, 1));
        check(wake_flow_step(flow, stir.duration));
    }
}

int main(int count, char **arguments) {
    window window = open_window("The flow as a texture", count > 1 ? arguments[1] : NULL);
    const GLuint program = make_program(VERTEX_SHADER, FRAGMENT_SHADER);
    glUseProgram(program);

    wake_flow_desc desc = wake_flow_defaults();
    desc.columns = 360;
    desc.rows = 220;
    desc.extent = 18;
    const wake_setting settings[] = {{.name = "decay", .value = {0.35}},
                                     {.name = "advection", .value = {0.5}},
                                     {.name = "blur", .value = {0.025}}};
    wake_flow *flow = NULL;
    wake_gl *gl = NULL;
    check(wake_flow_create(&desc, settings, 3, &flow));
    check(wake_gl_create(glfwGetProcAddress, &gl));

    do {
        wake_gl_texture texture;
        double ball[2];
        move_ball(flow, window.time - window.step, window.step);
        ball_at(window.time, ball);
        check(wake_gl_export_flow(gl, flow, 0, &texture));

        glBindTexture(GL_TEXTURE_2D, texture.name);
        glUniform2f(glGetUniformLocation(program, "scale"), (float)texture.scale[0],
                    (float)texture.scale[1]);
        glUniform2f(glGetUniformLocation(program, "offset"), (float)texture.offset[0],
                    (float)texture.offset[1]);
        glUniform2f(glGetUniformLocation(program, "ball"), (float)ball[0], (float)ball[1]);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    } while (next_frame(&window));

    wake_gl_destroy(gl);
    wake_flow_destroy(flow);
    glfwTerminate();
}
