/*
 * Runs tasks numbered from 0 on several threads, for one caller that takes their results in order.
 * The caller's thread runs tasks too, so they are all done even if no thread can be started.
 */
#pragma once

#include <stddef.h>

/* The most tasks that may hold results at once. */
enum { MAX_WORKER_SLOTS = 16 };

/* Threads, with the caller's. With more, taking the results would be the limit. */
enum { MAX_WORKERS = 3 };

typedef struct Workers Workers;

/* A task must not write output, give a message or end the program, unless memory runs out or a
 * temporary file fails. Each thread takes its tasks in ascending order, and `thread` is
 * below MAX_WORKERS. */
typedef void WorkerTask(void *context, size_t number, size_t thread);

/* How many processors the program may run on. */
size_t processor_count(void);

/* Lowers that count to at most `count`, which is not 0. */
void workers_limit(size_t count);

/*
 * Tasks start at once and have no end of their own. At most `slot_count` of them hold results at
 * once, so task `n` can use slot `n % slot_count`. Free with workers_stop().
 */
Workers *workers_start(WorkerTask *task, void *context, size_t slot_count);

/* Waits for the next task in order, and returns its slot. This gives up the slot before it. */
size_t workers_next(Workers *workers);

/* Waits for the running tasks, and starts no more. */
void workers_stop(Workers *workers);
