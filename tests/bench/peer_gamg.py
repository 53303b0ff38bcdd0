"""Times PETSc's plain GAMG on a job's assembled matrix, with one rank on each core."""

import json
from pathlib import Path

import mpi
import process
from figures import Peer
from jobs import Job

# What fesolve gives its own ranks: one thread each, and huge pages.
VARIABLES = mpi.VARIABLES | {"OMP_NUM_THREADS": "1", "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}


def program_beside(fesolve: Path) -> Path:
    return fesolve.with_name("bench_gamg")


def takes(job: Job) -> bool:
    return not (job.joints or job.deck or job.modes or job.load_cases > 1)


def time_job(job: Job, case: Path, program: Path, ranks: int) -> Peer:
    """One run; only the set-up and the solve count."""
    finished = process.run([*mpi.launcher(ranks), program, case.name], case.parent, VARIABLES)
    found = json.loads(finished.output)
    return Peer(job.name, "GAMG, set-up and solve", found["seconds"], found["work"])
