"""What a refined job shows and leaves: its passes, charts, close-ups and final mesh."""

import re
import shutil
import subprocess

import meshes
import numpy as np
from pictures import Page
from program import ROOT
from pytest import approx

NAME = "<b>%s{dofs}&" + "é" * 60
BEAM = f"""
units = "mm-t-s"; refine = true; accuracy = 0.05; max_dofs = 5000;
materials = ( {{ young = 200e3; poisson = 0; }} );
supports = ( {{ on = "xmin"; }} );
probes = ( {{ name = "x{NAME}"; at = (5, 0.5, 1); }} );
load_cases = ( {{ name = "{NAME[:40]}"; loads = ( {{ on = "xmax"; force = (0, 0, 1); }} ); }} );
"""


def beam():
    return meshes.box((10, 1, 1), (3, 1, 1))


def colours_around_the_mark(picture):
    """The pixels of a close-up just outside its mark, which is in the middle of the stage."""
    angles = np.linspace(0, 2 * np.pi, 60)
    return picture[(400 + 12 * np.sin(angles)).astype(int), (525 + 12 * np.cos(angles)).astype(int)]


def is_yellow(pixels):
    return (pixels[:, 0] > 1.4 * pixels[:, 2]) & (pixels[:, 1] > 1.4 * pixels[:, 2])


def test_the_axle_of_the_tutorial_and_its_saved_mesh(fesolve):
    for name in ("axle.cfg", "axle.step"):
        shutil.copy(ROOT / "cases" / name, fesolve.folder)
    run = fesolve.run("axle.cfg", "--format", "html,msh", name="axle")
    report, result, passes = run.report, run.result, run.report["refinements"]
    nominal = 6000 * 23 / (np.pi * 25**3 / 32)
    assert 1.7 < result["max_von_mises"] / nominal < 2.2  # a shoulder with r/d = 0.08, D/d = 1.5
    assert report["verdict"] == "pass" and report["converged"]
    assert report["accuracy_reached"] == max(value["error"] for value in passes[-1]["values"])
    assert report["accuracy_reached"] <= report["accuracy"] == 0.02
    assert "An accuracy of 2% is reached" in run.stdout
    assert f"pass {len(passes)}: {report['dofs']:,} unknowns" in run.stdout
    rows = re.findall(r"^    pass \d+ +(\d+)", run.stdout, re.MULTILINE)
    assert rows == [str(each["dofs"]) for each in passes]

    page = Page(run.path(".html"))
    assert len(page.values("circle", "cx")) == sum(len(each["values"]) for each in passes)
    close_ups = page.pictures()[3:]
    assert len(close_ups) == len(result["hot_spots"]) == page.text.count("Not singular") >= 2
    for picture in close_ups[:2]:  # above and below the journal
        assert is_yellow(colours_around_the_mark(picture)).mean() > 0.6

    again = fesolve.run("axle.cfg", "--set", "mesh=axle.final.msh", name="axle")
    assert "refinements" not in again.report and again.report["dofs"] == report["dofs"]
    assert again.result["max_von_mises"] == approx(result["max_von_mises"], rel=1e-5)
    assert "axle.final.msh" not in again.report["stale_files"]


def test_long_names_stay_whole_characters_and_text(fesolve):
    run = fesolve.solve(BEAM, beam(), "--format", "html")
    values = run.report["refinements"][-1]["values"]
    probe = next(value for value in values if value["name"].startswith("probe"))
    assert f"probe x{NAME}".startswith(probe["name"]) and probe["case"] == NAME[:40]
    assert probe["value"] == approx(6 * 5, rel=0.05)
    page = Page(run.path(".html"))
    assert probe["name"] in page.text and f'in "{NAME[:14]}' in run.stdout
    assert "\\x" not in run.stdout + page.text


def test_the_saved_mesh_keeps_its_groups_and_replaces_no_other_file(fesolve):
    saved = fesolve.folder / "case.final.msh"
    first = fesolve.solve(BEAM, beam(), "--format", "msh").result
    content = saved.read_bytes()
    plain = BEAM.replace("refine = true; accuracy = 0.05; max_dofs = 5000;", "")
    again = fesolve.solve(plain, saved.name, name="again").result
    assert again["strain_energy"] == approx(first["strain_energy"], rel=1e-6)

    assert "the input" in fesolve.solve(plain, saved.name, "--format", "msh", status=2).stderr
    fesolve.run("convert", "mesh.msh", saved.name, status=2)
    assert saved.read_bytes() == content
    saved.unlink()
    fesolve.run("convert", "mesh.msh", saved.name)
    assert "did not write" in fesolve.solve(BEAM, beam(), "--format", "msh", status=2).stderr


def test_the_saved_mesh_tells_apart_the_cad_faces_that_meet_smoothly(fesolve):
    script = """
        SetFactory("OpenCASCADE");
        Disk(1) = {0, 0, 0, 20, 12};
        low() = Extrude {0, 0, 4} { Surface{1}; };
        high() = Extrude {0, 0, 8} { Surface{low(0)}; };
        Geometry.OCCUnionUnify = 0;
        BooleanUnion { Volume{low(1)}; Delete; }{ Volume{high(1)}; Delete; }
    """
    (fesolve.folder / "oval.geo").write_text(script)
    subprocess.run("gmsh -0 oval.geo -o oval.brep".split(), cwd=fesolve.folder, check=True)
    case = """
        mesh_size = 6; materials = ( { young = 200e3; poisson = 0.3; } );
        supports = ( { on = { z = 0; }; } );
        loads = ( { on = { face_at = (0, 12, 8); }; force = (1, 0, 0); } );
    """
    fesolve.solve(case, "oval.brep", "--format", "msh")
    run = fesolve.solve(case.replace("mesh_size = 6;", ""), "case.final.msh")
    loaded = next(entry for entry in run.report["selections"] if entry["role"] == "load")
    assert loaded["area"] == approx(8 * 102.108, rel=0.002)  # the ellipse's perimeter


def test_a_hot_spot_inside_the_part_is_cut_open(fesolve):
    case = """
        materials = ( { young = 200e3; poisson = 0.3; } );
        supports = ( { on = "xmin"; } );
        loads = ( { on = { near = (2, 2, 2); }; force = (100, 0, 0); } );
    """
    run = fesolve.solve(case, meshes.box((4, 4, 4), (4, 4, 4)), "--format", "html")
    page = Page(run.path(".html"))
    assert np.linalg.norm(np.subtract(run.result["hot_spots"][0]["position"], 2)) < 1
    assert "Singular, at a point load" in page.text
    close_up = page.pictures()[page.values("img", "alt").index("Hot spot 1")]
    assert is_yellow(colours_around_the_mark(close_up)).mean() > 0.3
