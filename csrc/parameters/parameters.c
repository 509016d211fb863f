#include "parameters/parameters.h"

#include <math.h>
#include <string.h>

#define UNWRAP(...) __VA_ARGS__
#define DESCRIBE(name_, group_, affects_, scope_, type_, text, initial_, minimum_, maximum_, \
                 effect_)                                                                    \
    {.name = #name_,                                                                         \
     .group = #group_,                                                                       \
     .unit = WAKE_##type_ == WAKE_CHOICE ? "" : (text),                                      \
     .choices = WAKE_##type_ == WAKE_CHOICE ? (text) : "",                                   \
     .effect = (effect_),                                                                    \
     .type = WAKE_##type_,                                                                   \
     .scope = WAKE_SCOPE_##scope_,                                                           \
     .components = sizeof(double COMPONENTS_##type_) / sizeof(double[1]),                    \
     .needs_bake = WAKE_AFFECTS_##affects_ == WAKE_AFFECTS_BAKE,                             \
     .affects = WAKE_AFFECTS_##affects_,                                                     \
     .initial = {UNWRAP initial_},                                                           \
     .minimum = (minimum_),                                                                  \
     .maximum = (maximum_)},
static const wake_parameter table[] = {PARAMETER_TABLE(DESCRIBE)};

#define OFFSET(name, ...) offsetof(settings, name),
static const size_t offsets[] = {PARAMETER_TABLE(OFFSET)};

const parameter_owner SCENE_PARAMETERS = {"a scene", ~0U};
const parameter_owner WATER_PARAMETERS = {"a water body", 1U << WAKE_SCOPE_WATER};
const parameter_owner FLOW_PARAMETERS = {"a flow", 1U << WAKE_SCOPE_FLOW | 1U << WAKE_SCOPE_MEMBER};
const parameter_owner MEMBER_PARAMETERS = {"one member of a flow", 1U << WAKE_SCOPE_MEMBER};

int wake_parameter_count(void) {
    return PARAMETER_COUNT;
}

const wake_parameter *wake_parameter_at(int index) {
    return index >= 0 && index < PARAMETER_COUNT ? &table[index] : nullptr;
}

static size_t bytes_of(int parameter) {
    return sizeof(double) * (size_t)table[parameter].components;
}

static wake_status find(parameter_owner owner, const char *name, int *parameter) {
    for (int i = 0; i < PARAMETER_COUNT; i++)
        if (strcmp(table[i].name, name) == 0 && (owner.scopes >> table[i].scope & 1)) {
            *parameter = i;
            return WAKE_OK;
        }
    return fail(WAKE_ERROR_NAME, "%s has no parameter '%.100s'", owner.name, name);
}

int find_word(const char *words, const char *word) {
    for (int index = 0; *words; index++) {
        const size_t length = strcspn(words, " ");
        if (length == strlen(word) && strncmp(words, word, length) == 0)
            return index;
        words += length + (words[length] == ' ');
    }
    return -1;
}

static wake_status find_choice(const wake_parameter *row, const char *choice, double *index) {
    *index = find_word(row->choices, choice);
    if (*index >= 0)
        return WAKE_OK;
    if (row->type != WAKE_CHOICE)
        return fail(WAKE_ERROR_VALUE, "%s takes a number, not '%.100s'", row->name, choice);
    return fail(WAKE_ERROR_VALUE, "%s must be one of (%s), not '%.100s'", row->name, row->choices,
                choice);
}

wake_status check_like(int parameter, const char *name, double value) {
    const wake_parameter *row = &table[parameter];
    TRY(check_range(name, value, row->minimum, row->maximum));
    bool whole = row->type == WAKE_INTEGER || row->type == WAKE_SIZE || row->type == WAKE_SWITCH ||
                 row->type == WAKE_CHOICE;
    if (whole && value != floor(value))
        return fail(WAKE_ERROR_VALUE, "%s must be a whole number, not %.10g", name, value);
    return WAKE_OK;
}

static wake_status parse(parameter_owner owner, const wake_setting *setting, int *parameter,
                         double value[3]) {
    TRY(find(owner, setting->name, parameter));
    memcpy(value, setting->value, sizeof setting->value);
    if (setting->choice)
        TRY(find_choice(&table[*parameter], setting->choice, value));
    for (int i = 0; i < table[*parameter].components; i++)
        TRY(check_like(*parameter, setting->name, value[i]));
    return WAKE_OK;
}

wake_status wake_setting_check(const wake_setting *setting) {
    int parameter = 0;
    double value[3] = {};
    return parse(SCENE_PARAMETERS, setting, &parameter, value);
}

settings settings_defaults(void) {
    settings values;
    for (int i = 0; i < PARAMETER_COUNT; i++)
        memcpy((char *)&values + offsets[i], table[i].initial, bytes_of(i));
    return values;
}

wake_status settings_apply(settings *values, parameter_owner owner, const wake_setting *given,
                           int count, bool changed[PARAMETER_COUNT]) {
    for (int i = 0; i < count; i++) {
        int parameter = 0;
        double value[3] = {};
        TRY(parse(owner, &given[i], &parameter, value));
        memcpy((char *)values + offsets[parameter], value, bytes_of(parameter));
        if (changed)
            changed[parameter] = true;
    }
    return WAKE_OK;
}

wake_status settings_get(const settings *values, parameter_owner owner, const char *name,
                         double value[3]) {
    int parameter = 0;
    TRY(find(owner, name, &parameter));
    memcpy(value, (const char *)values + offsets[parameter], bytes_of(parameter));
    return WAKE_OK;
}

void settings_copy_one(settings *to, const settings *from, int parameter) {
    memcpy((char *)to + offsets[parameter], (const char *)from + offsets[parameter],
           bytes_of(parameter));
}

void settings_override(settings *values, const overrides *own) {
    for (int i = 0; i < PARAMETER_COUNT; i++)
        if (own->given[i])
            settings_copy_one(values, &own->values, i);
}

void settings_narrow(kernel_settings *to, const settings *from) {
    enum { COUNT = sizeof(settings) / sizeof(double) };
    double wide[COUNT];
    float narrow[COUNT];
    static_assert(sizeof narrow == sizeof *to, "both structs must have the same fields");
    memcpy(wide, from, sizeof wide);
    for (int i = 0; i < COUNT; i++)
        narrow[i] = (float)wide[i];
    memcpy(to, narrow, sizeof narrow);
}
