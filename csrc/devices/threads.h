// Loops that are shared out among the CPU's threads.
//
// The caller works too, and waits only for threads that have joined in. OpenMP waits for every
// thread at the end of every loop, so there one busy core makes small loops tens of times slower.
#pragma once

enum { MAX_THREADS = 1024 };

typedef void loop_body(const void *context, int index);

// Calls `body` for each index below `count`, on at most `threads` threads, and returns when all
// have finished. A thread starts on the same part of every loop, which may still be in its cache.
void parallel_for(int threads, int count, loop_body *body, const void *context);

// OMP_NUM_THREADS, which schedulers set for their workers, or else the cores that may be used.
int default_threads(void);
