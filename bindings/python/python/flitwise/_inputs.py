"""Python values as the words and files that a command takes."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._errors import InputError

if TYPE_CHECKING:
    import networkx
    from pandas import DataFrame

File: TypeAlias = str | os.PathLike[str]
Trace: TypeAlias = "File | DataFrame"


def toml(value: object) -> str:
    """A value as TOML, on one line."""
    try:
        return _native.toml_value(json.dumps(value, default=_plain, allow_nan=False))
    except (TypeError, ValueError) as cause:
        raise InputError(f"{value!r:.200} is no value of a netlist") from cause


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.path.abspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    # NumPy's numbers and arrays, and then ranges.
    return value.tolist() if hasattr(value, "tolist") else list(value)


def booksim(value: object) -> str:
    """A value as a BookSim config has it, with a list in braces."""
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    return "{" + ",".join(map(booksim, _plain(value))) + "}" if is_list else str(value)


def flags(options: Mapping[str, object]) -> list[str]:
    """`max_runs=9` is `--max-runs=9` and True a bare flag. A list or a dict repeats the flag."""
    words = []
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        given = given.tolist() if hasattr(given, "tolist") else given
        if isinstance(given, Mapping):
            texts = {key: it if isinstance(it, str) else toml(it) for key, it in given.items()}
            words += [f"{flag}={key}={text}" for key, text in texts.items()]
        elif isinstance(given, range) and given.step == 1:
            words.append(f"{flag}={given.start}:{given.stop - 1}")
        elif isinstance(given, Iterable) and not isinstance(given, str):
            words += [f"{flag}={value}" for value in given]
        elif given is not None and given is not False:
            words.append(flag if given is True else f"{flag}={given}")
    return words


def digest(contents: bytes) -> str:
    """A short name that only these contents have."""
    return hashlib.sha256(contents).hexdigest()[:12]


def write(folder: Path, files: Mapping[str, bytes]) -> Path:
    """Write files into a new folder that is named after them, so that nothing else is replaced."""
    folder = folder / digest("".join(name + digest(it) for name, it in files.items()).encode())
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents)
    return folder


def trace_flags(trace: Trace | None, folder: Path) -> list[str]:
    """Name a trace. A DataFrame is first written into the folder."""
    if trace is None or isinstance(trace, str | os.PathLike):
        return flags({"trace": trace})
    import pandas

    if not isinstance(trace, pandas.DataFrame):
        raise InputError(f"a trace is a path or a DataFrame, not a {type(trace).__name__}")
    # A column of whole numbers with a gap is one of floats, until it is converted.
    rows = trace.convert_dtypes()
    if "after" in rows:
        rows["after"] = [
            " ".join(map(str, ids)) if pandas.api.types.is_list_like(ids) else ids
            for ids in rows["after"]
        ]
    # The index may hold a column of a trace, or the sources of a matrix.
    labels = ["" if it is None or it in rows.columns else it for it in rows.index.names]
    written = write(folder, {"DataFrame.csv": rows.to_csv(index_label=labels).encode()})
    return flags({"trace": written / "DataFrame.csv"})


def graphml(graph: networkx.Graph[Any]) -> bytes:
    """A graph with its edges' numbers, which may give cycles. The node (1, 2) is named `1_2`."""
    import networkx

    if not isinstance(graph, networkx.Graph):
        raise InputError(f"a topology is a networkx graph, not a {type(graph).__name__}")

    def name(node: object) -> str:
        return "_".join(map(name, node)) if isinstance(node, tuple) else str(node)

    plain: networkx.Graph[str]
    plain = networkx.MultiDiGraph() if graph.is_directed() else networkx.MultiGraph()
    plain.add_nodes_from(map(name, graph))
    if len(plain) < len(graph):
        raise InputError("two nodes of the graph have the same name as text")
    for source, target, attributes in graph.edges(data=True):
        kept = {key: it for key, it in attributes.items() if isinstance(it, Real | str)}
        plain.add_edges_from([(name(source), name(target), kept)])
    return "\n".join(networkx.generate_graphml(plain)).encode()
