// Samples a mesh's own texture, for its color and for its alpha mask.
#pragma once

#include "frame/texture.h"
#include "frame/visibility.h"

// `look` is an object_look.
KERNEL lane_mask has_style(lane_float4 look, int flags) {
    return lane_int_less(0, lane_bits(look.z) & flags);
}

// The sampler always repeats and filters, so the other modes move the coordinate to where that
// gives their result. `texels` is the width of the coarser of the mip levels that are read.
KERNEL lane_float wrap_coordinate(lane_float4 look, int axis, lane_float at, lane_float texels,
                                  lane_mask snapped) {
    const lane_float margin = 0.5f / texels;
    at = lane_select(has_style(look, STYLE_MIRROR_U << axis),
                     1.0f - lane_abs(2.0f * lane_fraction(0.5f * at) - 1.0f), at);
    at = lane_select(snapped, (2.0f * lane_floor(at * texels) + 1.0f) * margin, at);
    return lane_select(has_style(look, STYLE_CLAMP_U << axis),
                       lane_clamp(at, margin, 1.0f - margin), at);
}

// sRGB and alpha. `log2_meters` is from log2_footprint.
KERNEL lane_float4 sample_albedo(const mesh_looks *looks, lane_float4 uv, lane_float4 look,
                                 lane_float log2_meters) {
    const lane_int largest = lane_bits(look.z) & STYLE_LOG2_SIZE;
    const lane_float size = fitting_size(log2_meters + look.w, lane_to_float(largest));
    if (lane_any(has_style(look, 3 * STYLE_CLAMP_U | STYLE_NEAREST))) {
        const lane_int level = lane_to_int(size);
        const lane_float texels = lane_to_float(1 << level);
        const lane_mask snapped = has_style(look, STYLE_NEAREST) & lane_int_equal(level, largest);
        uv.x = wrap_coordinate(look, 0, uv.x, texels, snapped);
        uv.y = wrap_coordinate(look, 1, uv.y, texels, snapped);
    }
    return sample_records(looks->albedo, lane_int_max(lane_bits(look.y), 0), size, uv.x, uv.y, 8);
}

// What the alpha test needs of a masked triangle, which is loaded once for all of its pixels.
typedef struct alpha_mask {
    corner_records clip, uvs;
    lane_float4 look;
} alpha_mask;

KERNEL alpha_mask load_mask(const raster_job *job, int triangle) {
    const triangle_hit hit = load_triangle(&job->mesh, lane_integer(triangle));
    const alpha_mask mask = {gather_corners(job->mesh.clip, &hit),
                             gather_corners(job->looks.uvs, &hit),
                             lane_gather4(job->looks.objects, hit.object)};
    return mask;
}

// Whether the triangle is opaque at some pixels, where it has these depth keys.
KERNEL lane_mask passes_alpha_test(const raster_job *job, const alpha_mask *mask, lane_int x,
                                   lane_int y, lane_float depth_key) {
    const camera *camera = &job->camera;
    triangle_hit hit;
    locate_hit(camera, &mask->clip, lane_to_float(x) - camera->last_pixel[0],
               lane_to_float(y) - camera->last_pixel[1], &hit);
    const lane_float log2_meters = log2_footprint(camera, 1.0f / depth_key, lane(1.0f));
    const lane_float alpha =
        sample_albedo(&job->looks, blend_corners(&mask->uvs, &hit), mask->look, log2_meters).w;
    // Half a step of slack lets an alpha of 1 pass a cutoff of 1 after filtering has rounded it.
    return lane_less(lane_to_float(lane_bits(mask->look.z) >> STYLE_CUTOFF_SHIFT),
                     alpha * (float)CUTOFF_STEPS + 0.5f);
}
