#include "status/status.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char message[512];

const char *wake_version(void) {
    return WAKELAB_VERSION;
}

const char *wake_last_error(void) {
    return message;
}

void set_message(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
}

wake_status check_range(const char *name, double value, double minimum, double maximum) {
    if (value >= minimum && value <= maximum)
        return WAKE_OK;
    return fail(WAKE_ERROR_VALUE, "%s must be from %g to %g, not %.10g", name, minimum, maximum,
                value);
}

wake_status check_ranges(const char *name, const double *values, size_t count, double minimum,
                         double maximum) {
    for (size_t i = 0; i < count; i++)
        TRY(check_range(name, values[i], minimum, maximum));
    return WAKE_OK;
}
