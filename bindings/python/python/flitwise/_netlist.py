"""A netlist, and the commands that take one."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._command import answer, printed, scratch
from ._errors import InputError
from ._inputs import File, Trace, booksim, digest, flags, graphml, toml, trace_flags, write
from ._results import Result, Text

if TYPE_CHECKING:
    import networkx


class Netlist:
    """A description of switches, their network and its traffic, which can be changed.

    `name` is what a study calls it. Keyword options of the methods are the command's flags:
    `links_window=50` is `--links-window=50`, True is a bare flag, and a list repeats one.
    """

    def __init__(self, tables: Mapping[str, Any] | str, name: str = "netlist") -> None:
        """Take a file's tables as a dict, or its text. Paths start from the working folder."""
        if isinstance(tables, Mapping):
            tables = "".join(f"{toml(key)} = {toml(value)}\n" for key, value in tables.items())
        elif not isinstance(tables, str) or ("=" not in tables and tables.endswith(".toml")):
            raise InputError(
                "a netlist is made of a dict or TOML text; `Netlist.load` opens a file"
            )
        self.name = name
        # Either the user's own file, by its absolute path, or one of `_files`.
        self._file = Path("netlist.toml")
        self._files = {"netlist.toml": _native.Netlist.parse(tables).to_toml().encode()}
        self._assignments: list[str] = []

    @classmethod
    def _of(cls, file: Path, files: dict[str, bytes]) -> Netlist:
        netlist = cls.__new__(cls)
        netlist.name, netlist._file, netlist._files = file.stem, file, files
        netlist._assignments = []
        with scratch() as folder:
            netlist._read(folder)
        return netlist

    @classmethod
    def load(cls, file: File) -> Netlist:
        """Open a TOML file. Each command reads it anew."""
        return cls._of(Path(file).absolute(), {})

    @classmethod
    def example(cls, name: str) -> Netlist:
        """Open one of the netlists that `flitwise examples` lists, such as "mesh8x8"."""
        with scratch() as folder:
            lines = printed("examples", "--out", folder, "--", name)[0].splitlines()
            written = [Path(line.removeprefix("wrote ")) for line in lines]
            files = {it.relative_to(folder).as_posix(): it.read_bytes() for it in written}
        first = Path(next(iter(files)))
        if Path(name).stem != first.stem or first.suffix != ".toml":
            raise InputError(f"the example `{name}` is not one netlist")
        return cls._of(first, files)

    @classmethod
    def from_booksim(cls, config: File, **keys: object) -> Netlist:
        """Translate a BookSim 2 config, with some of its keys overridden."""
        overrides = [f"{key}={booksim(value)}" for key, value in keys.items()]
        return cls(printed("import", Path(config).absolute(), *overrides)[0], Path(config).stem)

    def copy(self, name: str | None = None) -> Netlist:
        """A netlist that can be changed apart from this one."""
        other = copy.copy(self)
        other.name = name or self.name
        return other

    def set(self, key: str, value: object) -> Netlist:
        """Change a dotted key as `--set` does, and return this netlist. A dict replaces a table."""
        changed, earlier = self.copy(), self._assignments
        if earlier and earlier[-1].startswith(f"{key}="):
            earlier = earlier[:-1]
        changed._assignments = [*earlier, f"{key}={toml(value)}"]
        # One that cannot be applied is not kept, or it would fail every later command.
        with scratch() as folder:
            changed._read(folder)
        self._assignments = changed._assignments
        return self

    def set_topology(self, graph: networkx.Graph[Any], **keys: object) -> Netlist:
        """Replace `[network]` by a networkx graph, and return this netlist.

        The keys are those of an edge list, such as `concentration` and `terminals_on`.
        """
        contents = graphml(graph)
        name = f"graph-{digest(contents)}.graphml"
        self._files = {**self._files, name: contents}
        return self.set("network", {"topology": "edge-list", "file": name, **keys})

    def check(self) -> Result:
        """Validate the netlist, and prove its routing free of deadlock or find the cycle."""
        return self._answer("check", {})

    def inspect(self, **options: object) -> Result:
        """Give the graph's figures and the analytic bounds."""
        return self._answer("inspect", options)

    def cost(self, **options: object) -> Result:
        """Count the hardware, and estimate its area, clock and power."""
        return self._answer("cost", options)

    def permute(self, **options: object) -> Result:
        """Count the passes that a permutation needs, such as `pattern="transpose"`."""
        return self._answer("permute", options)

    def faults(self, **options: object) -> Result:
        """Count the sets of failures that the network tolerates, such as those of `links=2`."""
        return self._answer("faults", options)

    def run(
        self,
        trace: Trace | None = None,
        *,
        links: bool | File = False,
        hops: bool | File = False,
        record: bool | File = False,
        report: bool | File = False,
        **options: object,
    ) -> Result:
        """Simulate the netlist's own traffic, or a trace: a file or a DataFrame.

        Each of `links`, `hops`, `record` and `report` that is asked for becomes an attribute of
        the result. A path in place of True also keeps the file.
        """
        with scratch() as folder:
            asked = {"links": links, "hops": hops, "record": record, "report": report}
            files = {
                name: folder / name if file is True else Path(file)
                for name, file in asked.items()
                if file
            }
            words = [*self._words(folder), *trace_flags(trace, folder), *flags(files | options)]
            result = answer("run", *words)
            for name, file in files.items():
                result._read(name, file)
            return result

    def cycle_table(
        self,
        *paths: str,
        cycles: range | str | None = None,
        trace: Trace | None = None,
        **options: object,
    ) -> Text:
        """Show what some switches do, a line a cycle, or follow one `message` hop by hop."""
        with scratch() as folder:
            words = [*trace_flags(trace, folder), *flags({"cycles": cycles, **options})]
            return Text(printed("watch", *self._words(folder), *words, "--", *paths)[0])

    def __repr__(self) -> str:
        return f"<flitwise.Netlist {' '.join([self.name, *self._assignments])}>"

    def _answer(self, command: str, options: Mapping[str, object]) -> Result:
        with scratch() as folder:
            return answer(command, *self._words(folder), *flags(options))

    def _write(self, folder: Path) -> tuple[Path, list[str]]:
        """The file and its assignments, once what is held in memory is in the folder."""
        folder, assignments = write(folder, self._files), self._assignments
        for name in self._files:
            if name.startswith("graph-"):
                assignments = [it.replace(toml(name), toml(folder / name)) for it in assignments]
        return folder / self._file, assignments

    def _words(self, folder: Path) -> list[str]:
        file, assignments = self._write(folder)
        return [str(file), *flags({"set": assignments})]

    def _read(self, folder: Path) -> _native.Netlist:
        return _native.Netlist(*self._write(folder))

    def _whole_file(self, folder: Path) -> Path:
        """A file that has the netlist's name, and needs no assignments."""
        if not self._assignments and self._file.stem == self.name:
            return self._write(folder)[0]
        return self._flat_file(folder)

    def _flat_file(self, folder: Path) -> Path:
        if Path(self.name).name != self.name:
            raise InputError(f"the netlist's name {self.name!r} cannot be that of a file")
        name = f"{self.name}.toml"
        return write(folder, {name: self._read(folder).to_toml().encode()}) / name
