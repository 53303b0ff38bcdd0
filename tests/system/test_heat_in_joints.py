"""Heat through contact and ties, against resistances in series."""

import numpy as np
import pytest
from nonlinear_models import ORDERS, case_text, element_box, unmerged
from pytest import approx

YOUNG, EXPANSION, AREA = 1e5, 1e-5, 6
ELASTIC = {"young": YOUNG, "poisson": 0, "expansion": EXPANSION}
JOINT = {"name": "joint", "between": ("a", "b")}


def bars(element="tet10", gap=0, width=3):
    """Along x, each of length 4."""
    return unmerged(
        a=element_box(element, (4, width, 2), (3, width, 2), distortion=0.2),
        b=element_box(element, (4, 3, 2), (3, 4, 3), origin=(4 + gap, 0, 0), distortion=0.2),
    )


def conductors(a, b, **more):
    return [{"on": "a", "conductivity": a, **more}, {"on": "b", "conductivity": b, **more}]


def ends_at(a, b):
    return [
        {"name": "hot", "on": "a.xmin", "temperature": a},
        {"name": "cold", "on": "b.xmax", "temperature": b},
    ]


@pytest.mark.cpu_suffices
@pytest.mark.parametrize(
    "kind, conductance, element",
    [
        ("ties", 3, "tet10"),
        ("ties", 3, "hex20"),
        ("ties", 1e9, "tet4"),
        ("contacts", 3, "hex8"),
        ("contacts", 3e3, "hex20"),
        ("contacts", None, "tet10"),
    ],
)
def test_resistances_add_up(solve, kind, conductance, element):
    case = case_text(
        analysis="heat",
        order=ORDERS[element],
        materials=conductors(50, 8),
        thermal=ends_at(400, 300),
        **{kind: [JOINT | ({"conductance": conductance} if conductance else {})]},
    )
    run = solve(case, bars(element))
    flux = 100 / (4 / 50 + 1 / (conductance or np.inf) + 4 / 8)
    flows = run.result["heat_flows"]
    assert (flows["hot"], flows["cold"]) == approx((AREA * flux, -AREA * flux), rel=1e-4)
    assert np.abs(run.vtu["heat_flux"] - (flux, 0, 0)).max() < 1e-3 * flux


def test_heat_leaves_a_body_through_contact_alone_unless_that_is_open(fesolve):
    thermal = [{"on": "a", "source": 2}, {"on": "b.xmax", "temperature": 20}]
    case = case_text(
        analysis="heat",
        materials=conductors(50, 8),
        contacts=[JOINT | {"conductance": 4}],
        thermal=thermal,
    )
    hottest = 20 + 8 * (4 / 8 + 1 / 4 + 2 / 50)
    assert fesolve.solve(case, bars()).result["max_temperature"] == approx(hottest, rel=1e-5)
    assert "nor does open contact" in fesolve.solve(case, bars(gap=0.01), status=3).stderr


def test_a_film_leaves_out_closed_faces(fesolve):
    """The bars conduct so well that they have one temperature."""
    thermal = [{"on": "a", "source": 1}, {"on": ("a", "b"), "film": 0.1, "ambient": 0}]
    case = case_text(
        analysis="heat", materials=conductors(1e6, 1e6), contacts=[JOINT], thermal=thermal
    )
    exposed = 2 * (4 * 5 + 4 * 2 + 5 * 2) + 2 * (4 * 3 + 4 * 2 + 3 * 2) - 2 * AREA
    result = fesolve.solve(case, bars(width=5)).result
    assert result["max_temperature"] == approx(4 * 5 * 2 / (0.1 * exposed), rel=2e-3)


def test_a_joint_between_fixed_temperatures_needs_a_conductance(fesolve):
    thermal = [{"name": "hot", "on": "a", "temperature": 50}, {"on": "b.xmin", "temperature": 20}]
    keys = {"analysis": "heat", "materials": conductors(1, 1), "thermal": thermal}
    refused = fesolve.solve(case_text(contacts=[JOINT], **keys), bars(), status=2)
    assert 'joint "joint" are held at different temperatures' in refused.stderr
    run = fesolve.solve(case_text(contacts=[JOINT | {"conductance": 1e4}], **keys), bars())
    assert run.result["heat_flows"]["hot"] == approx(1e4 * AREA * 30)


def clamped_bars(thermal, **keys):
    """With equal conductivities, the joint has half of the resistance."""
    return case_text(
        materials=conductors(8, 8, **ELASTIC),
        contacts=[JOINT | {"conductance": 1}],
        supports=[{"on": on, "fix": "x"} for on in ("a.xmin", "b.xmax")]
        + [{"on": {axis: 0}, "fix": axis} for axis in "yz"],
        thermal=thermal,
        reference_temperature=0,
        **keys or {"loads": [{"temperature": "thermal"}]},
    )


def test_heat_crosses_a_gap_that_it_has_closed(solve):
    gap = 1e-3
    result = solve(clamped_bars(ends_at(100, 0)), bars(gap=gap)).result
    assert result["heat_flows"]["hot"] == approx(AREA * 100 / 2, rel=1e-4)
    pressure = YOUNG * (EXPANSION * 50 - gap / 8)
    assert result["joints"]["joint"]["force"][0] == approx(-AREA * pressure, rel=1e-3)


def test_heat_stops_at_a_joint_that_it_has_opened(fesolve):
    run = fesolve.solve(clamped_bars(ends_at(0, -100)), bars(gap=-1e-3))
    assert run.result["heat_flows"]["hot"] == approx(0, abs=1e-3)
    assert run.result["max_displacement"] == approx(EXPANSION * 100 * np.sqrt(16 + 9 + 4), rel=1e-4)
    assert not run.report["doubts"]


def test_a_body_beyond_a_gap_gets_its_heat_once_that_closes(fesolve):
    thermal = [{"on": "a.xmin", "temperature": 100}]
    result = fesolve.solve(clamped_bars(thermal), bars(gap=1e-3)).result
    assert result["min_temperature"] == approx(100)


def doubts_of(run):
    return [doubt["kind"] for doubt in run.report["doubts"]]


def test_a_bar_that_shrinks_once_it_touches_has_no_steady_state(fesolve):
    """It grows by 4e-3 while the gap is open, and by 3.5e-3 against a wall that does not expand."""
    case = clamped_bars(ends_at(100, 0), loads=[{"on": "a", "temperature": "thermal"}])
    assert "heated_contact" in doubts_of(fesolve.solve(case, bars("hex8", gap=3.75e-3)))


def test_a_combination_that_closes_another_joint_is_doubted(fesolve):
    cases = [
        {"name": "warm", "loads": [{"temperature": "thermal"}]},
        {"name": "push", "supports": [{"on": "a.xmin", "fix": "x", "move": (4e-3, 0, 0)}]},
    ]
    combinations = [{"name": "both", "factors": {"warm": 1, "push": 1}}]
    case = clamped_bars(ends_at(100, 0), load_cases=cases, combinations=combinations)
    assert doubts_of(fesolve.solve(case, bars("hex8", gap=5e-3))).count("heated_contact") == 1
