"""Contact against closed forms and NAFEMS's benchmarks, and three joints from CAD files."""

from pathlib import Path

import meshes
import numpy as np
import pytest
import solids
from cad_parts import cad_cache  # noqa: F401
from mapped_blocks import body, circle, even, revolved, ring, rod, round_about
from nonlinear_models import ORDERS, case_text, element_box, in_sequence, moved, probes_at, unmerged
from pytest import approx
from vtu import read_vtu

STEEL = {"young": 210e3, "poisson": 0.3}
SLIPPING, STICKING = 2, 3
JOINTS = Path(__file__).with_name("joints")


def contact_case(*sides, friction=0, **keys):
    contact = {"name": "seat", "between": sides, "friction": friction}
    return case_text(
        **{"materials": [STEEL], "contacts": [contact], **keys}, large_displacement=False
    )


@pytest.mark.parametrize("element", ["tet4", "hex8", "hex20", "tet10"])
def test_uniform_pressure_passes_between_meshes_that_do_not_match(solve, element):
    mesh = unmerged(
        lower=element_box(element, (4, 3, 1), (3, 2, 1), distortion=0.2),
        upper=element_box(element, (4, 3, 1), (4, 3, 1), origin=(0, 0, 1), distortion=0.2, seed=1),
    )
    case = contact_case(
        "lower",
        "upper",
        order=ORDERS[element],
        solver_tolerance=1e-8,
        supports=[{"on": {axis: 0}, "fix": axis} for axis in "xyz"],
        loads=[{"on": "upper.zmax", "pressure": 100}],
    )
    run = solve(case, mesh)
    assert np.abs(run.vtu["stress"] - (0, 0, -100, 0, 0, 0)).max() < 1e-4
    assert run.vtu["contact_pressure"][np.isclose(run.vtu.points[:, 2], 1)] == approx(100, rel=1e-6)
    assert run.result["joints"]["seat"]["closed_area"] == approx(12, rel=1e-6)


def sliding_cuts(degrees):
    """The sides of two sectors about z, of which one lies above the other."""
    x, y = 10 * np.cos(np.radians(degrees)), 10 * np.sin(np.radians(degrees))
    return {"on": [{"y": 0}, *({"face_at": (x, y, z)} for z in (-30, 30))], "kind": "sliding"}


# Hertz's solution for two spheres of radius 50 under 10 kN.
FORCE, CONTACT_RADIUS, PEAK, APPROACH = 1e4, 1.1757, 3454.4, 0.05529


def hemisphere(side, radii, depths, degrees, cells=1):
    """Of radius 50, with its pole at the origin and its flat face at z = 50 * side. The cells'
    bounds are given near the pole, and grow from there."""

    def section(u, v):
        v = 1 - abs(v)
        return 50 * u * np.sqrt(1 - v**2 / 2), 50 * side * (1 - v * np.sqrt(1 - u**2 / 2))

    us, vs = np.sqrt(2) * np.array(radii) / 50, np.array(depths) / 50
    us, vs = (np.r_[each, np.geomspace(each[-1], 1, 6)[1:]] for each in (us, vs))
    block = revolved(section, us, vs if side > 0 else -vs[::-1], degrees, cells)
    return body("hex20", [block])


@pytest.mark.cpu_suffices
def test_hertz_spheres(solve):
    depths = [0, 0.1, 0.25, 0.5, 0.9, 1.5]
    mesh = solids.join(
        lower=hemisphere(-1, even(0, 1.4, 17), depths, 15),
        upper=hemisphere(1, even(0, 1.4, 20), depths, 15),
    )
    case = contact_case(
        "lower",
        "upper",
        supports=[sliding_cuts(15), {"on": {"z": -50}, "fix": "z"}],
        loads=[{"on": {"z": 50}, "force": (0, 0, -FORCE / 24)}],
        probes=probes_at(centre=(0, 0, 50)),
    )
    result = solve(case, mesh).result
    seat = result["joints"]["seat"]
    assert np.sqrt(24 * seat["closed_area"] / np.pi) == approx(CONTACT_RADIUS, rel=0.02)
    assert seat["max_pressure"] == approx(PEAK, rel=0.02)
    assert -moved(result, "centre")[2] == approx(APPROACH, rel=0.02)


@pytest.mark.cpu_suffices
def test_cattaneo_and_mindlins_ring_of_slip(solve):
    """Under half of the shear that friction bears, the spheres stick within (1 / 2)^(1/3) of the
    contact's radius."""
    depths = [0, 0.15, 0.5, 1.3]
    mesh = solids.join(
        lower=hemisphere(-1, [0, 0.35, *even(0.65, 1.35, 6)], depths, 180, 4),
        upper=hemisphere(1, [0, 0.4, *even(0.7, 1.35, 7)], depths, 180, 4),
    )
    forces = FORCE / 2 * np.array([(0, 0, -1), (0.3 / 2, 0, -1)])
    case = contact_case(
        "lower",
        "upper",
        friction=0.3,
        couplings=[{"name": "grip", "on": {"z": 50}, "kind": "rigid", "at": (0, 0, 50)}],
        supports=[
            {"on": {"z": -50}},
            {"on": {"y": 0}, "fix": "y"},
            {"on": "grip", "fix_rotation": "y"},
        ],
        load_cases=in_sequence([{"loads": [{"on": "grip", "force": force}]} for force in forces]),
    )
    vtu = read_vtu(solve(case, mesh).path(".stage1.vtu"))
    radii, status = np.hypot(*vtu.points[:, :2].T), vtu["contact_status"]
    # The radius that best parts the nodes that stick from those that slip.
    closed = np.sort(radii[status >= SLIPPING])
    sticking = np.count_nonzero(status == STICKING)
    assert closed[sticking - 1 : sticking + 1].mean() == approx(0.794 * CONTACT_RADIUS, rel=0.05)
    assert radii[status == STICKING].max() < 0.9 * CONTACT_RADIUS
    assert radii[status == SLIPPING].min() > 0.7 * CONTACT_RADIUS


@pytest.mark.cpu_suffices
@pytest.mark.parametrize("is_given", [False, True])
def test_shrink_fit_has_lames_pressure(solve, is_given):
    radius, zs = 20 if is_given else 20.02, [0, 4]
    shaft = body("tet10", rod(radius, 2, 6, zs), side=round_about(radius))
    hub = ring(circle(20), circle(40), even(0, 1, 5) ** 1.3, 8, zs)
    mesh = solids.join(
        shaft=shaft.transformed(meshes.rotation((0, 0, 1), 20)),
        hub=body("tet10", [hub], bore=round_about(20), rim=round_about(40)),
    )
    contact = {"name": "seat", "between": ("shaft.side", "hub.bore")}
    case = contact_case(
        contacts=[contact | {"interference": 0.02} if is_given else contact],
        supports=[
            {"on": {"z": 0}, "fix": "z"},
            {"on": "hub.rim", "kind": "cylindrical", "fix": ("tangential",)},
        ],
        probes=probes_at(centre=(0, 0, 2)),
    )
    result = solve(case, mesh).result
    assert result["probes"]["centre"]["stress"][:2] == approx([-78.75] * 2, rel=0.005)
    assert result["joints"]["seat"]["max_pressure"] == approx(78.75, rel=0.005)
    assert result["joints"]["seat"]["closed_area"] == approx(2 * np.pi * 20 * 4, rel=0.005)


@pytest.mark.cpu_suffices
@pytest.mark.parametrize("friction, least, most", [(0, 0.1307, 0.1329), (0.1, 0.1286, 0.1308)])
def test_nafems_rounded_punch(solve, friction, least, most):
    """R0094, benchmark 2. The bounds are those of the published solutions."""

    def sector(rs, zs, section=lambda r, z: (r, z)):
        return revolved(section, np.array(rs, float), np.array(zs, float), 10)

    def fillet(r, angle):
        return 40 + r * np.sin(angle), 10 - r * np.cos(angle)

    rs, zs, shares = [0, 12, 22, 30, 35, 38, 40], [10, 18, 35, 60, 100], np.array([0, 4, 7.5, 10])
    punch = [sector(rs, 10 - shares[::-1]), sector(rs, zs), sector(40 + shares, zs)]
    punch += [sector(shares, [0, 0.06, 0.15, 0.4, 0.9, np.pi / 2], fillet)]
    rs = [0, 10, 20, 28, 34, 37.5, 39.3, 40.3, 41.5, 44, 50, 62, 80, 100]
    base = sector(rs, [-200, -140, -90, -55, -30, -15, -7, -3, -1, 0])
    mesh = solids.join(punch=body("hex20", punch), base=body("hex20", [base]))
    case = contact_case(
        "punch",
        "base",
        friction=friction,
        materials=[STEEL | {"on": "punch"}, STEEL | {"on": "base", "young": 70e3}],
        supports=[{"on": {"z": -200}}, sliding_cuts(10)],
        loads=[{"on": {"z": 100}, "pressure": 100}],
        probes=probes_at(centre=(0, 0, -1e-3)),
    )
    sinking = -moved(solve(case, mesh).result, "centre")[2]
    assert sinking == approx((least + most) / 2, rel=0.02)


@pytest.mark.parametrize("has_ramp", [True, False])
def test_nafems_block_slides_uphill(solve, has_ramp):
    """CGS-4: on a slope of 0.1, push over weight reaches (0.3 + 0.1) / (1 - 0.3 * 0.1). The ramp is
    a body, or a support that only pushes."""
    block = meshes.box((4, 2, 1), (3, 2, 1), 2)
    ramp = meshes.box((6, 3, 1), (4, 2, 1), 2, origin=(-1, -0.5, -1))
    mesh = unmerged(block=block, **{"ramp": ramp} if has_ramp else {})
    ground = {"on": "block.zmin", "kind": "compression", "friction": 0.3}
    keys = {"supports": [ground]}
    if has_ramp:
        keys = {
            "supports": [{"on": "ramp.zmin"}],
            "contacts": [{"between": ("ramp", "block"), "friction": 0.3}],
        }
    stages = [{"loads": [{"on": "block", "gravity": (push, 0, -1)}]} for push in (0, 0.5)]
    case = case_text(
        materials=[STEEL | {"density": 10}],
        large_displacement=False,
        load_cases=in_sequence(stages),
        **keys,
    )
    uphill = meshes.rotation((0, -1, 0), np.degrees(np.arctan(0.1)))
    run = solve(case, mesh.transformed(uphill), status=3)
    assert '"block"' in run.stderr or not has_ramp
    assert 0.5 * run.report["results"][1]["highest_load_factor"] == approx(0.412371, rel=1e-3)


def solve_joint(solve, name, case):
    """Each of these passes its limit while it is bonded, and fails it in contact."""
    head = 'units = "mm-t-s"; materials = { young = 210e3; poisson = 0.3; yield_strength = 235; };'
    return solve(head + case, JOINTS / name, linear=False, status=4)


@pytest.mark.cpu_suffices
def test_a_pin_bears_on_one_side_of_its_lug(solve):
    """The net section has 75 MPa, and the hole about three times that. A bonded pin leaves 20."""
    case = """mesh_size = 4; contacts = { name = "pin"; between = ("solid 1", "solid 2"); };
        supports = { on = { x = -80; }; };
        loads = { on = ({ z = 15; }, { z = -15; }); force = (15000, 0, 0); };
        probes = { name = "net"; at = (0, 10.01, 0); };
        limits = { on = "solid 1"; min_safety_factor = 1.5; };"""
    result = solve_joint(solve, "fit.step", case).result
    assert result["max_von_mises"] == approx(225, rel=0.05)
    assert result["probes"]["net"]["von_mises"] > 2 * 75
    assert result["joints"]["pin"]["force"] == approx([15000, 0, 0], abs=15)
    assert result["joints"]["pin"]["closed_area"] < 0.55 * 2 * np.pi * 10 * 10


@pytest.mark.cpu_suffices
def test_a_press_fit_carries_torque_by_friction(solve):
    """Lame's stresses at the bore are -78.75 and 131.25 MPa."""
    case = """mesh_size = 7;
        contacts = { name = "fit"; between = ("solid 1", "solid 2"); friction = 0.15; };
        supports = { on = { face_at = (0, 0, 0); }; };
        loads = { on = { face_at = (40, 0, 15); }; moment = (0, 0, 1e5); };
        probes = { name = "bore"; at = (20.1, 0, 15); }; limits = { min_safety_factor = 1.5; };"""
    result = solve_joint(solve, "press.step", case).result
    assert result["probes"]["bore"]["von_mises"] == approx(184, rel=0.05)
    assert result["joints"]["fit"]["moment"][2] == approx(-1e5, rel=1e-3)


@pytest.mark.long
@pytest.mark.cpu_suffices
def test_a_tee_is_prised_off_its_base(solve):
    """Two bolts of 10 kN cannot hold 30 kN, so each bears half of that and the prying force."""
    case = """mesh_size = 20;
        contacts = { on = ("solid 1", "solid 2", "solid 3", "solid 4"); friction = 0.15; };
        supports = { on = ({ x = -70; }, { x = 70; }); };
        bolts = ( { name = "L"; on = "solid 3"; at = (-40, 0, -6); axis = (0, 0, 1); },
                  { name = "R"; on = "solid 4"; at = (40, 0, -6); axis = (0, 0, 1); } );
        load_cases = (
          { name = "tighten";
            loads = ( { bolt = "L"; pretension = 10e3; }, { bolt = "R"; pretension = 10e3; } ); },
          { name = "pull"; loads = { on = { z = 68; }; force = (0, 0, 30e3); }; } );
        combinations = { name = "service"; factors = { tighten = 1; pull = 1; }; };
        limits = { on = "solid 1"; cases = "service"; min_safety_factor = 1.5; };"""
    tightened, pulled, service = solve_joint(solve, "tee.step", case).report["results"]
    # A rigid flange that turns about its tip and is hinged at the web bounds the prying force.
    for bolt in "LR":
        assert tightened["bolts"][bolt]["force"] == approx(10e3, rel=1e-4)
        assert 15e3 < service["bolts"][bolt]["force"] < 15e3 * 60 / 20
        assert 15e3 < pulled["bolts"][bolt]["force"] < service["bolts"][bolt]["force"]
    assert service["joints"]["solid 1/solid 2"]["max_opening"] > 0.01
