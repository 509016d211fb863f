#include "checks.h"
#include "controls.h"

#include <stdlib.h>

enum { WIDTH = 40, HEIGHT = 24 };

// Water, a lamp, and a floating triangle that a mover carries.
static wake_scene *make_scene(const char *device_name) {
    wake_device_desc device = wake_device_defaults();
    device.name = device_name;
    const wake_setting settings[] = {{.name = "image_size", .value = {WIDTH, HEIGHT}},
                                     {.name = "flow_resolution", .value = {32}},
                                     {.name = "volume_resolution", .value = {8}},
                                     {.name = "camera_position", .value = {0, -3, 9}},
                                     {.name = "lighting", .choice = "forward"}};
    wake_scene *scene = nullptr;
    OK(wake_scene_create(&device, settings, 5, &scene));

    const wake_water_desc water = wake_water_defaults();
    const wake_lamp_desc lamp = wake_lamp_defaults();
    const wake_mesh_desc mesh = {.positions = (float[]){-2, -2, 1, 2, -2, 1, 0, 2, 1},
                                 .normals = (float[]){0, 0, 1, 0, 0, 1, 0, 0, 1},
                                 .colors = (float[]){1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0},
                                 .triangles = (int32_t[]){0, 1, 2},
                                 .vertex_count = 3,
                                 .triangle_count = 1};
    wake_mover_desc mover = wake_mover_defaults();
    mover.points = (double[]){0, 0, 1, 1};
    mover.point_count = 2;
    wake_object_desc object = wake_object_defaults();
    object.float_length = 1;
    OK(wake_scene_add_water(scene, &water, nullptr));
    OK(wake_scene_add_lamp(scene, &lamp, nullptr));
    OK(wake_scene_add_mesh(scene, &mesh, &object.mesh));
    OK(wake_scene_add_mover(scene, &mover, &object.mover));
    OK(wake_scene_add_object(scene, &object, nullptr));
    return scene;
}

static void draws_red_on_blue(wake_scene *scene) {
    uint8_t image[HEIGHT][WIDTH][4];
    OK(wake_scene_render(scene, &(wake_render_desc){}, image));
    cr_assert_gt(image[HEIGHT / 2][WIDTH / 2][0], image[HEIGHT / 2][WIDTH / 2][2] + 100);
    cr_assert_gt(image[0][0][2], image[0][0][0]);
}

Test(scene, draws_without_any_baked_content) {
    wake_scene *scene = make_scene("cpu");
    draws_red_on_blue(scene);
    wake_scene_destroy(scene);
}

Test(scene, a_steady_frame_on_a_gpu_neither_waits_nor_allocates) {
    wake_scene *scene = make_scene("cuda");
    OK(wake_scene_step(scene, 1.0 / 60));
    draws_red_on_blue(scene);
    const stand_in_controls before = cuda_stand_in;
    for (int i = 0; i < 3; i++) {
        OK(wake_scene_step(scene, 1.0 / 60));
        OK(wake_scene_render(scene, &(wake_render_desc){}, nullptr));
    }
    cr_assert_eq(cuda_stand_in.waits, before.waits);
    cr_assert_eq(cuda_stand_in.allocations, before.allocations);
    wake_scene_destroy(scene);
}

Test(scene, stages_are_timed_by_events_within_the_frame) {
    wake_scene *scene = make_scene("cuda");
    wake_frame_time time;
    OK(wake_scene_time_frames(scene, 1, true, &time));
    double sum = 0;
    for (int stage = 0; stage < WAKE_STAGE_COUNT; stage++) {
        cr_assert_gt(time.stage_ms[stage], 0, "%s", wake_stage_name(stage));
        sum += time.stage_ms[stage];
    }
    cr_assert_leq(sum, time.frame_ms);
    cr_assert_float_eq(wake_scene_time(scene), 1.0 / 60, 1e-12);
    wake_scene_destroy(scene);
}

Test(scene, a_full_gpu_at_any_point_of_a_frame_leaves_it_usable) {
    wake_scene *scene = make_scene("cuda");
    int failures = 0;
    for (cuda_stand_in.free_bytes = 0;
         wake_scene_render(scene, &(wake_render_desc){}, nullptr) != WAKE_OK; failures++) {
        cr_assert_not_null(strstr(wake_last_error(), "out of memory on cuda:0"));
        cuda_stand_in.free_bytes += cuda_stand_in.free_bytes / 2 + 500;
    }
    cr_assert_gt(failures, 15);
    draws_red_on_blue(scene);
    wake_scene_destroy(scene);
}

Test(scene, parts_are_checked) {
    wake_scene *scene = make_scene("cpu");
    wake_object_desc object = wake_object_defaults();
    object.mesh = 1;
    REFUSED(wake_scene_add_object(scene, &object, nullptr), WAKE_ERROR_VALUE,
            "mesh must be from 0 to 0");
    const float zeros[12] = {};
    const wake_mesh_desc mesh = {.positions = zeros,
                                 .normals = zeros,
                                 .colors = zeros,
                                 .triangles = (int32_t[]){0, 1, 3},
                                 .vertex_count = 3,
                                 .triangle_count = 1};
    REFUSED(wake_scene_add_mesh(scene, &mesh, nullptr), WAKE_ERROR_VALUE, "a triangle's vertex");
    wake_texture_desc texture = {(const uint8_t *)zeros, 3};
    REFUSED(wake_scene_set_texture(scene, "normal", &texture), WAKE_ERROR_VALUE, "power of two");
    REFUSED(wake_scene_set_texture(scene, "albedo", &texture), WAKE_ERROR_NAME, "normal mask");
    REFUSED(wake_scene_remove_since(scene, (wake_part_counts){.objects = 1}), WAKE_ERROR_VALUE,
            "object 0 needs");
    REFUSED(wake_scene_render(scene, &(wake_render_desc){.backdrop_color = zeros}, nullptr),
            WAKE_ERROR_VALUE, "both");
    draws_red_on_blue(scene);
    wake_scene_destroy(scene);
}

Test(scene, a_view_draws_the_same_simulation_and_may_outlast_it) {
    wake_scene *scene = make_scene("cuda");
    const wake_setting own[] = {{.name = "camera_projection", .choice = "orthographic"},
                                {.name = "image_size", .value = {9, 7}},
                                {.name = "decay", .value = {1}}};
    wake_view *view = nullptr;
    REFUSED(wake_view_create(scene, own, 3, &view), WAKE_ERROR_VALUE, "decay changes the water");
    OK(wake_view_create(scene, own, 2, &view));
    draws_red_on_blue(scene);
    uint8_t image[7][9][4];
    OK(wake_view_render(view, &(wake_render_desc){}, image));
    cr_assert_gt(image[3][4][0], image[3][4][2]);
    cr_assert_lt(image[0][0][0], image[0][0][2]);
    draws_red_on_blue(scene);
    wake_scene_destroy(scene);
    wake_view_destroy(view);
}

Test(scene, a_second_view_from_the_same_eye_places_no_object_again) {
    setenv("WAKELAB_GRAPHS", "0", 1);
    wake_scene *scene = make_scene("cuda");
    wake_view *view = nullptr;
    OK(wake_view_create(scene, nullptr, 0, &view));
    long launches[2];
    for (int frame = 0; frame < 2; frame++) {
        OK(wake_scene_step(scene, 1.0 / 60));
        for (int i = 0; i < 2; i++) {
            const long before = cuda_stand_in.launches;
            OK(wake_view_render(i ? view : wake_scene_view(scene), &(wake_render_desc){}, nullptr));
            launches[i] = cuda_stand_in.launches - before;
        }
    }
    // Probing the water, making the matrices, and transforming the vertices.
    cr_assert_eq(launches[0] - launches[1], 3);
    wake_view_destroy(view);
    wake_scene_destroy(scene);
}

Test(scene, an_edit_is_kept_or_undone_as_a_whole) {
    wake_scene *scene = make_scene("cpu");
    const wake_bed_desc bed = {.x = (double[]){0, 2},
                               .y = (double[]){0, 1},
                               .heights = (double[]){0, 4, 0, 4},
                               .columns = 2,
                               .rows = 2};
    for (int round = 0; round < 3; round++) {
        const bool replace = round > 0, keep = round == 2;
        double height = 0;
        OK(wake_scene_begin_edit(scene, replace));
        REFUSED(wake_scene_begin_edit(scene, false), WAKE_ERROR_VALUE, "already being edited");
        REFUSED(wake_scene_remove_since(scene, (wake_part_counts){}), WAKE_ERROR_VALUE,
                "during an edit");
        cr_assert_eq(wake_scene_parts(scene).objects, !replace);
        OK(wake_scene_add_bed(scene, &bed, nullptr));
        wake_scene_end_edit(scene, keep);
        OK(wake_scene_bed_at(scene, (double[]){0.5, 0.5}, 1, &height));
        cr_assert(keep ? height == 1 : height < -1e300);
        cr_assert_eq(wake_scene_parts(scene).objects, !keep);
        if (!keep)
            draws_red_on_blue(scene);
    }
    wake_bed_desc backward = bed;
    backward.x = (double[]){2, 0};
    REFUSED(wake_scene_add_bed(scene, &backward, nullptr), WAKE_ERROR_VALUE, "x must rise");
    OK(wake_scene_begin_edit(scene, true));
    wake_scene_destroy(scene);
}

Test(scene, a_primitive_is_checked_and_counts_as_a_mesh) {
    wake_scene *scene = make_scene("cpu");
    wake_primitive_desc leaf = wake_primitive_defaults();
    leaf.mesh = (wake_mesh_desc){.positions = (float[9]){0, 0, 0, 1, 0, 0, 0, 1, 0},
                                 .normals = (float[9]){},
                                 .colors = (float[12]){},
                                 .triangles = (int32_t[]){0, 1, 2},
                                 .vertex_count = 3,
                                 .triangle_count = 1};
    const wake_part_counts before = wake_scene_parts(scene);
    leaf.albedo_of = before.meshes;
    REFUSED(wake_scene_add_primitive(scene, &leaf, nullptr), WAKE_ERROR_VALUE, "needs uvs");
    leaf.mesh.uvs = (float[6]){};
    REFUSED(wake_scene_add_primitive(scene, &leaf, nullptr), WAKE_ERROR_VALUE, "albedo_of");
    leaf.mesh.albedo = (wake_texture_desc){(uint8_t[4]){}, 1};
    REFUSED(wake_scene_add_primitive(scene, &leaf, nullptr), WAKE_ERROR_VALUE, "cannot share");
    leaf.albedo_of = -1;
    leaf.alpha_cutoff = 2;
    REFUSED(wake_scene_add_primitive(scene, &leaf, nullptr), WAKE_ERROR_VALUE, "alpha_cutoff");
    leaf.alpha_cutoff = 0.5;
    wake_object_desc object = wake_object_defaults();
    OK(wake_scene_add_primitive(scene, &leaf, &object.mesh));
    cr_assert_eq(object.mesh, before.meshes);
    object.position[2] = 1;
    object.scale = 100;
    OK(wake_scene_add_object(scene, &object, nullptr));
    draws_red_on_blue(scene); // The mask hides all of it.
    OK(wake_scene_remove_since(scene, before));
    wake_scene_destroy(scene);
}
