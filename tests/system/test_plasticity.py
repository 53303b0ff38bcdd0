"""Yielding, unloading and collapse, against theory and published tables."""

import numpy as np
import pytest
from nonlinear_models import (
    ORDERS,
    ROLLERS,
    SLIDING_CONE,
    SLIDING_SIDES,
    case_text,
    element_box,
    in_sequence,
    moved,
    probes_at,
    sector,
    sphere_sector,
    unmerged,
)
from program import HAS_PETSC
from pytest import approx
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

cpu_suffices = pytest.mark.cpu_suffices
YOUNG, YIELD = 200e3, 240
STEEL = {"young": YOUNG, "poisson": 0.3, "density": 7.85e-9, "plastic": [(YIELD, 0)]}
PLANE_STRAIN = {"name": "ends", "on": ("zmin", "zmax"), "fix": "z"}
CYLINDER_LIMIT, SPHERE_LIMIT = 192.09, 332.71  # with radii of 100 and 200


def pulled_to(*strains):
    return in_sequence(
        {"supports": [{"on": "xmax", "move": (e, 0, 0), "fix": "x"}]} for e in strains
    )


def stresses_along_x(run):
    return [result["probes"]["centre"]["stress"][0] for result in run.report["results"]]


CUBE = {
    "supports": [*ROLLERS, {"on": "xmax", "fix": "x"}],
    "probes": probes_at(centre=(0.5, 0.5, 0.5)),
}


@pytest.mark.parametrize("element", ORDERS)
def test_a_bar_follows_its_curve_of_true_stress(solve, element):
    plastic, stress = 0.3, YIELD + 0.3 * 1000
    material = STEEL | {"plastic": [(YIELD, 0), (YIELD + 1000, 1)]}
    stages = pulled_to(np.expm1(plastic + stress / YOUNG))
    case = case_text(**CUBE, order=ORDERS[element], materials=[material], load_cases=stages)
    run = solve(case, element_box(element, cells=(2, 1, 1)))
    assert stresses_along_x(run) == approx([stress], rel=0.002)
    assert run.result["max_plastic_strain"] == approx(plastic, rel=0.001)
    assert run.result["reactions"]["xmax"][0] == approx(stress * np.exp(-plastic), rel=0.004)


@pytest.mark.parametrize(
    "hardening, stresses", [("isotropic", (340, -530.5, 702.8)), ("kinematic", (340, -340, 340))]
)
def test_a_cycle_of_strain(solve, hardening, stresses):
    """The strain swings between 0.0117 and -0.0117, and past yield the slope is E / 21."""
    material = STEEL | {"plastic": [(YIELD, 0), (YIELD + 1000, 0.1)], "hardening": hardening}
    strain = 0.01 + 340 / YOUNG
    stages = pulled_to(strain, -strain, strain)
    case = case_text(**CUBE, materials=[material], load_cases=stages, large_displacement=False)
    assert stresses_along_x(solve(case, element_box("hex20"))) == approx(stresses, rel=0.001)


@cpu_suffices
@pytest.mark.parametrize(
    "modulus, stresses",
    [
        (0, (5, 5, 5, 5, 5, 5, 3.917, 5)),
        (62500, (5, 5.862, 5.482, 6.362, 6.640, 7.322, 4.230, 5.673)),
    ],
)
def test_nafems_nl1(solve, modulus, stresses):
    path = 2.5e-5 * np.array([(1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1), (0, 0)])
    along_x, along_y = {"on": "xmax", "fix": "x"}, {"on": "ymax", "fix": "y"}
    case = case_text(
        materials=[{"young": 250e3, "poisson": 0.25, "plastic": [(5, 0), (5 + modulus, 1)]}],
        supports=[*ROLLERS[:2], PLANE_STRAIN, along_x, along_y],
        load_cases=in_sequence(
            {"supports": [along_x | {"move": (x, 0, 0)}, along_y | {"move": (0, y, 0)}]}
            for x, y in path
        ),
    )
    results = solve(case, element_box("hex20")).report["results"]
    assert [result["max_von_mises"] for result in results] == approx(stresses, rel=0.02)


def vessel(pressure, supports=(SLIDING_SIDES, PLANE_STRAIN), **keys):
    loads = [{"on": "xmin", "pressure": pressure}]
    keys = {"large_displacement": False} | keys
    return case_text(materials=[STEEL], supports=supports, loads=loads, **keys)


def cylinder(element="hex20"):
    return sector(element, (100, 200), 5, 10, (8, 1, 1))


@cpu_suffices
@pytest.mark.parametrize("element", ["hex8", "hex20", "tet10", "wedge15"])
def test_collapse_of_a_cylinder(solve, element):
    run = solve(vessel(100, analysis="collapse", order=ORDERS[element]), cylinder(element))
    assert 100 * run.result["collapse_factor"] == approx(CYLINDER_LIMIT, rel=0.01)


@cpu_suffices
@pytest.mark.parametrize("element, pressure", [("hex20", 1), ("tet10", 1000)])
def test_collapse_of_a_sphere_whatever_the_given_load(solve, element, pressure):
    case = vessel(pressure, [SLIDING_CONE], analysis="collapse")
    run = solve(case, sphere_sector(element, (100, 200), 8))
    assert pressure * run.result["collapse_factor"] == approx(SPHERE_LIMIT, rel=0.01)


@pytest.mark.skipif(not HAS_PETSC, reason="built without -DFESOLVE_PETSC=ON")
def test_collapse_of_a_cylinder_on_two_ranks(fesolve):
    run = fesolve.solve(vessel(100, analysis="collapse"), cylinder("tet10"), ranks=2)
    assert 100 * run.result["collapse_factor"] == approx(CYLINDER_LIMIT, rel=0.01)


@cpu_suffices
@pytest.mark.parametrize("theory", [False, "auto"])
def test_a_load_beyond_collapse_gives_the_last_equilibrium(solve, theory):
    """The wall thins a little before it yields through, so large displacement lowers the limit."""
    result = solve(vessel(250, large_displacement=theory), cylinder(), status=3).result
    assert result["path_end"] in ("plateau", "maximum")
    assert 250 * result["highest_load_factor"] == approx(CYLINDER_LIMIT, rel=0.01)
    assert 250 * result["load_factor"] == approx(CYLINDER_LIMIT, rel=0.02)
    assert result["max_von_mises"] == approx(YIELD, rel=0.03)


@cpu_suffices
def test_refinement_finds_how_far_a_cylinder_has_yielded(solve):
    """Hill's solution, with the plastic zone out to a radius of 160."""
    shear, front = YIELD / np.sqrt(3), 160
    pressure = shear * (1 - (front / 200) ** 2 + 2 * np.log(front / 100))
    case = vessel(pressure, refine=True, probes=probes_at(outside=(200, 0, 0)))
    run = solve(case, sector("tet10", (100, 200), 30, 50, (1, 1, 1)))
    assert len(run.report["refinements"]) > 1
    growth = 2 * (1 - 0.3**2) * shear * front**2 / (YOUNG * 200)
    assert moved(run.result, "outside")[0] == approx(growth, rel=0.02)


def simos_bar(solve, **keys):
    """A sector of 10 degrees of half the bar, with a bore of a hundredth of its radius."""
    strains = np.r_[0, np.geomspace(0.002, 1.5, 50)]
    curve = np.c_[450 - 265 * np.expm1(-16.93 * strains) + 129.24 * strains, strains]
    half = 53.334 / 2

    def tapered(x, y, s):
        z = s * (1 + 2 * s) / 3
        return x * (0.982 + 0.018 * z), y * (0.982 + 0.018 * z), half * z

    mesh = sector("hex20", (0.06413, 6.413), 10, 1, (2, 1, 8)).mapped(tapered)
    supports = [SLIDING_SIDES, {"on": "zmin", "fix": "z"}, *keys.pop("supports", [])]
    material = {"young": 206900, "poisson": 0.29, "plastic": curve}
    return solve(case_text(materials=[material], supports=supports, **keys), mesh).result


@cpu_suffices
def test_simos_bar_passes_its_peak_force_and_necks(solve):
    result = simos_bar(solve, supports=[{"on": "zmax", "fix": "z", "move": (0, 0, 5)}])
    forces = [36 * increment["reactions"]["zmax"][2] for increment in result["history"]]
    assert max(forces) == approx(77.39e3, rel=0.01)
    assert forces[-1] < 0.98 * max(forces)


@cpu_suffices
def test_a_force_on_simos_bar_stops_at_the_peak(solve):
    """A static case, since collapse is declared earlier, at 5% of plastic strain."""

    def refused(case, mesh):
        return solve(case, mesh, status=3)

    result = simos_bar(refused, loads=[{"on": "zmax", "force": (0, 0, 100e3 / 36)}])
    assert result["path_end"] == "maximum"
    assert 100 * result["highest_load_factor"] == approx(77.39, rel=0.01)


@cpu_suffices
def test_a_bent_bar_springs_back(solve):
    """A moment m, in units of first yield, gives the curvature 1 / sqrt(3 - 2 m) in those units."""
    depth, width, m = 10, 1, 1.3
    moment = {"on": "end", "moment": (0, m * YIELD * width * depth**2 / 6, 0)}
    case = case_text(
        materials=[STEEL],
        couplings=[{"name": "end", "on": "xmax", "kind": "rigid"}],
        supports=[{"on": "xmin"}, {"on": "ymin", "fix": "y"}],
        load_cases=in_sequence([{"loads": [moment]}, {}]),
        probes=probes_at(a=(20, 0, 5), b=(30, 0, 5), c=(40, 0, 5)),
    )
    results = solve(case, element_box("hex20", (60, width, depth), (6, 1, 8))).report["results"]
    unit = 2 * YIELD / (YOUNG * depth)
    bent, left = (
        (2 * moved(each, "b") - moved(each, "a") - moved(each, "c"))[2] / 10**2 / unit
        for each in results
    )
    assert bent == approx(1 / np.sqrt(3 - 2 * m), rel=0.01)
    assert bent - left == approx(m, rel=0.005)


@cpu_suffices
def test_a_held_bar_yields_when_hot_and_is_left_in_tension(solve):
    material = {
        "young": [(200e3, 20), (160e3, 420)],
        "poisson": 0.3,
        "expansion": [(10e-6, 20), (14e-6, 420)],
        "expansion_origin": 20,
        "plastic": [(400, 0, 20), (200, 0, 420)],
    }
    stages = in_sequence([*({"loads": [{"temperature": t}]} for t in (120, 220)), {}])
    keys = {"reference_temperature": 20, "large_displacement": False}
    run = solve(
        case_text(**CUBE, **keys, materials=[material], load_cases=stages), element_box("hex20")
    )
    plastic = 12e-6 * 200 - 300 / 180e3
    assert stresses_along_x(run) == approx([-190e3 * 11e-6 * 100, -300, 200e3 * plastic], rel=1e-3)


@cpu_suffices
def test_a_bolt_is_tightened_first_and_loses_force_when_it_yields(solve):
    """The bolt has 100 mm^2 and yields at 60 kN. The block beside it has 300 mm^2."""
    mesh = unmerged(
        bolt=element_box("hex20", (10, 10, 40), (1, 1, 4)),
        block=element_box("hex20", (30, 10, 40), (1, 1, 2), origin=(20, 0, 0)),
    )
    elastic = {"young": YOUNG, "poisson": 0}

    def pull(force):
        return [{"on": "head", "force": (0, 0, force)}]

    case = case_text(
        large_displacement=False,
        materials=[
            elastic | {"on": "bolt", "plastic": [(600, 0), (600 + YOUNG, 1)]},
            elastic | {"on": "block"},
        ],
        couplings=[{"name": "head", "on": ("bolt.zmax", "block.zmax"), "kind": "rigid"}],
        supports=[
            {"name": "base", "on": ("bolt.zmin", "block.zmin")},
            {"on": "head", "fix": "xy", "fix_rotation": "xyz"},
        ],
        bolts=[{"name": "shank", "on": "bolt", "at": (5, 5, 15), "axis": (0, 0, 1)}],
        load_cases=[
            {"name": "tighten", "loads": [{"bolt": "shank", "pretension": 55e3}]},
            {"name": "pull", "loads": pull(10e3)},
            {"name": "overload", "after": "tighten", "loads": pull(55e3)},
            {"name": "release", "after": "overload"},
        ],
        combinations=[
            {"name": "service", "factors": {"tighten": 1, "pull": 1}},
            {"name": "design", "factors": {"tighten": 1, "pull": 5.5}},
        ],
    )
    results = solve(case, mesh).report["results"]
    forces = {result["name"]: result["bolts"]["shank"]["force"] for result in results}
    # The bolt takes a quarter of the first 20 kN, and at half its stiffness a seventh of the rest.
    expected = {"tighten": 55e3, "pull": 2.5e3, "overload": 65e3, "release": 65e3 - 55e3 / 4}
    assert forces == approx(expected | {"service": 57.5e3, "design": 65e3}, rel=0.005)


@cpu_suffices
def test_a_spinning_disc_bursts_when_all_of_it_yields(solve):
    def rim_stress(load):
        """The radial stress, in equilibrium on the yield surface; the load is rho w^2 / yield."""

        def slope(r, radial):
            hoop = (radial + np.sqrt(4 - 3 * radial**2)) / 2
            return (hoop - radial) / r - load * r

        return solve_ivp(slope, (50, 200), [0], rtol=1e-8).y[0, -1]

    limit = brentq(rim_stress, 4e-5, 8e-5) * YIELD / STEEL["density"]
    case = case_text(
        analysis="collapse",
        large_displacement=False,
        materials=[STEEL],
        supports=[SLIDING_SIDES, {"on": "zmin", "fix": "z"}],
        loads=[{"spin": 1000, "axis": (0, 0, 1)}],
    )
    run = solve(case, sector("hex20", (50, 200), 5, 2, (10, 1, 1)))
    assert run.result["collapse_factor"] == approx(limit / 1000**2, rel=0.01)


@cpu_suffices
@pytest.mark.parametrize("theory", [False, "auto"])
def test_a_free_bar_yields_near_the_end_that_is_pulled(solve, theory):
    """Under inertia relief its stress rises linearly, to 400 at that end."""
    case = case_text(
        large_displacement=theory,
        inertia_relief=True,
        materials=[STEEL | {"plastic": [(YIELD, 0), (YIELD + 1e5, 1)]}],
        loads=[{"on": "xmax", "force": (400 * 25, 0, 0)}],
        probes=probes_at(tail=(0, 2.5, 2.5), head=(100, 2.5, 2.5)),
    )
    result = solve(case, element_box("hex20", (100, 5, 5), (10, 1, 1))).result
    stretch = 100 * (400 / (2 * YOUNG) + (400 - YIELD) ** 2 / (2 * 400 * 1e5))
    assert (moved(result, "head") - moved(result, "tail"))[0] == approx(stretch, rel=0.005)


BAR = {"materials": [STEEL], "supports": ROLLERS}


def pulled_by(stress):
    return [{"on": "xmax", "force": (stress, 0, 0)}]


@cpu_suffices
@pytest.mark.parametrize("before, listed", [(100, 120), (200, 150), (200, 200), (-200, 60)])
def test_a_collapse_after_another_case_scales_the_whole_load(solve, before, listed):
    stages = in_sequence(
        [{"loads": pulled_by(before)}, {"loads": pulled_by(listed), "analysis": "collapse"}]
    )
    case = case_text(**BAR, load_cases=stages, large_displacement=False)
    result = solve(case, element_box("hex20")).report["results"][1]
    assert result["collapse_factor"] == approx(YIELD / listed, rel=0.005)


@cpu_suffices
def test_a_combination_refuses_a_case_with_a_plastic_history(solve):
    stages = [{"name": "press", "loads": pulled_by(100)}, {"name": "release", "after": "press"}]
    case = case_text(**BAR, load_cases=stages) + "combinations = ({ factors = { release = 1; }; });"
    run = solve(case, element_box("hex20"), status=2)
    assert 'lose the plastic strain that load case "release"' in run.stderr


@cpu_suffices
def test_no_limit_passes_on_the_elastic_state_of_a_buckling_analysis_beyond_yield(solve):
    case = case_text(
        materials=[STEEL],
        supports=[{"on": "xmin"}],
        loads=pulled_by(-1.25 * YIELD),
        analysis="buckling",
        limits=[{"max_plastic_strain": 0.01}],
    )
    run = solve(case, element_box("hex20", (10, 1, 1), (10, 1, 1)), status=4)
    assert "the part yields" in run.stderr


@cpu_suffices
def test_modes_leave_their_yielding_preload_as_it_is(solve):
    material = STEEL | {"plastic": [(YIELD, 0), (YIELD + 1000, 1)]}
    stages = [
        {"name": "pull", "loads": pulled_by(290 * np.exp(-0.05))},
        {"name": "release", "after": "pull"},
        {"name": "ring", "analysis": "modal", "modes": 1, "preload": "pull"},
    ]
    case = case_text(materials=[material], supports=ROLLERS, load_cases=stages)
    pulled, released, _ = solve(case, element_box("hex20")).report["results"]
    assert [each["max_plastic_strain"] for each in (pulled, released)] == approx([0.05] * 2, 0.02)
