/* Usage: dribble SIZE FILE COMMAND... runs the command on FILE, SIZE bytes to each read. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char packet[64];
    const size_t size = argc > 3 ? strtoul(argv[1], NULL, 10) : 0;
    FILE *file = size >= 1 && size <= sizeof packet ? fopen(argv[2], "rb") : NULL;
    int ends[2]; /* unlike a pipe, such a socket keeps each write apart */
    if (!file || socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0)
        return 125;

    if (fork() == 0) {
        close(ends[0]);
        size_t got = 0;
        while ((got = fread(packet, 1, size, file)) && write(ends[1], packet, got) > 0)
            continue;
        _exit(0);
    }
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);
    execvp(argv[3], argv + 3);
    return 127;
}
