"""Large displacement and rotation of elastic parts, against theory and published tables."""

import os
from functools import partial

import meshes
import numpy as np
import pytest
import random_nonlinear
import solid_decks
from cad_parts import cad_cache, write_parts  # noqa: F401
from nonlinear_models import (
    ORDERS,
    SLIDING_SIDES,
    case_text,
    element_box,
    in_sequence,
    moved,
    probes_at,
    sector,
    unmerged,
)
from program import HAS_PETSC
from pytest import approx
from scipy.special import ellipe, ellipk

cpu_suffices = pytest.mark.cpu_suffices
STEEL = {"young": 210e3, "poisson": 0.3, "density": 7.85e-9}
CLAMP = {"on": "xmin"}

# The strip of Sze, Liu and Lo, with its shortening and deflection by the force at its end.
LENGTH, SIZE, RIGIDITY = 10, (10, 1, 0.1), 100
SZE = {1: (0.563, 3.015), 2: (1.604, 4.933), 4: (3.286, 6.698)}
STRIP = {
    "materials": [{"young": 1.2e6, "poisson": 0, "density": 1}],
    "probes": probes_at(tip=(10, 0.5, 0.05)),
}
EULER = np.pi**2 * RIGIDITY / (2 * LENGTH) ** 2


@pytest.fixture
def solve(solve, backend):
    """With the program's default theory."""
    return partial(solve, linear=False)


def strip(cells=32, element="hex20"):
    return element_box(element, SIZE, (cells, 1, 1))


def end_force(force, on="xmax"):
    return [{"on": on, "force": force}]


def assert_is_szes(result, force, allowed=0.005):
    assert result["large_displacement"]
    assert moved(result, "tip")[[0, 2]] * (-1, 1) == approx(SZE[force], rel=allowed)


@pytest.mark.parametrize("element", ORDERS)
def test_a_rigid_quarter_turn_leaves_no_stress(solve, element):
    axis = np.array([1, 2, 2]) / 3
    case = case_text(
        order=ORDERS[element],
        materials=[STEEL],
        couplings=[{"name": "hub", "on": "xmin", "kind": "rigid", "at": (0, 0, 0)}],
        supports=[{"on": "hub", "turn": axis * np.pi / 2}],
    )
    run = solve(case, element_box(element, (3, 1, 1), (2, 2, 1), distortion=0.15))
    points = run.vtu.points
    expected = points @ meshes.rotation(axis, 90).T - points
    assert run.vtu["displacement"] == approx(expected, abs=1e-5)
    assert run.result["max_von_mises"] < 1e-6 * STEEL["young"]


@pytest.mark.parametrize(
    "element, suffix", [("hex8", ""), ("hex8", "I"), ("hex8", "R"), ("hex20", "R")]
)
def test_a_rigid_quarter_turn_leaves_no_stress_in_a_decks_hexahedra(
    fesolve, backend, element, suffix
):
    mesh = element_box(element, (3, 1, 1), (2, 2, 2), distortion=0.15)
    (fesolve.folder / "case.inp").write_text(
        solid_decks.mesh_cards(mesh, suffix)
        + f"""*NODE
            1001, 0, 0, 0
            1002, 0, 0, 0
            *RIGID BODY, NSET=xmin, REF NODE=1001, ROT NODE=1002
            *MATERIAL, NAME=steel
            *ELASTIC
            210e3, 0.3
            *SOLID SECTION, ELSET=all, MATERIAL=steel
            *STEP, NLGEOM
            *STATIC
            *BOUNDARY
            1001, 1, 3
            1002, 1, 2
            1002, 3, 3, {np.pi / 2}
            *END STEP
        """
    )
    result = fesolve.run("case.inp", *backend).result
    assert result["max_displacement"] == approx(np.sqrt(2 * (3**2 + 1)), rel=1e-5)
    assert result["max_von_mises"] < 1e-6 * STEEL["young"]


@cpu_suffices
@pytest.mark.parametrize(
    "element, cells", [("hex20", 32), ("hex8", 32), ("tet10", 40), ("wedge15", 32)]
)
def test_szes_cantilever(solve, element, cells):
    stages = in_sequence({"loads": end_force((0, 0, force))} for force in SZE)
    case = case_text(**STRIP, order=ORDERS[element], supports=[CLAMP], load_cases=stages)
    for force, result in zip(SZE, solve(case, strip(cells, element)).report["results"]):
        assert_is_szes(result, force)
        assert result["reactions"]["xmin"] == approx([0, 0, -force], abs=1e-4 * force)
        arm = LENGTH - SZE[force][0]
        assert result["reaction_moments"]["xmin"][1] == approx(force * arm, rel=0.005)


@cpu_suffices
def test_the_elastica(solve):
    case = case_text(
        **STRIP, supports=[CLAMP], loads=end_force((0, 0, 10 * RIGIDITY / LENGTH**2))
    )
    tip = moved(solve(case, strip(40)).result, "tip") / LENGTH
    assert tip[[0, 2]] == approx([-0.55500, 0.81061], rel=0.005)


@cpu_suffices
def test_a_tie_turns_with_its_faces(solve):
    mesh = unmerged(
        a=element_box("hex20", (5, 1, 0.1), (20, 2, 1)),
        b=element_box("hex20", (5, 1, 0.1), (10, 1, 2), origin=(5, 0, 0)),
    )
    case = case_text(
        **STRIP,
        supports=[{"on": "a.xmin"}],
        ties=[{"between": ("a.xmax", "b.xmin")}],
        loads=end_force((0, 0, 4), "b.xmax"),
    )
    assert_is_szes(solve(case, mesh).result, 4)


@cpu_suffices
def test_a_half_model_bends_like_the_whole(solve):
    supports = [CLAMP, {"on": "ymax", "kind": "symmetry"}]
    case = case_text(**STRIP, supports=supports, loads=end_force((0, 0, 2)))
    assert_is_szes(solve(case, element_box("hex20", (10, 0.5, 0.1), (32, 1, 1))).result, 4)


def test_refinement_frees_a_coarse_mesh_that_is_too_stiff(fesolve):
    case = case_text(
        **STRIP, supports=[CLAMP], loads=end_force((0, 0, 2)), refine=True, accuracy=0.1
    )
    run = fesolve.solve(case, strip(4, "tet10"), linear=False)
    assert len(run.report["refinements"]) > 1
    assert_is_szes(run.result, 2, allowed=0.02)


@pytest.mark.skipif(not HAS_PETSC, reason="built without -DFESOLVE_PETSC=ON")
def test_szes_cantilever_on_two_ranks(fesolve):
    case = case_text(**STRIP, supports=[CLAMP], loads=end_force((0, 0, 1)))
    assert_is_szes(fesolve.solve(case, strip(), linear=False, ranks=2).result, 1)


@cpu_suffices
@pytest.mark.parametrize("kind", ["face", "rigid", "distributing"])
def test_a_moment_rolls_a_strip_into_a_circle(solve, kind):
    coupling = (
        {} if kind == "face" else {"couplings": [{"name": "end", "on": "xmax", "kind": kind}]}
    )
    moment = {"on": "end" if coupling else "xmax", "moment": (0, -2 * np.pi * RIGIDITY / LENGTH, 0)}
    supports = [CLAMP, {"on": "ymin", "fix": "y"}]
    run = solve(case_text(**STRIP, **coupling, supports=supports, loads=[moment]), strip(40))
    radius = LENGTH / (2 * np.pi)
    x, _, z = run.vtu.points.T
    angle, arm = x / radius, radius - (z - 0.05)
    circle = np.c_[arm * np.sin(angle) - x, 0 * x, radius + 0.05 - arm * np.cos(angle) - z]
    assert abs(run.vtu["displacement"] - circle).max() < 0.01 * LENGTH


@cpu_suffices
def test_a_small_load_stays_linear_and_linear_theory_can_be_asked_for(solve):
    stages = [
        {"name": "small", "loads": end_force((0, 0, 1e-3))},
        {"name": "linear", "loads": end_force((0, 0, 4)), "large_displacement": False},
    ]
    results = solve(case_text(**STRIP, supports=[CLAMP], load_cases=stages), strip()).report
    for force, result in zip((1e-3, 4), results["results"]):
        assert not result["large_displacement"]
        assert moved(result, "tip")[2] == approx(force * LENGTH**3 / (3 * RIGIDITY), rel=1e-3)


COVER_SAGS = [(0.01, 1.62), (0.1, 3.91)]  # of a clamped plate of 300 x 1 mm, by the pressure


def cover_sag(fesolve, mesh, pressure, centre, **keys):
    case = case_text(
        units="mm-t-s",
        materials=[STEEL | {"yield_strength": 235}],
        loads=[{"on": {"z": 1}, "pressure": pressure}],
        probes=probes_at(centre=centre),
        **keys,
    )
    return -moved(fesolve.solve(case, mesh, linear=False).result, "centre")[2]


@pytest.mark.parametrize("pressure, sag", COVER_SAGS)
def test_a_sector_of_a_clamped_cover_stiffens_by_default(fesolve, pressure, sag):
    mesh = element_box("hex20", (1, 0.05, 1), (20, 1, 1))
    mesh = mesh.mapped(lambda s, angle, z: (0.5 + 149.5 * s * (1.8 - 0.8 * s), angle, z))
    mesh = mesh.mapped(lambda r, angle, z: (r * np.cos(angle), r * np.sin(angle), z))
    supports = [{"on": "xmax"}, SLIDING_SIDES]
    found = cover_sag(fesolve, mesh, pressure, (0.5, 0, 0), supports=supports)
    assert found == approx(sag, rel=0.01)


@pytest.mark.skipif(os.environ.get("FESOLVE_EVERY") != "1", reason="long; set FESOLVE_EVERY=1")
@pytest.mark.parametrize("pressure, sag", COVER_SAGS)
def test_a_clamped_cover_from_cad_stiffens_by_default(fesolve, pressure, sag):
    write_parts(fesolve.folder, {"cover.step": "Cylinder(1) = {0, 0, 0, 0, 0, 1, 150};"})
    keys = {"mesh_size": 7.1, "supports": [{"on": {"face_at": (150, 0, 0.5)}}]}
    assert cover_sag(fesolve, "cover.step", pressure, (0, 0, 0), **keys) == approx(sag, rel=0.02)


@cpu_suffices
@pytest.mark.parametrize("is_half", [False, True])
def test_a_perfect_column_stops_at_eulers_load(solve, is_half):
    """The half can buckle only across its plane of symmetry."""
    share = 0.5 if is_half else 1
    case = case_text(
        materials=STRIP["materials"],
        supports=[CLAMP] + [{"on": "zmax", "kind": "symmetry"}] * is_half,
        loads=end_force((-1.5 * share * EULER, 0, 0)),
    )
    result = solve(case, element_box("hex20", (10, 1, 0.1 * share), (10, 1, 1)), status=3).result
    assert result["path_end"] == "bifurcation"
    assert result["load_factor"] == approx(1 / 1.5, rel=0.02)


def test_a_column_that_its_mesh_leads_round_the_bifurcation_collapses_there(fesolve):
    """Its tetrahedra are not symmetric about its axis."""
    euler = np.pi**2 * 210e3 * 10**4 / 12 / (4 * 200**2)
    case = case_text(
        materials=[{"young": 210e3, "poisson": 0.3}],
        supports=[CLAMP],
        loads=end_force((-euler / 2, 0, 0)),
        analysis="collapse",
        limits=[{"min_collapse_factor": 1.5}],
    )
    run = fesolve.solve(
        case, element_box("tet10", (200, 10, 10), (10, 1, 1), distortion=0.15), status=4
    )
    assert run.result["path_end"] == "bifurcation"
    (limit,) = run.report["limits"]
    assert limit["value"] == approx(2, rel=0.03)
    assert limit["value"] * (1 - limit["error"]) < 2 < limit["value"]


@cpu_suffices
def test_an_imperfect_column_follows_the_elastica(solve):
    """With the end at 60 degrees, in the elliptic integrals of sin(30 degrees)."""
    first, second = ellipk(0.25), ellipe(0.25)
    load = EULER * (2 * first / np.pi) ** 2
    case = case_text(**STRIP, supports=[CLAMP], loads=end_force((-load, 0, 0)), imperfection=0.002)
    tip = abs(moved(solve(case, strip()).result, "tip")) / LENGTH
    assert tip[[0, 2]] == approx([2 - 2 * second / first, 1 / first], rel=0.01)


def test_a_free_shaft_stops_at_its_critical_speed(fesolve):
    """That is the first frequency of a free beam."""
    critical = 22.373 / 100**2 * np.sqrt(STEEL["young"] * 2**2 / 12 / STEEL["density"])
    case = case_text(
        materials=[STEEL],
        inertia_relief=True,
        large_displacement=True,
        loads=[{"spin": 2 * critical, "axis": (1, 0, 0)}],
    )
    shaft = element_box("hex20", (100, 2, 2), (10, 1, 1), origin=(0, -1, -1))
    assert fesolve.solve(case, shaft, status=3).result["load_factor"] == approx(0.25, rel=0.02)


def test_a_half_model_takes_no_imperfection_if_it_buckles_across_its_plane(fesolve):
    case = case_text(
        materials=STRIP["materials"],
        supports=[CLAMP, {"name": "cut", "on": "zmax", "kind": "symmetry"}],
        loads=end_force((-0.25 * EULER, 0, 0)),
        imperfection=0.01,
    )
    run = fesolve.solve(case, element_box("hex20", (10, 1, 0.05), (10, 1, 1)), status=2)
    assert 'buckles across the plane of symmetry "cut"' in run.stderr


@cpu_suffices
def test_an_imperfection_grows_as_southwell_says(solve):
    loads = end_force((-0.75 * EULER, 0, 0))
    case = case_text(**STRIP, supports=[CLAMP], loads=loads, imperfection={"mode": 1, "size": 0.01})
    assert solve(case, strip()).result["max_displacement"] == approx(0.03, rel=0.01)


def solve_arch(solve, **keys):
    """A pinned sine of rise e under a sine of load Q sinks to the rise a where
    Q = e - a + a (e^2 - a^2) / 4. Rises are in radii of gyration r, and Q in pi^4 EI r / L^4.

    Here e is 4, so Q has a maximum of 8, and Q is 10. Returns the result and a.
    """
    gyration = 0.1 / np.sqrt(12)
    mesh = strip().mapped(lambda x, y, z: (x, y, z + 4 * gyration * np.sin(np.pi * x / LENGTH)))
    peak = 10 * np.pi**4 * RIGIDITY * gyration / LENGTH**4
    case = case_text(
        materials=STRIP["materials"],
        couplings=[{"name": f"pin_{on}", "on": on, "kind": "rigid"} for on in ("xmin", "xmax")],
        supports=[
            {"on": on, "fix": "xyz", "fix_rotation": "xz"} for on in ("pin_xmin", "pin_xmax")
        ],
        loads=[{"on": "zmax", "traction": (0, 0, f"-{peak} * sin(pi * x / {LENGTH})")}],
        probes=probes_at(crown=(5, 0.5, 0.05 + 4 * gyration)),
        **keys,
    )
    result = solve(case, mesh).result
    return result, 4 + moved(result, "crown")[2] / gyration


@cpu_suffices
def test_a_shallow_arch_collapses_at_its_maximum(solve):
    result, _ = solve_arch(solve, analysis="collapse")
    assert result["path_end"] == "maximum"
    assert result["collapse_factor"] == approx(0.8, rel=0.01)


@cpu_suffices
def test_a_shallow_arch_snaps_through_and_hangs(solve):
    _, rise = solve_arch(solve)
    assert rise == approx(min(np.roots([-1 / 4, 0, 3, 4 - 10]).real), rel=0.005)


@cpu_suffices
@pytest.mark.parametrize("seat", [{"kind": "cylindrical", "fix": "radial"}, {"kind": "sliding"}])
def test_a_shaft_turns_far_in_its_seat(solve, seat):
    """A moment turns it by 2 radians against a spring at the same end, which strains nothing."""
    mesh = meshes.join(shaft=sector("tet10", (5, 10), 360, 20, (1, 12, 2)))
    mesh = mesh.with_surface("journal", lambda x, y, z: (np.hypot(x, y) > 9.9) & (z < 10.1))
    case = case_text(
        materials=[STEEL],
        couplings=[{"name": "end", "on": "shaft.zmax", "kind": "rigid", "at": (0, 0, 20)}],
        supports=[
            {"on": "journal", **seat},
            {"on": "shaft.zmin", "fix": "z"},
            {"on": "end", "kind": "spring", "rotational_stiffness": (0, 0, 1e6)},
        ],
        loads=[{"on": "end", "moment": (0, 0, 2e6)}],
    )
    run = solve(case, mesh)
    turned = run.vtu.points @ meshes.rotation((0, 0, 1), np.degrees(2)).T
    assert run.vtu["displacement"] == approx(turned - run.vtu.points, abs=1e-3)
    assert run.result["max_von_mises"] < 1


@cpu_suffices
def test_spin_pulls_harder_on_a_ring_as_it_grows(solve):
    """Hooke's law in the logarithmic strain gives E ln(stretch) = rho (w R stretch)^2."""
    stretch = 1.2
    spin = np.sqrt(STEEL["young"] * np.log(stretch) / STEEL["density"]) / (100 * stretch)
    case = case_text(
        materials=[STEEL],
        supports=[SLIDING_SIDES, {"on": "zmin", "fix": "z"}],
        loads=[{"spin": spin, "axis": (0, 0, 1)}],
        probes=probes_at(middle=(100, 0, 0)),
    )
    result = solve(case, sector("hex20", (99.5, 100.5), 2, 1, (1, 1, 1))).result
    assert moved(result, "middle")[0] == approx(100 * (stretch - 1), rel=0.005)


@cpu_suffices
def test_a_strip_that_is_turned_keeps_its_frequency_and_buckles_along_its_new_axis(solve):
    axis = meshes.rotation((0, 1, 0), 60)[:, 0]
    turn = {"supports": [{"on": "hub", "turn": (0, np.pi / 3, 0)}], "large_displacement": True}
    about = {"preload": "turn", "modes": 1}
    case = case_text(
        **STRIP,
        couplings=[{"name": "hub", "on": "xmin", "kind": "rigid"}],
        supports=[{"on": "hub"}],
        load_cases=[
            {"name": "turn", **turn},
            {"name": "ring", "analysis": "modal", **about},
            {"name": "push", "analysis": "buckling", "loads": end_force(-axis), **about},
        ],
    )
    _, ring, push = solve(case, strip(10)).report["results"]
    frequency = 1.875104**2 / (2 * np.pi) * np.sqrt(RIGIDITY / (0.1 * LENGTH**4))
    assert ring["frequencies"] == approx([frequency], rel=0.005)
    assert push["buckling_factors"] == approx([EULER], rel=0.005)


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4])
def test_random_models_need_no_more_increments_in_either_unit(tmp_path, seed):
    assert random_nonlinear.check(seed, tmp_path).faults == []


HINGED_BAR = {
    "materials": [STEEL],
    "couplings": [{"name": "hinge", "on": "xmin", "kind": "rigid"}],
    "supports": [
        {"on": "hinge", "fix": "xyz", "fix_rotation": "xy"},
        {"on": "hinge", "kind": "spring", "rotational_stiffness": (0, 0, 1000)},
    ],
    "probes": probes_at(tip=(100, 5, 5)),
}


@cpu_suffices
def test_a_force_on_an_arm_at_half_its_buckling_load_doubles_the_deflection(solve):
    loads = [{"on": "hinge", "at": (100, 5, 5), "force": (-5, 0.2, 0)}]
    run = solve(case_text(**HINGED_BAR, loads=loads), hinged_bar(), linear=False)
    assert moved(run.result, "tip")[1] == approx(4, rel=0.005)


@cpu_suffices
def test_a_stocky_bar_on_a_soft_hinge_stops_where_it_topples(solve):
    case = case_text(**HINGED_BAR, loads=[{"on": "xmax", "force": (-15, 0, 0)}])
    result = solve(case, hinged_bar(), linear=False, status=3).result
    assert result["load_factor"] == approx(1000 / 100 / 15, rel=0.01)


def hinged_bar():
    return element_box("hex20", (100, 10, 10), (4, 1, 1))


@cpu_suffices
def test_a_strain_of_a_few_percent_is_not_left_to_linear_theory(solve):
    """Without contraction, the true stress under a following pull is that pull."""
    case = case_text(
        materials=[{"young": 100, "poisson": 0}],
        supports=[CLAMP],
        loads=[{"on": "xmax", "pressure": -4}],
    )
    result = solve(case, element_box("hex20"), linear=False).result
    assert result["large_displacement"]
    assert result["max_displacement"] == approx(np.expm1(0.04 * np.exp(0.0417)), rel=1e-3)
