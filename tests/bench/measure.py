"""Times fesolve on a case: the whole job, and its kernels."""

import json
import shutil
import tempfile
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import mpi
import process
from figures import Kernels, Timing
from jobs import Job

SHADER_CACHE_VARIABLES = ("__GL_SHADER_DISK_CACHE_PATH", "MESA_SHADER_CACHE_DIR")
ON_RANKS = "petsc:"  # and their number, in the place of a back end


@dataclass
class Solved:
    seconds: float
    report: dict[str, Any]


@dataclass
class Fesolve:
    program: Path
    threads: int

    @property
    def kernel_program(self) -> Path:
        return self.program.with_name("bench_kernels")

    def solve(self, case: Path, backend: str, shader_cache: str) -> Solved:
        """Writes to a new folder, so that no run pays for removing the results of the last."""
        output = case.with_name("results")
        command = [str(self.program), case.name, "--output", output.name]
        variables = dict.fromkeys(SHADER_CACHE_VARIABLES, shader_cache)
        if backend.startswith(ON_RANKS):
            ranks = int(backend.removeprefix(ON_RANKS))
            command = [*mpi.launcher(ranks), *command, "--engine", "petsc", "--threads", "1"]
            variables |= mpi.VARIABLES
        else:
            command += ["--backend", backend, "--threads", str(self.threads)]
        try:
            seconds = process.run(command, case.parent, variables).seconds
            return Solved(seconds, json.loads((output / f"{case.stem}.json").read_bytes()))
        finally:
            shutil.rmtree(output, ignore_errors=True)

    def time_job(self, job: Job, case: Path, backend: str, runs: int) -> Timing:
        """A first run with an empty shader cache, then `runs` more that find it filled."""
        with tempfile.TemporaryDirectory(dir=case.parent) as shader_cache:
            first, *later = (self.solve(case, backend, shader_cache) for _ in range(1 + runs))
        median = sorted(later, key=lambda run: run.seconds)[runs // 2]
        report = median.report
        result = report["results"][0]
        phases = {name: time for name, time in report["seconds"].items() if name != "total"}
        del phases["refine"]  # the benchmark's meshes are given
        known = job.reference
        values = report.get("frequencies") or report.get("buckling_factors")
        return Timing(
            job=job.name,
            asked_backend=backend,
            backend=report["backend"],
            device=report["device"],
            method=report["solver"],
            unknowns=report["dofs"],
            first_seconds=first.seconds,
            later_seconds=[run.seconds for run in later],
            seconds=median.seconds,
            phases={**phases, "other": median.seconds - sum(phases.values())},
            iterations=result["iterations"] + result.get("mode_iterations", 0),
            work=values[-1] if values else 2 * result["strain_energy"],
            reference_work=known.work if known and known.unknowns == report["dofs"] else None,
            host_bytes=report["peak_memory_bytes"],
            gpu_bytes=report.get("gpu_memory_bytes"),
        )

    def time_kernels(self, job: Job, case: Path, backend: str) -> Kernels:
        variables = {"OMP_NUM_THREADS": str(self.threads)}
        finished = process.run([self.kernel_program, case.name, backend], case.parent, variables)
        found = json.loads(finished.output) | {"job": job.name, "backend": backend}
        return Kernels(**{each.name: found[each.name] for each in fields(Kernels)})
