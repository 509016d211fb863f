// Objects, each of which puts a mesh in the world.
#include "world/world.h"

wake_object_desc wake_object_defaults(void) {
    return (wake_object_desc){.scale = 1, .mover = -1, .lamp = -1};
}

static wake_status check(const void *given) {
    const wake_object_desc *desc = given;
    TRY(check_ranges("position", desc->position, 3, -WORLD_LIMIT, WORLD_LIMIT));
    TRY(check_range("heading", desc->heading, -1e6, 1e6));
    TRY(check_range("scale", desc->scale, 1e-6, 1e6));
    if (desc->float_length == WAKE_ON_STILL_WATER)
        return WAKE_OK;
    return check_range("float_length", desc->float_length, 0, 1e4);
}

static wake_status check_references(const void *given, const part_counts *counts) {
    const wake_object_desc *desc = given;
    TRY(check_range("mesh", desc->mesh, 0, (double)counts->of[PART_primitive] - 1));
    TRY(check_range("mover", desc->mover, -1, (double)counts->of[PART_mover] - 1));
    return check_range("lamp", desc->lamp, -1, (double)counts->of[PART_lamp] - 1);
}

static int copies(const void *desc, int *mesh) {
    *mesh = ((const wake_object_desc *)desc)->mesh;
    return 1;
}

static void visit(cursor *at, void *desc) {
    wake_object_desc *object = desc;
    visit_reference(at, &object->mesh);
    visit_reals(at, object->position, 3);
    visit_real(at, &object->heading);
    visit_real(at, &object->scale);
    visit_real(at, &object->float_length);
    visit_reference(at, &object->mover);
    visit_reference(at, &object->lamp);
}

const part_kind object_part = {
    "objects",       65536, .visit = visit, .check = check, .check_references = check_references,
    .copies = copies};
