/* The header's promises. Runs in the repository's root. */
#include <flitwise.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(fact) ((fact) ? (void)passed++ : fail(__LINE__, #fact))
#define MESH "hw/mesh8x8.toml"
#define WRAPPED "bindings/c/examples/wrapper/crossbar.icnt"

static int passed;

static void fail(int line, const char *fact) {
    fprintf(stderr, "line %d: not %s\nlast error: %s\n", line, fact, flitwise_last_error());
    exit(EXIT_FAILURE);
}

static int says(const char *part) { return strstr(flitwise_last_error(), part) != NULL; }

static flitwise_network *opened(const char *path, const char *settings) {
    flitwise_network *network;
    EXPECT(flitwise_open(path, settings, 0, 0, 0, &network) == FLITWISE_OK);
    return network;
}

static void a_null_pointer_is_a_code(void) {
    flitwise_network *network = opened(MESH, NULL), *other = network;
    const char *text;
    const int64_t codes[] = {
        flitwise_open(NULL, "", 0, 0, 0, &other), flitwise_open(MESH, "", 0, 0, 0, NULL),
        flitwise_close(NULL), flitwise_warnings(NULL, &text), flitwise_warnings(network, NULL),
        flitwise_terminals(NULL), flitwise_subnets(NULL), flitwise_now(NULL), flitwise_can_push(NULL, 0, 8),
        flitwise_push(NULL, 0, 1, 8, 0, 0), flitwise_tick(NULL), flitwise_advance(NULL, 1),
        flitwise_advance_to(NULL, 1), flitwise_busy(NULL), flitwise_ready(NULL, NULL),
        flitwise_peek(NULL, 0, NULL), flitwise_pop(NULL, 0, NULL), flitwise_pop_dropped(NULL, NULL),
        flitwise_results(NULL, &text), flitwise_results(network, NULL)};
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++) EXPECT(codes[i] == FLITWISE_NULL_POINTER);
    EXPECT(other == NULL && says("null pointer"));
    flitwise_close(network);
}

static void bad_input_is_a_code_and_changes_nothing(void) {
    flitwise_network *network;
    EXPECT(flitwise_open("absent.toml", "", 0, 0, 0, &network) == FLITWISE_BAD_INPUT && says("absent"));
    EXPECT(flitwise_open("absent.cfg", "", 0, 0, 0, &network) == FLITWISE_BAD_INPUT && says("absent"));
    EXPECT(flitwise_open("\xff", "", 0, 0, 0, &network) == FLITWISE_BAD_INPUT && says("UTF-8"));
    EXPECT(flitwise_open(MESH, "link.widht=8", 0, 0, 0, &network) < 0 && says("`width`"));
    EXPECT(flitwise_open(MESH, "'open", 0, 0, 0, &network) < 0 && says("quote"));
    EXPECT(flitwise_open(WRAPPED, "boundary_buffer_size=0", 0, 0, 0, &network) < 0 && says("boundary"));

    network = opened(MESH, "");
    EXPECT(flitwise_push(network, 64, 0, 8, 0, 0) == FLITWISE_NO_SUCH_TERMINAL && says("0 to 63"));
    EXPECT(flitwise_push(network, 0, UINT32_MAX, 8, 0, 0) == FLITWISE_NO_SUCH_TERMINAL);
    EXPECT(flitwise_can_push(network, 64, 8) == FLITWISE_NO_SUCH_TERMINAL);
    EXPECT(flitwise_peek(network, 64, NULL) == FLITWISE_NO_SUCH_TERMINAL);
    EXPECT(flitwise_pop(network, 64, NULL) == FLITWISE_NO_SUCH_TERMINAL);
    EXPECT(flitwise_push(network, 0, 1, UINT64_MAX, 0, 0) == FLITWISE_BAD_INPUT);
    EXPECT(flitwise_push(network, 0, 1, 8, 256, 0) == FLITWISE_BAD_INPUT);
    EXPECT(flitwise_advance_to(network, UINT64_MAX) == FLITWISE_BAD_INPUT);
    EXPECT(flitwise_busy(network) == 0 && flitwise_now(network) == 0);
    flitwise_close(network);
}

static void a_message_comes_back_in_its_own_network(void) {
    flitwise_network *network = opened(MESH, ""), *other = opened(MESH, "network.dims=[2,2]");
    const int64_t start = 1000000000000;
    flitwise_message seen, taken;
    uint32_t terminal;
    EXPECT(flitwise_advance(network, (uint64_t)start) == 0 && flitwise_now(network) == start);
    EXPECT(flitwise_push(network, 18, 45, 64, 0, UINT64_MAX) == FLITWISE_OK);
    EXPECT(flitwise_busy(other) == 0 && flitwise_terminals(other) == 4);
    EXPECT(flitwise_advance(network, FLITWISE_NO_LIMIT) == 1);
    EXPECT(flitwise_ready(network, &terminal) == 1 && terminal == 45 && flitwise_busy(network) == 1);
    EXPECT(flitwise_peek(network, 45, &seen) == 1 && flitwise_pop(network, 45, &taken) == 1);
    EXPECT(memcmp(&seen, &taken, sizeof seen) == 0 && taken.tag == UINT64_MAX && taken.bytes == 64);
    /* 8 links, 7 switches of 3 cycles, and 3 flits behind the head. */
    EXPECT(taken.source == 18 && taken.destination == 45 && taken.latency == 32);
    EXPECT(flitwise_now(network) == start + 33);
    EXPECT(flitwise_ready(network, NULL) == 0 && flitwise_pop(network, 45, NULL) == 0);
    EXPECT(flitwise_busy(network) == 0 && flitwise_advance(network, FLITWISE_NO_LIMIT) == 0);
    flitwise_close(network);
    flitwise_close(other);
}

/* How many one-flit messages of a class fit between two terminals, while none is popped. */
static int room(const char *settings, uint32_t message_class) {
    flitwise_network *network = opened(WRAPPED, settings);
    int pushed = 0, popped = 0;
    while (flitwise_now(network) < 1000) {
        pushed += flitwise_push(network, 0, 1, 32, message_class, 0) == FLITWISE_OK;
        flitwise_tick(network);
    }
    while (flitwise_busy(network) == 1 && flitwise_tick(network) == FLITWISE_OK) {
        popped += flitwise_pop(network, 1, NULL);
    }
    EXPECT(popped == pushed);
    flitwise_close(network);
    return pushed;
}

static void a_wrappers_config_sizes_the_queues(void) {
    flitwise_network *network = opened(WRAPPED, "use_map=0");
    const char *lines;
    EXPECT(flitwise_warnings(network, &lines) == 0 && !strcmp(lines, "not used here: `use_map`\n"));
    /* Eight flits of 32 bytes. */
    EXPECT(flitwise_push(network, 0, 1, 6 * 32 + 1, 0, 0) == FLITWISE_OK);
    EXPECT(flitwise_can_push(network, 0, 32) == 1 && flitwise_can_push(network, 0, 33) == 0);
    EXPECT(flitwise_push(network, 0, 1, 33, 0, 0) == FLITWISE_QUEUE_FULL);
    flitwise_close(network);

    EXPECT(room("boundary_buffer_size=2", 0) == room("", 0) + 16);
    EXPECT(room("input_buffer_size=0", 0) == room("", 0) + 1);
    /* Each of the 16 channels holds 4 flits in the router and 4 at the terminal. A type has 6. */
    EXPECT(room("", FLITWISE_ANY_TYPE) == 8 + 16 * 8 + 16);
    EXPECT(room("read_reply_end_vc=8", FLITWISE_WRITE_REPLY) == room("", FLITWISE_READ_REPLY));
    EXPECT(room("read_reply_end_vc=8", FLITWISE_READ_REPLY) == room("", FLITWISE_READ_REPLY) - 5 * 8);
}

static void every_message_is_delivered_or_dropped(void) {
    flitwise_network *network = opened("hw/kinds/drop.toml", "");
    int delivered = 0, dropped = 0;
    /* Both neighbours reach terminal 0's switch in the same cycle. */
    EXPECT(flitwise_push(network, 1, 0, 8, 0, 0) == 0 && flitwise_push(network, 4, 0, 8, 0, 0) == 0);
    EXPECT(flitwise_advance_to(network, 1000) == FLITWISE_OK);
    while (flitwise_pop(network, 0, NULL) == 1) delivered++;
    while (flitwise_pop_dropped(network, NULL) == 1) dropped++;
    EXPECT(delivered == 1 && dropped == 1 && flitwise_busy(network) == 0);
    flitwise_close(network);
}

static void a_deadlock_is_a_code(void) {
    flitwise_network *network = opened("bindings/c/tests/ring.toml", "");
    const char *json;
    for (uint32_t i = 0; i < 8; i++) flitwise_push(network, i, (i + 3) % 8, 4096, 0, 0);
    EXPECT(flitwise_advance(network, FLITWISE_NO_LIMIT) == FLITWISE_DESIGN_AT_FAULT);
    EXPECT(flitwise_results(network, &json) == FLITWISE_OK && strstr(json, "\"deadlocked\""));
    flitwise_close(network);
}

int main(void) {
    EXPECT(!strcmp(flitwise_last_error(), ""));
    a_null_pointer_is_a_code();
    bad_input_is_a_code_and_changes_nothing();
    a_message_comes_back_in_its_own_network();
    a_wrappers_config_sizes_the_queues();
    every_message_is_delivered_or_dropped();
    a_deadlock_is_a_code();
    printf("the C interface keeps %d promises\n", passed);
    return 0;
}
