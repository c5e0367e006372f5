"""What commands answer, in forms that a notebook shows."""

from __future__ import annotations

import html
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame


class Text(str):
    """Text that shows as it was printed."""

    def __repr__(self) -> str:
        return str(self)


class Report(str):
    """A whole HTML page. A notebook shows it in a frame, which keeps its styles to itself."""

    def __repr__(self) -> str:
        return f"<flitwise.Report of {len(self)} characters>"

    def _repr_html_(self) -> str:
        style = "width:100%;height:40em;border:0;background:white"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self)}"></iframe>'


class Result(dict[str, Any]):
    """A command's JSON, which shows as the command's text, or in a notebook as its report.

    `at_fault` is true where the command's exit status is 1, as after a deadlock.
    """

    def __init__(self, figures: Mapping[str, Any], text: str, at_fault: bool) -> None:
        super().__init__(figures)
        self.at_fault = at_fault
        self.report: Report | None = None
        self._text = text
        self._tables: dict[str, DataFrame] = {}

    @property
    def links(self) -> DataFrame:
        """Each link's flits and utilisation, from `run(links=True)`."""
        return self._table("links", "run(links=True)")

    @property
    def hops(self) -> DataFrame:
        """A row for each link that each packet crossed, from `run(hops=True)`."""
        return self._table("hops", "run(hops=True)")

    @property
    def record(self) -> DataFrame:
        """Every message, as a trace that replays, from `run(record=True)`."""
        return self._table("record", "run(record=True)")

    @property
    def table(self) -> DataFrame:
        """The rows of a study's results.csv."""
        return self._table("results", "compare() or optimize()")

    def _table(self, name: str, origin: str) -> DataFrame:
        if name not in self._tables:
            raise AttributeError(f"only the result of {origin} has this table")
        return self._tables[name]

    def _read(self, name: str, file: Path) -> None:
        if name == "report":
            self.report = Report(file.read_text(encoding="utf-8"))
        else:
            import pandas

            options: dict[str, Any] = {"keep_default_na": False, "na_values": [""]}
            # Before 3.1 the usual parser loses a float's last digit.
            if [int(it) for it in pandas.__version__.split(".")[:2]] < [3, 1]:
                options["float_precision"] = "round_trip"
            self._tables[name] = pandas.read_csv(file, low_memory=False, **options)

    def __repr__(self) -> str:
        return self._text.rstrip("\n")

    def _repr_html_(self) -> str:
        return self.report._repr_html_() if self.report else f"<pre>{html.escape(repr(self))}</pre>"
