// How waves feel the bed: they grow and peak as it rises, until the depth limits their height.
#pragma once

#include "flow/cells.h"
#include "frame/jobs.h"
#include "frame/shallows_sampler.h"

static constexpr float OPEN_DEPTH = 1e4f; // Meters: the depth where there is no bed.

// The share of their height with which waves still lap at the shore.
static constexpr float LAPPING = 0.07f;

// The share of the depth that a trough nears, and never reaches.
static constexpr float DEEPEST_TROUGH = 0.6f;

typedef struct shoal {
    lane_float depth;  // Of still water. It is negative on land.
    lane_float growth; // What unbroken waves are raised by.
    lane_float rise;   // Of simulated water, over the body's level.
    lane_float share;  // Of the body's displacement, that simulated water this deep can bear.
} shoal;

// Finds the interval of some rising lines that holds a value, and how far outside them all it is.
KERNEL lane_int find_interval(const float *lines, int count, lane_float at, lane_float *share,
                              lane_float *outside) {
    lane_int low = lane_integer(0);
    LANE_KEEP_LOOP
    for (int span = count - 1; span > 1; span -= span / 2)
        low += lane_int_select(lane_less(at, lane_gather(lines, low + span / 2)), 0, span / 2);
    const lane_float before = lane_gather(lines, low), after = lane_gather(lines + 1, low);
    *share = lane_saturate((at - before) / lane_max(after - before, 1e-6f));
    *outside += lane_max(lane_max(before - at, at - after), 0.0f);
    return low;
}

KERNEL lane_float depth_to_bed(const bed_sampler *bed, lane_float x, lane_float y) {
    const int columns = bed->size[0], rows = bed->size[1];
    flow_place place;
    lane_float outside = lane(0.0f);
    place.column = find_interval(bed->floats, columns, x + bed->origin[0], &place.across, &outside);
    place.row = find_interval(bed->floats + columns, rows, y + bed->origin[1], &place.up, &outside);
    const float *heights = bed->floats + columns + rows;
    const lane_int first = place.row * columns + place.column;
    const lane_float4 corners = {lane_gather(heights, first), lane_gather(heights + 1, first),
                                 lane_gather(heights + columns, first),
                                 lane_gather(heights + columns + 1, first)};
    return lane_min(bed->level - flow_interpolate(corners, place) + outside * BED_RUNOFF,
                    OPEN_DEPTH);
}

// By Green's law, a long wave's height goes with the depth to the power of -1/4.
SHARED_KERNEL shoal shoal_at(const wave_field *waves, lane_float x, lane_float y) {
    shoal found = {lane(OPEN_DEPTH), lane(1.0f), lane(0.0f), lane(1.0f)};
    if (waves->shallows.records[0]) {
        const shallows_place place = place_in_shallows(&waves->shallows, x, y);
        const lane_float4 surface = sample_shallows(&waves->shallows, 0, place.cell);
        found.rise = surface.x * place.inside;
        found.share = lane_mix(1.0f, lane_saturate(2.0f * surface.y + surface.z), place.inside);
    }
    if (!waves->bed.floats)
        return found;
    found.depth = depth_to_bed(&waves->bed, x, y);
    found.growth = lane_sqrt(
        lane_sqrt(lane_clamp(waves->shoaling_depth / lane_max(found.depth, 1e-3f), 1.0f, 5.0f)));
    return found;
}

// Up a river, moving the water sideways would take it into the bank.
KERNEL lane_float sideways_share(shoal here) {
    return here.share * lane_saturate(2.0f - 2.0f * lane_abs(here.rise));
}

// The factor for waves that break at a depth of 1 / `per_depth`.
KERNEL lane_float shoal_gain(shoal here, float per_depth) {
    return lane_clamp(here.depth * per_depth, LAPPING, here.growth);
}

// In shallows, crests are peaked and troughs are flat.
KERNEL lane_float shoal_height(shoal here, lane_float height) {
    const lane_float share = height / lane_max(DEEPEST_TROUGH * here.depth, 1e-6f);
    return height * (1.0f + lane_clamp(share, 0.0f, 0.4f)) / (1.0f - lane_min(share, 0.0f));
}
