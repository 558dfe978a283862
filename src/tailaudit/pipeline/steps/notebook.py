"""Execute one notebook, in the folder that it is written to."""

import tempfile
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from tailaudit.base.settings import Settings
from tailaudit.base.storage import replacing
from tailaudit.pipeline.files import notebooks
from tailaudit.pipeline.jobs import Job

# A socket's whole path may have about 100 bytes.
_LONGEST_TEMPORARY_FOLDER = 70


def run(job: Job, settings: Settings, threads: int) -> None:
    output = Path(job.outputs[0])
    notebook = nbformat.read(next(path for path in notebooks() if path.stem == job.name), 4)
    short = len(tempfile.gettempdirb()) <= _LONGEST_TEMPORARY_FOLDER
    with tempfile.TemporaryDirectory(dir=None if short else "/tmp") as sockets:
        # With no folders to search, the kernel is this Python and not one that the user installed.
        # Private sockets open no port, so jobs side by side cannot collide on one.
        kernel = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport="ipc",
            ip=str(Path(sockets, "kernel")),
        )
        client = NotebookClient(notebook, km=kernel, record_timing=False, startup_timeout=600)
        client.execute(cwd=str(output.parent), cleanup_kc=True)
    with replacing(output) as scratch:
        nbformat.write(notebook, scratch)
