"""Start local jobs by forking one process that has done the imports that they have in common.

Importing takes a job about a second, and most jobs need less than that for their work. A job is
still a process of its own, and it starts in the ordinary way wherever the server is out of reach.
"""

import atexit
import os
import secrets
import shlex
import socket
import subprocess
import sys
from pathlib import Path


def start_server(environment: dict[str, str]) -> str:
    """Serve until this process ends, and return what to put before a job's command."""
    if sys.platform != "linux":  # The system libraries of macOS do not survive a fork.
        return ""
    if os.environ.get("TAILAUDIT_JOB_SERVER", "").lower() in ("0", "off", "no", "false"):
        return ""
    # An abstract socket is no file, so even a run that is killed leaves nothing behind.
    address = f"tailaudit-{secrets.token_hex(16)}"
    try:
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(f"\0{address}")
            listener.listen()
            server = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__name__}.server", str(listener.fileno())],
                stdin=subprocess.PIPE,
                pass_fds=[listener.fileno()],
                env=os.environ | environment,
            )
    except OSError:
        return ""
    atexit.register(server.communicate)
    client = Path(__file__).with_name("client.py")
    return shlex.join([sys.executable, "-I", "-S", str(client), address])
