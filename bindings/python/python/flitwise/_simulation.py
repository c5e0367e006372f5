"""A network whose clock the caller keeps."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, ParamSpec, TypeVar

from . import _native
from ._command import scratch, warn
from ._errors import InputError
from ._inputs import File
from ._netlist import Netlist
from ._results import Result

_P = ParamSpec("_P")
_T = TypeVar("_T")


def _takes_numbers(call: Callable[_P, _T]) -> Callable[_P, _T]:
    """A number that does not fit the native call's type is bad input, like any other."""

    @functools.wraps(call)
    def checked(*given: _P.args, **named: _P.kwargs) -> _T:
        try:
            return call(*given, **named)
        except (OverflowError, TypeError) as cause:
            words = [repr(it) for it in given if not isinstance(it, Simulation)]
            words += [f"{name}={it!r}" for name, it in named.items()]
            name = call.__qualname__.removesuffix(".__init__")
            is_range = isinstance(cause, OverflowError)
            why = "a number is negative or too large" if is_range else cause
            raise InputError(f"{name}({', '.join(words)}): {why}") from None

    return checked


@_takes_numbers
def group(index: int) -> int:
    """The destination of a multicast to one of the netlist's `multicast.groups`."""
    return _native.group(index)


class Message(NamedTuple):
    """What one terminal sends to another, to `EVERYONE`, or to a multicast `group`.

    `tag` is the sender's own label, and `value` a word that travels with it.
    """

    source: int
    destination: int
    bytes: int
    tag: int = 0
    traffic_class: int = 0
    value: int | None = None


class Delivery(NamedTuple):
    """A message whose last flit has reached `receiver`, `latency` cycles after it was offered."""

    message: Message
    receiver: int
    latency: int
    value: int | None


def _delivery(fields: _native._Delivery) -> Delivery:
    return Delivery(Message(*fields[0]), *fields[1:])


class Simulation:
    """A network at reset, which carries only what is offered."""

    @_takes_numbers
    def __init__(
        self,
        netlist: Netlist | File,
        *,
        queues: bool = False,
        injection_flits: int | None = None,
        ejection_messages: int | None = None,
        in_order: bool = False,
    ) -> None:
        """Build the network of a netlist, a `.toml` file or a BookSim config.

        With `queues`, or any option after it, each delivery also stays at its terminal until it is
        popped. `injection_flits` bounds what may wait to enter the network. While
        `ejection_messages` deliveries wait, the terminal takes no flit. `in_order` keeps the order
        of the messages of each source, destination and class.
        """
        assignments: list[str]
        with scratch() as folder:
            if not isinstance(netlist, Netlist):
                file, assignments = Path(netlist), []
            elif netlist._file.suffix == ".toml":
                file, assignments = netlist._write(folder)
            else:
                # Under its own name it would pass for a BookSim config.
                file, assignments = netlist._flat_file(folder), []
            self._network = _native.Simulation(
                file, assignments, queues, injection_flits, ejection_messages, in_order
            )
        for note in self._network.warnings:
            warn(note)

    @property
    def now(self) -> int:
        """The cycle that is simulated next."""
        return self._network.now()

    @property
    def terminals(self) -> int:
        """How many terminals there are."""
        return self._network.terminals()

    def is_busy(self) -> bool:
        """Whether any message is still to be delivered, or to be popped."""
        return self._network.is_busy()

    def is_deadlocked(self) -> bool:
        """Whether some packets can never move again. It looks at every busy switch."""
        return self._network.is_deadlocked()

    @_takes_numbers
    def can_offer(self, message: Message) -> bool:
        """Whether the injection queue at a message's source has room for it."""
        return self._network.can_offer(message)

    @_takes_numbers
    def offer(self, message: Message) -> None:
        """Create a message in the current cycle. A full injection queue raises `InputError`."""
        self._network.offer(message)

    def tick(self) -> list[Delivery]:
        """Simulate one cycle, and give its deliveries."""
        return self.advance(self.now + 1)

    @_takes_numbers
    def advance(self, limit: int | None = None) -> list[Delivery]:
        """Simulate until a message is delivered or dropped, and give that cycle's deliveries.

        It stops when `now` is `limit` or, without one, when nothing is under way. Idle cycles cost
        no time, and a deadlock raises `DesignError`. After Ctrl-C the simulation can go on.
        """
        return [_delivery(it) for it in self._network.advance(limit)]

    @_takes_numbers
    def advance_to(self, cycle: int) -> None:
        """Simulate until `now` is a cycle, leaving the deliveries to be popped."""
        self._need_queues()
        self._network.advance_to(cycle)

    def ready(self) -> list[int]:
        """The terminals at which a delivery waits."""
        self._need_queues()
        return self._network.ready()

    @_takes_numbers
    def peek(self, terminal: int) -> Delivery | None:
        """The oldest delivery that waits at a terminal."""
        self._need_queues()
        fields = self._network.peek(terminal)
        return _delivery(fields) if fields else None

    @_takes_numbers
    def pop(self, terminal: int) -> Delivery | None:
        """Take the oldest delivery that waits at a terminal."""
        self._need_queues()
        fields = self._network.pop(terminal)
        return _delivery(fields) if fields else None

    def dropped(self) -> list[Message]:
        """The messages that were lost for good in the last `tick`, `advance` or `advance_to`."""
        return [Message(*it) for it in self._network.dropped()]

    def results(self) -> Result:
        """The results of all cycles so far, with the keys of a run's."""
        document, text = self._network.results()
        figures = json.loads(document)
        return Result(figures, text, figures["deadlock"])

    def _need_queues(self) -> None:
        if not self._network.has_queues:
            raise InputError("this simulation keeps no deliveries; make it with `queues=True`")
