// A plain memory copy, which gives the lower bound on a tick's time and also flushes the caches.
#pragma once

#include "flow/jobs.h"
#include "lanes/lanes.h"

// An item is four words, because a GPU needs 16-byte accesses to reach its bandwidth.
KERNEL void stream_words(const stream_job *job, int item, int row, int) {
    const ptrdiff_t word = 4 * ((ptrdiff_t)row * STREAM_ROW_ITEMS + item);
    lane_copy4(job->to + word, job->from + word);
}
