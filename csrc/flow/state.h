// Everything that stepping changes, copied out and back. One walk over it measures, saves and
// restores, so the three cannot disagree.
#pragma once

#include "flow/flow.h"

typedef enum state_direction { STATE_MEASURE, STATE_SAVE, STATE_RESTORE } state_direction;

// The memory that holds a copy of the state.
typedef struct state_copy {
    bool split; // Whether device memory is copied within the device, not to the host.
    char *host, *device;
    size_t host_bytes, device_bytes;
} state_copy;

typedef struct state_walk {
    device *device;
    state_direction direction;
    state_copy copy; // Its sizes count the bytes walked so far.
} state_walk;

void state_on_host(state_walk *walk, void *state, size_t bytes);
void state_on_device(state_walk *walk, void *state, size_t bytes);

// A flow, and whatever else is stepped with it.
typedef struct state_owner {
    wake_flow *flow;
    void (*visit)(void *context, state_walk *walk); // null if there is nothing else.
    void *context;
    uint64_t fingerprint; // A hash of the counts and kinds of what `visit` walks.
} state_owner;

// Fills in the sizes that state_save needs.
wake_status state_measure(const state_owner *owner, state_copy *copy);
wake_status state_save(const state_owner *owner, const state_copy *copy);
wake_status state_restore(const state_owner *owner, const state_copy *copy);

// As wake_flow_save_state and wake_flow_restore_state.
wake_status state_write(const state_owner *owner, void *bytes, size_t capacity, size_t *size);
wake_status state_read(const state_owner *owner, const void *bytes, size_t size);
