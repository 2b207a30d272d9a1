/*
 * Lets code that exits, and leaves memory and files for the system to take back, run again and
 * again in one process. The Makefile renames the product's calls to the functions declared last.
 */
#pragma once

#include <stdnoreturn.h>

#include "core/slice.h"

/* Each fuzzer defines this. It may end by returning or by exiting. */
void fuzz(Slice input);

/*
 * Calls the tool's main with one of the command lines, each of words separated by spaces, and the
 * input as standard input. The input's size picks the line, so that fixtures can be seeds as is.
 */
void run_tool(const char *const *command_lines, size_t count, Slice input);

/* Replaces a file, for code that takes a directory. The directory is created if it is missing. */
void write_file(const char *directory, const char *name, Slice text);

/* The order of the sandbox's search trees. */
int compare_addresses(const void *a, const void *b);

/* Closes the handles of other libraries that the product has left open. */
void release_handles(void);

int tool_main(int argc, char **argv) __attribute__((weak));
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

noreturn void sandbox_exit(int status);
void *sandbox_calloc(size_t count, size_t size);
void *sandbox_realloc(void *memory, size_t size);
void sandbox_free(void *memory);
