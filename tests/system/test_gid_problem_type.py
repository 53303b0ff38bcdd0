"""The problem type's script, run on the text that its templates give."""

import json
import os
import re
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

import solids
from gid_template import MessageBox, Project, write_calculation_files
from program import FESOLVE, ROOT
from vtu import read_vtu

PROBLEM_TYPE = ROOT / "packaging/fesolve.gid"
NAME = "-my bar"
CLAMP = ("Support", "xmin", {})


def bar(*intervals, order=2):
    """10 x 2 x 1, half of steel and half of aluminium, neither of which contracts sideways."""
    mesh = solids.box("mixed", (10, 2, 1), (4, 1, 1), order)
    left = mesh.with_volume("left", lambda x, y, z: x < 5).volumes["left"]
    materials = {
        "Steel_mm-t-s": (left, {"Poisson": 0}),
        "Aluminium_mm-t-s": (np.setdiff1d(mesh.volumes["body"], left), {"Poisson": 0}),
    }
    corner = np.flatnonzero((mesh.points == (10, 0, 0)).all(axis=1))
    return Project(mesh, materials, intervals, {"corner": corner, "empty": []})


@pytest.fixture
def calculate(tmp_path):
    """Presses Calculate, and returns the project's files by their suffix."""
    folder = tmp_path / f"{NAME}.gid"
    folder.mkdir()

    def press(project, search_path=FESOLVE.parent):
        write_calculation_files(PROBLEM_TYPE, project, folder / NAME)
        command = [PROBLEM_TYPE / "fesolve.unix.bat", NAME, folder, PROBLEM_TYPE]
        environment = {**os.environ, "PATH": f"{search_path}:/bin", "OMP_NUM_THREADS": "1"}
        subprocess.run(command, cwd=folder, env=environment, timeout=300)
        return {path.name.removeprefix(NAME): path for path in folder.iterdir()}

    return press


@pytest.mark.parametrize("order", [1, 2])
def test_intervals_are_steps_in_gid_and_a_collection_in_paraview(calculate, order):
    rollers = [("Sliding", side, {}) for side in ("xmin", "ymin", "zmin")]
    cases = {
        "pull": [CLAMP, ("Force", "xmax", {"Force_X": 840})],
        "push": [*rollers, ("Pressure", "xmax", {"Pressure": "2*10.5"})],
        "move": [CLAMP, ("Support", "xmax", {"Fix": "x", "Move_X": 0.003})],
        "weight": [CLAMP, ("Force", "corner", {"Force_Y": 1e-3})],
    }
    intervals = [
        ({"Load_case": name, "Self_weight": int(name == "weight")}, conditions)
        for name, conditions in cases.items()
    ]
    files = calculate(bar(*intervals, order=order))
    assert ".err" not in files, files[".err"].read_text()

    compliance = 5 / 210e3 + 5 / 70e3
    shown = list(ElementTree.parse(files[".pvd"]).iter("DataSet"))
    assert [step.get("timestep") for step in shown] == ["1", "2", "3", "4"]
    for step, stretch in zip(shown, (420 * compliance, -21 * compliance, 0.003)):
        grid = read_vtu(files[".pvd"].parent / step.get("file"))
        assert grid["displacement"][grid.points[:, 0] == 10, 0] == pytest.approx(stretch, rel=1e-5)
    steps = re.findall(r'^Result "displacement" "(\w+)" (\d)', files[".post.res"].read_text(), re.M)
    assert sorted(steps) == sorted(zip(cases, "1234"))
    weight = json.loads(files[".json"].read_text())["results"][3]
    assert weight["reactions"]["xmin"] == pytest.approx(
        [0, -1e-3, 10 * (7.85e-9 + 2.7e-9) * 9807], abs=1e-8
    )


def test_a_failure_reaches_the_error_file_and_leaves_no_old_results(calculate):
    load = ("Force", "xmax", {"Force_X": 1})
    assert ".post.res" in calculate(bar(({}, [CLAMP, load])))
    files = calculate(bar(({}, [("Support", "xmin", {"Fix": "x"}), load])))
    assert "free" in files[".err"].read_text() and "status 3" in files[".err"].read_text()
    assert ".post.res" not in files
    assert ".err" not in calculate(bar(({}, [CLAMP, load])))


def test_a_warning_is_no_failure(calculate):
    files = calculate(bar(({"Self_weight": 1, "Gravity_Z": -9.81}, [CLAMP])))
    assert "gravity" in files[".war"].read_text()
    assert ".err" not in files and ".post.res" in files


def test_a_missing_program_is_a_failure(calculate, tmp_path):
    assert "fesolve" in calculate(bar(({}, [CLAMP])), search_path=tmp_path)[".err"].read_text()


def test_other_elements_stop_the_template(calculate):
    project = bar(({}, [CLAMP]))
    project.other_elements = 1
    with pytest.raises(MessageBox, match="solid elements alone"):
        calculate(project)
