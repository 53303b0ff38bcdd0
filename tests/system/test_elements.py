"""What each formulation promises: convergence, no locking and no hourglass; and turning axes."""

from pathlib import Path

import numpy as np
import pytest
from solid_decks import mesh_cards

import solids

PLANE_STRAIN = """solver_tolerance = 1e-8;
    supports = ( { on = "ymin"; fix = "y"; }, { on = "ymax"; fix = "x"; },
                 { on = ("zmin", "zmax"); fix = "z"; } );
    loads = ( { on = "xmin"; pressure = 100; } );"""


def ring(kind, order, cells):
    """A quarter, from radius 1 to 2."""
    box = solids.box(kind, (1, np.pi / 2, 1 / cells), (cells, 2 * cells, 1), order, (1, 0, 0))
    return box.mapped(lambda r, angle, z: (r * np.cos(angle), r * np.sin(angle), z))


def radii(run):
    return np.hypot(*run.vtu.points.T[:2])


def radial_error(run, exact):
    found = np.hypot(*run.vtu["displacement"].T[:2])
    return np.sqrt(np.mean((found / exact(radii(run)) - 1) ** 2))


def lame(poisson):
    return lambda r: (1 + poisson) / 30 * ((1 - 2 * poisson) * r + 4 / r)


def pressed_ring(order, material):
    return f"order = {order}; materials = ( {{ {material} }} ); {PLANE_STRAIN}"


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("kind", ["hex", "wedge", "pyramid"])
def test_displacements_converge_at_the_rate_of_their_order(fesolve, kind, order):
    case = pressed_ring(order, "young = 1e3; poisson = 0.3;")
    coarse, fine = (
        radial_error(fesolve.solve(case, ring(kind, order, cells)), lame(0.3)) for cells in (4, 8)
    )
    assert np.log2(coarse / fine) > order + 0.8


@pytest.mark.parametrize("kind, order", [("hex", 1), ("hex", 2), ("wedge", 2), ("pyramid", 2)])
def test_a_rubber_ring_does_not_lock(fesolve, kind, order):
    run = fesolve.solve(pressed_ring(order, "young = 1e3; poisson = 0.4999;"), ring(kind, order, 8))
    assert radial_error(run, lame(0.4999)) < 0.01
    inside = abs(radii(run) - 1.5) < 0.49
    assert run.vtu["stress"][inside, :3].mean(axis=1) == pytest.approx(100 / 3, abs=2)


@pytest.mark.parametrize("poisson", [0.499, 0.4999])
def test_the_mean_stress_in_lames_cylinder_of_rubber(fesolve, poisson):
    cases = Path(__file__).parents[2] / "cases"
    case = (cases / "lame.cfg").read_text(encoding="utf-8").replace('mesh = "lame.msh";', "")
    run = fesolve.solve(case.replace("= 0.3;", f"= {poisson};"), cases / "lame.msh")
    mean = run.vtu["stress"][:, :3].mean(axis=1)
    assert mean == pytest.approx(200 / 9 * (1 + poisson), abs=2)


def test_rubber_in_a_rigid_box_has_the_confined_modulus(solve):
    case = """materials = ( { young = 1.47; poisson = 0.47; } );
        supports = ( { on = ("xmin", "xmax"); fix = "x"; }, { on = ("ymin", "ymax"); fix = "y"; },
                     { on = "zmin"; fix = "z"; } );
        loads = ( { on = "zmax"; pressure = 0.0053; } );"""
    run = solve(case, solids.box("tet", distortion=0.15))
    assert run.vtu["displacement"][:, 2] == pytest.approx(-6e-4 * run.vtu.points[:, 2], abs=1e-8)


WOUND = """young = (1e3, 4e3, 2e3); poisson = (0, 0, 0); shear = (5e2, 6e2, 7e2);
           orientation = { at = (0, 0, -3); axis = (0, 0, 2); };"""


def wound_ring(r):
    """Lekhnitskii's u = a r^k + b r^-k, with k^2 = E2 / E1."""
    return 0.1 / 2 / 15 * (r**2 + 16 / r**2)


def test_a_wound_ring_of_linear_hexahedra(solve):
    assert radial_error(solve(pressed_ring(1, WOUND), ring("hex", 1, 8)), wound_ring) < 0.01


def test_a_wound_ring_of_quadratic_elements(fesolve):
    run = fesolve.solve(pressed_ring(2, WOUND), ring("mixed", 2, 4))
    assert radial_error(run, wound_ring) < 0.002


def test_cylindrical_conductivity_conducts_radially_with_its_first_value(solve):
    case = """analysis = "heat";
        materials = ( { conductivity = (2, 50, 9); orientation = { axis = (0, 0, 1); }; } );
        thermal = ( { on = "xmin"; flux = 6; }, { on = "xmax"; temperature = 0; } );"""
    run = solve(case, ring("hex", 2, 4))
    assert run.vtu["temperature"].ravel() == pytest.approx(3 * np.log(2 / radii(run)), abs=0.005)


def test_21_constants_give_the_stress_of_their_matrix(fesolve):
    root = np.random.default_rng(1).uniform(-1, 1, (6, 6)) + 3 * np.eye(6)
    moduli = root @ root.T
    stiffness = ", ".join(map(repr, moduli[np.tril_indices(6)].tolist()))
    case = f"""materials = ( {{ stiffness = ({stiffness}); expansion = (1e-3, 2e-3, 4e-3); }} );
        supports = ( {{ on = ("xmin", "xmax", "ymin", "ymax", "zmin", "zmax"); }} );
        loads = ( {{ temperature_change = 10; }} );"""
    run = fesolve.solve(case, solids.box("mixed", distortion=0.15))
    expected = -(moduli[:, :3] @ [0.01, 0.02, 0.04])[[0, 1, 2, 3, 5, 4]]
    assert run.vtu["stress"] == pytest.approx(np.tile(expected, (len(run.vtu.points), 1)), abs=1e-5)


@pytest.mark.parametrize(
    "material, words",
    [
        ("stiffness = (1, 2, 3);", "needs 21 numbers"),
        (f"stiffness = ({', '.join('1' * 21)});", "not positive definite"),
        (f"young = 1; stiffness = ({', '.join('1' * 21)});", "cannot have `young`"),
        ("young = 1; poisson = 0; conductivity = (1, 2);", "3 numbers for `conductivity`"),
        (WOUND.replace("(0, 0, 2)", "(0, 0, 0)"), "`axis`"),
    ],
)
def test_bad_constants_are_refused(fesolve, material, words):
    assert words in fesolve.solve(pressed_ring(1, material), solids.box(), status=2).stderr


def test_one_layer_of_linear_hexahedra_bends_as_a_thin_plate(fesolve):
    """A clamped square plate sags by 0.001265 p a^4 / D (Timoshenko)."""
    case = """order = 1; materials = ( { young = 10.92e9; poisson = 0.3; } );
        supports = ( { on = ("xmin", "xmax", "ymin", "ymax"); } );
        loads = ( { on = "zmax"; pressure = 0.001; } );"""
    run = fesolve.solve(case, solids.box("hex", (1, 1, 0.001), (16, 16, 1)))
    assert run.result["max_displacement"] == pytest.approx(1.265e-6, rel=0.02)


def deck_result(fesolve, mesh, suffix, supports, loads, *options):
    text = mesh_cards(mesh, suffix) + "*MATERIAL, NAME=m\n*ELASTIC\n1000, 0\n"
    text += f"*SOLID SECTION, ELSET=all, MATERIAL=m\n*BOUNDARY\n{supports}"
    (fesolve.folder / "case.inp").write_text(text + f"*STEP\n*STATIC\n*CLOAD\n{loads}*END STEP\n")
    return fesolve.run("case.inp", *options).result


def node_at(mesh, *position):
    return np.linalg.norm(mesh.points - position, axis=1).argmin() + 1


def test_a_reduced_beam_one_element_thick_bends_as_theory_says(fesolve, backend):
    mesh = solids.box("hex", (20, 1, 1), (20, 1, 1))
    result = deck_result(fesolve, mesh, "R", "xmin, 1, 3\n", "xmax, 3, 0.00025\n", *backend)
    assert result["max_displacement"] == pytest.approx(0.032, rel=0.005)


def test_a_row_of_reduced_hexahedra_vibrates_as_a_bar(fesolve):
    """Two bending modes in each plane, torsion and stretching, with no hourglass among them."""
    mesh = solids.box("hex", (8, 1, 1), (4, 1, 1), order=2, distortion=0.15)
    text = mesh_cards(mesh, "R") + "*MATERIAL, NAME=m\n*ELASTIC\n1000, 0\n*DENSITY\n1\n"
    text += "*SOLID SECTION, ELSET=all, MATERIAL=m\n*BOUNDARY\nxmin, 1, 3\n"
    (fesolve.folder / "case.inp").write_text(text + "*STEP\n*FREQUENCY\n6\n*END STEP\n")
    found = [mode["frequency"] for mode in fesolve.run("case.inp").result["modes"]]
    bending = 3.516 / (2 * np.pi * 64) * np.sqrt(1000 / 12)
    assert found[:2] == pytest.approx([bending] * 2, rel=0.02)
    assert found[2] > 5.5 * bending
    assert found[5] == pytest.approx(np.sqrt(1000) / 32, rel=0.01)


@pytest.mark.parametrize("cells", [(1, 1, 1), (4, 1, 1), (2, 2, 1)])
def test_reduced_quadratic_hexahedra_on_three_points_show_no_hourglass(fesolve, cells):
    mesh = solids.box("hex", cells, cells, order=2)
    x, y, z = cells
    supports = f"{node_at(mesh, 0, 0, 0)}, 1, 3\n{node_at(mesh, x, 0, 0)}, 2, 3\n"
    supports += f"{node_at(mesh, 0, y, 0)}, 3, 3\n"
    loads = f"{node_at(mesh, x, y, z)}, 3, 1\n"
    reduced, full = (deck_result(fesolve, mesh, s, supports, loads) for s in ("R", ""))
    assert 1 <= reduced["max_displacement"] / full["max_displacement"] < 2


def test_a_column_of_reduced_wedges_resists_a_twist(fesolve, backend):
    """Its triangles stay plane, so the polar moment of a right triangle, 1 / 18, resists."""
    points = np.array([(x, y, z) for z in range(5) for x, y in [(0, 0), (1, 0), (0, 1)]], float)
    cells = [list(range(first, first + 6)) for first in range(0, 12, 3)]
    mesh = solids.Solids(points, cells, {}, {}).with_surface("base", lambda x, y, z: z == 0)
    loads = "13, 2, -1\n14, 2, 1\n"
    result = deck_result(fesolve, mesh, "", "base, 1, 3\n", loads, *backend)
    assert result["strain_energy"] == pytest.approx(4 * 18 / 500 / 2, rel=0.05)
