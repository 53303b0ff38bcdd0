"""Multigrid on meshes of every shape: its answers, its iterations, PETSc and the exported matrix."""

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


def tied_blocks():
    left = solids.box("hex", (4, 2, 2), (12, 6, 6))
    right = solids.box("hex", (4, 2, 2), (10, 5, 7), origin=(4, 0, 0))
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


# With the most iterations that each may take.
LINEAR = {
    "grid": (lambda: plain("hex", (9, 4, 3), (17, 8, 7)), 20),
    "distorted": (lambda: plain("hex", (9, 4, 3), (16, 8, 6), distortion=0.2), 25),
    "wedges": (lambda: plain("wedge", (9, 4, 3), (14, 6, 5), distortion=0.1), 25),
    "mixed": (lambda: plain("mixed", (9, 4, 3), (12, 6, 4), distortion=0.1), 25),
    "stretched": (lambda: plain("hex", (60, 3, 3), (12, 7, 7)), 50),
    "thin": (lambda: plain("hex", (40, 20, 0.2), (24, 12, 1)), 90),
    "arch": (lambda: (solids.box("hex", (30, 1, 1), (90, 3, 3)).mapped(arch), STEEL + BENT), 40),
    "tied": (tied_blocks, 25),
    "sandwich": (sandwich, 30),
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


def test_curved_quadratic_elements_do_not_lock_the_coarse_level(fesolve):
    mesh = solids.box("hex", (30, 1, 1), (30, 2, 2), order=2).mapped(arch)
    run = fesolve.solve(STEEL + BENT, mesh, "--backend", "cpu", "--solver", "iterative")
    assert run.result["iterations"] <= 40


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
