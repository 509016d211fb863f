// The foam that the sea's crests leave: the greatest convergence that each place has lately had.
//
// It fades linearly, so only the last HELD_STEPS matter. After a jump in time those are replayed,
// and give the same bits as if the sea had been running.
#include "fft/fft.h"
#include "sea/sea.h"

#include <math.h>

// The wind's drift and Stokes's together carry the surface at about this share of the wind's speed.
static constexpr double DRIFT = 0.03;

double sea_drift(const sea *sea, int cascade, int axis, double time) {
    const sea_state *state = &sea->desc.state;
    return DRIFT * state->wind_speed * state->heading[SYSTEM_WIND][axis] * time /
           sea->modes.cascades[cascade].tile;
}

static void hold_step(const sea *sea, double step, bool first) {
    device *device = sea->device;
    const int size = (int)sea->desc.size;
    const double time = step * sea->step_seconds;
    sea_transform_job job = sea_transform_at(sea, time);
    for (int i = 0; i < FOAMING_CASCADES; i++)
        for (int axis = 0; axis < 2; axis++)
            job.drift[i][axis] = (float)remainder(sea_drift(sea, i, axis, time), 1);
    device->run.sea_transform_crests(device, &job, (item_count){size / 2, size, 1});
    sea_finish_transform(sea, &job, 1);
    const sea_hold_job hold = {job.planes, sea->held.memory, job.log2_size,
                               first ? HELD_CEILING : HELD_FADE};
    device->run.sea_hold_crests(device, &hold, (item_count){size, size, FOAMING_CASCADES});
}

void sea_hold_crests_until(sea *sea, double time) {
    const double last = floor(time / sea->step_seconds), missing = last - sea->held_step;
    const bool jumped = missing < 0 || missing >= HELD_STEPS;
    for (int left = jumped ? HELD_STEPS : (int)missing; left > 0; left--)
        hold_step(sea, last + 1 - left, left == HELD_STEPS);
    sea->held_step = last;
}

float sea_held_fading(const sea *sea, double time) {
    const double steps = time / sea->step_seconds;
    return (float)(steps - floor(steps)) * HELD_FADE;
}

double sea_convergence(const sea *sea) {
    double variance = 0;
    for (int i = 0; i < MAX_CASCADES; i++)
        variance += pow(sea->modes.cascades[i].convergence, 2);
    return sqrt(variance);
}

double sea_held_excess(const sea *sea) {
    const double usual = 1.5; // The usual held value, in standard deviations.
    const double first = sea->modes.cascades[0].convergence,
                 second = sea->desc.count > 1 ? sea->modes.cascades[1].convergence : 0;
    return usual * (first + second - hypot(first, second));
}
