"""Mesh files as Gmsh writes them, in each of its forms, and the same model in GiD's."""

import json
import re
import subprocess

import meshes
import numpy as np
import pytest

ROD = """
SetFactory("OpenCASCADE");
Cylinder(1) = {0, 0, 0, 0, 0, 3, 1};
Mesh.MeshSizeMin = 0.7;
Mesh.MeshSizeMax = 0.7;
Physical Volume("body", 1) = {1};
Physical Volume("again", 2) = {1};
Physical Surface("fixed", 1) = {-3};
Physical Surface("loaded", 2) = {2};
Physical Surface("skin", 3) = {1};
Physical Point("mark", 4) = {1};
"""

CASE = """
solver_tolerance = 1e-9;
materials = ( { on = "body"; young = 1000; poisson = 0.3; } );
supports = ( { on = "fixed"; } );
loads = ( { on = "loaded"; force = (1, 2, -3); }, { on = "skin"; pressure = 5; } );
"""

FORMS = {
    "2.2 text": "-format msh22",
    "2.2 binary": "-format msh22 -bin",
    "4.1 text": "-format msh41",
    "4.1 binary": "-format msh41 -bin",
    "2.2 parametric": "-format msh22 -bin -save_parametric",
    "4.1 parametric, all saved": "-format msh41 -save_parametric -save_all",
    "2.2 partitioned": "-format msh22 -part 3 -part_ghosts",
    "4.1 partitioned": "-format msh41 -bin -part 3 -part_ghosts",
}


def run_gmsh(folder, geometry, name, *options, order=2):
    source = folder / "part.geo"
    source.write_text(geometry)
    return meshes.gmsh(source, folder / name, *options, order=order)


def gid_of_abaqus(text):
    """The mesh of a file that Gmsh exported for Abaqus, whose node order is also GiD's."""
    nodes, elements, blocks = [], {}, []
    for card in text.split("\n*")[1:]:
        header, *lines = card.splitlines()
        rows = [line.replace(",", " ").split() for line in lines]
        if header == "NODE":
            nodes += [" ".join(row) for row in rows]
        elif header.startswith("ELEMENT,"):
            elements |= {row[0]: row for row in rows}
        elif header.startswith("ELSET,") and "mark" not in header:
            members = [elements[number] for row in rows for number in row]
            count = len(members[0]) - 1
            kind = {6: "Triangle", 10: "Tetrahedra"}[count]
            blocks += [f'MESH "{header.split("=")[1]}" dimension 3 ElemType {kind} Nnode {count}']
            blocks += ["Coordinates", *nodes, "End Coordinates"]
            blocks += ["Elements", *map(" ".join, members), "End Elements"]
    return "\n".join(blocks)


@pytest.fixture(scope="module")
def rods(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rods")
    files = {
        form: run_gmsh(folder, ROD, f"{number}.msh", *options.split())
        for number, (form, options) in enumerate(FORMS.items())
    }
    files["GiD"] = folder / "gid.msh"
    files["GiD"].write_text(gid_of_abaqus(run_gmsh(folder, ROD, "rod.inp").read_text()))
    return files


def relative_difference(vtu, reference):
    same_point = np.linalg.norm(vtu.points[:, None] - reference.points, axis=2).argmin(axis=1)
    assert sorted(same_point) == list(range(len(reference.points)))
    displacements = reference["displacement"]
    difference = vtu["displacement"] - displacements[same_point]
    return np.abs(difference).max() / np.abs(displacements).max()


def test_every_form_gives_the_same_displacements(fesolve, rods):
    reference = fesolve.solve(CASE, rods["GiD"], "--backend", "gl")
    # Straight edges would lose a twentieth of the volume.
    assert reference.report["volume"] == pytest.approx(3 * np.pi, rel=2e-3)
    for form in FORMS:
        vtu = fesolve.solve(CASE, rods[form], "--backend", "cpu").vtu
        assert relative_difference(vtu, reference.vtu) < 1e-6, form


# The ending, a setting of Gmsh, and the share of the largest displacement that the digits allow.
EXPORTS = [
    ("unv", "", 1e-7),
    ("vtk", "", 1e-7),
    ("vtk", "Mesh.Binary = 1;", 1e-7),
    ("mesh", "", 1e-7),
    ("inp", "", 1e-7),
    ("bdf", "Mesh.BdfFieldFormat = 0;", 1e-4),  # free fields, of 8 characters
    ("bdf", "Mesh.BdfFieldFormat = 1;", 1e-4),
    ("bdf", "Mesh.BdfFieldFormat = 2;", 1e-7),  # 16 characters
]
UNREAD = "msh3 wrl mail stl diff ir3 ply2 su2 x3d dat neu m key pos".split()

BY_PLACE = """
solver_tolerance = 1e-9;
materials = ( { young = 1000; poisson = 0.3; } );
supports = ( { on = { z = 0; }; } );
loads = ( { on = { z = 3; }; force = (1, 2, -3); }, { on = { z = 3; }; pressure = 5; } );
"""


@pytest.fixture(scope="module")
def exports(rods):
    """The rod's mesh saved in each other format, by one run of Gmsh."""
    folder = rods["4.1 text"].parent
    script = [f'Merge "{rods["4.1 text"]}";']
    for number, (ending, setting, _) in enumerate(EXPORTS):
        script += [f'Mesh.Binary = 0; {setting} Save "export{number}.{ending}";']
    script += [f'Save "unread.{ending}";' for ending in UNREAD]
    (folder / "export.geo").write_text("\n".join(script) + "\n")
    subprocess.run(["gmsh", "export.geo", "-parse_and_exit"], cwd=folder, capture_output=True)
    return folder


def test_every_format_gives_the_same_displacements(fesolve, rods, exports):
    reference = fesolve.solve(BY_PLACE, rods["4.1 binary"], "--backend", "gl").vtu
    for number, (ending, setting, share) in enumerate(EXPORTS):
        vtu = fesolve.solve(BY_PLACE, exports / f"export{number}.{ending}", "--backend", "cpu").vtu
        assert relative_difference(vtu, reference) < share, (ending, setting)


@pytest.mark.parametrize("ending", UNREAD)
def test_other_formats_are_refused(fesolve, exports, ending):
    message = fesolve.run("info", exports / f"unread.{ending}", status=2).stderr
    assert re.search("not a mesh in a format|no VTU file|only 2.2 and 4.1", message)


def test_groups_come_through_unv(fesolve, exports):
    facts = json.loads(fesolve.run("info", exports / "export0.unv", "--json").stdout)
    dimensions = {group["name"]: group["dimension"] for group in facts["groups"]}
    assert dimensions == {"body": 3, "again": 3, "fixed": 2, "loaded": 2, "skin": 2}


@pytest.mark.parametrize("groups", ["", "Physical Volume(1) = {1}; Mesh.SaveAll = 1;"])
@pytest.mark.parametrize("version", ["msh22", "msh41"])
def test_places_work_without_groups(fesolve, version, groups):
    bar = 'SetFactory("OpenCASCADE"); Box(1) = {0, 0, 0, 4, 1, 1}; Mesh.MeshSizeMin = 1;\n'
    mesh = run_gmsh(fesolve.folder, bar + groups + "\n", "bar.msh", "-format", version, order=1)
    case = """
        materials = ( { young = 1000; poisson = 0; } );
        supports = ( { on = { x = 0; }; } );
        loads = ( { on = { x = 4; }; force = (10, 0, 0); } );
    """
    run = fesolve.solve(case, mesh)
    assert run.result["max_displacement"] == pytest.approx(10 * 4 / 1000, rel=1e-5)


@pytest.mark.parametrize(
    "geometry, options, words",
    [
        (ROD, "-order 3", "solid elements of order 3"),
        (ROD, "-2", "gmsh -3"),
        (ROD, "-format msh40", "format 4.0"),
        (ROD, "-format msh1", "format 1.0"),
    ],
    ids=["cubic", "surface", "4.0", "1.0"],
)
def test_other_meshes_are_refused_by_name(fesolve, geometry, options, words):
    mesh = run_gmsh(fesolve.folder, geometry, "part.msh", *options.split())
    message = fesolve.run("info", mesh, status=2).stderr
    assert words in message and str(mesh) in message


def test_shells_beside_the_solid_are_refused(fesolve):
    geometry = """
        SetFactory("OpenCASCADE");
        Box(1) = {0, 0, 0, 1, 1, 1};
        Rectangle(20) = {2, 0, 0, 1, 1};
        Mesh.MeshSizeMin = 1;
    """
    mesh = run_gmsh(fesolve.folder, geometry, "part.msh")
    assert "shell" in fesolve.run("info", mesh, status=2).stderr


def test_a_volume_in_two_groups_counts_once(fesolve, rods):
    facts = json.loads(fesolve.run("info", rods["2.2 text"], "--json").stdout)
    assert facts["volume"] == pytest.approx(3 * np.pi, rel=2e-3)


@pytest.mark.parametrize("folded", [False, True])
def test_only_a_mesh_that_is_solved_is_said_to_be(fesolve, folded):
    """A mid-edge node past the quarter point inverts a corner; past the end, a Gauss point."""
    mesh = meshes.box(cells=(2, 1, 1), order=2)
    for element, share in [(0, 0.2), (-1, -0.5 if folded else 0.5)]:
        first, second, middle = mesh.elements[element, [0, 1, 4]]
        mesh.points[middle] = (1 - share) * mesh.points[first] + share * mesh.points[second]
    case = 'materials = { young = 1; poisson = 0; }; supports = { on = "body"; };'
    run = fesolve.solve(case, mesh, status=2 if folded else 0)
    assert ("It is solved" in run.stderr) == (not folded)
