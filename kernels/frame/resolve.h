// The resolve stage: tone mapping, sRGB, and anti-aliasing of edges.
#pragma once

#include "frame/bloom.h"
#include "frame/visibility.h"

// The tone curve, followed by sRGB encoding. It has a short toe, a straight middle and a shoulder
// that reaches white only at infinity.
KERNEL lane_float display_value(lane_float light) {
    light = lane_clamp(light, 1e-6f, 1e4f);
    const lane_float squared = light * light, toe = light + 0.025f;
    const lane_float toned = squared * lane_rsqrt(toe * toe + squared * squared);
    // This fits 1.055 x^(1 / 2.4) - 0.055 with a quartic in x^(1 / 4), to 1/50 of an 8-bit step.
    const lane_float root = lane_sqrt(lane_sqrt(toned));
    const lane_float curve =
        -0.0652269f +
        root * (0.2004953f + root * (1.1120723f + root * (-0.3248497f + root * 0.0775635f)));
    return lane_select(lane_less(toned, 0.0031308f), 12.92f * toned, curve);
}

// True on the wireframe: where visible water's triangle differs from that to the right or below.
KERNEL lane_mask on_wire(const resolve_job *job, int x, int y, lane_float backdrop_depth) {
    const ptrdiff_t pixel = pixel_index(&job->camera, x, y);
    const ptrdiff_t below = pixel_index(&job->camera, x, int_min(y + 1, job->camera.height - 1));
    const lane_mask last = lane_int_equal(lane_sequence(x), job->camera.width - 1);
    lane_mask wire = lane_less(1.0f, 0.0f);
    for (int body = 0; body < job->wires.count; body++) {
        const uint64_t *keys = job->wires.keys[body];
        const pixel_key key = load_key(keys, pixel);
        const lane_mask inside =
            (last | lane_int_equal(key.triangle, load_key(keys, pixel + 1).triangle)) &
            lane_int_equal(key.triangle, load_key(keys, below).triangle);
        wire = wire | (~inside & lane_less(1.0f, key.inverse_depth * backdrop_depth));
    }
    return wire;
}

KERNEL void tone_map(const resolve_job *job, int x, int y, int) {
    const camera *camera = &job->camera;
    const ptrdiff_t pixel = pixel_index(camera, x, y);
    const lane_float4 record = lane_load4(job->colors + 4 * pixel);
    vec3 color = vec3_scale(vec3_xyz(record), job->exposure);
    if (job->bloom > 0.0f)
        color = vec3_add(color, glow_at(job, x, y));
    // An ordered dither of just under half an 8-bit step either way hides banding in the sky.
    const lane_float pattern = lane_to_float((lane_sequence(x) * 193 + y * 146) & 255);
    const lane_float dither = (pattern - 127.5f) * (0.98f / (255.0f * 256.0f));
    vec3 shown = vec3_add(color, vec3_all(job->bias));
    if (!job->false_color)
        shown = vec3_make(display_value(color.x) + dither, display_value(color.y) + dither,
                          display_value(color.z) + dither);
    if (job->wires.count > 0)
        shown =
            vec3_select(on_wire(job, x, y, record.w), vec3_mix(shown, vec3_all(1.0f), 0.6f), shown);
    const lane_int rgb =
        pack_field(shown.x, 8, 0) | pack_field(shown.y, 8, 1) | pack_field(shown.z, 8, 2);
    const lane_float alpha = job->marks_edges ? vec3_luminance(shown) : lane(1.0f);
    lane_store((job->marks_edges ? job->toned : job->image) + pixel,
               lane_from_bits(rgb | pack_field(alpha, 8, 3)));
}

// Loads the tone-mapped pixels at (x + dx, y + dy), clamped to the picture.
KERNEL lane_float toned_beside(const resolve_job *job, int x, int y, int dx, int dy) {
    const camera *camera = &job->camera;
    const uint32_t *row =
        job->toned + pixel_index(camera, x, int_min(int_max(y + dy, 0), camera->height - 1));
    const lane_int column = lane_sequence(x + dx);
    return lane_select(lane_int_less(-1, column) & lane_int_less(column, camera->width),
                       lane_load(row + dx), lane_load(row));
}

// Luma from 0 to 255. Sums of whole numbers are exact, so every back end breaks ties the same way.
KERNEL lane_float luma_of(lane_float word) {
    return lane_to_float((lane_bits(word) >> 24) & 255);
}

KERNEL lane_float luma_at(const resolve_job *job, lane_int x, lane_int y) {
    const camera *camera = &job->camera;
    return luma_of(
        lane_gather(job->toned, lane_int_clamp(y, 0, camera->height - 1) * camera->pitch +
                                    lane_int_clamp(x, 0, camera->width - 1)));
}

// A step in brightness between a pixel and its neighbor at (across_x, across_y).
typedef struct edge {
    lane_mask found;
    lane_int x, y, across_x, across_y;
    lane_float middle, step; // The mean luma, and the neighbor's luma minus the pixel's.
} edge;

// Follows an edge in one direction, and returns the distance to its end. `cuts` is set if the
// neighbor's side has taken over there, which means that the true edge cuts through this pixel.
KERNEL lane_float follow_edge(const resolve_job *job, const edge *edge, int way, lane_mask *cuts) {
    const lane_int along_x = (edge->across_y & 1) * way, along_y = (edge->across_x & 1) * way;
    lane_mask searching = edge->found;
    lane_float length = lane(24.0f), change = lane(0.0f);
    for (int distance = 1; distance < 24 && lane_any(searching); distance += 1 + distance / 4) {
        const lane_int x = edge->x + along_x * distance, y = edge->y + along_y * distance;
        const lane_float here =
            0.5f * (luma_at(job, x, y) + luma_at(job, x + edge->across_x, y + edge->across_y)) -
            edge->middle;
        const lane_mask ends = searching & lane_less(0.25f * lane_abs(edge->step), lane_abs(here));
        length = lane_select(ends, (float)distance, length);
        change = lane_select(ends, here, change);
        searching = searching & ~ends;
    }
    *cuts = lane_less(0.0f, change * edge->step);
    return length;
}

// Morphological anti-aliasing: a pixel near the end of a stair step blends with its neighbor.
KERNEL void smooth_edges(const resolve_job *job, int x, int y, int) {
    const lane_float center = toned_beside(job, x, y, 0, 0), luma = luma_of(center);
    const lane_float up = toned_beside(job, x, y, 0, -1), down = toned_beside(job, x, y, 0, 1);
    const lane_float left = toned_beside(job, x, y, -1, 0), right = toned_beside(job, x, y, 1, 0);
    const lane_float to_up = lane_abs(luma_of(up) - luma), to_down = lane_abs(luma_of(down) - luma);
    const lane_float to_left = lane_abs(luma_of(left) - luma),
                     to_right = lane_abs(luma_of(right) - luma);
    const lane_float vertical = lane_max(to_up, to_down), horizontal = lane_max(to_left, to_right);
    lane_int result = lane_bits(center);

    edge edge;
    // A luma contrast of 15 out of 255, or less, is not treated as an edge.
    edge.found = lane_less(15.0f, lane_max(vertical, horizontal));
    if (lane_any(edge.found)) {
        // A stair's corner has contrast on both axes, so the diagonals decide the edge's direction.
        lane_float leaning = 2.0f * (vertical - horizontal);
        for (int corner = 0; corner < 4; corner++) {
            const int dx = corner & 1 ? 1 : -1, dy = corner & 2 ? 1 : -1;
            const lane_float diagonal = luma_of(toned_beside(job, x, y, dx, dy));
            leaning += lane_abs(diagonal - luma_of(dx < 0 ? left : right)) -
                       lane_abs(diagonal - luma_of(dy < 0 ? up : down));
        }
        const lane_mask lying = lane_less(0.0f, leaning);
        const lane_mask upward = lane_less(to_down, to_up), leftward = lane_less(to_right, to_left);
        const lane_float other =
            lane_select(lying, lane_select(upward, up, down), lane_select(leftward, left, right));
        edge.x = lane_sequence(x);
        edge.y = lane_integer(y);
        edge.across_x = lane_int_select(lying, 0, lane_int_select(leftward, -1, 1));
        edge.across_y = lane_int_select(lying, lane_int_select(upward, -1, 1), 0);
        edge.middle = 0.5f * (luma + luma_of(other));
        edge.step = luma_of(other) - luma;

        lane_mask cuts_back, cuts_on;
        const lane_float back = follow_edge(job, &edge, -1, &cuts_back);
        const lane_float on = follow_edge(job, &edge, 1, &cuts_on);
        const lane_mask cut = (cuts_back & ~lane_less(on, back)) | (cuts_on & ~lane_less(back, on));
        const lane_float share = 0.5f - (lane_min(back, on) - 0.625f) / (back + on - 0.5f);
        const lane_float blend = lane_select(edge.found & cut, share, 0.0f);
        result = lane_integer(0);
        for (int field = 0; field < 3; field++)
            result |= pack_field(
                lane_mix(texel_field(center, 8, field), texel_field(other, 8, field), blend), 8,
                field);
    }
    lane_store(job->image + pixel_index(&job->camera, x, y),
               lane_from_bits(result | pack_field(lane(1.0f), 8, 3)));
}
