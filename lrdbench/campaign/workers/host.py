"""What a campaign needs of the machine that it runs on."""

import multiprocessing.util
import os
import tempfile

from lrdbench.core.errors import LrdbenchError

# A socket's path may have 103 bytes (on macOS), and Python adds 32 to the temporary folder's.
_LONGEST_TEMPORARY_FOLDER = 71
_SHORT_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm")


def make_room_for_sockets() -> None:
    """Put multiprocessing's socket in a short path if TMPDIR is too long, as on some clusters."""
    usual = tempfile.gettempdir()
    if len(os.fsencode(usual)) <= _LONGEST_TEMPORARY_FOLDER:
        return
    short = next((folder for folder in _SHORT_FOLDERS if os.access(folder, os.W_OK)), None)
    if short is None:
        raise LrdbenchError(
            f"TMPDIR ({usual}) is too long to hold a socket; set it to a writable folder of at "
            f"most {_LONGEST_TEMPORARY_FOLDER} characters"
        )
    tempfile.tempdir = short
    try:
        multiprocessing.util.get_temp_dir()  # remembered, so other files still go to TMPDIR
    finally:
        tempfile.tempdir = usual
