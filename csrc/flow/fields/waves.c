// The wake's waves: gravity waves that disperse, on a grid of their own.
#include "fft/fft.h"
#include "flow/dispersion.h"
#include "flow/flow.h"

enum { FFT_TABLES, SPECTRA, TURNS, SOLID, BOUNDS, SPLASHES }; // The derived buffers.
enum { TURNS_KEY, BOUNDS_KEY };
enum { MAX_STEPS = 128, MAX_CARRYING_STEPS = 8 }; // In a tick.

// The radians that the shortest wave may turn in a step. The step itself is exact however long it
// is, but obstacles and the rim act only between steps.
static constexpr double LONGEST_TURN = 1.5;

// The share of each radian by which the shortest waves fade, since the grid cannot show them.
static constexpr double GRID_DAMPING = 0.25;

// The time in which the foam of a crest fades by 1/e.
static constexpr double WHITECAP_SECONDS = 0.4;

static bool is_on(const settings *values) {
    return values->wake_waves != 0;
}

static int power_of_two_from(double cells) {
    return 1 << (int)ceil(log2(cells) - 1e-9);
}

static field_layout layout(const wake_flow *flow) {
    const int longest = int_max(flow->grid.columns, flow->grid.rows);
    const double scale =
        fmin(flow->members[0].wake_resolution, power_of_two_from(longest)) / longest;
    const int columns = power_of_two_from(fmax(flow->grid.columns * scale, FFT_MIN_SIZE));
    const int rows = power_of_two_from(fmax(flow->grid.rows * scale, FFT_MIN_SIZE));
    return (field_layout){make_grid(columns, rows, 1, PLANES_waves), flow->cell_size / scale};
}

static double steps_for_waves(const settings *values, double cell_size) {
    return ceil(angular_frequency(M_PI * M_SQRT2 / cell_size, values->wake_depth) /
                (values->tick_rate * LONGEST_TURN));
}

// The waves' cells are over half as wide as the flow's.
static wake_status check(const settings *values, double cell_size) {
    TRY(fft_check_size("wake_resolution", values->wake_resolution));
    const double steps = steps_for_waves(values, cell_size / 2);
    if (steps > MAX_STEPS)
        return fail(
            WAKE_ERROR_VALUE,
            "wake_waves on cells of %g m would need %.0f steps in a tick, and the limit is %d: "
            "lower the resolution, or raise tick_rate",
            cell_size, steps, MAX_STEPS);
    return WAKE_OK;
}

static double cells_for_each_of_the_flow(const settings *values) {
    return pow(
        fmin((values->wake_resolution + FLOW_TILE) / (values->flow_resolution + FLOW_TILE), 2), 2);
}

// It allows for the steps that a fast current adds.
static double cost(const settings *values, double cell_size) {
    return 12 * cells_for_each_of_the_flow(values) *
           fmax(steps_for_waves(values, cell_size / 2), MAX_CARRYING_STEPS);
}

static double extra_floats(const settings *values) {
    return (2 * PLANES_waves + WAVE_BOUNDS + 9) * cells_for_each_of_the_flow(values);
}

// The current carries the waves by at most a cell in a step.
static int steps_per_tick(const wake_flow *flow) {
    const settings *values = &flow->members[0];
    const double carried = flow->fastest_current / (values->tick_rate * flow->waves.cell_size);
    return (int)fmax(steps_for_waves(values, flow->waves.cell_size),
                     fmin(ceil(carried), MAX_CARRYING_STEPS));
}

// How a step changes the mode with these numbers of waves across the grid. See wave_spectrum_job.
static void find_turn(const wake_flow *flow, double seconds, int x, int y, double turn[3]) {
    const flow_grid *grid = &flow->waves.grid;
    const double shortness = 2 * hypot((double)x / grid->columns, (double)y / grid->rows);
    const double frequency =
        angular_frequency(M_PI * shortness / flow->waves.cell_size, flow->members[0].wake_depth);
    const double angle = frequency * seconds;
    const double fading =
        flow->members[0].wake_decay * seconds + GRID_DAMPING * angle * pow(shortness, 4);
    // The transforms multiply by the number of cells, and parting the two planes by 2.
    const double kept = exp(-fading) / (2.0 * grid->columns * grid->rows);
    turn[0] = kept * cos(angle);
    turn[1] = kept * sin(angle) * frequency / GRAVITY;
    turn[2] = -kept * GRAVITY * (frequency > 0 ? sin(angle) / frequency : seconds);
}

static wake_status upload_turns(wake_flow *flow, double seconds) {
    const flow_grid *grid = &flow->waves.grid;
    const int width = flow->device->run.strip_lanes, count = grid->rows / 2 + 1;
    const size_t floats = 3 * (size_t)count * (size_t)(grid->columns / 2);
    TRY(list_reserve(&flow->staging, floats));
    for (int y = 0; y < count; y++)
        for (int x = 0; x < grid->columns / 2; x++) {
            double turn[3];
            find_turn(flow, seconds, x, y, turn);
            for (int i = 0; i < 3; i++)
                flow->staging.items[((x / width * count + y) * 3 + i) * width + x % width] =
                    (float)turn[i];
        }
    return buffer_fill(flow->device, &flow->waves.derived[TURNS], flow->staging.items,
                       sizeof(float) * floats);
}

static wake_status prepare(wake_flow *flow) {
    flow_field *field = &flow->waves;
    const settings *values = &flow->members[0];
    const flow_grid solid = solid_grid(&field->grid),
                    bounds = grid_with_planes(field->grid, WAVE_BOUNDS);
    TRY(fft_upload_tables(flow->device, &field->derived[FFT_TABLES]));
    TRY(buffer_reserve(flow->device, &field->derived[SPECTRA],
                       sizeof(float[2]) * (size_t)solid.columns * (size_t)solid.rows));
    TRY(buffer_reserve(flow->device, &field->derived[SOLID], field_bytes(&solid)));
    TRY(buffer_reserve(flow->device, &field->derived[BOUNDS], field_bytes(&bounds)));
    TRY(buffer_reserve(flow->device, &field->derived[SPLASHES], field_bytes(&solid)));
    const double seconds = 1 / (values->tick_rate * steps_per_tick(flow));
    if (!field_key_changed(
            field, TURNS_KEY,
            (double[FIELD_KEY_WORDS]){seconds, values->wake_depth, values->wake_decay}))
        return WAKE_OK;
    const wake_status status = upload_turns(flow, seconds);
    if (status != WAKE_OK)
        field_key_changed(field, TURNS_KEY, (double[FIELD_KEY_WORDS]){});
    return status;
}

static void refresh_bounds(wake_flow *flow, double seconds) {
    flow_field *field = &flow->waves;
    const double drag = flow->members[0].obstacle_drag;
    if (!field_key_changed(
            field, BOUNDS_KEY,
            (double[FIELD_KEY_WORDS]){seconds, drag, (double)flow->boundaries_revision}))
        return;
    // A wave as long as the rim is wide loses 99% of its height in crossing two rims.
    const double rim_rate = 1.5 * sqrt(GRAVITY / (sponge_cells(&field->grid) * field->cell_size));
    const wave_bounds_job job = {.grid = grid_with_planes(field->grid, WAVE_BOUNDS),
                                 .boundaries =
                                     field_find_boundaries(flow, field, &field->derived[SOLID]),
                                 .bounds = field->derived[BOUNDS].memory,
                                 .seconds = (float)seconds,
                                 .cell_size = (float)field->cell_size,
                                 .obstacle_drag = (float)drag,
                                 .rim_loss = (float)(rim_rate * seconds)};
    flow->device->run.waves_find_bounds(flow->device, &job, grid_cells(&field->grid));
}

// Returns the planes that then hold the height and the potential.
static float *carry(wake_flow *flow) {
    const flow_field *field = &flow->waves;
    float *stages[] = {field->state.cells, field->spare.cells,
                       field->spare.cells + 2 * field->grid.pitch};
    if (flow->fastest_current == 0)
        return stages[0];
    for (int axis = 0; axis < 2; axis++) {
        const wave_carry_job job = {field->grid, field->derived[BOUNDS].memory, stages[axis],
                                    stages[axis + 1], axis};
        flow->device->run.waves_carry(flow->device, &job, grid_cells(&field->grid));
    }
    return stages[2];
}

// Leaves the height and the potential in the first two planes of the spare cells.
static void propagate(wake_flow *flow, float *from) {
    device *device = flow->device;
    const flow_field *field = &flow->waves;
    const int columns = field->grid.columns, rows = field->grid.rows, pitch = field->grid.pitch;
    float *spectra = field->derived[SPECTRA].memory, *to = field->spare.cells;
    const wave_spectrum_job job = {.tables = field->derived[FFT_TABLES].memory,
                                   .from =
                                       fft_planes(device, from, from + pitch, PLANES_waves * pitch),
                                   .to = fft_planes(device, to, to + pitch, PLANES_waves * pitch),
                                   .spectra = {fft_blocked(device, spectra, rows),
                                               fft_blocked(device, spectra + columns * rows, rows)},
                                   .turns = field->derived[TURNS].memory,
                                   .log2_size = {fft_log2(columns), fft_log2(rows)}};
    device->run.waves_to_spectrum(device, &job, (item_count){rows, columns, 1});
    device->run.waves_turn_modes(device, &job, (item_count){columns / 2, rows, 1});
    device->run.waves_from_spectrum(device, &job, (item_count){rows, columns, 1});
}

float *flow_splash_waves(wake_flow *flow) {
    flow->splashed = field_is_on(&flow->waves);
    return flow->waves.derived[SPLASHES].memory;
}

static void tick(wake_flow *flow) {
    flow_field *field = &flow->waves;
    const int steps = steps_per_tick(flow);
    const double seconds = 1 / (flow->members[0].tick_rate * steps);
    const double breaking = flow->members[0].wake_breaking * field->cell_size;
    wave_finish_job finish = {
        .grid = field->grid,
        .bounds = field->derived[BOUNDS].memory,
        .stepped = field->spare.cells,
        .state = field->state.cells,
        .splashes = flow->splashed ? field->derived[SPLASHES].memory : nullptr,
        .rim = flow->obstacles.texels.memory ? FFT_MAX_SIZE : sponge_cells(&field->grid),
        .steps_per_second = (float)(1 / seconds),
        .foam_retained = (float)exp(-seconds / WHITECAP_SECONDS),
        .breaking_scale = (float)((1 + WHITECAP_ONSET) / (breaking * breaking))};
    refresh_bounds(flow, seconds);
    for (int step = 0; step < steps; step++) {
        propagate(flow, carry(flow));
        flow->device->run.waves_finish(flow->device, &finish, grid_cells(&field->grid));
        finish.splashes = nullptr;
    }
    flow->splashed = false;
    // A Fourier transform leaves no tile still.
    field_set_bounds(flow, field, field->state.bounds, INFINITY);
    field_set_bounds(flow, field, field->spare.bounds, INFINITY);
}

const field_kind waves_field = {
    .is_on = is_on,
    .check = check,
    .layout = layout,
    .prepare = prepare,
    .tick = tick,
    .extra_floats = extra_floats,
    .cost = cost,
    .sources = {[SOURCE_STIR] = SOURCE_DISPLACEMENT, [SOURCE_DROP] = SOURCE_DROP}};
