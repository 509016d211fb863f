// Samples a flow's fields at places that are in meters from a flow_sampler's origin.
#pragma once

#include "flow/boundaries.h"
#include "flow/fields/table.h"

// Converts meters to cells. `age` is 0 for the window's position now, and 1 for a tick ago.
KERNEL lane_float flow_cells_to(const flow_sampler *flow, int age, int axis, lane_float meters) {
    return meters * flow->cells_per_meter + flow->origin[age][axis];
}

// A place outside the grid is clamped to the border of zeros.
KERNEL flow_place flow_place_of(const flow_sampler *flow, int age, lane_float x, lane_float y) {
    const float first = (float)-FLOW_BORDER;
    return flow_split(lane_clamp(flow_cells_to(flow, age, 0, x), first, flow->size[0]),
                      lane_clamp(flow_cells_to(flow, age, 1, y), first, flow->size[1]));
}

// The place one cell further along an axis, or the same place for NO_AXIS.
enum { NO_AXIS = -1 };
KERNEL flow_place flow_place_beside(const flow_sampler *flow, flow_place place, int axis) {
    if (axis == 0)
        place.column += 1;
    if (axis == 1)
        place.row = lane_int_min(place.row + 1, flow->grid.rows);
    return place;
}

// Samples the wake (the velocity without the current) one cell from (x, y) along an axis. Between
// ticks it is extrapolated, so motion is smooth at any frame rate.
KERNEL void flow_beside(const flow_sampler *flow, lane_float x, lane_float y, int axis,
                        lane_float velocity[2]) {
    velocity[0] = velocity[1] = lane(0.0f);
    int age = 0;
    LANE_KEEP_LOOP
    do {
        const float weight = age == 0 ? 1.0f + flow->lead : -flow->lead;
        lane_float found[2];
        flow_velocity(&flow->grid, flow->velocities[age],
                      flow_place_beside(flow, flow_place_of(flow, age, x, y), axis), found);
        velocity[0] += found[0] * weight;
        velocity[1] += found[1] * weight;
    } while (++age < 2 && flow->lead > 0.0f);
}

KERNEL void flow_at(const flow_sampler *flow, lane_float x, lane_float y, lane_float velocity[2]) {
    flow_beside(flow, x, y, NO_AXIS, velocity);
}

// Turns the wake at a place into the water's velocity there.
KERNEL void flow_with_boundaries(const flow_sampler *flow, lane_float x, lane_float y,
                                 lane_float velocity[2]) {
    if (flow->boundaries.current.texels || flow->boundaries.solid)
        flow_add_boundaries(&flow->grid, &flow->boundaries, flow_cells_to(flow, 0, 0, x),
                            flow_cells_to(flow, 0, 1, y), velocity);
}

KERNEL void flow_of_water(const flow_sampler *flow, lane_float x, lane_float y,
                          lane_float velocity[2]) {
    flow_at(flow, x, y, velocity);
    flow_with_boundaries(flow, x, y, velocity);
}

// The height of the rings, which must be on.
KERNEL lane_float rings_beside(const flow_sampler *flow, flow_place place, int axis) {
    lane_float rings[2];
    flow_sample_planes(&flow->grid, flow->fields[FIELD_rings], PLANES_rings,
                       flow_place_beside(flow, place, axis), rings);
    return rings[0] + rings[1] * flow->ahead;
}

KERNEL lane_float rings_at(const flow_sampler *flow, lane_float x, lane_float y) {
    return rings_beside(flow, flow_place_of(flow, 0, x, y), NO_AXIS);
}

// Samples foam and silt, advected along `velocity` since the last tick. The tracers must be on.
KERNEL void tracers_at(const flow_sampler *flow, lane_float x, lane_float y,
                       const lane_float velocity[2], lane_float amounts[2]) {
    flow_sample_planes(
        &flow->grid, flow->fields[FIELD_tracers], PLANES_tracers,
        flow_place_of(flow, 0, x - velocity[0] * flow->ahead, y - velocity[1] * flow->ahead),
        amounts);
}

KERNEL flow_place wave_place_of(const wave_grid *grid, lane_float x, lane_float y) {
    const float first = (float)-FLOW_BORDER;
    return flow_split(
        lane_clamp(x * grid->cells_per_meter + grid->origin[0], first, (float)grid->columns),
        lane_clamp(y * grid->cells_per_meter + grid->origin[1], first, (float)grid->rows));
}

// The height of the wake's waves, which must be on.
KERNEL lane_float wake_height_at(const flow_sampler *flow, lane_float x, lane_float y) {
    const flow_place place = wave_place_of(&flow->waves, x, y);
    lane_float4 corners[2];
    lane_gather_cells(flow->fields[FIELD_waves], WAVE_RATE * flow->waves.pitch,
                      PLANES_waves * flow->waves.pitch, -1, place.column, place.row, corners);
    return flow_interpolate(corners[0], place) + flow_interpolate(corners[1], place) * flow->ahead;
}
