"""Start the dashboard with the theme and safe server settings that ship with it."""

import gc
import os
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path

# Streamlit asks an outside service for this machine's public address whenever a page from another
# origin tries to connect. No setting turns that off, so the server starts without the look-up.
_STREAMLIT = """\
import threading
from bayeslens.launch import warm_up
from streamlit import net_util
from streamlit.web import cli
net_util.get_external_ip = lambda: None
threading.Thread(target=warm_up, daemon=True).start()
cli.main(prog_name="streamlit")
"""


def warm_up() -> None:
    """Import the models and load their kernels while the browser is still opening."""
    time.sleep(0.3)  # the server gets to listen first
    from .warm_up import STEPS

    gc.freeze()  # or each full collection would walk all that was imported, with every page waiting
    for step in STEPS:
        step()


def launch(streamlit_flags: list[str]) -> None:
    """Hand this process over to the dashboard's server. Streamlit's flags beat the config."""
    dashboard = Path(str(files("bayeslens.dashboard")))
    os.chdir(dashboard.parent)  # Streamlit reads .streamlit/ from the working folder
    # -P keeps that folder off sys.path, where our modules would hide others of the same name.
    python = [sys.executable, "-P", "-c", _STREAMLIT]
    command = [*python, "run", str(dashboard / "app.py"), *streamlit_flags]
    if os.name == "nt":  # Windows cannot replace a running process
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)
