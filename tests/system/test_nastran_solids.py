"""CHEXA, CPENTA and CPYRAM, against exact answers."""

import numpy as np
import pytest

import nastran
import solids
from inp_decks import by_node
from nastran import STEEL, card, deck
from solid_decks import all_faces, bulk, nodes_of, pload4


def held(mesh, components, surface):
    return card("SPC1", 1, components, *nodes_of(mesh, surface))


def rollers(mesh):
    return "".join(held(mesh, k, f"{axis}min") for k, axis in enumerate("xyz", 1))


@pytest.mark.parametrize("order, form, start", [(1, "small", 0), (2, "large", 1), (2, "free", 2)])
def test_pressure_on_every_face_of_every_shape(fesolve, order, form, start):
    mesh = all_faces(solids.box("mixed", (4, 2, 1), (4, 2, 1), order))
    loads = pload4(2, mesh, "every", lambda x, y, z: 40, start)
    (found,) = by_node(nastran.run(fesolve, deck(bulk(mesh, form) + STEEL + rollers(mesh) + loads)))
    assert found == pytest.approx(-1e-4 * mesh.points, abs=1e-9)


def bent(mesh, start=0, psolid="PSOLID,1,1"):
    """A bar that a linear pressure on its end bends to a curvature of 1e-4."""
    material = f"{psolid}\nMAT1,1,200000.,,0.\n"
    loads = pload4(2, mesh, "xmax", lambda x, y, z: 20 * (z - 0.5), start)
    return deck(bulk(mesh) + material + held(mesh, 123, "xmin") + loads)


@pytest.mark.parametrize(
    "kind, order, start", [("hex", 1, 0), ("hex", 1, 3), ("hex", 2, 1), ("mixed", 2, 2)]
)
def test_four_corner_pressures_bend_a_bar(fesolve, kind, order, start):
    mesh = solids.box(kind, (8, 1, 1), (4, 2, 1), order)
    (found,) = by_node(nastran.run(fesolve, bent(mesh, start)))
    assert found[:, 2] == pytest.approx(1e-4 * mesh.points[:, 0] ** 2 / 2, abs=1e-8)


def test_full_integration_locks_as_in_nastran(fesolve):
    """Parasitic shear stiffens a cell of length a and height h by 1 + G / E (a / h)^2."""
    mesh = solids.box("hex", (8, 1, 1), (4, 1, 1))
    (found,) = by_node(nastran.run(fesolve, bent(mesh, psolid="PSOLID,1,1,0,TWO,GRID,FULL")))
    assert found[:, 2].max() == pytest.approx(1e-4 * 8**2 / 2 / (1 + 0.5 * 2**2))


@pytest.mark.parametrize("kind", ["hex", "mixed"])
def test_missing_mid_edge_grids_leave_straight_edges(fesolve, kind):
    mesh = solids.box(kind, (4, 2, 1), (4, 2, 1), 2)
    blank = [middle + 1 for middle in mesh.middles.values()][::3]
    loads = pload4(2, mesh, "xmax", lambda x, y, z: -20)
    kept = np.setdiff1d(np.arange(len(mesh.points)), np.array(blank) - 1)
    warming = "".join(card("TEMP", 3, grid + 1, 30.0) for grid in kept)
    text = bulk(mesh, blank=blank) + STEEL + rollers(mesh) + loads + warming
    run = nastran.run(fesolve, deck(text, "SPC = 1\nLOAD = 2\nTEMP(LOAD) = 3"))
    assert any("lacks some of its mid-edge grids" in str(w) for w in run.report["warnings"])
    exact = 1e-4 * mesh.points[kept] * (2, 0.75, 0.75)
    assert by_node(run)[0][: len(kept)] == pytest.approx(exact, abs=1e-9)


def test_material_axes_follow_a_cylinder(fesolve):
    """In a thin ring under pressure, the hoop strain is p r / (t E) with the modulus around it."""
    mesh = solids.box("hex", (0.1, np.pi / 2, 0.1), (1, 12, 1), 2, origin=(9.95, 0, 0))
    mesh = mesh.mapped(lambda r, t, z: (r * np.cos(t), r * np.sin(t), z))
    mesh.points = mesh.points.round(12)
    model = "PSOLID,1,1,5\nCORD2C,5,,0.,0.,0.,0.,0.,1.\n,1.,0.,0.\n"
    model += "MAT11,1,2.+4,1.+5,3.+4,0.,0.,0.,1.+4\n,1.+4,1.+4\n"
    model += held(mesh, 2, "ymin") + held(mesh, 1, "ymax") + held(mesh, 3, "zmin")
    run = nastran.run(fesolve, deck(bulk(mesh) + model + pload4(2, mesh, "xmin", lambda *at: 1)))
    assert run.result["max_displacement"] == pytest.approx(9.95 * 10 / 0.1 / 1e5, rel=2e-3)


def test_a_face_must_be_named_by_its_diagonal(fesolve):
    mesh = solids.box("hex", cells=(1, 1, 1))
    first, second = (corner + 1 for corner in mesh.cells[0][:2])
    text = bulk(mesh) + STEEL + rollers(mesh) + card("PLOAD4", 2, 1, 1.0, "", "", "", first, second)
    message = nastran.run(fesolve, deck(text), status=2).stderr
    assert "names no face of hexahedron 1" in message and "diagonally opposite" in message
