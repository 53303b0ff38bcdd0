"""Orthotropic materials, against Hooke's law in the material's own axes."""

import numpy as np
import pytest
from program import triple

import meshes

YOUNG, POISSON, SHEAR = (140.0, 12.0, 9.0), (0.3, 0.25, 0.45), (6.0, 5.0, 3.0)
EXPANSION = (-1e-3, 3e-2, 2e-2)
AXES = meshes.rotation((1, 2, 3), 50).T
# The second direction need be neither of unit length nor square to the first.
CONSTANTS = f"""young = {YOUNG}; poisson = {POISSON}; shear = {SHEAR}; expansion = {EXPANSION};
                orientation = ({triple(2 * AXES[0])}, {triple(AXES[1] + AXES[0])});"""
UNRESTRAINED = """solver_tolerance = 1e-9;
    supports = ( { on = { near = (0, 0, 0); }; }, { on = { near = (1, 0, 0); }; fix = "yz"; },
                 { on = { near = (0, 1, 0); }; fix = "z"; } );"""
STRESS = np.array([[1.0, 4, 6], [4, 2, 5], [6, 5, 3]])
PLY = "young = (140, 12, 9); poisson = (0.3, 0.25, 0.45); shear = (6, 5, 3);"


def strain_of(stress):
    local = AXES @ stress @ AXES.T
    strain = np.diag(np.diag(local) / YOUNG)
    for (i, j), poisson, shear in zip([(0, 1), (0, 2), (1, 2)], POISSON, SHEAR):
        strain[i, i] -= poisson * local[j, j] / YOUNG[i]
        strain[j, j] -= poisson * local[i, i] / YOUNG[i]
        strain[i, j] = strain[j, i] = local[i, j] / (2 * shear)
    return AXES.T @ strain @ AXES


def assert_strain(run, strain):
    points = np.column_stack([run.vtu.points, np.ones(len(run.vtu.points))])
    fit = np.linalg.lstsq(points, run.vtu["displacement"], rcond=None)[0]
    assert points @ fit == pytest.approx(run.vtu["displacement"], abs=1e-6)
    assert (fit[:3] + fit[:3].T) / 2 == pytest.approx(strain, abs=1e-6)


def curved_inside():
    def bulge(x, y, z):
        return x + 3 * x * (1 - x) * y * (1 - y) * z * (1 - z), y, z

    return meshes.box(cells=(3, 3, 3), order=2).mapped(bulge)


def pulled_cube(order=2):
    loads = ", ".join(
        f"{{ on = {{ {'xyz'[axis]} = {end}; }}; force = {triple((2 * end - 1) * STRESS[axis])}; }}"
        for axis in range(3)
        for end in (0, 1)
    )
    return f"order = {order}; materials = {{ {CONSTANTS} }}; {UNRESTRAINED} loads = ( {loads} );"


@pytest.mark.parametrize("order, curved", [(1, False), (2, False), (2, True)])
def test_uniform_stress_gives_hookes_strain(solve, order, curved):
    mesh = curved_inside() if curved else meshes.box(cells=(3, 3, 3), distortion=0.2)
    run = solve(pulled_cube(order), mesh)
    energy = np.sum(STRESS * strain_of(STRESS)) / 2
    assert run.result["strain_energy"] == pytest.approx(energy, rel=1e-6)
    assert_strain(run, strain_of(STRESS))
    assert np.abs(run.vtu["stress"] - (1, 2, 3, 4, 5, 6)).max() < 1e-4


def test_assembled_matrix_has_the_same_law(fesolve):
    run = fesolve.solve(pulled_cube(), curved_inside(), "--solver", "direct")
    assert_strain(run, strain_of(STRESS))
    assert run.result["iterations"] <= 2


def test_free_expansion_follows_the_axes(solve):
    case = f"materials = {{ {CONSTANTS} }}; {UNRESTRAINED} loads = {{ temperature_change = 2; }};"
    run = solve(case, meshes.box(distortion=0.2))
    assert_strain(run, AXES.T @ np.diag(EXPANSION) @ AXES * 2)
    assert run.result["max_von_mises"] < 1e-6


def test_isotropic_constants_as_triples_change_nothing(solve):
    """Half of the beam has them, so that both kinds of element meet in one model."""
    mesh = meshes.box((4, 1, 1), (8, 2, 2), distortion=0.2)
    mesh = mesh.with_volume("root", lambda x, y, z: x < 2).with_volume(
        "tip", lambda x, y, z: x >= 2
    )
    isotropic = "young = 260; poisson = 0.3;"
    triples = """young = (260, 260, 260); poisson = (0.3, 0.3, 0.3); shear = (100, 100, 100);
                 orientation = ((1, 2, 3), (0, 1, 0));"""
    plain, mixed = (
        solve(
            f"""materials = ( {{ on = "root"; {root} }}, {{ on = "tip"; {isotropic} }} );
                supports = {{ on = "xmin"; }}; loads = {{ on = "xmax"; force = (1, 2, 3); }};""",
            mesh,
            name=name,
        ).result
        for name, root in (("plain", isotropic), ("mixed", triples))
    )
    for key in ("max_displacement", "max_von_mises", "mesh_error"):
        assert mixed[key] == pytest.approx(plain[key], rel=1e-5)
    assert abs(mixed["iterations"] - plain["iterations"]) <= 1


@pytest.mark.parametrize(
    "constants, complaint",
    [
        ("young = (9, 140, 9); poisson = (0.3, 0.3, 0.3); shear = (5, 5, 5);", "too large"),
        ("young = (9, 9, 9); poisson = (0.5, 0.5, 0.5); shear = (3, 3, 3);", "too large"),
        ("young = (9, 9, 9); poisson = (0, 0, 0); shear = (3, 0, 3);", "not above 0"),
        ("young = (9, 9, 9); poisson = (0, 0, 0);", "3 numbers for `shear`"),
        ("young = (9, 9, 9); poisson = 0.3; shear = (3, 3, 3);", "3 numbers for `poisson`"),
        ("young = 9; poisson = 0.3; shear = 3;", "3 numbers for `young`"),
        (PLY + "orientation = ((1, 1, 0), (2, 2, 0));", "spans no plane"),
        (PLY + "orientation = ((0, 0, 0), (0, 1, 0));", "spans no plane"),
        (PLY + "orientation = (1, 0, 0);", "needs two directions"),
    ],
)
def test_bad_constants_are_explained(fesolve, constants, complaint):
    case = f'materials = {{ {constants} }}; supports = {{ on = "xmin"; }};'
    run = fesolve.solve(case, meshes.box(), status=2)
    assert run.stderr.startswith("case.cfg:1:")
    assert complaint in run.stderr
