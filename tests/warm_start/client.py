"""Have the server run the command that this file is named after."""

import json
import os
import socket
import sys
from pathlib import Path

with socket.socket(socket.AF_UNIX) as server:
    server.connect(str(Path(sys.argv[0]).with_name("socket")))
    socket.send_fds(server, [b"."], [0, 1, 2])
    request = [sys.argv, str(Path.cwd()), dict(os.environ)]
    server.sendall(json.dumps(request).encode() + b"\n")
    sys.exit(int(server.recv(16)))
