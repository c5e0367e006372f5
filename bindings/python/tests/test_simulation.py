from pathlib import Path

import pandas
import pytest

from flitwise import EVERYONE, InputError, Message, Netlist, Note, Simulation, group


def test_a_host_sees_the_latency_of_a_replay(mesh):
    trace = pandas.DataFrame({"cycle": [0], "source": 1, "destination": 14, "bytes": 64})
    latency = mesh.run(trace)["latency"]["mean"]
    jumping, ticking = Simulation(mesh), Simulation(mesh)
    message = Message(1, 14, 64, tag=9, value=5)
    jumping.offer(message)
    ticking.offer(message)
    assert jumping.advance() == [(message, 14, latency, 5)]
    while not ticking.tick():
        assert ticking.is_busy() and not ticking.dropped()
    assert ticking.now == jumping.now and ticking.results()["latency"]["mean"] == latency
    assert jumping.advance(10**15) == [] and jumping.now == 10**15


def test_full_queues_hold_messages_back_and_lose_none(mesh):
    network = Simulation(mesh, injection_flits=4, ejection_messages=1, in_order=True)
    offered = 0
    for _ in range(500):
        if network.can_offer(message := Message(0, 1, 64, tag=offered)):
            network.offer(message)
            offered += 1
        network.tick()
    assert 1 < offered < 30
    with pytest.raises(InputError, match="is full"):
        network.offer(message)
    tags = []
    while network.is_busy():
        if network.peek(1):
            tags.append(network.pop(1).message.tag)
        network.tick()
    assert tags == list(range(offered))


def test_a_multicast_waits_at_each_receiver(mesh):
    network = Simulation(mesh, queues=True)
    network.offer(Message(0, EVERYONE, 8))
    network.advance_to(1000)
    assert sorted(network.ready()) == list(range(1, network.terminals))


def test_a_booksim_config_brings_its_queues():
    mesh = "topology = mesh; k = 2; n = 2; routing_function = dor;"
    Path("host.cfg").write_text(mesh + "flit_size = 32; input_buffer_size = 2; traffic = uniform;")
    with pytest.warns(Note, match="traffic"):
        network = Simulation("host.cfg")
    network.offer(Message(0, 3, 64, tag=1))
    assert not network.can_offer(Message(0, 3, 32))
    network.advance_to(100)
    assert network.pop(3).message.tag == 1


def test_a_netlist_may_have_any_extension(command):
    file = Path("hw/mesh8x8.toml").rename("hw/mesh.txt")
    assert Simulation(Netlist.load(file)).terminals == 64


def test_misuse_is_refused(mesh):
    with pytest.raises(InputError, match="16"):
        Simulation(mesh).offer(Message(0, 16, 8))
    with pytest.raises(InputError, match="no terminal 16"):
        Simulation(mesh, queues=True).pop(16)
    with pytest.raises(InputError, match="queues=True"):
        Simulation(mesh).advance_to(5)
    with pytest.raises(InputError, match="widht"):
        Simulation(mesh.set("link.widht", 8))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda it: it.offer(Message(0, -1, 8)), "destination=-1.*negative or too large"),
        (lambda it: it.offer(Message(0, 1, 8, traffic_class=256)), "too large"),
        (lambda it: it.can_offer(Message(0, 1, 8.5)), "bytes=8.5.*float"),
        (lambda it: it.advance(-1), r"advance\(-1\)"),
        (lambda it: it.advance_to(-1), r"advance_to\(-1\)"),
        (lambda it: it.peek(-1), "negative"),
        (lambda it: it.pop(2**32), "too large"),
        (lambda _: group(-1), "negative"),
        (lambda _: Simulation("any.toml", injection_flits=-1), "injection_flits=-1"),
    ],
)
def test_a_number_that_does_not_fit_is_bad_input(mesh, call, message):
    network = Simulation(mesh, queues=True)
    with pytest.raises(InputError, match=message):
        call(network)
    assert network.now == 0 and not network.is_busy()


def test_advancing_to_a_cycle_keeps_what_was_dropped_on_the_way():
    network = Simulation(Netlist.example("drop"), queues=True)
    messages = {Message(source, 0, 8) for source in (1, 4)}
    for message in messages:
        network.offer(message)
    network.advance_to(1000)
    assert {network.pop(0).message, *network.dropped()} == messages
