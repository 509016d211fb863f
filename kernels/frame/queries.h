// The displaced surface at the caller's points.
#pragma once

#include "frame/waves.h"

KERNEL void query_surface(const query_job *job, int point, int, int) {
    const wave_field *waves = &job->waves[0];
    texture_site rest;
    lane_load2(job->points + 2 * (ptrdiff_t)point, &rest.x, &rest.y);
    rest.log2_footprint = lane(EVERY_WAVE);
    if (job->measure != MEASURE_JACOBIAN)
        rest = rest_under(waves, rest);
    // A height needs one sample. A normal needs two more beside it, and a velocity one more that is
    // later in time.
    const int probes = job->measure == MEASURE_HEIGHT     ? 1
                       : job->measure == MEASURE_VELOCITY ? 2
                                                          : 3;
    vec3 at[3] = {vec3_all(0.0f), vec3_all(0.0f), vec3_all(0.0f)};
    LANE_KEEP_LOOP
    for (int i = 0; i < probes; i++) {
        texture_site site = rest;
        site.x += i == 1 ? job->nudge : 0.0f;
        site.y += i == 2 ? job->nudge : 0.0f;
        at[i] = displace(&job->waves[probes == 2 ? i : 0], site);
    }

    vec3 answer = vec3_all(at[0].z);
    if (probes == 3) {
        answer = vec3_scale(vec3_cross(vec3_sub(at[1], at[0]), vec3_sub(at[2], at[0])),
                            lane(1.0f / (job->nudge * job->nudge)));
        answer = job->measure == MEASURE_NORMAL ? vec3_normalize(answer) : vec3_all(answer.z);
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
