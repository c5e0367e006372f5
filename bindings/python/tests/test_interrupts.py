import io
import os
import signal
import sys
import threading

import pytest

import flitwise

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals")


def press_ctrl_c():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


@pytest.fixture(autouse=True)
def heed_ctrl_c():
    """A shell starts its background jobs with the signal ignored."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


class Terminal(io.StringIO):
    """Its user presses Ctrl-C on seeing a bar with a phase."""

    has_pressed = False

    def isatty(self):
        return True

    def write(self, text):
        if text[1:2].isalpha() and "%" in text and not self.has_pressed:
            self.has_pressed = True
            threading.Timer(0.1, press_ctrl_c).start()
        return super().write(text)


@pytest.mark.parametrize("call", [flitwise.Netlist.run, flitwise.sweep])
def test_a_long_command_shows_progress_and_obeys_ctrl_c(mesh, call, monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    with pytest.raises(KeyboardInterrupt):
        call(mesh.copy().set("run.cycles", 10**9))
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
    assert mesh.run()["messages"]["delivered"] > 0


@pytest.mark.parametrize("call", [flitwise.Simulation.advance, flitwise.Simulation.advance_to])
def test_advance_lets_threads_run_and_goes_on_after_ctrl_c(mesh, call):
    network = flitwise.Simulation(mesh, queues=True)
    network.offer(flitwise.Message(0, 15, 10**9))
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.3, press_ctrl_c).start()
        call(network, 10**9)
    stopped = network.now
    assert network.advance(stopped + 10) == [] and network.now == stopped + 10
