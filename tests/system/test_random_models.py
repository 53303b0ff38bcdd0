"""Never a wrong answer: random models in every mode of solving, against reference.py.

FESOLVE_SEEDS sets the number of models (200). OpenGL and PETSc take every nineteenth, or as
FESOLVE_EVERY says. As a script this prints the figures, or writes a model's files: see --help.
"""

import argparse
import json
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from unittest import mock

import pytest

from program import HAS_PETSC, Program
from random_models import random_model
from reference import Reference
from vtu import read_vtu

# Later seeds that mislead an error estimate: slivers in slender parts (280, 521), a soft appendage
# with little energy (527), and strains near the rounding of a prescribed displacement.
HARD_SEEDS = {280, 521, 527, 306, 436, 540}
SEEDS = sorted(HARD_SEEDS.union(range(int(os.environ.get("FESOLVE_SEEDS", 200)))))
EVERY = dict.fromkeys(["gl", "petsc"], int(os.environ.get("FESOLVE_EVERY", 19)))
DEFAULT_TOLERANCE = 1e-6
MUST_SOLVE_UP_TO = 1e12  # slenderness^4 x contrast
BATCH = 35
MODES = {
    "default": [],
    "direct": ["--solver", "direct"],
    "cpu": ["--solver", "iterative", "--backend", "cpu"],
    "gl": ["--solver", "iterative", "--backend", "gl"],
} | ({"petsc": []} if HAS_PETSC else {})


@dataclass
class Outcome:
    seed: int
    mode: str
    kind: str  # "solved", "refused" or "mechanism"
    fault: str = ""
    over_tolerance: float = 0
    over_estimate: float = 0


def judge_refusal(model, mode, report):
    """What is wrong with a status other than 0, if anything."""
    named_mechanism = "no unique answer" in report["message"]
    must_solve = mode == "default" and model.difficulty <= MUST_SOLVE_UP_TO
    allowed = named_mechanism if model.traits["mechanism"] else not (named_mechanism or must_solve)
    if report["status"] == 3 and allowed:
        return ""
    return f"status {report['status']}: {report['message'].splitlines()[0]}"


def judge_answer(outcome, reference, report, vtu, tolerance):
    errors = reference.errors(vtu.points, vtu["displacement"])
    estimate = report["results"][0]["solver_error"]
    outcome.over_tolerance = errors.max() / tolerance
    # Errors far below the tolerance, or within the reference's own, say nothing of the estimate.
    if errors.max() > max(tolerance / 100, 10 * reference.uncertainty):
        outcome.over_estimate = errors.max() / max(estimate, 1e-300)
    if not reference.uncertainty <= tolerance / 10:
        outcome.fault = f"the reference has not converged: {reference.uncertainty:.1e}"
    elif not outcome.over_tolerance <= 10:
        outcome.fault = "off by {:.1e} in displacement and {:.1e} in energy".format(*errors)
        outcome.fault += f", with {estimate:.1e} reported"


def judge(seed, model, modes, folder, tolerance):
    reference = None
    for mode in modes:
        report = json.loads((folder / mode / f"{seed}.json").read_text())
        kind = "solved" if report["status"] == 0 else "refused"
        outcome = Outcome(seed, mode, "mechanism" if model.traits["mechanism"] else kind)
        if report["status"] != 0:
            outcome.fault = judge_refusal(model, mode, report)
        elif model.traits["mechanism"]:
            outcome.fault = "a mechanism got status 0"
        else:
            reference = reference or Reference(model)
            vtu = read_vtu(folder / mode / f"{seed}.{'pvtu' if mode == 'petsc' else 'vtu'}")
            judge_answer(outcome, reference, report, vtu, tolerance or DEFAULT_TOLERANCE)
        yield outcome


def run_batch(seeds, tolerance):
    """One process solves all these models in each mode."""
    models = {seed: random_model(seed) for seed in seeds}
    modes = {seed: [m for m in MODES if seed % EVERY.get(m, 1) == 0] for seed in seeds}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for seed, model in models.items():
            model.write(folder, seed, tolerance)
        for mode, options in MODES.items():
            if cases := [f"{seed}.cfg" for seed in seeds if mode in modes[seed]]:
                ranks = 2 if mode == "petsc" else 0
                Program(folder).run(*cases, *options, "-q", "-o", mode, status=None, ranks=ranks)
        return [o for s in seeds for o in judge(s, models[s], modes[s], folder, tolerance)]


def run_seeds(seeds, tolerance=None):
    """A worker with one thread on each core."""
    batches = [seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH)]
    with mock.patch.dict(os.environ, OMP_NUM_THREADS="1"):
        with ProcessPoolExecutor(len(os.sched_getaffinity(0)), get_context("spawn")) as pool:
            return sum(pool.map(partial(run_batch, tolerance=tolerance), batches), [])


def faults(outcomes):
    return [f"seed {o.seed}, {o.mode}: {o.fault}" for o in outcomes if o.fault]


@pytest.mark.long
def test_random_models_are_solved_rightly_or_refused():
    outcomes = run_seeds(SEEDS)
    assert not faults(outcomes), "\n".join(faults(outcomes))
    for mode in MODES:
        assert {"solved", "mechanism"} <= {each.kind for each in outcomes if each.mode == mode}


def print_summary(outcomes):
    print("| Mode | Solved | Refused | Mechanisms | Error / tolerance | Error / `solver_error` |")
    print("|---|--:|--:|--:|--:|--:|")
    for mode in MODES:
        of_mode = [outcome for outcome in outcomes if outcome.mode == mode]
        kinds = [outcome.kind for outcome in of_mode]
        row = [mode, *map(kinds.count, ("solved", "refused", "mechanism"))]
        for figure in ("over_tolerance", "over_estimate"):
            worst, seed = max(((getattr(o, figure), o.seed) for o in of_mode), default=(0, 0))
            row.append(f"{worst:.2g} (seed {seed})" if worst else "")
        print("|", " | ".join(map(str, row)), "|")
    if faults(outcomes):
        print(*faults(outcomes), "For a model's files, add --write FOLDER SEED.", sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", nargs="*", type=int, default=SEEDS, metavar="SEED")
    parser.add_argument("--tolerance", type=float, help="the cases' solver_tolerance")
    parser.add_argument("--write", type=Path, metavar="FOLDER", help="write the models and stop")
    arguments = parser.parse_args()
    if arguments.write:
        arguments.write.mkdir(parents=True, exist_ok=True)
        for seed in arguments.seeds:
            random_model(seed).write(arguments.write, seed, arguments.tolerance)
        return 0
    outcomes = run_seeds(arguments.seeds, arguments.tolerance)
    print_summary(outcomes)
    return 1 if faults(outcomes) else 0


if __name__ == "__main__":
    raise SystemExit(main())
