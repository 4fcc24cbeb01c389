"""What a worker process does when the process that started it is killed."""

import multiprocessing
import os
import shutil


def exit_if_orphaned(folder: str | os.PathLike[str]) -> None:
    """Wait until the parent process ends, then remove its temporary folder and end this worker.

    A parent that is killed cannot do either itself, and the worker would wait for work forever.
    """
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)
