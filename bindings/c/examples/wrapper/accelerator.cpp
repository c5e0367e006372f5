// Cores read and write slow memory channels, by the calls that ONNXim and PyTorchSim make.
// Usage: accelerator CONFIG CORES CHANNELS
#include <vector>

#include "booksim2/Interconnect.hpp"

namespace {

using Type = booksim2::Interconnect::Type;

constexpr int ACCESSES = 500, CYCLES_PER_ACCESS = 4, LINE_BYTES = 64, CONTROL_BYTES = 8;

struct Access {
    int core, channel;
    bool is_write;
    int answers;
};

bool try_push(booksim2::Interconnect &network, Access &access, bool is_reply) {
    const int bytes = access.is_write != is_reply ? LINE_BYTES : CONTROL_BYTES;
    const int source = is_reply ? access.channel : access.core;
    if (network.is_full(source, 0, bytes)) return false;
    const Type type = is_reply ? (access.is_write ? Type::WRITE_REPLY : Type::READ_REPLY)
                               : (access.is_write ? Type::WRITE : Type::READ);
    network.push(&access, 0, 0, bytes, type, source, is_reply ? access.core : access.channel);
    return true;
}

Access &top(const booksim2::Interconnect &network, int node) {
    return *static_cast<Access *>(const_cast<void *>(network.top(node, 0)));
}

void simulate(const std::string &config, int cores, int channels) {
    booksim2::Interconnect network(config, cores + channels);
    std::vector<Access> accesses;
    for (int i = 0; i < cores * ACCESSES; i++) {
        accesses.push_back({i / ACCESSES, cores + i % channels, i % 3 == 0, 0});
    }
    std::vector<int> sent(cores);
    long stalls = 0;
    for (size_t answered = 0; answered < accesses.size(); network.run()) {
        for (int core = 0; core < cores; core++) {
            if (sent[core] < ACCESSES) {
                const bool is_sent = try_push(network, accesses[core * ACCESSES + sent[core]], false);
                sent[core] += is_sent;
                stalls += !is_sent;
            }
            if (network.is_empty(core, 0)) continue;
            Access &access = top(network, core);
            if (access.core != core || access.answers++) throw std::logic_error("a stray reply");
            network.pop(core, 0);
            answered++;
        }
        if (network.get_cycle() % CYCLES_PER_ACCESS != 0) continue;
        for (int node = cores; node < cores + channels; node++) {
            if (!network.is_empty(node, 0) && try_push(network, top(network, node), true)) {
                network.pop(node, 0);
            }
        }
    }
    network.print_stats();
    std::cerr << accesses.size() << " accesses in " << network.get_cycle() << " cycles, with "
              << stalls << " stalls\n";
}

} // namespace

int main(int argc, char **argv) try {
    if (argc != 4 || std::stoi(argv[2]) < 1 || std::stoi(argv[3]) < 1) {
        throw std::invalid_argument("usage: accelerator CONFIG CORES CHANNELS");
    }
    simulate(argv[1], std::stoi(argv[2]), std::stoi(argv[3]));
} catch (const std::exception &error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
