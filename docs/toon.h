// Toon lighting: waves in a few flat tones, and highlights with hard edges.
#include "shader.h"

PARAMETER(bands, INTEGER, 3, 2, 16, "How many tones the waves have.")
PARAMETER(contrast, REAL, 0.4, 0, 1, "How far the tones are apart.")
PARAMETER(glint_size, REAL, 0.012, 0, 0.1, "Raising it makes highlights larger.")

// A flat patch of color wherever the surface nearly mirrors a light into the eye.
KERNEL vec3 hard_glint(const water_job *job, vec3 mirrored, vec3 to_light, vec3 color) {
    const lane_float miss = 1.0f - vec3_dot(mirrored, to_light);
    return vec3_select(lane_less(miss, job->parameters.glint_size), vec3_scale(color, 4.0f),
                       vec3_all(0.0f));
}

KERNEL surface_light toon_lighting(const water_job *job, const water_pixel *pixel,
                                   const shading_point *surface) {
    // A face that leans toward the eye is dark, and one that leans away is light. Foam has one
    // tone.
    const float bands = job->parameters.bands;
    const lane_float lean =
        lane_clamp(0.5f + 4.0f * (surface->to_eye.z - surface->cosine), 0.0f, 0.99f);
    const lane_float tone = 2.0f * lane_floor(lean * bands) / (bands - 1.0f) - 1.0f;
    const lane_float gain = 1.0f + tone * job->parameters.contrast * (1.0f - surface->foam);

    const frame_constants *view = &job->view;
    const vec3 mirrored =
        vec3_add_scaled(pixel->direction, surface->normal, 2.0f * surface->cosine);
    surface_light light = {
        sky_and_sun(view, surface->normal),
        hard_glint(job, mirrored, vec3_of(view->lights.sun), vec3_of(view->settings.sun_color))};
    volume_place place;
    if (locate_in_volume(&view->lights, pixel->position, &place)) {
        const gathered_light lamp = glinting_lamp(view, job->body, &place);
        light.diffuse = add_volume_light(light.diffuse, &view->lights, &place, surface->normal);
        light.specular =
            vec3_add(light.specular, hard_glint(job, mirrored, lamp.direction, lamp.color));
    }
    light.diffuse = vec3_scale(light.diffuse, gain);
    return light;
}
