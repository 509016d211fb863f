// One tick of each kind of rider. Riders do not interact, so the cost is linear in their number.
#pragma once

#include "flow/fields/tracers.h"
#include "flow/sampler.h"
#include "riders/planes.h"

KERNEL vec3 water_velocity(const flow_sampler *flow, vec3 place) {
    lane_float velocity[2];
    flow_of_water(flow, place.x, place.y, velocity);
    return vec3_make(velocity[0], velocity[1], 0.0f);
}

// Moves along each axis in turn, so that a rider slides along an obstacle that it meets.
KERNEL vec3 move_around_obstacles(const flow_sampler *flow, vec3 place, vec3 step) {
    if (!flow->boundaries.solid)
        return vec3_add(place, step);
    LANE_KEEP_LOOP
    for (int axis = 0; axis < 2; axis++) {
        const vec3 next = vec3_make(axis == 0 ? place.x + step.x : place.x,
                                    axis == 1 ? place.y + step.y : place.y, place.z);
        const lane_int column = flow_nearest_cell(flow_cells_to(flow, 0, 0, place.x));
        const lane_int row = flow_nearest_cell(flow_cells_to(flow, 0, 1, place.y));
        const lane_mask blocked =
            flow_way_is_blocked(&flow->grid, flow->boundaries.solid, column, row,
                                flow_nearest_cell(flow_cells_to(flow, 0, 0, next.x)) - column,
                                flow_nearest_cell(flow_cells_to(flow, 0, 1, next.y)) - row);
        place = vec3_select(blocked, place, next);
    }
    place.z += step.z;
    return place;
}

// Sums a repulsion from each mover, whose length falls from 1 at its edge to 0 at `margin` beyond.
KERNEL vec3 away_from_movers(const riders_tick_job *job, vec3 place, float margin) {
    vec3 sum = vec3_all(0.0f);
    for (int i = 0; i < job->mover_count; i++) {
        const float *mover = job->movers[i];
        const vec3 away = vec3_make(place.x - mover[0], place.y - mover[1], 0.0f);
        const lane_float distance = lane_sqrt(vec3_dot(away, away) + 1e-12f);
        const lane_float near = lane_saturate(1.0f - (distance - mover[2]) / (margin + 1e-6f));
        sum = vec3_add_scaled(sum, away, near / distance);
    }
    return sum;
}

// The share of a gap that exponential smoothing closes in one tick, for a time constant of `lag`.
KERNEL lane_float catching_up(const riders_tick_job *job, lane_float lag) {
    return 1.0f - lane_exp(-job->seconds / lane_max(lag, 1e-9f));
}

KERNEL void drift_debris(const riders_tick_job *job, rider *self) {
    // Sampling half a tick ahead (the midpoint method) keeps debris from spiraling out of an eddy.
    const vec3 water = water_velocity(
        &job->flow, vec3_add_scaled(self->place, self->velocity, 0.5f * job->seconds));
    self->velocity =
        vec3_mix(self->velocity, water, catching_up(job, lane(job->settings.debris_lag)));
    const vec3 step = vec3_scale(self->velocity, job->seconds);
    self->place = move_around_obstacles(&job->flow, self->place, step);
    self->turns += lane_sqrt(vec3_dot(step, step)) * (rider_random(self, 1, 0.0f) - 0.5f);
    if (job->settings.debris_lifetime > 0.0f) {
        self->age += fminf(job->seconds / job->settings.debris_lifetime, 1.0f);
        self->place = vec3_select(lane_less(self->age, 1.0f), self->place, self->home);
        self->age = lane_fraction(self->age);
    }
}

// A grain that has settled is hidden, and returns to its home position to be lifted again.
KERNEL void lift_silt(const riders_tick_job *job, rider *self) {
    lane_float wake[2];
    flow_at(&job->flow, self->place.x, self->place.y, wake);
    self->velocity = vec3_scale(water_velocity(&job->flow, self->place),
                                0.4f + 0.6f * rider_random(self, 1, 0.0f));
    self->velocity.z = flow_churn(wake, job->settings.churn_speed) * job->settings.silt_lift *
                           (0.3f + 1.4f * self->random[1]) -
                       job->settings.silt_sink;
    vec3 place =
        move_around_obstacles(&job->flow, self->place, vec3_scale(self->velocity, job->seconds));
    place.z = lane_min(place.z, lane_mix(self->home.z, job->level, 0.92f));
    const lane_mask lifted = lane_less(self->home.z, place.z);
    self->place = vec3_select(lifted, place, self->home);
    self->velocity = vec3_select(lifted, self->velocity, vec3_all(0.0f));
}

KERNEL vec3 no_longer_than(vec3 vector, lane_float limit) {
    return vec3_scale(vector,
                      lane_min(limit * lane_rsqrt(vec3_dot(vector, vector) + 1e-20f), 1.0f));
}

KERNEL void swim(const riders_tick_job *job, rider *self) {
    const lane_float cruise = job->settings.fish_speed * (0.85f + 0.3f * self->random[1]);
    const vec3 station = vec3_add_scaled(
        vec3_add(self->home, vec3_make(job->school[0], job->school[1], 0.0f)),
        level_direction(rider_random(self, 1, job->sway)), 0.25f * job->settings.fish_speed);
    const vec3 fright =
        no_longer_than(away_from_movers(job, self->place, job->settings.fish_wariness), lane(1.0f));
    const lane_float fear = lane_sqrt(vec3_dot(fright, fright));
    const vec3 schooling = no_longer_than(vec3_sub(station, self->place), 1.5f * cruise);
    const vec3 wanted = vec3_add_scaled(vec3_scale(schooling, lane_saturate(1.0f - 2.0f * fear)),
                                        fright, 4.0f * cruise);
    self->velocity = vec3_mix(self->velocity, wanted, catching_up(job, 0.4f - 0.32f * fear));
    // The water carries a fish at only half its own velocity.
    const vec3 over_ground =
        vec3_add_scaled(self->velocity, water_velocity(&job->flow, self->place), 0.5f);
    self->place =
        move_around_obstacles(&job->flow, self->place, vec3_scale(over_ground, job->seconds));
    self->turns +=
        job->seconds * (1.0f + 3.0f * lane_sqrt(vec3_dot(self->velocity, self->velocity)));
}

// A damped spring, stepped implicitly so that no stiffness can make it unstable.
KERNEL void bend_plant(const riders_tick_job *job, rider *self) {
    const float damping_ratio = 0.22f, farthest = 0.85f;
    vec3 push =
        vec3_add(vec3_scale(water_velocity(&job->flow, self->home), job->settings.plant_bend),
                 away_from_movers(job, self->home, 0.3f));
    push = vec3_scale(push, farthest * lane_rsqrt(farthest * farthest + vec3_dot(push, push)));
    const lane_float rate =
        job->settings.plant_frequency * 6.28318531f * (0.8f + 0.4f * self->random[1]);
    const lane_float angle = rate * job->seconds;
    self->velocity =
        vec3_scale(vec3_add_scaled(self->velocity, vec3_sub(push, self->place), rate * angle),
                   1.0f / (1.0f + angle * (2.0f * damping_ratio + angle)));
    const vec3 lean = vec3_add_scaled(self->place, self->velocity, job->seconds);
    const lane_mask resting = lane_less(vec3_dot(lean, lean) + vec3_dot(push, push), 1e-12f);
    self->place = vec3_select(resting, vec3_all(0.0f), no_longer_than(lean, lane(1.0f)));
}

// Sets the first plane of the 2x2 cells under a place. Every droplet writes the same value, so it
// does not matter which comes last.
KERNEL void mark_cells(const flow_sampler *flow, field_buffer field, vec3 place, lane_mask marked,
                       float value) {
    const flow_grid *grid = &flow->grid;
    const flow_place cell = flow_place_of(flow, 0, place.x, place.y);
    for (int corner = 0; corner < 4 && field.cells; corner++) {
        const lane_int column = cell.column + (corner & 1), row = cell.row + (corner >> 1);
        const lane_mask inside = marked & lane_int_less(-1, column | row) &
                                 lane_int_less(column, grid->columns) &
                                 lane_int_less(row, grid->rows);
        lane_scatter(field.cells, row * 2 * grid->pitch + column, inside, value);
        lane_scatter(field.bounds,
                     (row >> FLOW_TILE_LOG2) * grid->tile_pitch + (column >> FLOW_TILE_LOG2),
                     inside, INFINITY);
    }
}

// A landing droplet gives the wave cell under it an impulse. All write the same value, as above.
KERNEL void splash_waves(const riders_tick_job *job, vec3 place, lane_mask landed) {
    const wave_grid *grid = &job->flow.waves;
    const flow_place cell = wave_place_of(grid, place.x, place.y);
    const lane_mask inside = landed & lane_int_less(-1, cell.column | cell.row) &
                             lane_int_less(cell.column, grid->columns) &
                             lane_int_less(cell.row, grid->rows);
    // The impulse is that of a dent as wide as the droplet is large, spread over the cell.
    const float share = fminf(4.0f * job->spray.dent * grid->cells_per_meter, 1.0f);
    lane_scatter(job->spray.waves, cell.row * grid->pitch + cell.column, inside,
                 0.5f * job->spray.dent * share);
}

typedef struct droplet_launch {
    vec3 place, velocity;
    lane_float chance;
} droplet_launch;

// Most droplets stay low, and those that go high go far too, so the spray is a fan.
KERNEL lane_float vigor_of(const riders_tick_job *job, const rider *self) {
    return 0.3f + 0.7f * rider_random(self, 1, job->random[1]);
}

KERNEL droplet_launch launch_from_bow(const riders_tick_job *job, const rider *self) {
    const spray_source *source = &job->spray;
    const vec3 ahead = vec3_make(source->heading[0], source->heading[1], 0.0f);
    const vec3 left = vec3_make(-source->heading[1], source->heading[0], 0.0f);
    const lane_float vigor = vigor_of(job, self);
    const lane_float outward = lane_select(lane_less(self->home.y, 0.0f), -vigor, vigor) *
                               (0.2f + 0.45f * rider_random(self, 2, job->random[2]));
    droplet_launch launch = {
        vec3_add(vec3_add_scaled(vec3_scale(ahead, self->home.x), left, self->home.y),
                 vec3_make(0.0f, 0.0f, self->home.z)),
        vec3_add_scaled(vec3_scale(vec3_make(source->velocity[0], source->velocity[1], 0.0f),
                                   0.35f + 0.5f * rider_random(self, 3, job->random[3])),
                        left, outward * source->speed),
        lane(source->chance)};
    launch.velocity.z = vigor * (job->settings.spray_lift * source->speed);
    return launch;
}

KERNEL droplet_launch launch_from_current(const riders_tick_job *job, const rider *self) {
    const vec3 water = water_velocity(&job->flow, self->home);
    const lane_float speed = lane_sqrt(vec3_dot(water, water)),
                     lift = vigor_of(job, self) * (3.0f + 0.5f * speed);
    droplet_launch launch = {self->home,
                             vec3_add_scaled(vec3_scale(water, 0.6f),
                                             level_direction(rider_random(self, 2, job->random[2])),
                                             0.4f * lift * rider_random(self, 3, job->random[3])),
                             lane_saturate(20.0f * speed) * job->spray.chance};
    launch.velocity.z = lift * job->settings.spray_lift;
    return launch;
}

// A droplet's z is its height above the water under it.
KERNEL void throw_spray(const riders_tick_job *job, rider *self) {
    const float gravity = 9.81f;
    const spray_source *source = &job->spray;
    const lane_mask was_flying = lane_less(0.0f, self->age);
    vec3 velocity = self->velocity;
    velocity.z -= gravity * job->seconds;
    vec3 place =
        vec3_add_scaled(self->place, vec3_add(self->velocity, velocity), 0.5f * job->seconds);
    place = vec3_sub(place, vec3_make(source->moved[0], source->moved[1], 0.0f));
    const lane_mask flying = was_flying & lane_less(0.0f, place.z);
    if (lane_any(was_flying & ~flying)) {
        mark_cells(&job->flow, source->rings, place, was_flying & ~flying, -source->dent);
        mark_cells(&job->flow, source->tracers, place, was_flying & ~flying, 0.55f);
        if (source->waves)
            splash_waves(job, place, was_flying & ~flying);
    }

    const droplet_launch launch =
        source->by_current ? launch_from_current(job, self) : launch_from_bow(job, self);
    const lane_mask thrown =
        ~was_flying & lane_less(rider_random(self, 0, job->random[0]), launch.chance);
    self->place = vec3_select(flying, place, launch.place);
    self->velocity = vec3_select(flying, velocity, launch.velocity);
    self->age = lane_select(flying | thrown, self->age + job->seconds, 0.0f);
}

KERNEL void riders_tick(const riders_tick_job *job, int index, int, int) {
    rider self = load_rider(&job->riders, index);
    switch (job->riders.kind) {
    case WAKE_RIDER_DEBRIS:
        drift_debris(job, &self);
        break;
    case WAKE_RIDER_SILT:
        lift_silt(job, &self);
        break;
    case WAKE_RIDER_FISH:
        swim(job, &self);
        break;
    case WAKE_RIDER_PLANT:
        bend_plant(job, &self);
        break;
    default:
        throw_spray(job, &self);
    }
    // Tiny velocities are flushed to zero, since they would decay into slow denormals.
    const lane_mask still = lane_less(vec3_dot(self.velocity, self.velocity), 1e-20f);
    self.velocity = vec3_select(still, vec3_all(0.0f), self.velocity);
    self.turns = lane_fraction(self.turns);
    store_rider(&job->riders, index, &self);
}

KERNEL void riders_go_home(const rider_planes *riders, int index, int, int) {
    rider self = load_rider(riders, index);
    self.place = riders->kind == WAKE_RIDER_PLANT ? vec3_all(0.0f) : self.home;
    self.velocity = vec3_all(0.0f);
    self.turns = rider_random(&self, 2, 0.0f);
    self.age = riders->kind == WAKE_RIDER_DEBRIS ? rider_random(&self, 3, 0.0f) : lane(0.0f);
    store_rider(riders, index, &self);
}
