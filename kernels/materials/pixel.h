// What a material is given, and what it gives back.
#pragma once

#include "frame/visibility.h"
#include "frame/waves.h"

static constexpr float MAX_THICKNESS = 1000.0f;

typedef struct water_pixel {
    int x, y;
    lane_mask active;
    vec3 position;
    vec3 direction; // Of the view ray.
    lane_float view_depth, distance;
    texture_site site; // The undisplaced position.
    lane_float fade;

    struct shoal shoal;
    wave_sample waves;
    lane_float divergence; // Of the spectral sea's displacement.
    lane_float lost_width; // What the slopes that the pixel averages away add to the GGX width.
    lane_float slope[2];   // The sum over waves, swell, ripples and rings.
    lane_float flow[2];    // The flow's velocity, with the current.
    lane_float wake_speed; // The flow's speed, without the current.
    lane_float speed_beside[2]; // The same, one cell further along x and along y.
    lane_float wake_light;      // Over 1 on a crest of the wake's waves, and under 1 in a trough.
    lane_float tracers[2];      // Foam that any material shows, and silt.
    lane_float velocity[2];     // The velocity that advects textures.

    // The color behind the water, along the view ray at first and the bent ray after `refract`.
    vec3 behind;
    lane_float thickness;
    lane_float depth; // Vertical, and never refracted.
} water_pixel;

typedef struct attributes {
    vec3 color, normal;
    lane_float opacity, roughness, specular, metallic;
    lane_float foam; // The share of it that is foam.
} attributes;

KERNEL lane_float thickness_to(const water_pixel *pixel, lane_float backdrop_depth) {
    return lane_clamp((backdrop_depth - pixel->view_depth) * (pixel->distance / pixel->view_depth),
                      0.0f, MAX_THICKNESS);
}

KERNEL void add_swell_and_ripples(const wave_field *waves, water_pixel *pixel) {
    const texture_site site = pixel->site;
    if (waves->swell_amplitude > 0.0f) {
        const lane_float rate = swell_at(waves, site, 0.25f) * pixel->fade *
                                shoal_gain(pixel->shoal, waves->per_depth) * 6.28318531f;
        pixel->slope[0] -= rate * waves->swell[0];
        pixel->slope[1] -= rate * waves->swell[1];
    }
    // Finite differences over a whole cell are continuous, unlike the bilinear derivative.
    const lane_float gain =
        lane_select(lane_less(0.0f, pixel->wake_speed),
                    pixel->fade * (waves->ripple_gain * waves->flow.cells_per_meter), 0.0f);
    for (int axis = 0; axis < 2; axis++)
        pixel->slope[axis] -= (pixel->speed_beside[axis] - pixel->wake_speed) * gain;
}

// Rings are a few cells wide, so they fade as a pixel comes to cover more than one.
KERNEL void add_rings(const wave_field *waves, water_pixel *pixel) {
    const float half_cell = 0.5f * waves->flow.cell_size, per_meter = waves->flow.cells_per_meter;
    const lane_float x = pixel->site.x - half_cell, y = pixel->site.y - half_cell;
    const flow_place place = flow_place_of(&waves->flow, 0, x, y);
    const lane_float resolved =
        lane_saturate(1.5f - lane_exp2(pixel->site.log2_footprint) * (0.5f * per_meter));
    lane_float here = lane(0.0f), gain = pixel->fade * resolved * (waves->ring_gain * per_meter);
    LANE_KEEP_LOOP
    for (int axis = NO_AXIS; axis < 2; axis++) {
        const lane_float height = rings_beside(&waves->flow, place, axis);
        if (axis == NO_AXIS) {
            // Most water has no rings, and there the first sample is the only one.
            const lane_mask rippled = lane_less(0.0f, lane_abs(height));
            if (!lane_any(rippled))
                return;
            here = height;
            gain = lane_select(rippled, gain, 0.0f);
        } else if (axis == 0) {
            pixel->slope[0] -= (height - here) * gain;
        } else {
            pixel->slope[1] -= (height - here) * gain;
        }
    }
}

// Adds the slopes of the wake's waves, their foam and their crests.
KERNEL void add_wake_waves(const wave_field *waves, float glow, water_pixel *pixel) {
    const wave_grid *grid = &waves->flow.waves;
    const flow_place place =
        flow_split(lane_clamp(pixel->site.x * grid->cells_per_meter + grid->origin[0], 0.0f,
                              waves->wake_last_place[0]),
                   lane_clamp(pixel->site.y * grid->cells_per_meter + grid->origin[1], 0.0f,
                              waves->wake_last_place[1]));
    const lane_float4 found = interpolate_records(waves->wake_slopes, grid->pitch, place);
    // Most of the waves are over six cells long, so they fade as a pixel grows from four cells to
    // eight.
    const lane_float resolved =
        lane_saturate(waves->wake_log2_cell + 3.0f - pixel->site.log2_footprint) * pixel->fade *
        waves->wake_gain;
    pixel->slope[0] += found.x * resolved;
    pixel->slope[1] += found.y * resolved;
    pixel->tracers[0] = lane_max(pixel->tracers[0], lane_saturate(found.z * waves->wake_gain));
    pixel->wake_light = lane_max(1.0f + found.w * resolved * glow, 0.2f);
}

// Samples the flow at the pixel, and where it makes ripples, one cell further along each axis.
KERNEL void sample_wake(const wave_field *waves, water_pixel *pixel) {
    pixel->flow[0] = pixel->flow[1] = lane(0.0f);
    pixel->wake_speed = pixel->speed_beside[0] = pixel->speed_beside[1] = lane(0.0f);
    LANE_KEEP_LOOP
    for (int axis = NO_AXIS; axis < 2; axis++) {
        lane_float velocity[2];
        flow_beside(&waves->flow, pixel->site.x, pixel->site.y, axis, velocity);
        const lane_float speed = speed_of(velocity);
        if (axis == NO_AXIS) {
            pixel->flow[0] = velocity[0];
            pixel->flow[1] = velocity[1];
            pixel->wake_speed = speed;
            if (waves->ripple_gain == 0.0f || !lane_any(lane_less(0.0f, speed)))
                return;
        }
        pixel->speed_beside[0] = pixel->speed_beside[1];
        pixel->speed_beside[1] = speed;
    }
}

// The spectral sea's slopes, as its horizontal displacement steepens them, and its whitecaps.
KERNEL void sample_cascades(const water_job *job, water_pixel *pixel) {
    texture_site coarse = pixel->site;
    coarse.log2_footprint = lane_max(coarse.log2_footprint, -5.0f - job->gust_mapping.log2_scale);
    const lane_float patch =
        4.0f * (sample_at(&job->mask, &job->gust_mapping, coarse).x - job->mask.mean[0]);
    const cascade_sums sums = sum_cascades(&job->waves.sea, pixel->site, pixel->shoal, patch,
                                           job->view.settings.wave_gusts);
    const lane_float xx = 1.0f + sums.strain[0], yy = 1.0f + sums.strain[1], xy = sums.strain[2];
    const lane_float jacobian = xx * yy - xy * xy,
                     per_area = pixel->fade / lane_max(jacobian, 0.4f);
    pixel->waves.slope[0] = (sums.slope[0] * yy - sums.slope[1] * xy) * per_area;
    pixel->waves.slope[1] = (sums.slope[1] * xx - sums.slope[0] * xy) * per_area;
    pixel->waves.height = lane_saturate(0.5f + sums.height / (job->waves.height_scale + 1e-9f));
    pixel->waves.foam = lane(0.0f);
    pixel->divergence = sums.strain[0] + sums.strain[1];
    const float width = job->view.settings.roughness * job->view.settings.roughness;
    pixel->lost_width = lane_sqrt(width * width + sums.lost_slopes) - width;
    // Fresh foam is on the crest, and thinner foam lies where it has passed. A pixel that averages
    // crests away has a share of their foam.
    const lane_float onset =
        job->view.settings.whitecap_threshold + 0.6f * lane_sqrt(sums.lost_strain);
    const lane_float fresh = onset - jacobian, lasting = onset - (1.0f - 0.95f * sums.held);
    pixel->tracers[0] =
        lane_saturate(lane_max(3.5f * fresh, lane_min(1.7f * lasting, 0.35f)) + 0.2f);
}

// Foam where the depth breaks the waves. It is thickest on their crests.
KERNEL lane_float surf_foam(const wave_field *waves, const water_pixel *pixel) {
    const lane_float broken = lane_saturate(2.4f - 2.0f * pixel->shoal.depth * waves->per_depth);
    if (waves->surf == 0.0f || !lane_any(pixel->active & lane_less(0.0f, broken)))
        return lane(0.0f);
    const lane_float height =
        (pixel->waves.height - 0.5f) * waves->height_scale + swell_at(waves, pixel->site, 0.0f);
    return lane_saturate(broken * lane_max(0.25f + 2.2f * height * waves->per_height, 0.2f) *
                         waves->surf);
}

// Fills in what comes from the waves and the flow at the pixel's site.
KERNEL void sample_surface(const water_job *job, water_pixel *pixel) {
    const kernel_settings *settings = &job->view.settings;
    if (job->waves.sea.count > 0) {
        sample_cascades(job, pixel);
    } else {
        pixel->waves = sample_flipbook(&job->waves, pixel->site);
        for (int axis = 0; axis < 2; axis++)
            pixel->waves.slope[axis] *= shoal_gain(pixel->shoal, job->waves.per_depth);
        pixel->divergence = pixel->lost_width = pixel->tracers[0] = lane(0.0f);
    }
    sample_wake(&job->waves, pixel);
    flow_with_boundaries(&job->waves.flow, pixel->site.x, pixel->site.y, pixel->flow);
    const lane_float slide =
        lane_mix(settings->wave_velocity_bottom, settings->wave_velocity_top, pixel->waves.height);
    for (int axis = 0; axis < 2; axis++) {
        pixel->slope[axis] = pixel->waves.slope[axis];
        pixel->velocity[axis] = pixel->slope[axis] * slide + job->drift[axis] + pixel->flow[axis];
    }
}

KERNEL water_pixel make_pixel(const water_job *job, int x, int y, lane_mask active, pixel_key key,
                              lane_float4 behind) {
    const camera *camera = &job->view.camera;
    const triangle_hit hit = hit_triangle(camera, &job->mesh, key.triangle, x, y);
    const lane_float4 rest = interpolate(job->mesh.varying, &hit);
    water_pixel pixel;
    pixel.x = x;
    pixel.y = y;
    pixel.active = active;
    pixel.view_depth = 1.0f / lane_select(active, key.inverse_depth, 1.0f);
    pixel.position = point_on_ray(camera, pixel_ray(camera, x, y), pixel.view_depth);
    if (camera->orthographic) {
        pixel.distance = pixel.view_depth;
        pixel.direction = vec3_of(camera->forward);
    } else {
        pixel.distance = lane_sqrt(vec3_dot(pixel.position, pixel.position));
        pixel.direction = vec3_scale(pixel.position, 1.0f / pixel.distance);
    }
    pixel.site.x = rest.x;
    pixel.site.y = rest.y;
    pixel.site.log2_footprint = log2_footprint(camera, pixel.view_depth, pixel.direction.z);
    pixel.shoal.depth = rest.z;
    pixel.shoal.growth = rest.w;
    pixel.fade = lane(1.0f);
    if (job->waves.fade_rate > 0.0f)
        pixel.fade =
            distance_fade(&job->waves, lane_log2(distance_at_rest(&job->waves, rest.x, rest.y)));
    sample_surface(job, &pixel);
    lane_float4 simulated = {lane(0.0f), lane(0.0f), lane(0.0f), lane(1.0f)};
    if (job->mesh.simulated)
        simulated = interpolate(job->mesh.simulated, &hit);
    pixel.slope[0] += simulated.x;
    pixel.slope[1] += simulated.y;
    // The footprint follows the wave's slope, so textures are sharper where it faces the eye.
    const lane_float lean = pixel.slope[0] * pixel.direction.x + pixel.slope[1] * pixel.direction.y;
    pixel.site.log2_footprint = log2_footprint(
        camera, pixel.view_depth,
        lane_clamp(lane_abs(pixel.direction.z + lean), 0.5f * lane_abs(pixel.direction.z), 1.5f));
    // Without cascades the lost slopes are guessed, as a pixel grows from 3 cm to 2 m.
    if (job->waves.sea.count == 0)
        pixel.lost_width = 0.08f * lane_saturate((pixel.site.log2_footprint + 5.0f) * (1.0f / 6));
    pixel.tracers[0] = lane_max(
        lane_max(pixel.tracers[0], surf_foam(&job->waves, &pixel)) * simulated.w, simulated.z);
    add_swell_and_ripples(&job->waves, &pixel);
    if (job->waves.flow.fields[FIELD_rings])
        add_rings(&job->waves, &pixel);
    pixel.wake_light = lane(1.0f);
    lane_float carried[2] = {lane(0.0f), lane(0.0f)};
    if (job->waves.flow.fields[FIELD_tracers])
        tracers_at(&job->waves.flow, rest.x, rest.y, pixel.flow, carried);
    pixel.tracers[0] = lane_max(pixel.tracers[0], carried[0]);
    pixel.tracers[1] = carried[1];
    if (job->waves.wake_gain > 0.0f)
        add_wake_waves(&job->waves, job->view.settings.wake_glow, &pixel);

    pixel.behind = vec3_xyz(behind);
    pixel.thickness = thickness_to(&pixel, behind.w);
    // The floor on direction.z keeps a level ray through a crest from being taken for a shore.
    pixel.depth =
        lane_select(lane_less(pixel.thickness, MAX_THICKNESS),
                    pixel.thickness * lane_max(lane_abs(pixel.direction.z), 0.05f), MAX_THICKNESS);
    return pixel;
}

// `position` is measured from the eye. This is coarse far from the world's origin, as floats are.
KERNEL vec3 world_position(const water_job *job, const water_pixel *pixel) {
    return vec3_add(pixel->position, vec3_of(job->view.settings.camera_position));
}

// The normal of the surface with a texture's slope added.
KERNEL vec3 shading_normal(const water_job *job, const water_pixel *pixel, lane_float slope_x,
                           lane_float slope_y) {
    const float strength = job->view.settings.normal_strength;
    return vec3_normalize(vec3_make((pixel->slope[0] + slope_x) * strength,
                                    (pixel->slope[1] + slope_y) * strength, 1.0f));
}

// Screen-space refraction: offsets the lookup of what lies behind by a projected world length. Call
// it before computing the color, so that the tint bends with the bed and leaves no ghost image.
KERNEL void refract(const water_job *job, water_pixel *pixel, vec3 normal) {
    const camera *camera = &job->view.camera;
    if (job->view.settings.refraction == 0.0f)
        return;
    const vec3 tilt = to_view(camera, vec3_sub(normal, vec3_make(0.0f, 0.0f, 1.0f)));
    const lane_float pixels = lane_saturate(pixel->thickness) *
                              (job->view.settings.refraction * camera->focal) /
                              projective_w(camera, pixel->view_depth);
    const lane_float x = lane_to_float(lane_sequence(pixel->x)) + tilt.x * pixels;
    const lane_float y = (float)pixel->y + tilt.y * pixels;
    const lane_int index =
        lane_to_int(lane_clamp(y, 0.0f, 2.0f * camera->last_pixel[1]) + 0.5f) * camera->pitch +
        lane_to_int(lane_clamp(x, 0.0f, 2.0f * camera->last_pixel[0]) + 0.5f);
    const lane_float4 behind = lane_gather4(job->behind, index);
    const lane_float water_inverse_depth = lane_gather_pairs(job->bodies.keys[job->body], index).y;
    const lane_mask submerged =
        lane_less(1.0f, behind.w * water_inverse_depth) & lane_less(pixel->view_depth, behind.w);
    pixel->behind = vec3_select(submerged, vec3_xyz(behind), pixel->behind);
    pixel->thickness = lane_select(submerged, thickness_to(pixel, behind.w), pixel->thickness);
}
