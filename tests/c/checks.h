// Assertions on a status and its message.
#pragma once

#include "wakelab.h"

#include <criterion/criterion.h>
#include <string.h>

#define OK(call) cr_assert_eq(call, WAKE_OK, "%s: %s", #call, wake_last_error())

#define REFUSED(call, status, words)                                                        \
    do {                                                                                    \
        cr_assert_eq(call, status, "%s was not refused", #call);                            \
        cr_assert_not_null(strstr(wake_last_error(), words), "got: %s", wake_last_error()); \
    } while (0)
