#include "living.h"

#include "checks.h"

bool must_retry(wake_status status, const char *call) {
    if (status != WAKE_OK)
        cr_assert_eq(status, WAKE_ERROR_MEMORY, "%s: %s", call, wake_last_error());
    return status != WAKE_OK;
}

wake_device_desc device_named(const char *name) {
    wake_device_desc device = wake_device_defaults();
    device.name = name;
    device.threads = 1;
    return device;
}

static void add_maps(wake_flow *flow) {
    const wake_map_desc map = {.size = {6, 6}, .columns = 3, .rows = 2};
    const float current[12] = {1, 0, 1, 0.5f, 0, 1, -1, 0, 0.5f, 0, 1, 1};
    RETRIED(wake_flow_set_current(flow, &map, current));
    RETRIED(wake_flow_set_obstacles(flow, &map, (uint8_t[]){0, 0, 0, 0, 0, 1}));
}

static void add_riders(wake_scene *scene) {
    double homes[LIVING_RIDERS][3];
    for (int i = 0; i < LIVING_RIDERS; i++)
        homes[i][0] = 0.2 * i - 2, homes[i][1] = i % 3 - 1, homes[i][2] = -0.5;
    for (wake_rider_kind kind = WAKE_RIDER_DEBRIS; kind <= WAKE_RIDER_SPRAY; kind++) {
        wake_riders_desc riders = wake_riders_defaults();
        riders.kind = kind;
        riders.homes = homes[0];
        riders.count = LIVING_RIDERS;
        riders.scale = 0.1;
        riders.mover = kind == WAKE_RIDER_SPRAY ? 0 : -1;
        RETRIED(wake_scene_add_riders(scene, &riders, nullptr));
    }
}

wake_scene *make_living_scene(wake_device_desc device) {
    const wake_setting settings[] = {{.name = "image_size", .value = {LIVING_WIDTH, LIVING_HEIGHT}},
                                     {.name = "flow_resolution", .value = {LIVING_CELLS}},
                                     {.name = "flow_extent", .value = {8}},
                                     {.name = "volume_resolution", .value = {4}},
                                     {.name = "mesh_detail", .value = {2.5}},
                                     {.name = "camera_position", .value = {0, -3, 9}},
                                     {.name = "settle_time", .value = {0.05}},
                                     {.name = "rings", .value = {1}},
                                     {.name = "foam_rate", .value = {2}},
                                     {.name = "silt_rate", .value = {2}}};
    wake_scene *scene = nullptr;
    RETRIED(wake_scene_create(&device, settings, sizeof settings / sizeof *settings, &scene));

    const uint8_t texels[16] = {9, 99, 199, 255, 255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255};
    const wake_mesh_desc mesh = {.positions = (float[]){-1, -1, 1, 1, -1, 1, 0, 1, 1},
                                 .normals = (float[]){0, 0, 1, 0, 0, 1, 0, 0, 1},
                                 .colors = (float[]){1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0},
                                 .uvs = (float[]){0, 0, 1, 0, 0, 1},
                                 .triangles = (int32_t[]){0, 1, 2},
                                 .vertex_count = 3,
                                 .triangle_count = 1,
                                 .albedo = {texels, 2}};
    wake_water_desc water = wake_water_defaults();
    water.size[0] = water.size[1] = 8;
    const wake_lamp_desc lamp = wake_lamp_defaults();
    const wake_object_desc object = wake_object_defaults();
    wake_mover_desc mover = wake_mover_defaults();
    mover.points = (double[]){-2, 0, 2, 1, 0, 2};
    mover.point_count = 3;
    mover.speed = 12;
    mover.followed = true;
    RETRIED(wake_scene_set_texture(scene, "normal", &mesh.albedo));
    RETRIED(wake_scene_add_water(scene, &water, nullptr));
    RETRIED(wake_scene_add_lamp(scene, &lamp, nullptr));
    RETRIED(wake_scene_add_mesh(scene, &mesh, nullptr));
    RETRIED(wake_scene_add_object(scene, &object, nullptr));
    RETRIED(wake_scene_add_mover(scene, &mover, nullptr));
    add_riders(scene);
    add_maps(wake_scene_flow(scene));
    RETRIED(wake_scene_settle(scene));
    return scene;
}

void look_at(wake_scene *scene, living_look *look) {
    const wake_render_desc linear = {.channel = WAKE_CHANNEL_LINEAR};
    look->time = wake_scene_time(scene);
    for (int group = 0; group <= WAKE_RIDER_SPRAY; group++)
        RETRIED(wake_scene_rider_positions(scene, group, look->riders[group][0]));
    for (wake_layer layer = WAKE_LAYER_VELOCITY; layer <= WAKE_LAYER_OBSTACLES; layer++)
        RETRIED(wake_flow_read_layer(wake_scene_flow(scene), layer, look->layers[layer][0][0]));
    RETRIED(wake_scene_render(scene, &linear, look->linear));
    RETRIED(wake_scene_velocity_at(scene, 0, (double[]){0.5, 0.5}, 1, look->velocity));
}

static bool same_bytes(const void *first, const void *second, size_t size) {
    return memcmp(first, second, size) == 0;
}

void assert_same_look(const living_look *first, const living_look *second) {
    cr_assert_float_eq(first->time, second->time, 1e-12);
    cr_assert(same_bytes(first->riders, second->riders, sizeof first->riders));
    cr_assert(same_bytes(first->layers, second->layers, sizeof first->layers));
    cr_assert(same_bytes(first->linear, second->linear, sizeof first->linear));
    cr_assert(same_bytes(first->velocity, second->velocity, sizeof first->velocity));
}
