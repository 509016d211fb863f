// The displaced surface at the caller's points.
#pragma once

#include "frame/waves.h"

KERNEL void query_surface(const query_job *job, int point, int unused_y, int unused_z) {
    (void)unused_y, (void)unused_z;
    const wave_field *waves = &job->waves[0];
    lane_float x, y;
    lane_load2(job->points + 2 * (ptrdiff_t)point, &x, &y);
    const vec3 rest = rest_under(waves, x, y, false);
    // A height needs one sample. A normal needs two more beside it, and a velocity one more that is
    // later in time.
    const int probes = job->measure == MEASURE_HEIGHT ? 1 : job->measure == MEASURE_NORMAL ? 3 : 2;
    const lane_float nudge = lane_min(0.1f * wave_texel(waves), probes == 3 ? 0.02f : 0.0f);
    vec3 at[3] = {rest, rest, rest};
    LANE_KEEP_LOOP
    for (int i = 0; i < probes; i++)
        at[i] = displace(&job->waves[probes == 2 ? i : 0], i == 1 ? rest.x + nudge : rest.x,
                         i == 2 ? rest.y + nudge : rest.y, false);

    vec3 answer = vec3_all(at[0].z);
    if (job->measure == MEASURE_NORMAL) {
        answer = vec3_normalize(
            vec3_scale(vec3_cross(vec3_sub(at[1], at[0]), vec3_sub(at[2], at[0])), 1.0f / nudge));
    } else if (job->measure == MEASURE_VELOCITY) {
        lane_float flow[2];
        flow_of_water(&waves->flow, rest.x, rest.y, flow);
        answer = vec3_add_scaled(vec3_make(flow[0], flow[1], 0.0f), vec3_sub(at[1], at[0]),
                                 1.0f / QUERY_INTERVAL);
    }
    lane_store(job->answers + point, answer.x);
    lane_store(job->answers + (job->pitch + point), answer.y);
    lane_store(job->answers + (2 * job->pitch + point), answer.z);
}
