// How a failure travels up to the caller.
#pragma once

#include "wakelab.h"

// Sets this thread's message, and returns `status`.
wake_status fail(wake_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

wake_status fail_memory(size_t bytes);

// Refuses NaN, and whatever is outside [minimum, maximum].
wake_status check_range(const char *name, double value, double minimum, double maximum);
wake_status check_ranges(const char *name, const double *values, size_t count, double minimum,
                         double maximum);

// The limit on world coordinates, in meters. A double still resolves a micrometer there.
#define WORLD_LIMIT 1e9

#define TRY(call)                     \
    do {                              \
        wake_status status_ = (call); \
        if (status_ != WAKE_OK)       \
            return status_;           \
    } while (0)
