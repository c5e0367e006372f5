"""A cycle-accurate model of hardware switches and the networks built from them.

A `Netlist` is checked, run and billed; `sweep`, `compare` and `optimize` study many designs; a
`Simulation` is for a host that keeps the clock. Keyword options are the commands' flags.
"""

from ._errors import DesignError, Error, InputError, Note
from ._native import EVERYONE, __version__
from ._netlist import Netlist
from ._results import Report, Result, Text
from ._simulation import Delivery, Message, Simulation, group
from ._studies import compare, optimize, sweep

__all__ = [
    "EVERYONE",
    "Delivery",
    "DesignError",
    "Error",
    "InputError",
    "Message",
    "Netlist",
    "Note",
    "Report",
    "Result",
    "Simulation",
    "Text",
    "__version__",
    "compare",
    "group",
    "optimize",
    "sweep",
]
