"""``lrdbench`` and ``snakemake`` without the seconds of imports that each test would pay.

A server imports everything once. For each command it forks a process that takes the caller's
folder, environment and streams, and runs the installed script. Tests of start-up itself, of signals
and of the environment start a new interpreter instead: see ``Bench.cold``.
"""

import atexit
import functools
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent


@functools.cache
def commands():
    """A folder with stand-ins for the two commands."""
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    for name in ("lrdbench", "snakemake"):
        (folder / name).write_text(f"#!{sys.executable} -S\n{(HERE / 'client.py').read_text()}")
        (folder / name).chmod(0o755)
    with socket.create_server(str(folder / "socket"), family=socket.AF_UNIX) as listener:
        command = [sys.executable, "-P", HERE / "server.py", str(listener.fileno())]
        # The server ends when its input closes. Its output is a pipe, as its callers' will be.
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        server = subprocess.Popen(command, pass_fds=[listener.fileno()], **pipes)
    atexit.register(server.communicate)
    return folder
