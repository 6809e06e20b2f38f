"""One library in a process of its own, answering requests of one JSON line each."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import time
from functools import partial
from typing import Any

import numpy as np
from libraries import LIBRARIES, Array
from workloads import WORKLOADS

WARM_UP_S, SETTLE_S = 0.15, 0.03

Reply = dict[str, Any]


class Server:
    def __init__(self, name: str) -> None:
        self.library = LIBRARIES[name]()

    def draw(self, seed: int) -> None:
        self.inputs: list[Array] = [self.library.put(a) for a in self.workload.draw(seed)]
        self.library.wait(self.inputs)

    def load(self, title: str) -> Reply:
        self.workload = WORKLOADS[title]
        self.draw(0)
        self.fn = self.library.prepare(partial(self.workload.fn, self.library))
        start = time.perf_counter()
        self.library.wait(self.fn(*self.inputs))
        first = time.perf_counter() - start
        self.repeat(WARM_UP_S)
        return {"first": first}

    def repeat(self, seconds: float) -> Reply:
        wait, fn, inputs = self.library.wait, self.fn, self.inputs
        calls, batch, start = 0, 1, time.perf_counter()
        while (spent := time.perf_counter() - start) < seconds:
            for _ in range(batch):
                wait(fn(*inputs))
            calls += batch
            batch = max(1, calls // 4)
        return {"time": spent / calls}

    def save(self, path: str) -> Reply:
        """Save what the warmed-up code gives for inputs that it has not seen."""
        self.draw(1)
        self.library.wait(out := self.fn(*self.inputs))
        start = time.perf_counter()
        arrays = [np.asarray(a) for a in (out if isinstance(out, list) else [out])]
        export = time.perf_counter() - start
        if self.workload.row_major and not all(a.flags.c_contiguous for a in arrays):
            return {"error": "not row-major"}
        np.savez(path, *arrays)
        return {"export": export}


def serve(name: str) -> None:
    # Libraries print too, so replies get the real standard output to themselves.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    server = Server(name)
    for line in sys.stdin:
        verb, argument = json.loads(line)
        try:
            reply = getattr(server, verb)(argument)
        except Exception as error:  # a library that lacks an operation is a result too
            reply = {"error": f"{type(error).__name__}: {error}"[:120]}
        print(json.dumps(reply), file=replies)


class Worker:
    """The other end of `serve`."""

    def __init__(self, name: str, python: str) -> None:
        self.name = name
        found = shutil.which(python) or sys.exit(f"Cannot run {python}, the Python for {name}.")
        # These two pin OpenBLAS to an older, slower kernel.
        env = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
        # Idle OpenMP and OpenBLAS threads otherwise spin into the next library's turn.
        env |= {"KMP_BLOCKTIME": "10", "OPENBLAS_THREAD_TIMEOUT": "24"}
        # An environment may bring the compiler that its libraries need.
        env["PATH"] = os.path.dirname(os.path.abspath(found)) + os.pathsep + env.get("PATH", "")
        self.process = subprocess.Popen(
            [found, __file__, name], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, env=env
        )

    def ask(self, verb: str, argument: object) -> Reply:
        assert self.process.stdin and self.process.stdout
        time.sleep(SETTLE_S)
        try:
            self.process.stdin.write(json.dumps([verb, argument]).encode() + b"\n")
            return dict(json.loads(self.process.stdout.readline()))
        except (BrokenPipeError, json.JSONDecodeError):
            return {"error": "process ended"}

    def close(self) -> None:
        self.process.communicate()


if __name__ == "__main__":
    serve(sys.argv[1])
