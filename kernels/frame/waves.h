// What displaces the water: the flipbook or the cascades, the swell, and the flow's ripples, rings
// and waves.
#pragma once

#include "flow/sampler.h"
#include "frame/cascades.h"
#include "frame/flipbook.h"

static constexpr float EVERY_WAVE = -30.0f; // A log2_footprint that leaves out no wave.

// The swell's height, faded out where the footprint is too large to resolve it. A `turns_ahead` of
// 0.25 gives its derivative with respect to the phase.
KERNEL lane_float swell_at(const wave_field *waves, texture_site site, float turns_ahead) {
    const lane_float turns = site.x * waves->swell[0] + site.y * waves->swell[1] + waves->swell[2];
    const lane_float resolved =
        lane_saturate(2.0f - lane_exp2(site.log2_footprint) * (6.0f / waves->swell_wavelength));
    return lane_sin_turns(turns + turns_ahead) * resolved * waves->swell_amplitude;
}

// The distance that decides the level of detail of the water that rests at (x, y).
KERNEL lane_float distance_at_rest(const wave_field *waves, lane_float x, lane_float y) {
    return lane_sqrt((x * x + y * y) * waves->lod_weight +
                     (waves->lod_height * waves->lod_height + 1e-12f));
}

KERNEL lane_float distance_fade(const wave_field *waves, lane_float log2_distance) {
    return 1.0f - lane_saturate((log2_distance - waves->fade_start) * waves->fade_rate);
}

KERNEL lane_float speed_of(const lane_float velocity[2]) {
    return lane_sqrt(velocity[0] * velocity[0] + velocity[1] * velocity[1]);
}

// The displaced position of the surface point that rests at a site, without the waves that are too
// short for its footprint. `fade` scales the displacement.
SHARED_KERNEL vec3 displace_over(const wave_field *waves, texture_site site, shoal here,
                                 lane_float fade) {
    const lane_float x = site.x, y = site.y, gain = shoal_gain(here, waves->per_depth);
    const vec3 moved = waves->sea.count > 0 ? cascades_displace(&waves->sea, site, here, true)
                                            : vec3_scale(flipbook_displace(waves, site), gain);
    lane_float lift = moved.z;
    if (waves->swell_amplitude > 0.0f)
        lift += swell_at(waves, site, 0.0f) * gain;
    if (waves->bed.floats)
        lift = shoal_height(here, lift);
    lane_float flow[2];
    flow_at(&waves->flow, x, y, flow);
    lift += speed_of(flow) * waves->ripple_gain;
    if (waves->flow.fields[FIELD_rings])
        lift += rings_at(&waves->flow, x, y) * waves->ring_gain;
    // The mesh would turn the wake's waves into noise where its cells are longer than they are.
    if (waves->wake_gain > 0.0f)
        lift += wake_height_at(&waves->flow, x, y) * waves->wake_gain *
                lane_saturate(2.0f - lane_exp2(site.log2_footprint) *
                                         (waves->flow.waves.cells_per_meter / 6));
    const lane_float sideways = fade * sideways_share(here);
    return vec3_make(x + moved.x * sideways, y + moved.y * sideways,
                     lift * (fade * here.share) + here.rise + waves->level);
}

// The water as it is, whatever the camera.
KERNEL vec3 displace(const wave_field *waves, texture_site site) {
    return displace_over(waves, site, shoal_at(waves, site.x, site.y), lane(1.0f));
}

// The water as the mesh has it, with only the waves that its triangles there can show.
KERNEL vec3 displace_as_drawn(const wave_field *waves, lane_float x, lane_float y, shoal here) {
    const lane_float log2_distance = lane_log2(distance_at_rest(waves, x, y));
    const texture_site site = {
        x, y, log2_distance - lane_log2(lane((float)PATCH_CELLS * waves->mesh_detail))};
    return displace_over(waves, site, here, distance_fade(waves, log2_distance));
}

// The site whose water `displace` moves to this one.
SHARED_KERNEL texture_site rest_under(const wave_field *waves, texture_site site) {
    const vec3 rest =
        waves->sea.count > 0 ? cascades_rest_under(waves, site) : flipbook_rest_under(waves, site);
    site.x = rest.x;
    site.y = rest.y;
    return site;
}
