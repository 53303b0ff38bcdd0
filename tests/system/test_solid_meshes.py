"""Preparing and selecting on hexahedra, wedges and pyramids."""

import json
from dataclasses import replace

import meshes
import numpy as np
import pytest
import solids

CPU = ("--backend", "cpu")
STEEL = "materials = ( { young = 1000; poisson = 0.25; } );"
PULL = f"""{STEEL}
    supports = ( {{ on = {{ x = 0; }}; fix = "x"; }}, {{ on = {{ y = 0; }}; fix = "y"; }},
                 {{ on = {{ z = 0; }}; fix = "z"; }} );
    loads = ( {{ on = {{ face_at = (4, 0.7, 0.4); }}; pressure = -10; }} );
"""
# A plate with a bore of radius 5, and a corner rounded to radius 6, extruded from quadrilaterals.
PLATE = """
    SetFactory("OpenCASCADE");
    Rectangle(1) = {-20, -15, 0, 40, 30, 6};
    Disk(2) = {0, 0, 0, 5};
    BooleanDifference(3) = { Surface{1}; Delete; }{ Surface{2}; Delete; };
    Mesh.MeshSizeMax = 2.5;
    Recombine Surface{3};
    Extrude {0, 0, 4} { Surface{3}; Layers{2}; Recombine; }
"""


def assert_uniform_pull(run):
    assert run.vtu["stress"][:, 0] == pytest.approx(10, rel=1e-5)
    assert run.vtu["displacement"] == pytest.approx(
        run.vtu.points * (0.01, -0.0025, -0.0025), abs=1e-7
    )


def test_left_handed_elements_are_turned_round(fesolve):
    mesh = solids.box("mixed", (4, 2, 1), (4, 2, 2), order=2, distortion=0.15)
    mirrored = mesh.transformed(np.diag([-1, 1, 1]), (4, 0, 0))
    assert_uniform_pull(fesolve.solve(PULL, mirrored, *CPU))


@pytest.mark.parametrize("order", [1, 2])
def test_hexahedra_with_repeated_corners_are_the_shapes_that_they_have(fesolve, order):
    places = {4: "01223333", 5: "01234444", 6: "01223455", 8: "01234567"}
    mesh = solids.box("mixed", (4, 2, 1), (4, 2, 2), distortion=0.15)
    cells = [[cell[int(a)] for a in places[len(cell)]] for cell in mesh.cells]
    run = fesolve.solve(f"{PULL} order = {order};", replace(mesh, cells=cells, surfaces={}), *CPU)
    assert_uniform_pull(run)
    assert len(set(run.vtu.cell_types)) == 4


def test_a_hexahedron_that_has_lost_one_edge_is_refused(fesolve):
    mesh = solids.box("hex", (4, 2, 1), (1, 1, 1))
    mesh = replace(mesh, cells=[mesh.cells[0][:7] + mesh.cells[0][6:7]], surfaces={})
    assert "has collapsed, but into no wedge" in fesolve.solve(PULL, mesh, status=2).stderr


def test_a_hexahedron_with_its_nodes_out_of_order_is_refused(fesolve):
    mesh = solids.box("hex", (4, 2, 1), (1, 1, 1))
    mesh = replace(mesh, cells=[[mesh.cells[0][int(a)] for a in "01234576"]], surfaces={})
    assert "element 1 near" in fesolve.solve(PULL, mesh, status=2).stderr


@pytest.mark.parametrize("order", [1, 2])
def test_face_at_tells_a_bore_and_a_rounded_corner_from_their_neighbours(fesolve, order):
    (fesolve.folder / "plate.geo").write_text(PLATE)
    mesh = meshes.gmsh(fesolve.folder / "plate.geo", fesolve.folder / "plate.msh", order=order)
    listed = json.loads(fesolve.run("info", mesh.name, "--json").stdout)["faces"]
    flat = 40 * 30 - (4 - np.pi) * 36 - 25 * np.pi
    areas = [flat, flat, 40 * np.pi, *[112] * 2, *[72] * 2, *[12 * np.pi] * 4]
    assert [face["area"] for face in listed] == pytest.approx(areas, rel=0.012 / order**4)


def test_split_faces_are_no_part_of_the_surface(fesolve):
    solids.split_column().write(fesolve.folder / "column.msh")
    listed = json.loads(fesolve.run("info", "column.msh", "--json").stdout)["faces"]
    assert [face["area"] for face in listed] == pytest.approx([2, 2, 2, 2, 1, 1])


@pytest.mark.parametrize(
    "place, area",
    [
        ("{ face_at = (1, 0.4, 0.3); }", 2),
        ("{ box = ((-1, -1, 0.5), (2, 2, 3)); }", 5),
        ('"joint"', 1),
    ],
)
def test_loads_reach_over_split_faces_and_count_them_once(fesolve, place, area):
    """The group has both the quadrilaterals and their triangles."""
    mesh = solids.split_column().with_surface("joint", lambda x, y, z: z == 1)
    case = f"""{STEEL} supports = ( {{ on = {{ z = 0; }}; }} );
        loads = ( {{ on = {place}; traction = (0, 0, 1); }} );"""
    result = fesolve.solve(case, mesh, *CPU).result
    assert result["applied"] == pytest.approx((0, 0, area), abs=1e-9)
