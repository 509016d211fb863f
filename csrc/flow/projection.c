// The pressure solve, which takes the divergence out of the velocity. See kernels/flow/pressure.h.
#include "flow/flow.h"

enum { LEVELS_BUFFER }; // Among the velocity's derived buffers.
enum { FACES_KEY };
enum { MAX_LEVELS = 16, COARSEST = 4 };

// Where the solver's arrays lie in its buffer.
typedef struct solver {
    pressure_level levels[MAX_LEVELS];
    int count;
    float *bands, *dots;
    size_t bytes;
} solver;

// With `memory` null, it only measures.
static solver lay_out(const flow_grid *fine, char *memory) {
    solver made = {};
    flow_grid grid = grid_with_planes(*fine, LEVEL_PLANES);
    for (bool coarsest = false; !coarsest; made.count++) {
        made.levels[made.count] =
            (pressure_level){grid, memory ? flow_first_cell(&grid, memory + made.bytes) : nullptr};
        made.bytes += field_bytes(&grid);
        coarsest = int_max(grid.columns, grid.rows) <= COARSEST;
        grid = make_grid(round_up(grid.columns, 4) / 2, round_up(grid.rows, 4) / 2, grid.members,
                         COARSE_LEVEL_PLANES);
    }
    const size_t band_floats = (size_t)fine->members * PRESSURE_BANDS * (size_t)fine->pitch;
    if (memory) {
        made.bands = (float *)(memory + made.bytes);
        made.dots = made.bands + band_floats;
    }
    made.bytes += sizeof(float) * (band_floats + (size_t)fine->members * DOT_COUNT);
    return made;
}

wake_status flow_prepare_projection(wake_flow *flow) {
    return buffer_reserve(flow->device, &flow->velocity.derived[LEVELS_BUFFER],
                          lay_out(&flow->grid, nullptr).bytes);
}

static pressure_job job_at(const solver *solver, int level) {
    return (pressure_job){.level = solver->levels[level],
                          .coarse = solver->levels[level + 1],
                          .bands = solver->bands,
                          .dots = solver->dots};
}

static void find_matrices(device *device, const solver *solver, const flow_pass *pass) {
    for (int level = 0; level < solver->count; level++) {
        pressure_job job = job_at(solver, level);
        job.pass = *pass;
        // The rim's zeros stay where they are, so on each level they lie fewer of its cells away.
        job.weight = 0.5f * (float)((2 << level) + 2) / (float)((2 << level) + 1);
        if (level == 0)
            device->run.pressure_find_faces(device, &job, grid_cells(&job.level.grid));
        device->run.pressure_find_diagonal(device, &job, grid_cells(&job.level.grid));
        if (level + 1 < solver->count)
            device->run.pressure_coarsen_faces(device, &job, grid_cells(&job.coarse.grid));
    }
}

// One V-cycle, from the finest level's residual to its guess.
static void precondition(device *device, const solver *solver) {
    for (int level = 0; level < solver->count; level++) {
        const pressure_job job = job_at(solver, level);
        device->run.pressure_relax_from_zero(device, &job, grid_cells(&job.level.grid));
        if (level + 1 < solver->count) {
            device->run.pressure_find_defect(device, &job, grid_cells(&job.level.grid));
            device->run.pressure_restrict(device, &job, grid_cells(&job.coarse.grid));
        }
    }
    for (int level = solver->count - 1; level >= 0; level--) {
        pressure_job job = job_at(solver, level);
        if (level + 1 < solver->count)
            device->run.pressure_prolong(device, &job, grid_cells(&job.level.grid));
        for (int sweep = 0; sweep < 2; sweep++) {
            job.from = sweep ? LEVEL_SCRATCH : LEVEL_GUESS;
            job.to = sweep ? LEVEL_GUESS : LEVEL_SCRATCH;
            device->run.pressure_relax(device, &job, grid_cells(&job.level.grid));
        }
    }
}

static void find_dot(device *device, pressure_job job, int which) {
    const flow_grid *grid = &job.level.grid;
    job.to = which;
    device->run.pressure_multiply(device, &job,
                                  (item_count){grid->columns, PRESSURE_BANDS, grid->members});
    device->run.pressure_total(device, &job, (item_count){grid->columns, grid->members, 1});
}

// Each iteration leaves the least kinetic energy that it can, so even one never adds any. What
// divergence is left stays in the velocity for the next tick, so the solve needs no warm start.
void flow_project(wake_flow *flow) {
    device *device = flow->device;
    const solver solver = lay_out(&flow->grid, flow->velocity.derived[LEVELS_BUFFER].memory);
    pressure_job job = job_at(&solver, 0);
    job.pass = field_pass(flow, &flow->velocity);
    job.obstacle_drag = (float)flow->members[0].obstacle_drag;
    // Open water has the same matrix wherever the window is.
    const double revision = job.pass.boundaries.solid ? (double)flow->boundaries_revision : -1;
    if (field_key_changed(&flow->velocity, FACES_KEY, (double[FIELD_KEY_WORDS]){revision}))
        find_matrices(device, &solver, &job.pass);
    device->run.pressure_find_divergence(device, &job, flow_cells(flow));
    for (int cycle = 0; cycle < flow->members[0].projection_cycles; cycle++) {
        job.first = cycle == 0;
        precondition(device, &solver);
        find_dot(device, job, DOT_RESIDUAL);
        device->run.pressure_turn(device, &job, flow_cells(flow));
        find_dot(device, job, DOT_CURVATURE);
        device->run.pressure_advance(device, &job, flow_cells(flow));
    }
    device->run.pressure_subtract(device, &job, flow_cells(flow));
}
