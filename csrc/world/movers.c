// Movers, each of which has a path to follow.
#include "world/world.h"

#include "flow/flow.h"

enum { MAX_PATH_POINTS = 65536 };

wake_mover_desc wake_mover_defaults(void) {
    const wake_stir stir = wake_stir_defaults();
    return (wake_mover_desc){
        .closed = true, .speed = 1, .radius = stir.radius, .intensity = stir.intensity};
}

static wake_status check(const void *given) {
    const wake_mover_desc *desc = given;
    TRY(check_range("the number of points on a path", desc->point_count, 1, MAX_PATH_POINTS));
    // The curve can overshoot its points, and must still keep the flow's window within the world.
    TRY(check_ranges("a path's points", desc->points, 2 * (size_t)desc->point_count,
                     -WORLD_LIMIT / 2, WORLD_LIMIT / 2));
    TRY(check_range("speed", desc->speed, 0, MAX_MOVER_SPEED));
    TRY(check_range("start", desc->start, -WORLD_LIMIT, WORLD_LIMIT));
    return flow_check_stir(
        &(wake_stir){.radius = desc->radius, .intensity = desc->intensity, .push = desc->push});
}

static void visit(cursor *at, void *desc) {
    wake_mover_desc *mover = desc;
    visit_length(at, &mover->point_count);
    mover->points = visit_array(at, mover->points, 16.0 * mover->point_count);
    mover->closed = visit_flag(at, mover->closed);
    visit_real(at, &mover->speed);
    visit_real(at, &mover->start);
    visit_real(at, &mover->radius);
    visit_real(at, &mover->intensity);
    visit_real(at, &mover->push);
    mover->followed = visit_flag(at, mover->followed);
}

static wake_status derive(void *part) {
    world_mover *mover = part;
    return path_make(mover->desc.points, mover->desc.point_count, mover->desc.closed, &mover->path);
}

static void release(void *part) {
    path_free(&((world_mover *)part)->path);
}

const part_kind mover_part = {
    "movers", 65536, .visit = visit, .check = check, .derive = derive, .release = release};

wake_status check_mover_index(int index, size_t movers) {
    if (index >= 0 && (size_t)index < movers)
        return WAKE_OK;
    return fail(WAKE_ERROR_VALUE, "there is no mover %d: the scene has %zu", index, movers);
}
