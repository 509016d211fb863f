#include "checks.h"

#include <math.h>

Test(parameters, every_default_is_allowed) {
    for (int i = 0; i < wake_parameter_count(); i++) {
        const wake_parameter *row = wake_parameter_at(i);
        wake_setting setting = {.name = row->name};
        memcpy(setting.value, row->initial, sizeof setting.value);
        OK(wake_setting_check(&setting));
    }
    cr_assert_null(wake_parameter_at(wake_parameter_count()));
}

Test(parameters, every_row_refuses_nan_and_what_is_past_its_range) {
    for (int i = 0; i < wake_parameter_count(); i++) {
        const wake_parameter *row = wake_parameter_at(i);
        const double bad[] = {NAN, row->minimum - 1, row->maximum + 1};
        for (int k = 0; k < 3; k++) {
            wake_setting setting = {.name = row->name};
            memcpy(setting.value, row->initial, sizeof setting.value);
            setting.value[row->components - 1] = bad[k];
            REFUSED(wake_setting_check(&setting), WAKE_ERROR_VALUE, row->name);
        }
    }
}

Test(parameters, a_choice_has_the_range_of_its_words) {
    for (int i = 0; i < wake_parameter_count(); i++) {
        const wake_parameter *row = wake_parameter_at(i);
        int spaces = 0;
        for (const char *c = row->choices; *c; c++)
            spaces += *c == ' ';
        cr_assert(row->type == WAKE_CHOICE ? row->maximum == spaces : spaces == 0, "%s", row->name);
    }
}

Test(parameters, messages_name_the_rule) {
    REFUSED(wake_setting_check(&(wake_setting){.name = "dekay"}), WAKE_ERROR_NAME, "'dekay'");
    REFUSED(wake_setting_check(&(wake_setting){.name = "lighting", .choice = "mat"}),
            WAKE_ERROR_VALUE, "matte sparkle phong forward");
    REFUSED(wake_setting_check(&(wake_setting){.name = "decay", .choice = "fast"}),
            WAKE_ERROR_VALUE, "takes a number");
    REFUSED(wake_setting_check(&(wake_setting){.name = "light_count", .value = {1.5}}),
            WAKE_ERROR_VALUE, "whole number");
}
