// What both examples need that has nothing to do with water.
#pragma once

#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLCOREARB
#include <GLFW/glfw3.h>
#include <wakelab.h>

#define GLSL(...) #__VA_ARGS__

typedef struct window {
    GLFWwindow *glfw;
    int width, height;   // The framebuffer's size, which is fixed.
    const char *picture; // If not NULL, the frame that is four seconds in is saved here as a PPM.
    double time, step;   // Seconds since the start, and since the last frame.
} window;

// The window gets a current OpenGL 3.3 core context. These three functions exit on failure.
window open_window(const char *title, const char *picture);
GLuint make_program(const char *vertex_shader, const char *fragment_shader);
void check(wake_status status);

// Shows what was drawn, and moves the clock. False when it is time to stop.
bool next_frame(window *window);
