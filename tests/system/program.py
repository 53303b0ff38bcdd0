"""Runs the program named by $FESOLVE (default: build/fesolve) and reads what it leaves."""

import fcntl
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from vtu import read_vtu

ROOT = Path(__file__).resolve().parents[2]
FESOLVE = Path(os.environ.get("FESOLVE", ROOT / "build" / "fesolve")).resolve()
HAS_PETSC = FESOLVE.with_name("fesolve-petsc").exists()
BENCH = ROOT / "tests" / "bench"
sys.path.append(str(BENCH))

import mpi  # noqa: E402

# Other tests run on the same cores.
SHARED_CORES = {
    "OMP_WAIT_POLICY": "passive",
    "GOMP_SPINCOUNT": "0",  # which also spares the program its restart with its own default
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
}

NONLINEAR_KEY = re.compile(
    rb"\b(large_displacement|plastic|neo_hooke|mooney_rivlin|yeoh|ogden|after|imperfection"
    rb'|increments)\s*[=:]|"collapse"'
)


@contextmanager
def turn_for_mpi():
    """Tests run side by side, but only one of them has ranks at a time."""
    with open(Path(tempfile.gettempdir()) / f"fesolve-mpi-{os.getuid()}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def triple(values):
    """A vector as a case file writes it."""
    return tuple(float(value) for value in values)


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    folder: Path
    name: str

    def path(self, suffix):
        return self.folder / (self.name + suffix)

    @cached_property
    def report(self):
        return json.loads(self.path(".json").read_text(encoding="utf-8"))

    @property
    def result(self):
        return self.report["results"][0]

    @cached_property
    def vtu(self):
        return read_vtu(self.path(".pvtu" if "ranks" in self.report else ".vtu"))


class Program:
    def __init__(self, folder):
        self.folder = folder

    def start(self, *arguments, env=None, ranks=0, through=(), **keywords):
        """The running process, on PETSc if it has ranks; keywords go to subprocess.Popen.

        Each rank starts the program `through` a command.
        """
        on_ranks = [*mpi.launcher(ranks), *through, FESOLVE, "--engine", "petsc"]
        program = on_ranks if ranks else [FESOLVE]
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [*program, *arguments],
            cwd=self.folder,
            env={**SHARED_CORES, **mpi.VARIABLES, **os.environ, **(env or {})},
            encoding="utf-8",
            **{**streams, **keywords},
        )

    def run(self, *arguments, status=0, name="case", **keywords):
        """Runs a command line and checks its exit status, unless that is None."""
        turn = turn_for_mpi() if keywords.get("ranks") else nullcontext()
        with turn, self.start(*arguments, **keywords) as process:
            try:
                stdout, stderr = process.communicate(timeout=300)
            finally:
                process.send_signal(signal.SIGTERM if keywords.get("ranks") else signal.SIGKILL)
        assert status in (None, process.returncode), f"{stdout}{stderr}"
        return Run(process.returncode, stdout, stderr, self.folder, name)

    def write(self, case, mesh=None, name="case", linear=True):
        """Writes NAME.cfg from text or bytes and returns its name.

        A mesh (a meshes.Mesh, or the path of a file) is named in a line added at the case's end.
        Most tests compare with linear theory, so that is added too, unless the case has a key of
        nonlinear statics. With linear=False the program's default holds.
        """
        text = case.encode() if isinstance(case, str) else case
        if hasattr(mesh, "write"):
            mesh = mesh.write(self.folder / "mesh.msh").name
        if mesh is not None:
            text += f'\nmesh = "{mesh}";\n'.encode()
        if linear and b"materials" in text and not NONLINEAR_KEY.search(text):
            text += b"\nlarge_displacement = false;\n"
        (self.folder / f"{name}.cfg").write_bytes(text)
        return f"{name}.cfg"

    def solve(self, case, mesh=None, *options, name="case", linear=True, **keywords):
        """Writes a case and solves it; pass status= where it should fail."""
        return self.run(self.write(case, mesh, name, linear), *options, name=name, **keywords)
