"""Runs a command in a process of its own.

The command line owns its process: it takes the signals, sizes one pool of threads, and ends at
Ctrl-C or a panic wherever it is. In a child all that works unchanged, and none of it reaches the
interpreter.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ._errors import DesignError, Error, InputError, Note
from ._results import Result

_PACKAGE = Path(__file__).parent
_SCRATCH = "flitwise-"
_START = "import sys; sys.path.append(sys.argv.pop(1)); import flitwise._program as p; p.main(True)"
_DESIGN_AT_FAULT, _BAD_INPUT, _INTERRUPTED = 1, 2, 128 + signal.SIGINT


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for one call. Errors and notes name the files in it without their path."""
    with tempfile.TemporaryDirectory(prefix=_SCRATCH) as folder:
        try:
            yield Path(folder)
        except Error as error:
            error.args = (_without_scratch(str(error)),)
            raise


def _without_scratch(text: str) -> str:
    folder = re.escape(os.path.join(tempfile.gettempdir(), _SCRATCH)) + r"\w{8}"
    return re.sub(folder + r"[/\\](inputs[/\\])?([0-9a-f]{12}[/\\])?", "", text)


def answer(*words: object) -> Result:
    """The JSON of a command, with its text."""
    output, at_fault = printed(*words, "--json")
    figures, end = json.JSONDecoder().raw_decode(output)
    return Result(figures, output[end + 1 :], at_fault)


def printed(*words: object) -> tuple[str, bool]:
    """What a command prints, and whether it found the design at fault."""
    # Isolated, so that no file in the working folder passes for a module.
    line = [sys.executable, "-I", "-c", _START, str(_PACKAGE.parent), *map(str, words)]
    with tempfile.TemporaryFile("w+", encoding="utf-8") as stdout:
        with subprocess.Popen(
            line,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as child:
            try:
                told = "".join(_without_progress(child.stderr or ()))
            except BaseException:
                child.terminate()
                child.wait()
                raise
        stdout.seek(0)
        output = stdout.read()
    notes, *errors = re.split(r"^error: ", told, maxsplit=1, flags=re.MULTILINE)
    status = child.returncode
    if status == _INTERRUPTED:
        raise KeyboardInterrupt
    if errors and status in (_DESIGN_AT_FAULT, _BAD_INPUT):
        message = errors[0].split("\n\nUsage:")[0].split("\n\nFor more information")[0].rstrip()
        raise (InputError if status == _BAD_INPUT else DesignError)(message)
    if status != 0 and not (status == _DESIGN_AT_FAULT and output):
        raise Error(f"flitwise ended with status {status}\n{told}".rstrip())
    for note in re.split(r"\n(?! )", notes):
        if note and not note.startswith("runs simulated:"):
            warn(note.removeprefix("warning: ").removeprefix("note: "))
    return output, status == _DESIGN_AT_FAULT


def warn(note: str) -> None:
    """Warn at the user's own line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(f"{_PACKAGE}{os.sep}"):
        frame, level = frame.f_back, level + 1
    warnings.warn(_without_scratch(note), Note, stacklevel=level)


def _without_progress(lines: Iterable[str]) -> Iterator[str]:
    """Draw the lines of progress as a bar, in a terminal or a notebook, and give the others."""
    with ExitStack() as stack:
        bar = None
        for line in lines:
            progress = re.fullmatch(r"progress: (\d+) (\d+) (.*)\n", line)
            if not progress:
                yield line
            elif "ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty()):
                from tqdm import tqdm

                if bar is None:
                    shape = "{desc:10} {bar} {percentage:3.0f}% {elapsed}"
                    bar = stack.enter_context(tqdm(leave=False, bar_format=shape))
                bar.n, bar.total, bar.desc = int(progress[1]), int(progress[2]), progress[3]
                bar.refresh()
