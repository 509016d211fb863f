// The calls that draw a scene, with its own view or with another.
#include "scene/scene.h"

#include <stdlib.h>

wake_status check_camera(const settings *values) {
    double distance = 0;
    for (int axis = 0; axis < 3; axis++)
        distance += fabs(values->camera_target[axis] - values->camera_position[axis]);
    if (distance < 1e-6)
        return fail(WAKE_ERROR_VALUE, "camera_target must not be at camera_position");
    return WAKE_OK;
}

static settings view_settings(const wake_view *view) {
    settings values = scene_settings(view->scene);
    settings_override(&values, &view->own);
    return values;
}

wake_view *wake_scene_view(wake_scene *scene) {
    return &scene->view;
}

wake_status wake_view_set(wake_view *view, const wake_setting *given, int count) {
    if (view == &view->scene->view)
        return wake_scene_set(view->scene, -1, given, count);
    overrides own = view->own;
    own.values = view_settings(view);
    TRY(settings_apply(&own.values, SCENE_PARAMETERS, given, count, own.given));
    for (int i = 0; i < PARAMETER_COUNT; i++)
        if (own.given[i] && wake_parameter_at(i)->affects != WAKE_AFFECTS_PICTURE)
            return fail(WAKE_ERROR_VALUE,
                        "%s changes the water itself, which all views share: set it on the scene",
                        wake_parameter_at(i)->name);
    TRY(check_camera(&own.values));
    view->own = own;
    return WAKE_OK;
}

wake_status wake_view_get(const wake_view *view, const char *name, double value[3]) {
    const settings values = view_settings(view);
    return settings_get(&values, SCENE_PARAMETERS, name, value);
}

wake_status wake_view_create(wake_scene *scene, const wake_setting *given, int count,
                             wake_view **view) {
    wake_view made = {.scene = scene};
    TRY(wake_view_set(&made, given, count));
    wake_view *created = malloc(sizeof *created);
    if (!created)
        return fail_memory(sizeof *created);
    made.targets.work.device = device_retain(scene->sim.device);
    *created = made;
    *view = created;
    return WAKE_OK;
}

void wake_view_destroy(wake_view *view) {
    if (!view)
        return;
    release_targets(&view->targets);
    device_close(view->targets.work.device);
    free(view);
}

wake_status wake_view_camera(const wake_view *view, double near_depth, double far_depth,
                             wake_camera *camera) {
    const settings values = view_settings(view);
    TRY(check_camera(&values));
    return camera_to_matrices(&values, near_depth, far_depth, camera);
}

wake_status wake_view_set_camera(wake_view *view, const wake_camera *camera) {
    const settings values = view_settings(view);
    wake_setting given[CAMERA_SETTINGS];
    TRY(camera_from_matrices(&values, camera, given));
    return wake_view_set(view, given, CAMERA_SETTINGS);
}

static frame frame_of(wake_view *view, wake_render_desc desc) {
    return (frame){.sim = &view->scene->sim,
                   .targets = &view->targets,
                   .values = view_settings(view),
                   .shaders = view->shaders,
                   .desc = desc};
}

wake_status view_draw(wake_view *view, const wake_render_desc *desc,
                      const backdrop_source *source) {
    frame frame = frame_of(view, *desc);
    frame.source = source;
    // The view may override only one of the camera's position and target, so they can now coincide.
    TRY(check_camera(&frame.values));
    return draw_frame(&frame, WAKE_STAGE_SURFACE, false);
}

wake_status wake_view_render(wake_view *view, const wake_render_desc *desc, void *pixels) {
    TRY(view_draw(view, desc, nullptr));
    if (pixels)
        TRY(read_frame(&view->targets, &view->targets.drawn, pixels));
    return device_status(view->targets.work.device);
}

wake_status wake_view_share_frame(wake_view *view, wake_array *pixels) {
    if (!view->targets.drawn.buffer)
        return fail(WAKE_ERROR_VALUE, "there is no frame: render one first");
    return share_frame(&view->targets, &view->targets.drawn, pixels);
}

wake_status wake_view_read_color_and_depth(wake_view *view, float *pixels) {
    TRY(finish_color_and_depth(&view->targets));
    TRY(read_frame(&view->targets, &view->targets.lit.records, pixels));
    return device_status(view->targets.work.device);
}

wake_status wake_view_share_color_and_depth(wake_view *view, wake_array *pixels) {
    TRY(finish_color_and_depth(&view->targets));
    return share_frame(&view->targets, &view->targets.lit.records, pixels);
}

// ---- The scene's own view

wake_status wake_scene_camera(const wake_scene *scene, double near_depth, double far_depth,
                              wake_camera *camera) {
    return wake_view_camera(&scene->view, near_depth, far_depth, camera);
}

wake_status wake_scene_set_camera(wake_scene *scene, const wake_camera *camera) {
    return wake_view_set_camera(&scene->view, camera);
}

wake_status wake_scene_render(wake_scene *scene, const wake_render_desc *desc, void *pixels) {
    return wake_view_render(&scene->view, desc, pixels);
}

wake_status wake_scene_share_frame(wake_scene *scene, wake_array *pixels) {
    return wake_view_share_frame(&scene->view, pixels);
}

wake_status wake_scene_read_color_and_depth(wake_scene *scene, float *pixels) {
    return wake_view_read_color_and_depth(&scene->view, pixels);
}

wake_status wake_scene_share_color_and_depth(wake_scene *scene, wake_array *pixels) {
    return wake_view_share_color_and_depth(&scene->view, pixels);
}

wake_status wake_scene_time_frames(wake_scene *scene, int count, bool cold,
                                   wake_frame_time *times) {
    for (int i = 0; i < count; i++) {
        frame frame = frame_of(&scene->view, (wake_render_desc){.time = &times[i]});
        TRY(draw_frame(&frame, WAKE_STAGE_FLOW, cold));
    }
    return device_status(scene->sim.device);
}
