/* flitwise: a cycle-accurate network inside your own simulator. For C99 and C++.
 *
 * A call that fails gives a negative flitwise_status, and leaves a message for flitwise_last_error.
 * No call aborts, unless memory runs out. Networks are independent of each other, and each may be
 * used by one thread at a time.
 */
#ifndef FLITWISE_H
#define FLITWISE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct flitwise_network flitwise_network;

enum flitwise_status {
    FLITWISE_OK = 0,
    FLITWISE_NULL_POINTER = -1,
    FLITWISE_NO_SUCH_TERMINAL = -2,
    FLITWISE_BAD_INPUT = -3,
    FLITWISE_QUEUE_FULL = -4,
    /* The network has deadlocked. Its results say where. */
    FLITWISE_DESIGN_AT_FAULT = -5,
    /* A fault in flitwise. The network can only be closed; others are not affected. */
    FLITWISE_INTERNAL_ERROR = -6
};

/* With a BookSim config, these classes keep to the virtual channels and subnets of their types. */
enum flitwise_booksim_class {
    FLITWISE_ANY_TYPE = 0,
    FLITWISE_READ_REQUEST = 1,
    FLITWISE_WRITE_REQUEST = 2,
    FLITWISE_READ_REPLY = 3,
    FLITWISE_WRITE_REPLY = 4
};

#define FLITWISE_NO_LIMIT UINT64_MAX

typedef struct flitwise_message {
    uint64_t tag;
    uint64_t bytes;
    /* The cycles from its push until its last flit arrived, or 0 if it was dropped. */
    uint64_t latency;
    uint32_t source;
    uint32_t destination;
} flitwise_message;

/* Opens a netlist if the path ends in ".toml", and else a BookSim config.
 *
 * settings           null, or words of the form key=value, quoted as in a shell
 * injection_flits    the size of each terminal's injection queue
 * ejection_messages  while so many deliveries wait at a terminal, the network backs up
 * in_order           whether a message waits for earlier ones of its source, destination and class
 *
 * A size of 0 leaves a queue as the config gives it, or else without a bound.
 * On failure, *network is null.
 */
int flitwise_open(const char *path, const char *settings, uint32_t injection_flits,
                  uint32_t ejection_messages, int in_order, flitwise_network **network);

/* Frees the network and its texts. */
int flitwise_close(flitwise_network *network);

/* Why this thread's last failed call failed. Never null, and valid until the next one fails. */
const char *flitwise_last_error(void);

/* Lines to show the user, or "": the keys that have no effect, and where it differs from BookSim. */
int flitwise_warnings(flitwise_network *network, const char **lines);

/* How many terminals there are. They count from 0. */
int flitwise_terminals(flitwise_network *network);

/* A BookSim config's subnets, and 1 for a netlist. A message's class picks its subnet. */
int flitwise_subnets(flitwise_network *network);

/* The cycle that is simulated next. */
int64_t flitwise_now(flitwise_network *network);

/* 1 if the source's injection queue has room, else 0. An empty queue takes any message. */
int flitwise_can_push(flitwise_network *network, uint32_t source, uint64_t bytes);

/* Creates a message in the current cycle. The tag comes back with it, and may hold a pointer. */
int flitwise_push(flitwise_network *network, uint32_t source, uint32_t destination, uint64_t bytes,
                  uint32_t message_class, uint64_t tag);

/* Simulates one cycle. */
int flitwise_tick(flitwise_network *network);

/* Simulates up to the end of the next cycle in which a message is delivered or dropped, and gives 1.
 * Gives 0 if flitwise_now reaches the limit first or, with FLITWISE_NO_LIMIT, if no message is under
 * way. Idle cycles cost no time.
 */
int flitwise_advance(flitwise_network *network, uint64_t limit);

/* Simulates until flitwise_now is at least that cycle. Deliveries wait at their terminals. */
int flitwise_advance_to(flitwise_network *network, uint64_t cycle);

/* 1 if any message is still to be delivered or popped, else 0. */
int flitwise_busy(flitwise_network *network);

/* The next four give 1 and store their answer, or give 0 if there is none. The last pointer may be
 * null, for a caller that needs no more than that.
 */

/* The lowest terminal at which a delivery waits. */
int flitwise_ready(flitwise_network *network, uint32_t *terminal);

/* The oldest delivery at a terminal. */
int flitwise_peek(flitwise_network *network, uint32_t terminal, flitwise_message *message);

/* Takes that. */
int flitwise_pop(flitwise_network *network, uint32_t terminal, flitwise_message *message);

/* Takes the oldest of the messages that a dropping switch or a failed link has lost for good. */
int flitwise_pop_dropped(flitwise_network *network, flitwise_message *message);

/* The results of all cycles so far, with the keys of `flitwise run --json`. The text is valid until
 * the next call of this function on the network.
 */
int flitwise_results(flitwise_network *network, const char **json);

#ifdef __cplusplus
}
#endif

#endif
