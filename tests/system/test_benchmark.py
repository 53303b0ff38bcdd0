"""The benchmark runs, and the mesh that it refines is still the same part."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from meshes import gmsh
from program import BENCH, FESOLVE, HAS_PETSC, ROOT, SHARED_CORES, turn_for_mpi

import msh
from jobs import JOBS
from tetrahedra import refined


def benchmark(folder, *arguments):
    command = [sys.executable, BENCH / "bench.py", "--program", FESOLVE, *arguments]
    environment = {**SHARED_CORES, **os.environ}
    with turn_for_mpi():
        return subprocess.check_output(command, cwd=folder, env=environment, encoding="utf-8")


def test_tiny_job_agrees_with_the_peers_and_its_figures_can_be_shown_again(tmp_path):
    backends = ["cpu", "gl", "petsc:2"] if HAS_PETSC else ["cpu", "gl"]
    options = "tiny --meshes meshes --threads 2 --runs 1 --peers all --json saved.json --backend"
    tables = benchmark(tmp_path, *options.split(), ",".join(backends), "--chart", "run.svg")

    figures = json.loads((tmp_path / "saved.json").read_text())
    works = [peer["work"] for peer in figures["peers"]]
    assert len(works) == 1 + HAS_PETSC
    assert [timing["backend"] for timing in figures["timings"]] == [
        backend.removesuffix(":2") for backend in backends
    ]
    for timing in figures["timings"]:
        assert works == pytest.approx([timing["work"]] * len(works), rel=1e-5)
        assert f"{timing['unknowns']:,}" in tables

    assert benchmark(tmp_path, "--load", "saved.json", "--chart", "loaded.svg") == tables
    assert (tmp_path / "loaded.svg").read_bytes() == (tmp_path / "run.svg").read_bytes()
    assert ElementTree.parse(tmp_path / "run.svg").getroot().tag.endswith("svg")


def test_modes_agree_with_calculix(tmp_path):
    options = "modes_tiny --meshes meshes --backend cpu --threads 1 --runs 1 --peers all"
    assert benchmark(tmp_path, *options.split()).count("CalculiX") == 2


def test_a_batch_is_timed_against_separate_runs(tmp_path):
    options = "batch_tiny --batch-size 2 --threads 1 --meshes meshes --json saved.json"
    tables = benchmark(tmp_path, *options.split())
    (batch,) = json.loads((tmp_path / "saved.json").read_text())["batches"]
    assert batch["count"] == 2 and f"{batch['mean_unknowns']:,}" in tables
    assert benchmark(tmp_path, "--load", "saved.json") == tables


def test_refinement_keeps_volumes_areas_and_groups(fesolve):
    folder = fesolve.folder
    gmsh(ROOT / "cases" / "mount.geo", folder / "coarse.msh", order=1, h=14)
    msh.write(refined(msh.read(folder / "coarse.msh")), folder / "fine.msh")

    def check(name):
        case = JOBS["mount_small"].case_text().replace("mount_small", name)
        return json.loads(fesolve.run("check", fesolve.write(case), "--json").stdout)

    coarse, fine = check("coarse"), check("fine")
    assert fine["volume"] == pytest.approx(coarse["volume"], rel=1e-12)
    assert fine["quality"]["worst_shape"] > coarse["quality"]["worst_shape"] / 2
    assert len(fine["selections"]) == 4
    for before, after in zip(coarse["selections"], fine["selections"]):
        count, factor, measure = ("faces", 4, "area")
        if before["role"] == "material":
            count, factor, measure = ("elements", 8, "volume")
        assert after[count] == factor * before[count]
        assert after[measure] == pytest.approx(before[measure], rel=1e-12)
