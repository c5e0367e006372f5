/* Uniform traffic on 64 terminals, as a trace or pushed from C.
 * Usage: drive CYCLES PERIOD [NETLIST], where a terminal sends once in PERIOD cycles on average.
 * Without a netlist it prints the trace.
 */
#include <flitwise.h>
#include <stdio.h>
#include <stdlib.h>

enum { TERMINALS = 64, BYTES = 64 };

static int check(int status) {
    if (status < 0) {
        fprintf(stderr, "error: %s\n", flitwise_last_error());
        exit(EXIT_FAILURE);
    }
    return status;
}

static uint32_t draw(uint32_t below) { return (uint32_t)rand() % below; }

static void pop_until(flitwise_network *network, uint64_t limit) {
    flitwise_message message;
    uint32_t terminal;
    while (check(flitwise_advance(network, limit))) {
        while (check(flitwise_ready(network, &terminal))) check(flitwise_pop(network, terminal, &message));
    }
}

int main(int argc, char **argv) {
    flitwise_network *network = NULL;
    const char *json;
    if (argc < 3) return EXIT_FAILURE;
    const uint64_t slots = strtoull(argv[1], NULL, 10) * TERMINALS;
    const uint32_t period = (uint32_t)atoi(argv[2]);

    if (argc > 3) check(flitwise_open(argv[3], NULL, 0, 0, 0, &network));
    else puts("cycle,source,destination,bytes");
    for (uint64_t slot = 0; slot < slots; slot += 1 + draw(2 * period - 1)) {
        const uint32_t source = slot % TERMINALS;
        const uint32_t destination = (source + 1 + draw(TERMINALS - 1)) % TERMINALS;
        if (network) {
            pop_until(network, slot / TERMINALS);
            check(flitwise_push(network, source, destination, BYTES, 0, slot));
        } else {
            printf("%llu,%u,%u,%d\n", (unsigned long long)(slot / TERMINALS), source, destination, BYTES);
        }
    }
    if (!network) return 0;
    pop_until(network, FLITWISE_NO_LIMIT);
    check(flitwise_results(network, &json));
    puts(json);
    return check(flitwise_close(network));
}
