// Levels of detail. The water is a quadtree that is fixed in the world, so its vertices do not
// swim. A square is split while the camera is within mesh_detail times its width, which keeps
// neighbors within one level of each other.
#include "frame/frame.h"

#include <math.h>

enum { ROOT_STEP = 1 << 15, ROOT_UNITS = ROOT_STEP * PATCH_CELLS }; // 16 km

typedef struct patch_search {
    workspace *work;
    const surface_job *job;
    double planes[4][3]; // Inward normals of the view's sides.
    double margin[3];    // How far a vertex can be displaced.
} patch_search;

static bool may_be_seen(const patch_search *search, const double middle[3], double half) {
    for (int axis = 0; axis < 2; axis++)
        if (middle[axis] + half <= search->job->low[axis] ||
            middle[axis] - half >= search->job->high[axis])
            return false;
    for (int side = 0; side < 4; side++) {
        double inside = 0;
        for (int axis = 0; axis < 3; axis++)
            inside +=
                search->planes[side][axis] * middle[axis] +
                fabs(search->planes[side][axis]) * (search->margin[axis] + (axis < 2 ? half : 0));
        if (inside < 0)
            return false;
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): 16 levels at most.
static wake_status visit(const patch_search *search, patch square) {
    const surface_job *job = search->job;
    const double half = 0.5 * PATCH_CELLS * square.step / PATCH_UNITS_PER_METER;
    const double middle[3] = {(double)square.x / PATCH_UNITS_PER_METER + job->anchor[0] + half,
                              (double)square.y / PATCH_UNITS_PER_METER + job->anchor[1] + half,
                              job->waves.level};
    if (!may_be_seen(search, middle, half))
        return WAKE_OK;
    const double gap[2] = {fmax(fabs(middle[0]) - half, 0), fmax(fabs(middle[1]) - half, 0)};
    const double range = 2 * half * job->waves.mesh_detail;
    if (square.step == 1 ||
        gap[0] * gap[0] + gap[1] * gap[1] + middle[2] * middle[2] >= range * range) {
        TRY(list_reserve(&search->work->patches, search->work->patches.count + 1));
        search->work->patches.items[search->work->patches.count++] = square;
        return WAKE_OK;
    }
    const int step = square.step / 2, side = step * PATCH_CELLS;
    for (int child = 0; child < 4; child++)
        TRY(visit(search, (patch){square.x + child % 2 * side, square.y + child / 2 * side, step}));
    return WAKE_OK;
}

wake_status choose_patches(wake_scene *scene, surface_job *job) {
    const camera *camera = &job->camera;
    const wave_field *waves = &job->waves;
    // The flow is on the device, so its ripples get the room that this speed would need.
    const double fast_flow = 30, sideways = 0.75 * waves->slope_scale * waves->chop;
    patch_search search = {.work = &scene->work,
                           .job = job,
                           .margin = {sideways, sideways,
                                      0.5 * waves->height_scale + waves->swell_amplitude +
                                          fabsf(waves->ripple_gain) * fast_flow}};
    for (int side = 0; side < 4; side++) {
        const float *across = side < 2 ? camera->right : camera->down;
        const double slope = 0.5 * (side < 2 ? camera->width : camera->height) / camera->focal;
        for (int axis = 0; axis < 3; axis++)
            search.planes[side][axis] =
                slope * camera->forward[axis] + (side % 2 ? across[axis] : -across[axis]);
    }

    int corner[2];
    for (int axis = 0; axis < 2; axis++) {
        const double eye = scene->values.camera_position[axis] * PATCH_UNITS_PER_METER;
        job->anchor[axis] = (float)((floor(eye) - eye) / PATCH_UNITS_PER_METER);
        corner[axis] = (int)(floor(eye / ROOT_UNITS) * ROOT_UNITS - floor(eye));
    }
    scene->work.patches.count = 0;
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            TRY(visit(&search,
                      (patch){corner[0] + x * ROOT_UNITS, corner[1] + y * ROOT_UNITS, ROOT_STEP}));
    return WAKE_OK;
}
