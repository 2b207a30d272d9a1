#include "io/tempfile.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/buffer.h"
#include "core/message.h"

static const char *directory(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/var/tmp";
}

TempFile tempfile_share(void (*open_again)(void *context, const char *path), void *context)
{
    Buffer path = {0};
    buffer_add(&path, slice_of(directory()));
    buffer_add(&path, SLICE("/benchpipe-XXXXXX"));
    buffer_add_byte(&path, '\0');

    /* Block signals, so that none can end the program before the file is unlinked. */
    sigset_t all, previous;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &previous);
    const int descriptor = mkstemp(path.data);
    if (descriptor >= 0 && open_again)
        open_again(context, path.data);
    if (descriptor < 0 || unlink(path.data) != 0)
        die_errno(directory(), "make a temporary file (set TMPDIR)");
    sigprocmask(SIG_SETMASK, &previous, NULL);
    buffer_release(&path);
    return (TempFile){.descriptor = descriptor, .is_open = true};
}

void tempfile_append_unchecked(TempFile *file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size && !file->error;) {
        const ssize_t written = write(file->descriptor, (const char *)bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            file->error = errno;
    }
    file->size += size;
}

void tempfile_check(const TempFile *file)
{
    errno = file->error;
    if (file->error)
        die_errno(directory(), "write a temporary file (set TMPDIR)");
}

void tempfile_append(TempFile *file, const void *bytes, size_t size)
{
    if (!file->is_open)
        *file = tempfile_share(NULL, NULL);
    tempfile_append_unchecked(file, bytes, size);
    tempfile_check(file);
}

bool descriptor_read_at(int descriptor, uint64_t offset, void *into, size_t size)
{
    for (size_t done = 0; done < size;) {
        errno = EIO; /* for a file that ends early */
        const ssize_t got =
            pread(descriptor, (char *)into + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

void tempfile_read(const TempFile *file, uint64_t offset, void *into, size_t size)
{
    if (!descriptor_read_at(file->descriptor, offset, into, size))
        die_errno(directory(), "read a temporary file");
}

void tempfile_release(TempFile *file)
{
    if (file->is_open)
        close(file->descriptor);
    *file = (TempFile){0};
}
