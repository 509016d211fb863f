// Estimates of what a pack would cost. They come before its parts have been checked, so they must
// hold for any values, and they err on the high side.
#include "flow/flow.h"
#include "pack/contents.h"
#include "view/frame.h"

// Bytes.
static constexpr double TEXEL = 11; // Two words, plus the mip levels.
static constexpr double DRAWN_VERTEX = 128;
static constexpr double DRAWN_TRIANGLE = 41; // Joined, placed, projected and binned.
static constexpr double PATH_POINT = 528;    // With its table of distances.

// The costs of a kernel launch and of finding a mover on its path, measured in cell updates.
static constexpr double LAUNCH = 2000;
static constexpr double PATH_SEARCH = 300;

static double mesh_bytes(const pack_contents *contents, int index, double copies) {
    if (index < 0 || index >= contents->parts[PART_primitive].count)
        return 0;
    const wake_primitive_desc *drawn = packed_part(&contents->parts[PART_primitive], index);
    return copies *
           (DRAWN_VERTEX * drawn->mesh.vertex_count + DRAWN_TRIANGLE * drawn->mesh.triangle_count);
}

static double image_bytes(const wake_texture_desc *image) {
    return (2 * TEXEL + sizeof(float[4])) * image->size * image->size;
}

// The solver twice over, its foam, current and records, and the patches that draw it.
static double simulated_bytes(const wake_shallows_desc *shallows) {
    return 128 * (shallows->columns + 96.0) * (shallows->rows + 8.0) +
           most_simulated_patches(shallows) *
               (64.0 * PATCH_VERTICES + DRAWN_TRIANGLE * PATCH_TRIANGLES);
}

// The bytes that a part needs, apart from the copies of a mesh that it draws.
static double own_bytes(int kind, const void *desc) {
    switch (kind) {
    case PART_primitive:
        return image_bytes(&((const wake_primitive_desc *)desc)->mesh.albedo);
    case PART_mover:
        return PATH_POINT * ((const wake_mover_desc *)desc)->point_count;
    case PART_simulated_water:
        return simulated_bytes(&((const wake_simulated_water_desc *)desc)->shallows);
    case PART_riders:
        return sizeof(float[RIDER_PLANES]) * (double)riders_pitch(desc);
    default:
        return 0;
    }
}

// The bytes that are derived from the descriptions, not counting the descriptions themselves.
static double derived_bytes(const pack_contents *contents) {
    const wake_flipbook_desc *book = &contents->flipbook;
    const wake_map_desc *current = &contents->current.desc, *obstacles = &contents->obstacles.desc;
    double bytes = 2 * TEXEL * (book->frames + 3.0) * book->size * book->size +
                   8.0 * current->columns * current->rows +
                   8 * (obstacles->columns + 1.0) * (obstacles->rows + 1.0);
    bytes +=
        fmin(contents->parts[PART_bed].count, 1) * sizeof(float[3]) * pow(MAX_BED_MAP_LINES, 2);
    for (int i = 0; i < contents->textures.count; i++)
        bytes += image_bytes(&contents->textures.items[i].desc);
    for (int kind = 0; kind < PART_KINDS; kind++)
        for (int i = 0; i < contents->parts[kind].count; i++) {
            const void *desc = packed_part(&contents->parts[kind], i);
            bytes += own_bytes(kind, desc);
            if (!PARTS[kind].kind->copies)
                continue;
            int mesh = 0;
            const double copies = PARTS[kind].kind->copies(desc, &mesh);
            bytes += mesh_bytes(contents, mesh, copies);
        }
    return bytes;
}

// Counts the planes of the fields that are on.
static double count_planes(const settings *values) {
    double planes = 0;
    for (int i = 0; i < FIELD_COUNT; i++)
        planes += FIELDS[i].kind->is_on(values) ? FIELDS[i].planes : 0;
    return planes;
}

static double grid_bytes(const settings *values) {
    // Each plane has two buffers. The solid cells and the last tick's velocity take three more.
    double floats = 2 * count_planes(values) + 3;
    for (int i = 0; i < FIELD_COUNT; i++)
        if (FIELDS[i].kind->extra_floats && FIELDS[i].kind->is_on(values))
            floats += FIELDS[i].kind->extra_floats(values);
    return floats * sizeof(float) * pow(values->flow_resolution + FLOW_TILE, 2);
}

// Its planes, its held crests, its modes on the host and the device, and six textures a cascade.
static double sea_bytes(const settings *values) {
    const double texels = pow(values->cascade_resolution + 2 * SEA_MARGIN, 2);
    return values->wave_source == WAVE_SOURCE_spectral
               ? texels * (48 + values->wave_cascades * (36 + 8 * TEXEL))
               : 0;
}

// Crests that leave foam in the flow are held in steps, each of which is a Fourier transform.
static double sea_tick_work(const settings *values) {
    if (values->wave_source != WAVE_SOURCE_spectral || values->crest_foam * values->foam_rate == 0)
        return 0;
    const double steps = STEPS_PER_LIFETIME / (values->whitecap_lifetime * values->tick_rate);
    return fmin(steps, HELD_STEPS) * (8 * pow(values->cascade_resolution, 2) + 3 * LAUNCH);
}

static double frame_bytes(const settings *values, int waters) {
    const double pixels = (values->image_size[0] + 16) * values->image_size[1];
    const double patches = most_patches(values->mesh_detail);
    return pixels * (64 + 8.0 * waters) + 8 * pow(values->volume_resolution, 3) +
           waters * patches * (48.0 * PATCH_VERTICES + DRAWN_TRIANGLE * PATCH_TRIANGLES);
}

// The steps in a tick are as many as the deepest water that there could be would need. Steps that
// are shortened by a spring or by an edge's waves are no shorter than that.
static double simulated_tick_work(const wake_simulated_water_desc *water, const settings *values,
                                  double level) {
    const wake_shallows_desc *desc = &water->shallows;
    const wake_shallows_forces *forces = &desc->forces;
    const double cell = fabs(desc->extent) / desc->columns,
                 cells = (desc->columns + 64.0) * (desc->rows + 4.0);
    double lowest = INFINITY, highest = level, inflow = 0, shortest = INFINITY;
    for (size_t i = 0; i < (size_t)desc->columns * (size_t)desc->rows; i++) {
        lowest = fmin(lowest, desc->bed[i]);
        highest = fmax(highest, desc->bed[i] + (desc->depth ? desc->depth[i] : 0));
    }
    for (const wake_edge *edge = forces->edges; edge < forces->edges + SHALLOWS_EDGES; edge++) {
        highest = fmax(highest, edge->kind == WAKE_EDGE_LEVEL || edge->kind == WAKE_EDGE_WAVES
                                    ? edge->level + fabs(edge->wave_height)
                                    : highest);
        inflow += fabs(edge->discharge);
        shortest =
            fmin(shortest, edge->kind == WAKE_EDGE_WAVES ? fabs(edge->wave_period) / 16 : INFINITY);
    }
    for (int i = 0; i < forces->spring_count; i++)
        inflow += fabs(forces->springs[i].discharge);
    const double deepest = fabs(highest - lowest) + (inflow / (cell * cell) + fabs(forces->rain)) *
                                                        fmin(values->settle_time, 1);
    const double fastest = 2 * fabs(forces->speed_limit) + 2 * sqrt(GRAVITY * deepest);
    const double steps = 1 + fmax(fastest / (0.6 * cell), 1 / shortest) / values->tick_rate;
    return water->frozen ? 0 : steps * (cells * (1 + forces->spring_count / 4.0) + 3 * LAUNCH);
}

static double tick_work(const pack_contents *contents, const settings *values) {
    const double tick = 1 / values->tick_rate, side = values->flow_resolution;
    const double cell = values->flow_extent / side, cells = pow(side + FLOW_TILE, 2);
    const packed_parts *movers = &contents->parts[PART_mover],
                       *groups = &contents->parts[PART_riders];
    double work = values->wake_waves * contents->parts[PART_object].count; // It looks for hulls.
    for (int i = 0; i < FIELD_COUNT; i++)
        if (FIELDS[i].kind->is_on(values))
            work += (cells + LAUNCH) * FIELDS[i].kind->cost(values, cell);
    work += sea_tick_work(values);
    for (int i = 0; i < contents->parts[PART_simulated_water].count; i++) {
        const wake_simulated_water_desc *water =
            packed_part(&contents->parts[PART_simulated_water], i);
        if (water->water >= 0 && water->water < contents->parts[PART_water].count)
            work += simulated_tick_work(
                water, values,
                ((const wake_water_desc *)packed_part(&contents->parts[PART_water], water->water))
                    ->level);
    }
    for (int i = 0; i < movers->count; i++) {
        const wake_mover_desc *mover = packed_part(movers, i);
        const double stirred = (8 * fabs(mover->radius) + 2 * fabs(mover->speed) * tick) / cell;
        work += 2 * PATH_SEARCH + cells / 64 + 4 * fmin(pow(stirred + FLOW_TILE, 2), cells);
        work +=
            mover->followed * count_planes(values) / 2 * (cells + LAUNCH); // It moves the window.
    }
    for (int i = 0; i < groups->count; i++) {
        const wake_riders_desc *riders = packed_part(groups, i);
        work += LAUNCH + riders->count * (16.0 + movers->count) + PATH_SEARCH * movers->count;
    }
    return work;
}

wake_status check_budget(const pack_contents *contents, size_t pack_bytes, packed_settings given,
                         const wake_load_desc *limits) {
    settings values = settings_defaults();
    TRY(settings_apply(&values, SCENE_PARAMETERS, given.items, given.count, nullptr));

    const double grid = grid_bytes(&values),
                 frame = frame_bytes(&values, contents->parts[PART_water].count);
    const double parts = (double)pack_bytes + derived_bytes(contents) + sea_bytes(&values);
    if (grid + frame + parts > limits->memory_limit)
        return fail(WAKE_ERROR_VALUE,
                    "the pack needs about %.3g bytes for its flow_resolution, %.3g for a frame of "
                    "its image_size and %.3g for its parts, and memory_limit is %.3g",
                    grid, frame, parts, limits->memory_limit);

    TRY(flow_check_fields(&values, values.flow_extent / values.flow_resolution));
    const double work = rint(values.settle_time * values.tick_rate) * tick_work(contents, &values);
    if (work > limits->work_limit)
        return fail(
            WAKE_ERROR_VALUE,
            "the pack needs about %.3g updates to settle, and work_limit is %.3g: raise it, "
            "or give a lower settle_time or flow_resolution",
            work, limits->work_limit);
    return WAKE_OK;
}
