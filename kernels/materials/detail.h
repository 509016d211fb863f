// Detail waves: a flow-mapped texture of small waves, on top of the flipbook's.
#pragma once

#include "materials/pixel.h"

// A detail texture's B channel spans DETAIL_HEIGHT_RANGE significant wave heights. Its RG channels
// span slopes of DETAIL_SLOPE_RANGE significant heights per tile length.
static constexpr float DETAIL_HEIGHT_RANGE = 2.0f;
static constexpr float DETAIL_SLOPE_RANGE = 128.0f;

// What the detail waves add to the flipbook's sample.
KERNEL wave_sample detail_waves(const water_job *job, const water_pixel *pixel) {
    const kernel_settings *settings = &job->view.settings;
    wave_sample detail = {{lane(0.0f), lane(0.0f)}, lane(0.0f), lane(0.0f)};
    const lane_float share =
        lane_saturate(2.0f - 2.0f * pixel->distance / (settings->detail_distance + 1e-6f)) *
        pixel->fade;
    if (!lane_any(pixel->active & lane_less(0.0f, share)))
        return detail;
    const lane_float4 texel = sample_flow_mapped(&job->detail, &job->detail_mapping, job->phases, 3,
                                                 pixel->site, pixel->velocity);
    const lane_float height = share * settings->detail_height;
    const lane_float steepness = height * (DETAIL_SLOPE_RANGE / settings->detail_tile);
    turn_with_wind(&job->waves, texel.x * steepness, texel.y * steepness, detail.slope);
    detail.height =
        texel.z * height * DETAIL_HEIGHT_RANGE /
        lane_max(job->waves.height_scale, DETAIL_HEIGHT_RANGE * settings->detail_height + 1e-6f);
    detail.foam = (texel.w + job->detail.mean[3]) * share * settings->detail_foam;
    return detail;
}
