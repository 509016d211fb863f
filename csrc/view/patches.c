// Levels of detail. The water is a quadtree that is fixed in the world, so its vertices do not
// slide as the camera moves. A square is split while the camera is within mesh_detail times its
// width, which keeps neighbors within one level of each other.
#include "view/frame.h"

enum {
    ROOT_UNITS = (int)FARTHEST_WATER * PATCH_UNITS_PER_METER,
    ROOT_STEP = ROOT_UNITS / PATCH_CELLS
};

// How far simulated water may be seen above the highest that it, or its bed, started.
static constexpr double FLOOD_HEIGHT = 20;

typedef struct patch_search {
    view_targets *targets;
    const surface_job *job;
    double planes[5][4]; // The inward normal and the offset of each side of the view's frustum.
    double margin[3];    // How far a vertex can be displaced.
    const simulated_water *shallows; // null unless the body has some.
    const double *eye;
    size_t most; // The search stops when it has more patches than this.
} patch_search;

// Meters from a square to the simulated water's grid, as refined_distance measures them.
static double gap_to_shallows(const patch_search *search, const double middle[2], double half) {
    const wake_shallows *solver = search->shallows->solver;
    double gap = 0;
    for (int axis = 0; axis < 2; axis++)
        gap = fmax(gap, fabs(middle[axis] + search->eye[axis] - solver->center[axis]) - half -
                            (solver->size[axis] - solver->cell_size) / 2);
    return gap;
}

static bool may_be_seen(const patch_search *search, const double square[3], double half) {
    double middle[3] = {square[0], square[1], square[2]};
    for (int axis = 0; axis < 2; axis++)
        if (middle[axis] + half <= search->job->low[axis] ||
            middle[axis] - half >= search->job->high[axis])
            return false;
    // A patch at the horizon reaches up to the eye's level.
    const bool lifted = fmax(fabs(middle[0]), fabs(middle[1])) + half >= search->job->horizon;
    double reach[3] = {half, half, lifted ? fabs(middle[2]) : 0};
    const simulated_water *shallows = search->shallows;
    if (shallows && gap_to_shallows(search, middle, half) < 2 * shallows->solver->cell_size) {
        if (is_dry_land(shallows,
                        (double[]){middle[0] + search->eye[0], middle[1] + search->eye[1]}, half))
            return false;
        const double above = shallows->highest - shallows->level + FLOOD_HEIGHT;
        middle[2] += above / 2;
        reach[2] += above / 2 + fmax(shallows->level - shallows->solver->datum, 0);
    }
    for (int side = 0; side < 5; side++) {
        double inside = search->planes[side][3];
        for (int axis = 0; axis < 3; axis++)
            inside += search->planes[side][axis] * middle[axis] +
                      fabs(search->planes[side][axis]) * (search->margin[axis] + reach[axis]);
        if (inside < 0)
            return false;
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): 20 levels at most.
static wake_status visit(const patch_search *search, patch square) {
    const surface_job *job = search->job;
    const double half = 0.5 * PATCH_CELLS * square.step / PATCH_UNITS_PER_METER;
    const double middle[3] = {(double)square.x / PATCH_UNITS_PER_METER + job->anchor[0] + half,
                              (double)square.y / PATCH_UNITS_PER_METER + job->anchor[1] + half,
                              job->waves.level};
    if (search->targets->patches.count > search->most || !may_be_seen(search, middle, half))
        return WAKE_OK;
    const double gap[2] = {fmax(fabs(middle[0]) - half, 0), fmax(fabs(middle[1]) - half, 0)};
    const double height = job->waves.lod_height, range = 2 * half * job->waves.mesh_detail;
    double distance =
        sqrt((gap[0] * gap[0] + gap[1] * gap[1]) * job->waves.lod_weight + height * height);
    if (search->shallows)
        distance = fmin(distance, fmax(job->waves.shallows.finest_distance +
                                           gap_to_shallows(search, middle, half),
                                       distance / MOST_REFINEMENT));
    if (square.step == 1 || distance >= range) {
        TRY(list_reserve(&search->targets->patches, search->targets->patches.count + 1));
        search->targets->patches.items[search->targets->patches.count++] = square;
        return WAKE_OK;
    }
    const int step = square.step / 2, side = step * PATCH_CELLS;
    for (int child = 0; child < 4; child++)
        TRY(visit(search, (patch){square.x + child % 2 * side, square.y + child / 2 * side, step}));
    return WAKE_OK;
}

// In perspective the four sides meet at the eye. An orthographic view needs a fifth plane there.
static void find_planes(const camera *camera, double planes[5][4]) {
    for (int side = 0; side < 4; side++) {
        const float *across = side < 2 ? camera->right : camera->down;
        const double sign = side % 2 ? 1 : -1;
        const double reach =
            (0.5 * (side < 2 ? camera->width : camera->height) + sign * camera->shift[side / 2]) /
            camera->focal;
        planes[side][3] = camera->orthographic ? reach : 0;
        for (int axis = 0; axis < 3; axis++)
            planes[side][axis] =
                sign * across[axis] + (camera->orthographic ? 0 : reach * camera->forward[axis]);
    }
    for (int axis = 0; axis < 3 && camera->orthographic; axis++)
        planes[4][axis] = camera->forward[axis];
}

// How far the waves can move a vertex sideways.
static double sideways_reach(const wave_field *waves) {
    double reach = 0.75 * waves->slope_scale * waves->chop;
    for (int i = 0; i < waves->sea.count; i++)
        reach += 0.5 * waves->sea.cascades[i].displacement;
    return reach;
}

wake_status choose_patches(const frame *frame, surface_job *job) {
    wave_field *waves = &job->waves;
    // The host does not know the flow's speed, so the margin for its ripples assumes a fast one.
    const double fast_flow = 30, sideways = sideways_reach(waves);
    const double height =
        (0.5 * waves->height_scale + waves->swell_amplitude) * (waves->bed.floats ? 1.5 : 1);
    patch_search search = {
        .targets = frame->targets,
        .job = job,
        .margin = {sideways, sideways, height + fabsf(waves->ripple_gain) * fast_flow},
        .most = (size_t)most_patches(frame->values.mesh_detail)};
    find_planes(&job->camera, search.planes);
    if (waves->shallows.records[0]) {
        search.shallows = &frame->sim->states.shallows;
        search.eye = frame->values.camera_position;
        search.most += (size_t)most_simulated_patches(&search.shallows->desc.shallows);
    }

    int corner[2];
    for (int axis = 0; axis < 2; axis++) {
        const double eye = frame->values.camera_position[axis] * PATCH_UNITS_PER_METER;
        job->anchor[axis] = (float)((floor(eye) - eye) / PATCH_UNITS_PER_METER);
        corner[axis] = (int)(floor(eye / ROOT_UNITS) * ROOT_UNITS - floor(eye));
    }
    const float least_detail = (float)frame->values.mesh_detail;
    for (;;) {
        // With neither a zoom nor an orthographic camera's even detail, there is nothing to give
        // up.
        if (waves->mesh_detail == least_detail && waves->lod_weight == 1)
            search.most = SIZE_MAX;
        frame->targets->patches.count = 0;
        for (int root = 0; root < 9; root++)
            TRY(visit(&search, (patch){corner[0] + (root % 3 - 1) * ROOT_UNITS,
                                       corner[1] + (root / 3 - 1) * ROOT_UNITS, ROOT_STEP}));
        if (frame->targets->patches.count <= search.most)
            return WAKE_OK;
        // A narrow view takes in much water if it looks along it, or if high waves can carry it in.
        const float detail = fmaxf(waves->mesh_detail / 2, least_detail);
        waves->shallows.finest_distance *= detail / waves->mesh_detail;
        waves->mesh_detail = detail;
        waves->lod_weight = fminf(waves->lod_weight * 4, 1);
    }
}
