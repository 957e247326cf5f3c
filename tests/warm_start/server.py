"""Import what the commands need, then fork for each caller."""

import atexit
import importlib
import json
import multiprocessing.util
import os
import runpy
import select
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
MODULES = """lrdbench.cli.app lrdbench.campaign.engine.launch lrdbench.report.writing
lrdbench.report.figures.drawing.canvas lrdbench.diagnosis.verdict matplotlib.backends.backend_pdf
scipy.signal scipy.stats sklearn.ensemble sklearn.svm skops.io smart_open snakemake.cli
snakemake.report.html_reporter lrdbench.campaign.engine.preload"""


def exit_after(function):
    """End this process as the interpreter would, but without taking its modules apart."""
    status = 0
    try:
        function()
    except SystemExit as stop:
        status = stop.code or 0
    except BaseException:
        traceback.print_exc()
        status = 1
    if not isinstance(status, int):
        print(status, file=sys.stderr)
        status = 1
    try:
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status)  # or a fork would go on in its parent's code


def fork_for_new_interpreter(executable, arguments, kept):
    """How multiprocessing starts the workers' fork server here, so that it is warm too."""
    if pid := os.fork():
        return pid
    atexit._clear()
    sys.modules["lrdbench.core.worker"]._STARTING = threading.Lock()
    threading._threading_atexits.clear()
    # Replaced, not closed: Arrow aborts if it cannot close a pipe that it opened before the fork.
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in set(range(3, 256)) - {*kept, null}:
        with suppress(OSError):
            os.fstat(descriptor)
            os.dup2(null, descriptor)
    at = arguments.index("-c")
    sys.argv = ["-c", *arguments[at + 2 :]]
    return exit_after(lambda: exec(arguments[at + 1], {}))


def run(streams, arguments, folder, environment):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.modules["numpy"].random.seed()  # or every command would draw the same numbers
    script = Path(sys.executable).with_name(Path(arguments[0]).name)
    sys.argv = [str(script), *arguments[1:]]
    runpy.run_path(sys.argv[0], run_name="__main__")


def answer(caller):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    streams = socket.recv_fds(caller, 1, 3)[1]
    with caller.makefile("rb") as lines:
        request = json.loads(lines.readline())
    if not (pid := os.fork()):
        caller.close()
        exit_after(lambda: run(streams, *request))
    caller.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


for name in MODULES.split():
    importlib.import_module(name)
atexit._clear()
multiprocessing.util.spawnv_passfds = fork_for_new_interpreter
atexit.register(multiprocessing.util._exit_function)
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
with socket.socket(fileno=int(sys.argv[1])) as listener:
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as caller:
            if not os.fork():
                listener.close()
                try:
                    answer(caller)
                finally:
                    os._exit(0)
os._exit(0)
