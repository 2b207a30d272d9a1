/* An unnamed temporary file in $TMPDIR, or /var/tmp. It is removed however the program ends. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A zeroed TempFile is empty. The file is created at the first write. Nothing is buffered. */
typedef struct {
    uint64_t size;
    int descriptor;
    bool is_open;
    int error; /* the errno of an unchecked write, or 0 */
} TempFile;

/*
 * Creates the file now, for a library that can only open a file by name. `open_again`, unless it is
 * NULL, runs in the moment when the file has a name. It must not exit.
 */
TempFile tempfile_share(void (*open_again)(void *context, const char *path), void *context);

void tempfile_append(TempFile *file, const void *bytes, size_t size);

/* Reads exactly `size` bytes, all of which have been written. */
void tempfile_read(const TempFile *file, uint64_t offset, void *into, size_t size);

void tempfile_release(TempFile *file);

/*
 * Appends on another thread, which must not end the program. The file is open already. Call
 * tempfile_check() later, which reports any error.
 */
void tempfile_append_unchecked(TempFile *file, const void *bytes, size_t size);
void tempfile_check(const TempFile *file);

/* Reads exactly `size` bytes of any file, or sets errno and returns false. */
bool descriptor_read_at(int descriptor, uint64_t offset, void *into, size_t size);
