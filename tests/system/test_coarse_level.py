"""Multigrid on meshes of every shape: answers, iterations, PETSc and the exported matrix."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse.linalg
import solids
from program import HAS_PETSC
from pytest import approx

STEEL = "materials = ( { young = 200e3; poisson = 0.3; conductivity = 50; } );"
BENT = 'supports = ( { on = "xmin"; } ); loads = ( { on = "xmax"; force = (0, 30, -100); } );'
PULLED = """supports = ( { on = "xmin"; fix = "x"; }, { on = "ymin"; fix = "y"; },
                         { on = "zmin"; fix = "z"; } );
            loads = ( { on = "xmax"; pressure = -100; } );"""
HEATED = """analysis = "heat";
            thermal = ( { on = "xmin"; temperature = 100; },
                        { on = "xmax"; film = 25; ambient = 0; } );"""


def mixed_bar(order):
    return solids.box("mixed", (2, 1, 1), (8, 4, 4), order, distortion=0.15)


def assert_is_pulled(grid):
    strain = 100 / 200e3 * np.array([1, -0.3, -0.3])
    assert grid["displacement"] == approx(grid.points * strain, abs=1e-8)


def assert_is_heated(grid):
    """The bar and the film have the same resistance."""
    assert grid["temperature"] == approx(100 - 25 * grid.points[:, 0], abs=1e-3)


def arch(x, y, z):
    return (10 + z) * np.sin(x / 10), y, (10 + z) * np.cos(x / 10)


def tied_blocks(order=1):
    left = solids.box("hex", (4, 2, 2), (12, 6, 6), order)
    right = solids.box("hex", (4, 2, 2), (10, 5, 7), order, origin=(4, 0, 0))
    case = BENT.replace("xmin", "a.xmin").replace("xmax", "b.xmax")
    return solids.join(a=left, b=right), STEEL + case + "ties = ( { on = { x = 4; }; } );"


def sandwich():
    """The soft layer begins and ends at nodes that a grid would drop."""
    mesh = solids.box("hex", (8, 3, 3), (16, 6, 6))
    mesh = mesh.with_volume("soft", lambda x, y, z: abs(x - 4) < 1.5)
    mesh = mesh.with_volume("stiff", lambda x, y, z: abs(x - 4) > 1.5)
    materials = """materials = ( { on = "stiff"; young = 200e3; poisson = 0.3; },
                                 { on = "soft"; young = 20; poisson = 0.3; } );"""
    return mesh, materials + BENT


def plain(*arguments, **keywords):
    return solids.box(*arguments, **keywords), STEEL + BENT


# With the most iterations that each may take. Tetrahedra take as many on the two flat meshes.
LINEAR = {
    "grid": (lambda: plain("hex", (9, 4, 3), (17, 8, 7)), 14),
    "distorted": (lambda: plain("hex", (9, 4, 3), (16, 8, 6), distortion=0.2), 14),
    "wedges": (lambda: plain("wedge", (9, 4, 3), (14, 6, 5), distortion=0.1), 15),
    "mixed": (lambda: plain("mixed", (9, 4, 3), (12, 6, 4), distortion=0.1), 15),
    "stretched": (lambda: plain("hex", (60, 3, 3), (12, 7, 7)), 100),
    "thin": (lambda: plain("hex", (40, 20, 0.2), (24, 12, 1)), 550),
    "arch": (lambda: (solids.box("hex", (30, 1, 1), (90, 3, 3)).mapped(arch), STEEL + BENT), 22),
    "tied": (tied_blocks, 16),
    "sandwich": (sandwich, 14),
}


@pytest.mark.parametrize("name", LINEAR)
def test_linear_meshes_converge_quickly_to_the_factors_answer(fesolve, name):
    make, most = LINEAR[name]
    mesh, case = make()
    run = fesolve.solve("order = 1;" + case, mesh, "--backend", "cpu", "--solver", "iterative")
    iterations, answer = run.result["iterations"], run.vtu["displacement"]
    exact = fesolve.solve("order = 1;" + case, mesh, "--solver", "direct").vtu["displacement"]
    assert abs(answer - exact).max() <= 2e-6 * abs(exact).max()
    assert iterations <= most


def test_the_second_level_of_quadratic_hexahedra_knows_curves_and_couplings(solve):
    """A quarter ring under an end moment: 1/2 M^2 L / (E I), to the share of the clamped ends."""
    mesh = solids.box("hex", (5 * np.pi, 1, 1), (32, 4, 4), order=2)
    mesh = mesh.transformed(shift=(0, -0.5, -0.5)).mapped(arch)
    case = """supports = ( { on = "xmin"; } );
              couplings = ( { name = "end"; on = "xmax"; at = (10, 0, 0); kind = "rigid"; } );
              loads = ( { on = "end"; moment = (0, 100, 0); } );"""
    result = solve(STEEL + case, mesh, "--solver", "iterative").result
    assert result["strain_energy"] == approx(100**2 * 5 * np.pi * 6 / 200e3, rel=0.01)
    assert result["iterations"] <= 36


def test_a_mixed_mesh_solves_a_block_of_load_cases(solve):
    loads = PULLED[PULLED.index("loads") :]
    cases = ", ".join(f"{{ {loads.replace('-100', str(-100 * n))} }}" for n in (1, 2, 3))
    case = "order = 1;" + STEEL + PULLED.replace(loads, f"load_cases = ( {cases} );")
    results = solve(case, mixed_bar(1), "--solver", "iterative").report["results"]
    assert [each["strain_energy"] for each in results] == approx([0.05, 0.2, 0.45], rel=1e-6)


@pytest.mark.skipif(not HAS_PETSC, reason="built without -DFESOLVE_PETSC=ON")
@pytest.mark.parametrize("order, ranks", [(1, 1), (1, 2), (2, 2)])
def test_petsc_solves_a_mixed_mesh(fesolve, order, ranks):
    mesh, start = mixed_bar(order), f"order = {order};" + STEEL
    assert_is_pulled(fesolve.solve(start + PULLED, mesh, ranks=ranks).vtu)
    assert_is_heated(fesolve.solve(start + HEATED, mesh, ranks=ranks).vtu)


@pytest.mark.parametrize("order", [1, 2])
def test_heat_iterates_on_a_mixed_mesh(fesolve, order):
    case = f"order = {order};" + STEEL + HEATED
    run = fesolve.solve(case, mixed_bar(order), "--backend", "cpu", "--solver", "iterative")
    assert_is_heated(run.vtu)
    assert run.result["iterations"] <= 20


@pytest.mark.parametrize("order", [1, 2])
def test_the_exported_system_of_a_mixed_mesh_has_the_exact_answer(fesolve, order):
    mesh = solids.box("mixed", (2, 1, 1), (4, 2, 2), order, distortion=0.15)
    run = fesolve.solve(f"order = {order};" + STEEL + PULLED, mesh, "--format", "mtx")
    matrix, load, nodes = (scipy.io.mmread(run.path(f".{n}.mtx")) for n in ("K", "f", "nodes"))
    answer = scipy.sparse.linalg.spsolve(matrix.tocsc(), load).reshape(-1, 3)
    assert answer == approx(nodes[:, 1:] * 100 / 200e3 * [1, -0.3, -0.3], abs=1e-11)
