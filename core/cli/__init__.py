"""The `bayeslens` command. It loads nothing slow before it is ready for Ctrl-C."""

import atexit
import gc
import signal
import sys

from .ending import plain_failures, stop_at_once

_OWN_FLAGS = ("-h", "--help", "--version")


def main(arguments: list[str] | None = None) -> None:
    """Without `arguments` this is the whole program, and takes over the process's signals."""
    if arguments is None:
        arguments = sys.argv[1:]
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, stop_at_once)
        # A full collection walks all that was imported, in vain: make them rare, and none at exit.
        gc.set_threshold(*gc.get_threshold()[:2], 1000)
        atexit.register(gc.freeze)
        if arguments[:1] == ["predict"]:
            from ..kernels import put_off_numba

            put_off_numba()
    with plain_failures():
        if not arguments or (arguments[0].startswith("-") and arguments[0] not in _OWN_FLAGS):
            from ..launch import launch

            launch(arguments)
        else:
            from .app import app

            app(arguments, prog_name="bayeslens")
