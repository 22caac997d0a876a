"""Another Python process to time, which may use other kernels than this one."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SERVE = "import sys\nfor line in sys.stdin: exec(eval(line)); print(flush=True)"


@contextmanager
def interpreter(**variables: str) -> Iterator[Callable[[str], None]]:
    """A function that runs code there, on one thread, and waits for it. The code must not print."""
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"} | variables
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", _SERVE], env=environment, **pipes) as process:

        def run(code: str) -> None:
            print(repr(code), file=process.stdin, flush=True)
            if not process.stdout.readline():
                raise RuntimeError(f"the other process stopped at: {code}")

        yield run
