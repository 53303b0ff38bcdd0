"""Contact together with the other features, against theory."""

import meshes
import numpy as np
import pytest
import solids
from mapped_blocks import body, circle, even, grid, level, mapped, ring, rod, round_about
from nonlinear_models import case_text, element_box, in_sequence, moved, probes_at, unmerged
from program import HAS_PETSC
from pytest import approx

STEEL = {"young": 200e3, "poisson": 0.0, "density": 8e-9}
MIRRORS = [{"on": {axis: 0}, "fix": axis} for axis in "xy"]


def stack(height=1, gap=0, lower=(2, 2), upper=(2, 2), layers=1):
    return unmerged(
        lower=element_box("tet10", (*lower, height), (2, 1, layers)),
        upper=element_box("tet10", (*upper, height), (1, 2, layers), origin=(0, 0, height + gap)),
    )


def case(friction=0, sides=("lower", "upper"), **keys):
    contact = {"name": "seat", "between": sides, "friction": friction}
    return case_text(**{"materials": [STEEL], "contacts": [contact], **keys})


def test_the_order_of_the_sides_changes_nothing(solve):
    mesh = stack(gap=0.01, upper=(1.2, 1.5))
    keys = {
        "supports": [{"on": "lower.zmin"}],
        "loads": [{"on": "upper.zmax", "force": (20, 10, -300)}],
    }
    one, other = (
        solve(case(0.3, sides, **keys), mesh, name=sides[0])
        for sides in (("lower", "upper"), ("upper", "lower"))
    )
    assert one.vtu["displacement"] == approx(other.vtu["displacement"], abs=1e-8)
    assert one.result["joints"]["seat"]["force"] == approx([20, 10, -300], rel=1e-4)
    assert other.result["joints"]["seat"]["force"] == approx([-20, -10, 300], rel=1e-4)


def test_motions_that_nothing_drives_are_left_out_and_named(solve):
    loads = [{"on": "upper.zmax", "pressure": 100}]
    run = solve(case(supports=[{"on": "lower.zmin"}], loads=loads), stack(gap=0.5))
    assert "slide along (1, 0, 0)" in run.stderr and "turn about" in run.stderr
    assert np.abs(run.vtu["displacement"][:, :2]).max() < 1e-7
    assert run.result["max_displacement"] == approx(0.5 + 2 * 100 / 200e3, rel=1e-6)


def test_a_body_lifts_off_when_the_pull_exceeds_what_holds_it_down(solve):
    stages = [{"loads": [{"on": "upper.zmax", "pressure": each}]} for each in (30, -70)]
    run = solve(
        case(supports=[{"on": "lower.zmin"}], load_cases=in_sequence(stages)), stack(), status=3
    )
    assert '"upper" lifts off' in run.stderr
    assert run.report["results"][1]["load_factor"] == approx(0.3, rel=1e-3)


@pytest.mark.cpu_suffices
def test_a_block_slides_far_against_friction(solve):
    """Over three of its own lengths, and back."""
    mesh = stack(lower=(8, 2), upper=(2, 2))
    stages = [
        {"supports": [{"name": "grip", "on": "upper.zmax", "fix": "xy", "move": (x, 0, 0)}]}
        | {"loads": [{"on": "upper.zmax", "force": (0, 0, -400)}]}
        for x in (0, 5.5, 1)
    ]
    text = case(0.2, supports=[{"on": "lower.zmin"}], load_cases=in_sequence(stages))
    _, out, back = solve(text, mesh, linear=False).report["results"]
    assert out["large_displacement"]
    assert out["reactions"]["grip"][0] == approx(80, rel=2e-3)
    assert back["reactions"]["grip"][0] == approx(-80, rel=2e-3)
    assert out["joints"]["seat"]["max_slip"] == approx(5.5, rel=1e-2)


def fitted_shaft(element, cells=(3, 4), cone=0):
    """Of radius 20 in a hub of 40. With a cone, both widen by that much for each unit of length."""

    def widened(blocks):
        return [
            mapped(b, lambda x, y, z: (x * (1 + cone * z), y * (1 + cone * z), z)) for b in blocks
        ]

    shaft = body(element, widened(rod(20, 1, cells[0], [0, 4])), end=level("z", 0))
    hub = ring(circle(20), circle(40), even(0, 1, 2), cells[1], [0, 4])
    return solids.join(
        shaft=shaft.transformed(meshes.rotation((0, 0, 1), 7)),
        hub=body(element, widened([hub]), rim=round_about(40)),
    )


@pytest.mark.parametrize("element, cone", [("hex8", 0), ("tet10", 0), ("tet10", 0.01)])
def test_facets_are_no_interference(solve, element, cone):
    """Those of the hexahedra are 0.7 deep, which would give thousands of MPa."""
    contact = {"between": ("shaft", "hub")}
    text = case(contacts=[contact], order=1 + (element == "tet10"), supports=[{"on": {"z": 0}}],
                loads=[{"gravity": (0, 0, -9810)}])  # fmt: skip
    assert solve(text, fitted_shaft(element, cone=cone)).result["max_von_mises"] < 0.01


@pytest.mark.cpu_suffices
def test_a_shaft_turns_in_its_fit_against_a_steady_torque(solve):
    """Lame's pressure is E d (b^2 - a^2) / (2 a b^2) = 75."""
    contact = {"name": "fit", "between": ("shaft", "hub"), "friction": 0.1, "interference": 0.02}
    text = case(
        contacts=[contact],
        large_displacement=True,
        couplings=[{"name": "drive", "on": "shaft.end", "at": (0, 0, 0), "kind": "distributing"}],
        supports=[
            {"on": "hub.rim", "kind": "cylindrical", "fix": ("tangential", "axial")},
            {"name": "motor", "on": "drive", "fix": "z", "fix_rotation": "z", "turn": (0, 0, 0.8)},
        ],
    )
    result = solve(text, fitted_shaft("hex20")).result
    torque = 0.1 * 75 * 2 * np.pi * 20 * 4 * 20
    assert result["reaction_moments"]["motor"][2] == approx(torque, rel=0.02)


@pytest.mark.parametrize("is_large", [False, True])
def test_a_block_yields_under_a_platen_and_is_left_shorter(solve, is_large):
    soft = STEEL | {"on": "lower", "plastic": ((200, 0), (1200, 1))}
    stages = [{"loads": [{"on": "upper.zmax", "force": (0, 0, -4 * each)}]} for each in (220, 1)]
    text = case(
        materials=[soft, STEEL | {"on": "upper", "young": 2e8}],
        large_displacement=is_large,
        supports=[*MIRRORS, {"on": "lower.zmin", "fix": "z"}],
        load_cases=in_sequence(stages),
        probes=probes_at(top=(0, 0, 0.999)),
    )
    result = solve(text, stack(upper=(3, 3))).report
    strain = 0.02
    for _ in range(20 * is_large):
        strain = (220 * np.exp(-strain - 216 / 200e3) - 200) / 1000
    strain = 1 - np.exp(-strain) if is_large else strain
    assert -moved(result["results"][1], "top")[2] == approx(0.999 * strain, rel=2e-3)


@pytest.mark.cpu_suffices
def test_rubber_is_squeezed_between_the_ground_and_a_platen(solve):
    """Without friction the stretch l is uniform, and the force is 2 c10 (l - 1 / l^2) A."""
    rubber = {"on": "lower", "neo_hooke": {"c10": 0.5, "d1": 1e-3}}
    text = case(
        materials=[rubber, STEEL | {"on": "upper"}],
        supports=[
            *MIRRORS,
            {"name": "ground", "on": "lower.zmin", "kind": "compression"},
            {"on": "upper.zmax", "move": (0, 0, -0.4)},
        ],
    )
    result = solve(text, stack(upper=(3, 3)), linear=False).result
    assert result["reactions"]["ground"][2] == approx(4 * (1 / 0.6**2 - 0.6), rel=5e-3)


@pytest.mark.parametrize("is_loaded", [False, True])
def test_a_closed_joint_vibrates_as_one_bar(solve, is_loaded):
    """Along a bar that is fixed at one end, f = (2 n - 1) c / (4 L)."""
    text = case(
        analysis="modal",
        modes=2,
        supports=[{"on": "lower.zmin"}, {"on": ("lower", "upper"), "fix": "xy"}],
        **({"loads": [{"on": "upper.zmax", "pressure": 1}]} if is_loaded else {}),
    )
    modes = solve(text, stack(height=10, layers=4)).result["modes"]
    assert [mode["frequency"] for mode in modes] == approx([62500, 187500], rel=3e-3)


def test_an_open_joint_and_one_without_friction_leave_modes_of_no_frequency(solve):
    for gap, free in ((0, 3), (0.1, 6)):
        text = case(analysis="modal", modes=7, supports=[{"on": "lower.zmin"}])
        frequencies = [mode["frequency"] for mode in solve(text, stack(gap=gap)).result["modes"]]
        assert frequencies[:free] == [0] * free and frequencies[free] > 1e5


@pytest.mark.cpu_suffices
def test_a_column_of_two_parts_buckles_at_eulers_load(solve):
    text = case(
        0.3,
        analysis="buckling",
        modes=1,
        supports=[{"on": "lower.zmin"}],
        loads=[{"on": "upper.zmax", "force": (0, 0, -100)}],
    )
    euler = np.pi**2 * 200e3 * 2**4 / 12 / (2 * 60) ** 2
    mode = solve(text, stack(height=30, layers=8)).result["modes"][0]
    assert mode["buckling_factor"] == approx(euler / 100, rel=0.01)


@pytest.mark.cpu_suffices
def test_a_leaf_bends_far_under_a_smooth_edge(solve):
    """An edge that is moved across a cantilever presses square to the bent leaf. With the slope t
    there, the elastica has F L^2 / EI = I^2 / 2, for I = the integral of 1 / sqrt(sin) to t."""
    leaf = body("hex20", [grid(even(0, 30, 15), [0, 1], [-0.25, 0])], root=level("x", 0))
    stop = body("hex20", [grid([19, 19.8, 20], [0, 1], [0, 1])], top=level("z", 1))
    text = case(
        sides=("leaf", "stop"),
        large_displacement=True,
        supports=[{"on": "leaf.root"}, {"name": "ram", "on": "stop.top", "move": (0, 0, -4)}],
    )
    force = solve(text, solids.join(leaf=leaf, stop=stop)).result["reactions"]["ram"]

    def elastica(slope):
        roots = np.linspace(0, np.sqrt(slope), 2001)[1:] - np.sqrt(slope) / 4000
        lengths = 2 * roots / np.sqrt(np.sin(roots**2)) * np.sqrt(slope) / 2000
        return lengths @ np.cos(slope - roots**2), lengths @ np.sin(slope - roots**2)

    slopes = np.linspace(0.2, 0.5, 301)
    along, across = np.array([elastica(each) for each in slopes]).T
    slope = np.interp(4 / 19, across / along, slopes)
    expected = 200e3 * 0.25**3 / 12 * (elastica(slope)[0] / 19) ** 2 / 2
    assert force[0] / force[2] == approx(np.tan(slope), rel=0.03)
    assert np.hypot(force[0], force[2]) == approx(expected, rel=0.03)


@pytest.mark.skipif(not HAS_PETSC, reason="built without -DFESOLVE_PETSC=ON")
def test_two_ranks_find_the_same_contact(fesolve):
    text = case(
        0.3,
        supports=[{"on": "lower.zmin"}],
        loads=[{"on": "upper.zmax", "force": (20, 10, -300)}],
    )
    mesh = stack(gap=0.01, upper=(1.2, 1.5), layers=2)
    alone = fesolve.solve(text, mesh, name="alone").result
    shared = fesolve.solve(text, mesh, "--engine", "petsc", ranks=2).result
    assert shared["max_von_mises"] == approx(alone["max_von_mises"], rel=1e-3)
    assert shared["joints"]["seat"]["force"] == approx([20, 10, -300], rel=1e-4)
