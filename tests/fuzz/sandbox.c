#include "sandbox.h"

#include <fcntl.h>
#include <search.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/message.h"

enum { MAX_WORDS = 32, LINE_BYTES = 256, MAX_DESCRIPTORS = 8 };

static jmp_buf escape;
static void *allocations; /* a search tree of all that the product has yet to free */

int compare_addresses(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void *tracked(void *memory)
{
    tsearch(memory, &allocations, compare_addresses);
    return memory;
}

void *sandbox_calloc(size_t count, size_t size)
{
    return tracked(calloc(count, size));
}

void *sandbox_realloc(void *memory, size_t size)
{
    tdelete(memory, &allocations, compare_addresses);
    return tracked(realloc(memory, size));
}

void sandbox_free(void *memory)
{
    tdelete(memory, &allocations, compare_addresses);
    free(memory);
}

void sandbox_exit(int status)
{
    if (status < STATUS_OK || status > STATUS_ERROR)
        abort();
    longjmp(escape, 1);
}

/* A tool that finishes closes its standard output. So the sink must have another descriptor. */
static void redirect(Slice input)
{
    static FILE *scratch;
    static int sink;
    if (!scratch && (!(scratch = tmpfile()) || (sink = open("/dev/null", O_WRONLY)) < 0))
        abort();
    const int file = fileno(scratch);
    if (pwrite(file, input.data, input.size, 0) != (ssize_t)input.size ||
        ftruncate(file, (off_t)input.size) != 0 || lseek(file, 0, SEEK_SET) != 0 ||
        dup2(file, STDIN_FILENO) < 0 || dup2(sink, STDOUT_FILENO) < 0)
        abort();
}

void run_tool(const char *const *command_lines, size_t count, Slice input)
{
    char line[LINE_BYTES], *words[MAX_WORDS] = {0};
    int word_count = 0;
    snprintf(line, sizeof line, "%s", command_lines[input.size % count]);
    for (char *word = strtok(line, " "); word; word = strtok(NULL, " "))
        words[word_count++] = word;
    redirect(input);
    tool_main(word_count, words);
}

void write_file(const char *directory, const char *name, Slice text)
{
    char path[LINE_BYTES];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    mkdir(directory, S_IRWXU);
    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    if (file < 0 || write(file, text.data, text.size) != (ssize_t)text.size)
        abort();
    close(file);
}

/* The linker defines these for the section that statics.h names. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
extern char __start_sandbox_statics[], __stop_sandbox_statics[];

/*
 * The product's caches point to memory that is now freed, so they are set to zero again. The loop
 * is not instrumented, because it also writes to ASan's red zones between the variables.
 */
__attribute__((no_sanitize("address", "undefined"))) static void clear_statics(void)
{
    for (volatile char *byte = __start_sandbox_statics; byte < __stop_sandbox_statics; byte++)
        *byte = 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static int first_free_descriptor;
    if (!first_free_descriptor) {
        redirect(SLICE(""));
        close(first_free_descriptor = dup(STDIN_FILENO));
    }
    if (!setjmp(escape))
        fuzz((Slice){(const char *)data, size});

    release_handles();
    while (allocations)
        sandbox_free(*(void **)allocations);
    for (int i = 0; i < MAX_DESCRIPTORS; i++)
        close(first_free_descriptor + i);
    clear_statics();
    return 0;
}
