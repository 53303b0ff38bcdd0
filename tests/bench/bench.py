"""Times fesolve, and the peers that are installed, on whole jobs. Prints Markdown tables.

Each job runs once with an empty shader cache and then --runs times more. The phase "other" is
the wall time that no phase accounts for, such as loading the program and its exit. Results are
written under $TMPDIR. The status is 1 if a job failed or its f.u was wrong.
"""

import argparse
import os
import platform
import re
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator

import batches
import chart
import meshing
import nastran_deck
import peer_calculix
import peer_gamg
import tables
from figures import Figures, Peer, load, save
from jobs import BATCHES, JOBS, ROOT, SETS, Job, select
from measure import ON_RANKS, Fesolve
from process import Failure

BACKENDS = re.compile(f"auto|gl|cpu|{ON_RANKS}[1-9][0-9]*")
DECK_WRITERS: dict[str, Callable[[Job, Path, Path], object]] = {
    "inp": peer_calculix.write,
    "bdf": nastran_deck.write,
}
PEERS = ("small", "all", "gamg", "none")
WORK_TOLERANCE = 1e-4  # relative, between two solvers on one mesh
MODE_TOLERANCE = 1e-3


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def backend_list(text: str) -> list[str]:
    if not all(map(BACKENDS.fullmatch, text.split(","))):
        raise argparse.ArgumentTypeError(f"choose from auto,gl,cpu,{ON_RANKS}RANKS")
    return list(dict.fromkeys(text.split(",")))


def parse_options() -> argparse.Namespace:
    known = SETS | BATCHES
    sets = (f"  {name:10} {' '.join(job.name for job in jobs)}" for name, jobs in known.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(["sets of jobs:", *sets]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    threads = os.environ.get("OMP_NUM_THREADS") or len(os.sched_getaffinity(0))
    add = parser.add_argument
    add("jobs", nargs="*", default=["small", "1m"], help="jobs or sets; default: small 1m")
    add("--program", type=Path, default=ROOT / "build/fesolve", help="default: build/fesolve")
    add("--meshes", type=Path, default=ROOT / "build/meshes", help="where meshes are found or made")
    add("--backend", type=backend_list, default="auto", help="as in gl,cpu,petsc:2; default: auto")
    add("--threads", type=positive, default=threads, help="default: OMP_NUM_THREADS, or all cores")
    add("--runs", type=positive, default=5, help="runs after the first; default: 5")
    add("--batch-size", type=positive, default=100, help="jobs in a batch set; default: 100")
    add(
        "--peers",
        choices=PEERS,
        default="small",
        help="on small jobs (default), all, or GAMG alone",
    )
    add("--json", type=Path, metavar="FILE", help="save all figures")
    add("--load", type=Path, metavar="FILE", help="show saved figures and run nothing")
    add("--chart", type=Path, metavar="FILE.svg", help="draw the time per phase")
    options = parser.parse_args()
    for name in options.jobs:
        if name not in known and name not in JOBS:
            parser.error(f"there is no job or set {name}; --help lists them")
    if not (needed := options.load or options.program).is_file():
        parser.error(f"there is no file {needed}")
    for output in (options.json, options.chart):
        if output:
            output.parent.mkdir(parents=True, exist_ok=True)
    return options


def processor_name() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return model[1] if model else platform.machine()


@contextmanager
def step(figures: Figures, name: str) -> Iterator[None]:
    """A step that fails is recorded, and the benchmark goes on."""
    print(name, file=sys.stderr)
    try:
        yield
    except meshing.Unavailable as reason:
        figures.skipped.append(f"{name}: there is no mesh, and {reason}.")
    except Failure as reason:
        figures.failures.append(f"{name}: {reason}")


def check_work(job: Job, work: float, expected: float | None) -> None:
    name, tolerance = ("the last mode", MODE_TOLERANCE) if job.modes else ("f.u", WORK_TOLERANCE)
    if expected is not None and not abs(work / expected - 1) <= tolerance:
        raise Failure(f"{name} is {work:.7g}, against {expected:.7g}")


def run_job(job: Job, folder: Path, options: argparse.Namespace, figures: Figures) -> None:
    mesh = meshing.provide(job, options.meshes.resolve())
    (folder / mesh.name).symlink_to(mesh)
    case = folder / f"{job.name}.{job.deck or 'cfg'}"
    if job.deck:
        DECK_WRITERS[job.deck](job, mesh, case)
    else:
        case.write_text(job.case_text())
    fesolve = Fesolve(options.program.resolve(), options.threads)

    for backend in options.backend:
        with step(figures, f"{job.name} on {backend}"):
            timing = fesolve.time_job(job, case, backend, options.runs)
            figures.timings.append(timing)
            check_work(job, timing.work, timing.reference_work)
    ours = [timing for timing in figures.timings if timing.job == job.name]

    if fesolve.kernel_program.exists() and not job.deck and not job.modes:
        for backend in dict.fromkeys(each.backend for each in ours if each.backend != "petsc"):
            with step(figures, f"{job.name}, kernels on {backend}"):
                figures.kernels.append(fesolve.time_kernels(job, case, backend))

    if ours:
        run_peers(job, case, mesh, ours[0].work, options, figures)


def run_peers(
    job: Job, case: Path, mesh: Path, work: float, options: argparse.Namespace, figures: Figures
) -> None:
    def record(peer: Peer) -> None:
        figures.peers.append(peer)
        check_work(job, peer.work, work)

    with_all = options.peers == "all" or (options.peers == "small" and "_small" in job.name)
    if with_all and not job.joints and peer_calculix.installed():
        with step(figures, f"{job.name} in CalculiX"):
            record(peer_calculix.time_job(job, mesh, case.parent, options.threads))
    gamg = peer_gamg.program_beside(options.program.resolve())
    if (with_all or options.peers == "gamg") and peer_gamg.takes(job):
        if not gamg.exists():
            figures.skipped.append(f"{job.name} in GAMG: the build lacks -DFESOLVE_PETSC=ON.")
            return
        with step(figures, f"{job.name} in GAMG"):
            record(peer_gamg.time_job(job, case, gamg, options.threads))


def run_batch(name: str, folder: Path, options: argparse.Namespace, figures: Figures) -> None:
    for job in BATCHES[name]:
        mesh = meshing.provide(job, options.meshes.resolve())
        (folder / mesh.name).symlink_to(mesh)
    fesolve = Fesolve(options.program.resolve(), options.threads)
    batch = batches.time_batch(name, BATCHES[name], options.batch_size, folder, fesolve)
    figures.batches.append(batch)


def run_jobs(options: argparse.Namespace) -> Figures:
    figures = Figures(processor_name(), options.threads)
    for job in select([name for name in options.jobs if name not in BATCHES]):
        with step(figures, job.name), tempfile.TemporaryDirectory() as folder:
            run_job(job, Path(folder), options, figures)
        if options.json:  # after each job, so that a run cut short leaves what it has
            save(figures, options.json)
    for name in filter(BATCHES.get, options.jobs):
        with step(figures, name), tempfile.TemporaryDirectory() as folder:
            run_batch(name, Path(folder), options, figures)
        if options.json:
            save(figures, options.json)
    return figures


def main() -> int:
    options = parse_options()
    figures = load(options.load) if options.load else run_jobs(options)
    print(tables.markdown(figures))
    if options.chart and figures.timings:
        options.chart.write_text(chart.svg(figures), encoding="utf-8")
    return 1 if figures.failures else 0


if __name__ == "__main__":
    sys.exit(main())
