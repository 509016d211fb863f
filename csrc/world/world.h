// The world: what a scene is made of. It knows nothing of time or of cameras.
//
// Every part, texture and flipbook is kept as it was given, and a pack is those descriptions
// written out. What kernels read is derived from them, and is never read back.
#pragma once

#include "lists/list.h"
#include "parameters/parameters.h"
#include "world/path.h"
#include "world/textures.h"

// Raise this when PART_TABLE gains a row, or when any visitor gains a field.
enum { PACK_FORMAT = 3 };

// PART(name, its list, the first pack format that has it). A part may refer to those above it. Each
// has a wake_<name>_desc, a struct world_<name> that starts with one, and a <name>_part.
#define PART_TABLE(PART)       \
    PART(water, waters, 1)     \
    PART(primitive, meshes, 1) \
    PART(lamp, lamps, 1)       \
    PART(mover, movers, 1)     \
    PART(object, objects, 1)   \
    PART(riders, riders, 1)    \
    PART(bed, beds, 2)         \
    PART(simulated_water, simulated_waters, 3)

typedef struct world_water {
    wake_water_desc desc;
    overrides own;
} world_water;

typedef struct world_primitive {
    wake_primitive_desc desc;
    uint32_t *colors; // For each vertex, the square roots of its color and glow in 8 bits each.
    uint32_t *albedo; // The records of its own texture, or null.
    object_look look;
} world_primitive;

typedef struct world_lamp {
    wake_lamp_desc desc;
} world_lamp;

typedef struct world_mover {
    wake_mover_desc desc;
    path path;
} world_mover;

typedef struct world_object {
    wake_object_desc desc;
} world_object;

typedef struct world_riders {
    wake_riders_desc desc;
    int first_vertex; // In the joined mesh.
} world_riders;

typedef struct world_bed {
    wake_bed_desc desc;
} world_bed;

typedef struct world_simulated_water {
    wake_simulated_water_desc desc;
} world_simulated_water;

#define PART_INDEX(name, ...) PART_##name,
enum { PART_TABLE(PART_INDEX) PART_KINDS };

typedef struct part_counts {
    size_t of[PART_KINDS];
} part_counts;

typedef struct element_totals {
    double vertices, triangles;
} element_totals;

enum { MAX_ELEMENTS = 1 << 24 }; // Vertices or triangles, in a mesh and in all that are drawn.

// Zero-initialized, it is empty.
#define PART_LIST(name, list, ...) LIST(world_##name) list;
typedef struct world_parts {
    union {
        LIST(char) lists[PART_KINDS];
        struct {
            PART_TABLE(PART_LIST)
        };
    };
    LIST(void *) storage[PART_KINDS]; // The memory that holds each description's arrays.
    element_totals most;              // The totals that are drawn when every lamp is lit.
} world_parts;

// How a row of PART_TABLE behaves. `desc` is its wake_<name>_desc, and `part` its world_<name>.
typedef struct part_kind {
    const char *plural; // For messages.
    int most;
    visitor *visit;
    // Refuses values that break a rule.
    wake_status (*check)(const void *desc);
    // The rest may be null. This refuses a reference to a part that is not within `counts`.
    wake_status (*check_references)(const void *desc, const part_counts *counts);
    // Gives the mesh that the part draws, and returns the number of copies to reserve room for.
    int (*copies)(const void *desc, int *mesh);
    // Fills in the rest of a part, which starts as zeros. `release` is called even if it fails.
    wake_status (*derive)(void *part);
    void (*release)(void *part);
} part_kind;

#define DECLARE_PART_KIND(name, ...) extern const part_kind name##_part;
PART_TABLE(DECLARE_PART_KIND)

typedef struct part_row {
    const char *name;
    const part_kind *kind;
    size_t desc_bytes, part_bytes;
    int first_format;
} part_row;

extern const part_row PARTS[PART_KINDS];

// Every object and rider that is drawn, joined into one mesh on the device.
typedef struct joined_mesh {
    uint64_t revision; // The world's revision when it was joined; 0 if it is not joined.
    int lit_lamps;
    LIST(int) objects; // Their indices in the world.
    int vertex_count, triangle_count;
    int object_vertices; // The riders' come after these.
    buffer positions, normals, uvs, triangles, looks, albedo;
} joined_mesh;

// Every bed, joined into one grid on the device. See bed_sampler.
typedef struct bed_map {
    uint64_t revision; // The world's revision when it was made.
    buffer floats;
    int size[2];
} bed_map;

typedef struct world {
    device *device;
    world_parts parts;
    uint64_t revision; // Rises whenever the parts change.
    joined_mesh joined;
    bed_map bed_map;
    stored_texture textures[TEXTURE_COUNT];
    flipbook flipbook;
} world;

// world.c

// The world starts with no parts, flat textures and no waves. Release it even if this fails.
wake_status world_start(world *world, device *device);
void world_release(world *world);

part_counts count_parts(const world_parts *parts);
wake_status world_add(world *world, int kind, const void *desc);

// Refuses counts that would take away a part that one of those left refers to.
wake_status check_removal(const world_parts *parts, const part_counts *counts);

// Removes the parts of each kind past its count.
void truncate_parts(world_parts *parts, const part_counts *counts);
void release_parts(world_parts *parts);

// water.c
wake_status check_water_index(const world *world, int water, int least);

// The body that a thing at a point goes by: the highest that covers it, or else the nearest.
typedef struct water_choice {
    int index;      // -1 if the world has no water.
    double level;   // 0 if the world has no water.
    double outside; // Meters from the point to the body; 0 if the body covers it.
} water_choice;

water_choice water_at(const world *world, const double point[2]);

// Returns `base` with a water body's overrides applied.
settings water_settings(const world *world, int water, const settings *base);

// meshes.c: writes a record of four words for each vertex. A normal's fourth is the color.
void write_positions(const world_primitive *primitive, int32_t fourth_word, int32_t (*records)[4]);
void write_normals(const world_primitive *primitive, int32_t (*records)[4]);

// movers.c
static constexpr double MAX_MOVER_SPEED = 1000;
wake_status check_mover_index(int index, size_t movers);

// riders.c: a group's count, padded for lanes.
int riders_pitch(const wake_riders_desc *desc);

static inline bool rides_a_mover(const wake_riders_desc *desc) {
    return desc->kind == WAKE_RIDER_SPRAY && desc->mover != -1;
}

// beds.c
enum { MAX_BED_SIDE = 16384 };

// The line at or before a coordinate, and the share of the way to the next.
typedef struct bed_place {
    ptrdiff_t line;
    double past;
} bed_place;

bed_place place_on_axis(const double *lines, int count, double at);
double height_of_bed(const wake_bed_desc *bed, bed_place x, bed_place y);

// Returns the height of the highest bed, or minus infinity where there is none.
double bed_height(const world *world, const double point[2]);

// bed_map.c
enum { MAX_BED_MAP_LINES = 1025 };

// Joins the beds again if the parts have changed. bed_sampler_at needs it.
wake_status world_map_beds(world *world);
bed_sampler bed_sampler_at(const world *world, const double origin[2], double level);

// joined.c: joins the mesh again if the parts, or the number of lamps that are lit, have changed.
wake_status world_join(world *world, int lit_lamps);
void release_joined_mesh(world *world);

static inline mesh_looks looks_of(const joined_mesh *joined) {
    return (mesh_looks){joined->looks.memory, joined->uvs.memory, joined->albedo.memory};
}

static inline const wake_mesh_desc *mesh_at(const world_parts *parts, int index) {
    return &parts->meshes.items[index].desc.mesh;
}

static inline int lit_lamps(const world *world, const settings *values) {
    return int_min((int)world->parts.lamps.count, (int)values->light_count);
}
