"""Contacts that a coarse mesh, a second entry or a support could silently falsify."""

import numpy as np
import pytest
from cad_parts import cad_cache, write_parts  # noqa: F401
from nonlinear_models import in_sequence
from pytest import approx
from test_contact_features import MIRRORS, STEEL, case, fitted_shaft, stack

HEAD = 'units = "mm-t-s"; materials = { young = 210e3; poisson = 0.3; };'
QUARTER = 'supports = ( { on = ({ x = 0; }, { y = 0; }); kind = "symmetry"; },'


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    return write_parts(
        tmp_path_factory.mktemp("parts"),
        {
            "ball.step": "Box(1) = {0, 0, -4, 4, 4, 4};"
            "Sphere(2) = {0, 0, 4, 4, -Pi / 2, 0, Pi / 2};",
            "sleeve.step": "Cylinder(1) = {0, 0, 0, 0, 0, 4, 20.2, Pi / 2};"
            "Cylinder(2) = {0, 0, 0, 0, 0, 4, 20.3, Pi / 2}; Cylinder(3) = {0, 0, 0, 0, 0, 4, 20};"
            "BooleanDifference{ Volume{2}; Delete; }{ Volume{3}; Delete; }",
        },
    )


def doubts(run):
    return [doubt["kind"] for doubt in run.report["doubts"]]


BALL = f"""{HEAD} contacts = {{ name = "seat"; }}; {QUARTER}
    {{ on = {{ z = -4; }}; }}, {{ on = {{ z = 4; }}; fix = "z"; move = (0, 0, -0.002); }} );"""


@pytest.mark.cpu_suffices
def test_a_ball_that_sinks_into_coarse_elements_cannot_pass(solve, parts):
    text = BALL + "mesh_size = 2; limits = { max_von_mises = 200; };"
    assert "coarse_contact" in doubts(solve(text, parts / "ball.step", linear=False, status=4))


@pytest.mark.long
@pytest.mark.cpu_suffices
def test_refinement_finds_a_contact_that_shows_no_stress_at_first(solve, parts):
    """Hertz: F = 4 / 3 E sqrt(R d^3), with E = 210e3 / (2 (1 - 0.3^2)). The quarter bears F / 4."""
    run = solve(BALL + "accuracy = 0.1;", parts / "ball.step", linear=False)
    force = 4 / 3 * 210e3 / 1.82 * np.sqrt(4 * 0.002**3)
    assert abs(run.result["joints"]["seat"]["force"][2]) == approx(force / 4, rel=0.1)
    assert not doubts(run)


@pytest.mark.cpu_suffices
def test_an_overlap_may_be_deeper_than_half_of_a_thin_sleeve(solve, parts):
    """The shaft is nearly rigid beside it, so the hoop strain is the overlap over the radius."""
    text = f"""{HEAD} mesh_size = 4; contacts = {{ }}; large_displacement = false;
        {QUARTER} {{ on = {{ z = 0; }}; fix = "z"; }} );"""
    result = solve(text, parts / "sleeve.step").result
    assert result["max_von_mises"] == approx(210e3 * 0.2 / 20, rel=0.03)


@pytest.mark.parametrize("is_general_first", [True, False])
def test_the_narrower_of_two_contacts_holds(solve, is_general_first):
    contacts = [{"friction": 0.1}, {"between": ("lower.zmax", "upper.zmin"), "friction": 0.4}]
    text = case(
        contacts=contacts[:: 1 if is_general_first else -1],
        large_displacement=False,
        supports=[{"on": "lower"}, {"name": "ram", "on": "upper.zmax", "move": (0.1, 0, -1e-3)}],
    )
    force = solve(text, stack(0.2)).result["reactions"]["ram"]
    assert force[0] == approx(-0.4 * force[2], rel=1e-3)


def test_an_overlap_between_two_supports_is_doubted(solve):
    contact = {"between": ("lower", "upper"), "interference": 1e-3}
    clamps = [{"on": {"x": 0}}]
    assert doubts(solve(case(contacts=[contact], supports=clamps), stack())) == ["held_overlap"]


def test_a_block_that_nothing_presses_is_not_gripped_in_its_modes(solve):
    text = case(0.3, analysis="modal", modes=4, supports=[{"on": "lower.zmin"}])
    frequencies = [mode["frequency"] for mode in solve(text, stack()).result["modes"]]
    assert frequencies[:3] == approx([0, 0, 0], abs=1e-3 * frequencies[3])


@pytest.mark.cpu_suffices
def test_the_pressure_of_a_smooth_fit_does_not_hold_the_hubs_weight(solve):
    text = case(
        contacts=[{"between": ("shaft", "hub"), "interference": 0.02}],
        supports=[{"on": "shaft.end"}],
        loads=[{"gravity": (0, 0, -9810)}],
    )
    assert '"hub" slides away' in solve(text, fitted_shaft("hex20"), status=3).stderr


@pytest.mark.cpu_suffices
def test_a_fit_slips_at_its_frictional_torque(solve):
    """Lame's pressure is 75, as for the shaft that turns in its fit."""
    torque = 0.1 * 75 * 2 * np.pi * 20 * 4 * 20
    text = case(
        contacts=[{"between": ("shaft", "hub"), "friction": 0.1, "interference": 0.02}],
        large_displacement=False,
        supports=[{"on": "hub.rim", "kind": "cylindrical", "fix": ("tangential", "axial")}],
        loads=[{"on": "shaft.end", "moment": (0, 0, 2 * torque)}],
    )
    run = solve(text, fitted_shaft("hex20"), status=3)
    assert '"shaft" slides away' in run.stderr
    assert run.result["load_factor"] == approx(0.5, rel=0.02)


def test_a_body_falls_many_times_its_own_size(solve):
    stages = [{"loads": [{"on": "upper.zmax", "pressure": 100}]}]
    text = case(supports=[*MIRRORS, {"on": "lower.zmin"}], load_cases=in_sequence(stages))
    result = solve(text, stack(gap=30)).result
    assert result["max_displacement"] == approx(30 + 2 * 100 / STEEL["young"], abs=1e-5)


def test_a_stiff_punch_is_closed_all_over(solve):
    """Its pressure swings from node to node beside the rim."""
    text = case(
        materials=[STEEL | {"on": "lower"}, STEEL | {"on": "upper", "young": 2e8}],
        supports=[*MIRRORS, {"on": "lower.zmin"}],
        loads=[{"on": "upper.zmax", "pressure": 100}],
    )
    result = solve(text, stack(upper=(0.9, 0.9), layers=2)).result
    assert result["joints"]["seat"]["closed_area"] == approx(0.81, rel=0.02)
