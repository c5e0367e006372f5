"""The commands that run many designs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ._command import answer, scratch
from ._errors import InputError
from ._inputs import File, Trace, flags, toml, trace_flags
from ._netlist import Netlist
from ._results import Result

if TYPE_CHECKING:
    from pandas import DataFrame

Netlists: TypeAlias = Netlist | File | Iterable[Netlist | File]
Grid: TypeAlias = Mapping[Any, Iterable[Any]]


def sweep(
    netlists: Netlists,
    vary: Grid | None = None,
    *,
    trace: Trace | None = None,
    out: File | None = None,
    **options: object,
) -> DataFrame:
    """Run netlists, or a sweep file, over a grid, and give the rows of results.csv.

    `vary` maps each key to its values, or to text such as "0.1:0.4:0.1". A tuple of keys takes
    tuples of values, which go in step. With `out` the folder is kept, and its points are not run
    again. The frame's `attrs` hold the "summary" and the "report".
    """
    if "shard" in options:
        raise InputError("a shard has no table; run it with the `flitwise` command")
    summary = _study("sweep", netlists, vary, trace, out, options)
    table = summary._tables.pop("results")
    table.attrs.update(summary=summary, report=summary.report)
    return table


def compare(
    netlists: Netlists,
    equal: str | None = None,
    *,
    trace: Trace | None = None,
    out: File | None = None,
    **options: object,
) -> Result:
    """Compare designs that are scaled to what the first spends of a budget, such as "pins"."""
    return _study("compare", netlists, None, trace, out, {"equal": equal, **options})


def optimize(
    netlists: Netlists,
    vary: Grid | None = None,
    *,
    trace: Trace | None = None,
    out: File | None = None,
    **options: object,
) -> Result:
    """Find the best design of a sweep's grid.

    `minimize` and `maximize` name columns of results.csv, and `require` gives limits such as
    "latency.p99<=40". Each may be a list. If no design meets them, the result is `at_fault`.
    """
    return _study("optimize", netlists, vary, trace, out, options)


def _study(
    command: str,
    netlists: Netlists,
    vary: Grid | None,
    trace: Trace | None,
    out: File | None,
    options: Mapping[str, object],
) -> Result:
    if isinstance(netlists, str) or not isinstance(netlists, Iterable):
        netlists = [netlists]
    with scratch() as temporary:
        folder = temporary if out is None else Path(out).absolute()
        # Beside the plan, which names them.
        inputs = folder / "inputs"
        files = list(_files(netlists, inputs))
        axes = [word for keys, values in (vary or {}).items() for word in _axis(keys, values)]
        words = [*axes, *trace_flags(trace, inputs), *flags({"out": folder, **options})]
        result = answer(command, *files, *words)
        result._read("results", folder / "results.csv")
        result._read("report", folder / "report.html")
        return result


def _files(netlists: Iterable[Netlist | File], folder: Path) -> Iterator[File]:
    """Copies that share a name are told apart by a number."""
    uses = Counter[str]()
    for it in netlists:
        if isinstance(it, Netlist):
            uses[it.name] += 1
            name = it.name if uses[it.name] == 1 else f"{it.name}-{uses[it.name]}"
            yield it.copy(name)._whole_file(folder)
        else:
            yield it


def _axis(keys: str | tuple[str, ...], values: Iterable[Any]) -> list[str]:
    if isinstance(keys, str):
        return [f"--vary={keys}={_listed(values)}"]
    rows = list(values)
    if not rows or any(len(row) != len(keys) for row in rows):
        raise InputError(f"the keys {keys} need tuples of {len(keys)} values")
    columns = zip(keys, zip(*rows, strict=True), strict=True)
    first, *others = (f"{key}={_listed(column)}" for key, column in columns)
    return flags({"vary": first, "with": others})


def _listed(values: Iterable[Any]) -> str:
    if isinstance(values, str):
        return values
    if isinstance(values, Mapping) or not isinstance(values, Iterable):
        raise InputError(f"an axis takes a list of values, not {values!r:.200}")
    return ",".join(map(_item, values))


def _item(value: object) -> str:
    """A word stays bare, since the table's column repeats what was written."""
    is_word = isinstance(value, str) and re.fullmatch(
        r"(?!(true|false|inf|nan)$)[a-zA-Z][\w-]*", value
    )
    return str(value) if is_word else toml(value)
