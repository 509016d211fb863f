// How a failure travels up to the caller.
#pragma once

#include "wakelab.h"

void set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Sets this thread's message, and gives `status`. These are macros so that static analyzers can see
// which status is returned.
#define fail(status, ...) (set_message(__VA_ARGS__), (status))
#define fail_memory(bytes) \
    fail(WAKE_ERROR_MEMORY, "out of host memory: could not allocate %zu bytes", (size_t)(bytes))

// Refuses NaN, and whatever is outside [minimum, maximum].
wake_status check_range(const char *name, double value, double minimum, double maximum);
wake_status check_ranges(const char *name, const double *values, size_t count, double minimum,
                         double maximum);

// The limit on world coordinates, in meters. A double still resolves a micrometer there.
static constexpr double WORLD_LIMIT = 1e9;

#define TRY(call)                     \
    do {                              \
        wake_status status_ = (call); \
        if (status_ != WAKE_OK)       \
            return status_;           \
    } while (0)
