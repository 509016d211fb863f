// Groups of riders: what they look like, and where their homes are.
#include "world/world.h"

enum { MAX_RIDERS = 1 << 22 };

wake_riders_desc wake_riders_defaults(void) {
    return (wake_riders_desc){
        .mover = -1, .scale = 1, .scale_spread = 1, .tints = {{1, 1, 1}, {1, 1, 1}}, .range = 2};
}

static wake_status check(const void *given) {
    const wake_riders_desc *desc = given;
    TRY(check_range("kind", desc->kind, WAKE_RIDER_DEBRIS, WAKE_RIDER_SPRAY));
    TRY(check_range("the number of riders", desc->count, 1, MAX_RIDERS));
    TRY(check_range("scale", desc->scale, 1e-6, 1e3));
    TRY(check_range("scale_spread", desc->scale_spread, 1, 100));
    TRY(check_range("range", desc->range, 0, 1e4));
    for (int i = 0; i < 2; i++)
        TRY(check_ranges("tints", desc->tints[i], 3, 0, 1));
    const double reach = rides_a_mover(desc) ? 1e4 : WORLD_LIMIT;
    return check_ranges("homes", desc->homes, 3 * (size_t)desc->count, -reach, reach);
}

static wake_status check_references(const void *given, const part_counts *counts) {
    const wake_riders_desc *desc = given;
    if (counts->of[PART_water] == 0)
        return fail(WAKE_ERROR_VALUE, "riders need a body of water: add one first");
    TRY(check_range("mesh", desc->mesh, 0, (double)counts->of[PART_primitive] - 1));
    return rides_a_mover(desc) ? check_mover_index(desc->mover, counts->of[PART_mover])
                               : check_range("mover", desc->mover, -1, -1);
}

int riders_pitch(const wake_riders_desc *desc) {
    // check_budget calls this before the count is validated, so the clamp prevents overflow.
    return round_up(int_min(desc->count, 2 * MAX_RIDERS), WIDEST_LANES);
}

static int copies(const void *desc, int *mesh) {
    *mesh = ((const wake_riders_desc *)desc)->mesh;
    return riders_pitch(desc);
}

static void visit(cursor *at, void *desc) {
    wake_riders_desc *riders = desc;
    riders->kind = (wake_rider_kind)visit_integer(at, riders->kind, 0, INT8_MAX);
    visit_reference(at, &riders->mesh);
    visit_length(at, &riders->count);
    riders->homes = visit_array(at, riders->homes, 24.0 * riders->count);
    visit_reference(at, &riders->mover);
    visit_real(at, &riders->scale);
    visit_real(at, &riders->scale_spread);
    visit_reals(at, riders->tints[0], 3);
    visit_reals(at, riders->tints[1], 3);
    visit_real(at, &riders->range);
    riders->seed = (uint32_t)visit_integer(at, riders->seed, 0, UINT32_MAX);
}

const part_kind riders_part = {
    "groups of riders", 1024, .visit = visit, .check = check, .check_references = check_references,
    .copies = copies};
