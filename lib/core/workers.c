/* For sched_getaffinity(). */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "core/workers.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "core/memory.h"

/* A small stack suits `ulimit -v`. */
enum { STACK_BYTES = 512 << 10 };

struct Workers {
    WorkerTask *task;
    void *context;
    pthread_t threads[MAX_WORKERS - 1]; /* besides the caller's */
    size_t thread_count, slot_count;

    pthread_mutex_t lock; /* guards the members below */
    pthread_cond_t has_room, has_result;
    size_t started, taken, released; /* counts of tasks */
    size_t running;                  /* helpers that have taken a thread number */
    bool is_done[MAX_WORKER_SLOTS];
    bool is_stopped;
};

static size_t max_processors = SIZE_MAX;

void workers_limit(size_t count)
{
    max_processors = count;
}

size_t processor_count(void)
{
    cpu_set_t allowed;
    const size_t count =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
    return count < max_processors ? count : max_processors;
}

/* Runs one task if a slot is free, and otherwise waits for `event`. The lock must be held. */
static void run_or_wait(Workers *workers, size_t thread, pthread_cond_t *event)
{
    if (workers->started == workers->released + workers->slot_count) {
        pthread_cond_wait(event, &workers->lock);
        return;
    }
    const size_t number = workers->started++;
    pthread_mutex_unlock(&workers->lock);
    workers->task(workers->context, number, thread);
    pthread_mutex_lock(&workers->lock);
    workers->is_done[number % workers->slot_count] = true;
    pthread_cond_signal(&workers->has_result);
}

static void *run_thread(void *context)
{
    Workers *workers = context;
    pthread_mutex_lock(&workers->lock);
    const size_t thread = ++workers->running;
    while (!workers->is_stopped)
        run_or_wait(workers, thread, &workers->has_room);
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

Workers *workers_start(WorkerTask *task, void *context, size_t slot_count)
{
    Workers *workers = allocate(1, sizeof *workers);
    *workers = (Workers){
        .task = task,
        .context = context,
        .slot_count = slot_count,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_room = PTHREAD_COND_INITIALIZER,
        .has_result = PTHREAD_COND_INITIALIZER,
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const size_t spare_processors = processor_count() - 1;
    sigset_t all, previous; /* only the caller's thread takes signals */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous);
    for (size_t i = 0; i < MAX_WORKERS - 1 && i < spare_processors; i++)
        workers->thread_count += pthread_create(&workers->threads[workers->thread_count],
                                                &attributes, run_thread, workers) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return workers;
}

size_t workers_next(Workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    workers->released = workers->taken;
    pthread_cond_signal(&workers->has_room);
    const size_t slot = workers->taken++ % workers->slot_count;
    while (!workers->is_done[slot])
        run_or_wait(workers, 0, &workers->has_result);
    workers->is_done[slot] = false;
    pthread_mutex_unlock(&workers->lock);
    return slot;
}

void workers_stop(Workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    workers->is_stopped = true;
    pthread_cond_broadcast(&workers->has_room);
    pthread_mutex_unlock(&workers->lock);
    for (size_t i = 0; i < workers->thread_count; i++)
        pthread_join(workers->threads[i], NULL);
    free(workers);
}
