// Stands in for the BookSim wrapper of ONNXim and PyTorchSim: put the folder above this one in
// place of their BookSim. Whatever fails throws std::runtime_error.
#ifndef FLITWISE_BOOKSIM2_INTERCONNECT_HPP
#define FLITWISE_BOOKSIM2_INTERCONNECT_HPP

#include <flitwise.h>

#include <cstdint>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

// The hosts may count on their wrapper for these.
#include <fstream>
#include <map>
#include <queue>

namespace booksim2 {

class Interconnect {
public:
    enum class Type {
        READ = FLITWISE_READ_REQUEST,
        WRITE = FLITWISE_WRITE_REQUEST,
        READ_REPLY = FLITWISE_READ_REPLY,
        WRITE_REPLY = FLITWISE_WRITE_REPLY,
        ANY = FLITWISE_ANY_TYPE,
    };

    Interconnect(const std::string &config, int nodes) {
        subnets.push_back(open(config, nullptr));
        // The caller picks a packet's subnet, and each has its own queues: they are networks apart.
        const int count = check(flitwise_subnets(on(0)));
        if (count > 1) {
            subnets.clear();
            for (int i = 0; i < count; i++) subnets.push_back(open(config, "subnets=1"));
        }
        const int terminals = check(flitwise_terminals(on(0)));
        if (terminals < nodes) {
            throw std::runtime_error(config + " has " + std::to_string(terminals) +
                                     " nodes, and the host needs " + std::to_string(nodes));
        }
        const char *warnings;
        check(flitwise_warnings(on(0), &warnings));
        std::cerr << warnings;
    }

    // One cycle.
    void run() {
        for (const Network &subnet : subnets) {
            check(flitwise_tick(subnet.get()));
            if (check(flitwise_pop_dropped(subnet.get(), nullptr))) {
                throw std::runtime_error("the network has dropped a packet that the host waits for");
            }
        }
    }

    uint64_t get_cycle() const { return static_cast<uint64_t>(check(flitwise_now(on(0)))); }

    // Whether a packet of so many bytes must wait.
    bool is_full(uint32_t node, uint32_t subnet, uint32_t bytes) const {
        return !check(flitwise_can_push(on(subnet), node, bytes));
    }

    // The packet stays the caller's. Its address steers nothing.
    void push(void *packet, uint32_t subnet, uint64_t /* address */, int bytes, Type type, int source,
              int destination) {
        check(flitwise_push(on(subnet), static_cast<uint32_t>(source),
                            static_cast<uint32_t>(destination), static_cast<uint64_t>(bytes),
                            static_cast<uint32_t>(type), reinterpret_cast<uintptr_t>(packet)));
    }

    bool is_empty(uint32_t node, uint32_t subnet) const {
        return !check(flitwise_peek(on(subnet), node, nullptr));
    }

    const void *top(uint32_t node, uint32_t subnet) const {
        flitwise_message message;
        expect_packet(flitwise_peek(on(subnet), node, &message));
        return reinterpret_cast<const void *>(static_cast<uintptr_t>(message.tag));
    }

    void pop(uint32_t node, uint32_t subnet) {
        expect_packet(flitwise_pop(on(subnet), node, nullptr));
    }

    // A JSON document for each subnet.
    void print_stats() const {
        for (const Network &subnet : subnets) {
            const char *json;
            check(flitwise_results(subnet.get(), &json));
            std::cout << json << '\n';
        }
    }

private:
    using Network = std::unique_ptr<flitwise_network, int (*)(flitwise_network *)>;

    std::vector<Network> subnets;

    static Network open(const std::string &config, const char *settings) {
        flitwise_network *network;
        check(flitwise_open(config.c_str(), settings, 0, 0, 0, &network));
        return Network(network, flitwise_close);
    }

    flitwise_network *on(uint32_t subnet) const {
        if (subnet < subnets.size()) return subnets[subnet].get();
        throw std::runtime_error("there is no subnet " + std::to_string(subnet));
    }

    template <typename Status> static Status check(Status status) {
        if (status < 0) throw std::runtime_error(flitwise_last_error());
        return status;
    }

    static void expect_packet(int status) {
        if (!check(status)) throw std::runtime_error("no packet has arrived at this node");
    }
};

} // namespace booksim2

#endif
