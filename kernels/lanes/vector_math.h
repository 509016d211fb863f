// Reductions and transcendental functions for every CPU target, good to about 1e-6.
#pragma once

KERNEL bool lane_any(lane_mask mask) {
    return lane_mask_bits(mask) != 0;
}

KERNEL lane_int lane_int_select(lane_mask mask, lane_int a, lane_int b) {
    return lane_bits(lane_select(mask, lane_from_bits(a), lane_from_bits(b)));
}

KERNEL float lane_max_across(lane_float x) {
    float most = x[0];
    for (int i = 1; i < LANE_COUNT; i++)
        most = x[i] > most ? x[i] : most;
    return most;
}

KERNEL lane_float lane_rsqrt(lane_float x) {
    return 1.0f / lane_sqrt(x);
}

// Saturates at 2^-60 and 2^60, which keeps products of results clear of denormals and infinity.
KERNEL lane_float lane_exp2(lane_float x) {
    x = lane_min(lane_max(x, lane(-60.0f)), lane(60.0f));
    lane_float whole = lane_floor(x + 0.5f);
    lane_float t = (x - whole) * 0.69314718f;
    lane_float tail = 1.0f / 24 + t * (1.0f / 120 + t * (1.0f / 720));
    lane_float series = 1.0f + t * (1.0f + t * (0.5f + t * (1.0f / 6 + t * tail)));
    return series * lane_from_bits((lane_to_int(whole) + 127) << 23);
}

// For positive, normal x. The mantissa is brought within sqrt(2) of 1, where ln m is a short
// series in (m - 1) / (m + 1).
KERNEL lane_float lane_log2(lane_float x) {
    const int32_t root_half_bits = 0x3f3504f3;
    lane_int exponent = (lane_bits(x) - root_half_bits) >> 23;
    lane_float mantissa = lane_from_bits(lane_bits(x) - exponent * (1 << 23));
    lane_float s = (mantissa - 1.0f) / (mantissa + 1.0f);
    lane_float s2 = s * s;
    lane_float series = 1.0f + s2 * (1.0f / 3 + s2 * (1.0f / 5 + s2 * (1.0f / 7)));
    return lane_to_float(exponent) + 2.88539008f * s * series;
}

// sin(2 pi turns)
KERNEL lane_float lane_sin_turns(lane_float turns) {
    lane_float folded = 0.25f - lane_abs(turns - 0.25f - lane_floor(turns + 0.25f));
    lane_float t = folded * 6.28318531f;
    lane_float t2 = t * t;
    lane_float tail = -1.0f / 5040 + t2 * (1.0f / 362880 - t2 * (1.0f / 39916800.0f));
    return t * (1.0f + t2 * (-1.0f / 6 + t2 * (1.0f / 120 + t2 * tail)));
}
