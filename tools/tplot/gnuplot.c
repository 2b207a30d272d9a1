/* Runs gnuplot and writes what it draws. The script and the drawing never touch the disk. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/output.h"
#include "tplot.h"

extern char **environ;

enum { STREAM_COUNT = 3, READ_BYTES = 64 << 10 };

/*
 * Fills `streams` with our ends of gnuplot's standard streams. They are sockets and not pipes, so
 * that a write after gnuplot has failed raises no SIGPIPE.
 */
static pid_t start_gnuplot(struct pollfd streams[STREAM_COUNT])
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int pairs[STREAM_COUNT][2];
    for (int i = 0; i < STREAM_COUNT; i++) {
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pairs[i]) != 0)
            die_errno("gnuplot", "start");
        streams[i] = (struct pollfd){pairs[i][0], .events = i == STDIN_FILENO ? POLLOUT : POLLIN};
        posix_spawn_file_actions_adddup2(&actions, pairs[i][1], i);
    }

    char program[] = "gnuplot", no_startup_files[] = "--default-settings";
    char *const arguments[] = {program, no_startup_files, NULL};
    pid_t child = 0;
    signal(SIGCHLD, SIG_DFL); /* if the parent left it ignored, the status would be lost */
    errno = posix_spawnp(&child, program, &actions, NULL, arguments, environ);
    if (errno == ENOENT)
        die("gnuplot is not on PATH" ADVICE "install it, or give --script to draw elsewhere");
    if (errno)
        die_errno("gnuplot", "start");
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 0; i < STREAM_COUNT; i++)
        close(pairs[i][1]);
    return child;
}

/* This and the next return false when the stream has ended. */
static bool send_more(int descriptor, Slice *rest)
{
    const ssize_t size = send(descriptor, rest->data, rest->size, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (size < 0)
        return errno == EAGAIN || errno == EINTR;
    *rest = slice_skip(*rest, (size_t)size);
    return rest->size > 0;
}

static bool receive_more(int descriptor, Buffer *into)
{
    const ssize_t size = read(descriptor, buffer_reserve(into, READ_BYTES), READ_BYTES);
    if (size < 0)
        return errno == EINTR;
    into->size += (size_t)size;
    return size > 0;
}

/* gnuplot draws while it still reads, so serving one stream at a time could block for ever. */
static void pump_streams(struct pollfd streams[STREAM_COUNT], Slice script, Buffer *drawing,
                         Buffer *messages)
{
    for (int open_count = STREAM_COUNT; open_count > 0;) {
        while (poll(streams, STREAM_COUNT, -1) < 0)
            if (errno != EINTR)
                die_errno("gnuplot", "wait");
        for (int i = 0; i < STREAM_COUNT; i++) {
            if (!streams[i].revents)
                continue;
            const bool is_open =
                i == STDIN_FILENO
                    ? send_more(streams[i].fd, &script)
                    : receive_more(streams[i].fd, i == STDOUT_FILENO ? drawing : messages);
            if (!is_open) {
                close(streams[i].fd);
                streams[i].fd = -1;
                open_count--;
            }
        }
    }
}

/* gnuplot echoes the faulty command first, and gives the cause on its last line. */
static noreturn void report_failure(int status, Slice messages)
{
    if (WIFSIGNALED(status))
        die("gnuplot was ended by signal %d", WTERMSIG(status));
    Slice cause = SLICE("");
    while (messages.size) {
        const Slice line = slice_trim(slice_cut(&messages, '\n'));
        if (line.size)
            cause = line;
    }
    die("gnuplot failed with status %d%s%s", WEXITSTATUS(status), cause.size ? ": " : "",
        cause.size ? quoted(cause) : "");
}

/* Returns what the script draws, which the caller releases. */
static Buffer run_gnuplot(Slice script)
{
    struct pollfd streams[STREAM_COUNT];
    const pid_t child = start_gnuplot(streams);
    Buffer drawing = {0}, messages = {0};
    pump_streams(streams, script, &drawing, &messages);

    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            die_errno("gnuplot", "wait");
    if (status != 0)
        report_failure(status, buffer_slice(&messages));
    if (drawing.size == 0)
        die("gnuplot drew nothing");
    buffer_release(&messages);
    return drawing;
}

/* Drops the form feed, the page's spare column and line, and the spaces that end each line. */
static void write_text_chart(Slice drawing)
{
    if (slice_starts_with(drawing, "\f"))
        drawing = slice_skip(drawing, 1);
    while (slice_ends_with(drawing, " ") || slice_ends_with(drawing, "\n"))
        drawing.size--;
    while (drawing.size) {
        Slice line = slice_cut(&drawing, '\n');
        if (slice_starts_with(line, " "))
            line = slice_skip(line, 1);
        while (line.size && line.data[line.size - 1] == ' ')
            line.size--;
        output_write(line);
        output_byte('\n');
    }
}

void gnuplot_draw(const Script *script, Slice text)
{
    const ChartFormat format = script->settings->format;
    Buffer drawing = run_gnuplot(text);
    if (format == CHART_TEXT)
        write_text_chart(buffer_slice(&drawing));
    else if (format == CHART_SVG)
        svg_write(buffer_slice(&drawing), script);
    else
        output_write(buffer_slice(&drawing));
    buffer_release(&drawing);
}
