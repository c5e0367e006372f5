/* Every processor reads a memory at terminal 0 ten times, with one read outstanding.
 * Usage: host NETLIST_OR_CONFIG [SETTINGS]
 */
#include <flitwise.h>
#include <stdio.h>
#include <stdlib.h>

enum { MEMORY = 0, READS = 10, REQUEST_BYTES = 8, LINE_BYTES = 64 };

static int check(int status) {
    if (status < 0) {
        fprintf(stderr, "error: %s\n", flitwise_last_error());
        exit(EXIT_FAILURE);
    }
    return status;
}

/* The tag says how many reads its processor has made. */
static void answer(flitwise_network *network, flitwise_message message) {
    if (message.destination == MEMORY) {
        check(flitwise_push(network, MEMORY, message.source, LINE_BYTES, 0, message.tag));
    } else if (message.tag < READS) {
        check(flitwise_push(network, message.destination, MEMORY, REQUEST_BYTES, 0, message.tag + 1));
    }
}

int main(int argc, char **argv) {
    flitwise_network *network;
    flitwise_message message;
    const char *text;
    uint32_t terminal;

    if (argc < 2 || argc > 3) {
        fputs("usage: host NETLIST_OR_CONFIG [SETTINGS]\n", stderr);
        return EXIT_FAILURE;
    }
    /* This host has nowhere to keep a reply, so its injection queues take any number. */
    check(flitwise_open(argv[1], argv[2], UINT32_MAX, 0, 0, &network));
    check(flitwise_warnings(network, &text));
    fputs(text, stderr);

    for (int processor = 1; processor < check(flitwise_terminals(network)); processor++) {
        check(flitwise_push(network, (uint32_t)processor, MEMORY, REQUEST_BYTES, 0, 1));
    }
    while (check(flitwise_advance(network, FLITWISE_NO_LIMIT))) {
        while (check(flitwise_ready(network, &terminal))) {
            check(flitwise_pop(network, terminal, &message));
            answer(network, message);
        }
    }

    check(flitwise_results(network, &text));
    puts(text);
    return check(flitwise_close(network));
}
