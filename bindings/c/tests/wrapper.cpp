// The promises of the C++ class. Runs in the repository's root.
#include <cassert>

#include "booksim2/Interconnect.hpp"

using booksim2::Interconnect;

template <typename Call> static bool throws(const char *part, Call call) try {
    call();
    return false;
} catch (const std::runtime_error &error) {
    return std::string(error.what()).find(part) != std::string::npos;
}

static void run(Interconnect &network) {
    for (int cycle = 0; cycle < 100; cycle++) network.run();
}

static void each_subnet_has_its_own_queues() {
    Interconnect network("bindings/c/tests/subnets.cfg", 4);
    int request, reply;
    network.push(&reply, 1, 0, 64, Interconnect::Type::READ_REPLY, 0, 3);
    assert(network.is_full(0, 1, 8) && !network.is_full(0, 0, 8));
    run(network);
    assert(network.is_empty(3, 0) && network.top(3, 1) == &reply);
    network.push(&request, 0, 0, 8, Interconnect::Type::READ, 0, 3);
    run(network);
    network.pop(3, 1);
    assert(network.is_empty(3, 1) && network.top(3, 0) == &request && network.get_cycle() == 200);
    assert(throws("no subnet 2", [&] { network.is_empty(3, 2); }));
    assert(throws("no packet", [&] { network.pop(3, 1); }));
}

static void a_dropped_packet_does_not_leave_the_host_waiting() {
    Interconnect network("hw/kinds/drop.toml", 5);
    for (int source : {1, 4}) network.push(&network, 0, 0, 8, Interconnect::Type::ANY, source, 0);
    assert(throws("dropped", [&] { run(network); }));
}

int main() {
    each_subnet_has_its_own_queues();
    a_dropped_packet_does_not_leave_the_host_waiting();
    std::cout << "the C++ class keeps its promises\n";
}
