#define _GNU_SOURCE
#include "devices/threads.h"

#include "devices/device.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

// How long a waiting thread spins before it sleeps. This is longer than the gap between two loops
// of a frame, and far shorter than a time slice.
static constexpr double SPIN_MS = 0.5;

enum { CACHE_LINE = 64, OPEN = 1 << 30 };

// One thread's part of a loop. A thread that finishes its own part steals work from the others.
typedef struct share {
    alignas(CACHE_LINE) atomic_int next;
    int end;
} share;

typedef struct pool pool;

typedef struct worker {
    pool *pool;
    pthread_t thread;
} worker;

// Each thread that calls parallel_for has a pool of its own.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): what workers poll has its own line.
struct pool {
    loop_body *body;
    const void *context;
    int share_count;
    atomic_int members; // The workers that are in the loop, plus OPEN while others may join.
    atomic_uint loops;
    atomic_bool stopping;

    alignas(CACHE_LINE) pthread_mutex_t mutex;
    pthread_cond_t loop_started, loop_finished;
    atomic_int sleepers, waking_core;
    atomic_bool caller_sleeps;

    int threads; // Includes the caller, which is worker 0.
    worker workers[MAX_THREADS];
    share shares[MAX_THREADS];
};

static pthread_key_t own_pool;

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

static void wake(pool *pool, pthread_cond_t *condition) {
    // Whoever is about to sleep holds the mutex, and so either sees the change or gets the signal.
    pthread_mutex_lock(&pool->mutex);
    pthread_mutex_unlock(&pool->mutex);
    pthread_cond_broadcast(condition);
}

static void take_part(pool *pool, int rank) {
    for (int i = 0; i < pool->share_count; i++) {
        share *share = &pool->shares[(rank + i) % pool->share_count];
        for (int index;
             share->next < share->end && (index = atomic_fetch_add(&share->next, 1)) < share->end;)
            pool->body(pool->context, index);
    }
}

// Linux often wakes a thread on the core that woke it, and moves it only some milliseconds later,
// although another core is idle. Until then the two would take turns.
static void leave_core(int core) {
    cpu_set_t allowed;
    if (sched_getcpu() != core || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR((size_t)core, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

static void await_loop_after(pool *pool, unsigned seen) {
    for (const double end = wall_clock_ms() + SPIN_MS; wall_clock_ms() < end; relax())
        if (pool->loops != seen)
            return;
    pthread_mutex_lock(&pool->mutex);
    pool->sleepers++;
    while (pool->loops == seen)
        pthread_cond_wait(&pool->loop_started, &pool->mutex);
    pool->sleepers--;
    pthread_mutex_unlock(&pool->mutex);
    leave_core(pool->waking_core);
}

static void await_members(pool *pool) {
    for (const double end = wall_clock_ms() + SPIN_MS; wall_clock_ms() < end; relax())
        if (pool->members == 0)
            return;
    pthread_mutex_lock(&pool->mutex);
    pool->caller_sleeps = true;
    while (pool->members != 0)
        pthread_cond_wait(&pool->loop_finished, &pool->mutex);
    pool->caller_sleeps = false;
    pthread_mutex_unlock(&pool->mutex);
}

static bool try_to_join(pool *pool) {
    int members = pool->members;
    while (members & OPEN)
        if (atomic_compare_exchange_weak(&pool->members, &members, members + 1))
            return true;
    return false;
}

static void *work(void *self) {
    pool *pool = ((worker *)self)->pool;
    const int rank = (int)((worker *)self - pool->workers);
    for (unsigned seen = pool->loops; !pool->stopping; seen = pool->loops) {
        if (try_to_join(pool)) {
            if (rank < pool->share_count)
                take_part(pool, rank);
            if (--pool->members == 0 && pool->caller_sleeps)
                wake(pool, &pool->loop_finished);
        }
        await_loop_after(pool, seen);
    }
    return nullptr;
}

static void close_pool(void *closing) {
    pool *pool = closing;
    pool->stopping = true;
    pool->loops++;
    wake(pool, &pool->loop_started);
    for (int rank = 1; rank < pool->threads; rank++)
        pthread_join(pool->workers[rank].thread, nullptr);
    free(pool);
}

// A fork copies none of the workers, so the child starts a new pool.
static void forget_pool(void) {
    free(pthread_getspecific(own_pool));
    pthread_setspecific(own_pool, nullptr);
}

static void prepare_pools(void) {
    pthread_key_create(&own_pool, close_pool);
    pthread_atfork(nullptr, nullptr, forget_pool);
}

// Returns this thread's pool, grown to `threads` if the system allows, or null if out of memory.
static pool *pool_with(int threads) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_pools);
    pool *found = pthread_getspecific(own_pool);
    if (!found) {
        found = aligned_alloc(CACHE_LINE, sizeof *found);
        if (!found)
            return nullptr;
        *found = (pool){.mutex = PTHREAD_MUTEX_INITIALIZER,
                        .loop_started = PTHREAD_COND_INITIALIZER,
                        .loop_finished = PTHREAD_COND_INITIALIZER,
                        .threads = 1};
        pthread_setspecific(own_pool, found);
    }
    for (; found->threads < threads; found->threads++) {
        worker *added = &found->workers[found->threads];
        added->pool = found;
        if (pthread_create(&added->thread, nullptr, work, added) != 0)
            break;
    }
    return found;
}

void parallel_for(int threads, int count, loop_body *body, const void *context) {
    threads = int_min(threads, count);
    pool *pool = threads > 1 ? pool_with(threads) : nullptr;
    if (!pool) {
        for (int index = 0; index < count; index++)
            body(context, index);
        return;
    }
    pool->body = body;
    pool->context = context;
    pool->share_count = threads;
    for (int rank = 0; rank < threads; rank++) {
        atomic_init(&pool->shares[rank].next, (int)((int64_t)count * rank / threads));
        pool->shares[rank].end = (int)((int64_t)count * (rank + 1) / threads);
    }
    pool->members = OPEN;
    pool->loops++;
    if (pool->sleepers > 0) {
        pool->waking_core = sched_getcpu();
        wake(pool, &pool->loop_started);
    }
    take_part(pool, 0);
    if (atomic_fetch_sub(&pool->members, OPEN) > OPEN)
        await_members(pool);
}

int default_threads(void) {
    const char *given = getenv("OMP_NUM_THREADS");
    long threads = given ? strtol(given, nullptr, 10) : 0;
    cpu_set_t cores;
    if (threads < 1)
        threads = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : MAX_THREADS;
    return threads < MAX_THREADS ? (int)threads : MAX_THREADS;
}
