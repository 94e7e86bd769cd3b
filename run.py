"""Set BayesLens up in .venv, then start it.

python run.py [ARGUMENTS]        the dashboard, or any `bayeslens` command
python run.py test [ARGUMENTS]   the tests; arguments go to pytest
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

OLDEST_PYTHON = (3, 11)
CHECKOUT = Path(__file__).resolve().parent
ENVIRONMENT = CHECKOUT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
INSTALLED = ENVIRONMENT / "installed.sha256"


def install() -> None:
    """Install the requirements, unless the same ones were installed from this folder before."""
    lists = [(CHECKOUT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml")]
    wanted = hashlib.sha256(b"".join([bytes(CHECKOUT), *lists])).hexdigest()
    if PYTHON.exists() and INSTALLED.exists() and INSTALLED.read_text() == wanted:
        return
    print("Installing BayesLens into .venv. The first time takes a few minutes.", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check"]
    if subprocess.call([*pip, "-r", "requirements.txt"], cwd=CHECKOUT):
        sys.exit("The installation failed: see pip's message above, then run this command again.")
    INSTALLED.write_text(wanted)


def main(arguments: list[str]) -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"BayesLens needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    install()
    if arguments[:1] == ["test"]:
        os.chdir(CHECKOUT)
        # Whole files go to one worker, so that a file's server and browser start once.
        workers = ["-n", "auto", "--maxprocesses", "4", "--dist", "loadfile"]
        command = [str(PYTHON), "-m", "pytest", *workers, *arguments[1:]]
    else:
        command = [str(PROGRAMS / "bayeslens"), *arguments]
    if os.name == "nt":  # Windows cannot replace a running process
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
