// The Python package's callbacks, which must not run Python code. A DLPack deleter or a capsule's
// destructor may run on any thread, or while the interpreter shuts down.
#pragma once

#include "wakelab.h"

// [declarations]

// A DLManagedTensorVersioned, or the older DLManagedTensor, that holds a reference to the array's
// memory. NULL if there is no memory for it.
void *capsule_tensor(const wake_array *array, bool versioned);

// The name, and the destructor, of a capsule for such a tensor.
const char *capsule_name(bool versioned);
void capsule_destroy(void *capsule);

// A should_stop for wake_device_desc. It runs no signal handler, since one could use the object in
// mid-call. So it reports a SIGINT only if the handler would just raise KeyboardInterrupt.
bool ctrl_c_was_pressed(void *unused);
