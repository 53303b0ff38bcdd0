"""Frequencies and buckling factors of random combinations of features, against energy_model.py.

FESOLVE_MODE_SEEDS sets the number of jobs. OpenGL takes every tenth, or as FESOLVE_EVERY says.
"""

import os

import pytest
from random_assemblies import random_job

SEEDS = range(int(os.environ.get("FESOLVE_MODE_SEEDS", 10)))
EVERY = {"cpu": 1, "gl": int(os.environ.get("FESOLVE_EVERY", 10))}

# The model integrates the mass of curved elements exactly, and the program to degree 5.
TOLERANCE = 3e-4


@pytest.mark.parametrize("seed", SEEDS)
def test_modes_are_those_of_the_energy(fesolve, seed):
    job = random_job(seed)
    for backend in (name for name, every in EVERY.items() if seed % every == 0):
        options = ["--backend", backend, "--solver", "iterative", "--threads", "1"]
        results = fesolve.solve(job.text, job.mesh, *options, "--format", "none").report["results"]
        found = {result["name"]: result for result in results}
        for name, (key, values, others) in job.expected.items():
            own = found[name][key][: len(values)]
            if len(others) and own and all(min(abs(others / x - 1)) < TOLERANCE for x in own):
                continue
            assert own == pytest.approx(list(values), rel=TOLERANCE), name
