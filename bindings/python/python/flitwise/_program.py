"""The `flitwise` command."""

import shutil
import signal
import sys
import sysconfig
from pathlib import Path
from typing import NoReturn

from . import _native


def main(is_captured: bool = False) -> NoReturn:
    """Give this process over to the command line."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(_script(), sys.argv[1:], is_captured))


def _script() -> str:
    """What a Slurm task is to start."""
    started = Path(sys.argv[0])
    if started.stem == "flitwise":
        return str(started.absolute())
    return shutil.which("flitwise", path=sysconfig.get_path("scripts")) or "flitwise"
