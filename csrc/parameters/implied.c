// The values that keep older files looking as they did.
#include "wakelab.h"

static const struct {
    int last_format; // The last format that lacks the parameter.
    wake_setting setting;
} implied[] = {
    {1, {.name = "sparkle_focus", .value = {}}},
};

const wake_setting *wake_implied_setting(int format, int index) {
    for (size_t i = 0; i < sizeof implied / sizeof *implied; i++)
        if (format <= implied[i].last_format && index-- == 0)
            return &implied[i].setting;
    return nullptr;
}
