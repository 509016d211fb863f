// Reading and writing `settings` by name.
#pragma once

#include "parameters/table.h"
#include "status/status.h"

// Which parameters a call takes, and what to call their owner in a message.
typedef struct parameter_owner {
    const char *name;
    unsigned scopes; // Bit s is set for wake_scope s.
} parameter_owner;

extern const parameter_owner SCENE_PARAMETERS, WATER_PARAMETERS, FLOW_PARAMETERS, MEMBER_PARAMETERS;

settings settings_defaults(void);

// Validates and applies settings in order. A failure leaves the earlier ones applied, so pass a
// copy. If `changed` is not null, it is set for each parameter that is given.
wake_status settings_apply(settings *values, parameter_owner owner, const wake_setting *given,
                           int count, bool changed[PARAMETER_COUNT]);

wake_status settings_get(const settings *values, parameter_owner owner, const char *name,
                         double value[3]);

void settings_copy_one(settings *to, const settings *from, int parameter);

// Values of some parameters that take the place of a scene's, in a water body or a view.
typedef struct overrides {
    settings values;
    bool given[PARAMETER_COUNT];
} overrides;

void settings_override(settings *values, const overrides *own);

// Rounds every value to a float.
void settings_narrow(kernel_settings *to, const settings *from);

// Checks a value against a parameter's range, and calls it `name` in the error message.
wake_status check_like(int parameter, const char *name, double value);

// The index of a word among some that are separated by spaces, or -1.
int find_word(const char *words, const char *word);
