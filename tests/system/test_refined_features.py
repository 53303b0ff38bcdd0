"""Places, ties and bolts mean the same on a coarse first mesh and on those refined from it."""

from math import pi

import pytest
from cad_parts import CUT, STEEL, cad_cache, check, write_parts  # noqa: F401
from pytest import approx

UNITS = 'units = "mm-t-s";'
CLAMP = "supports = { on = { x = 0; }; };"
TIED = 'bonded = false; ties = { on = ("solid 1", "solid 2"); };'


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    return write_parts(
        tmp_path_factory.mktemp("refined"),
        {
            "bar.step": "Box(1) = {0, 0, 0, 100, 10, 10};",
            "rod.step": "Cylinder(1) = {0, 0, 0, 100, 0, 0, 10};",
            "holed.step": "Box(1) = {0, 0, 0, 100, 60, 10};"
            f"Cylinder(9) = {{75, 30, -1, 0, 0, 12, 8}}; {CUT}",
            "halves.step": "Box(1) = {0, 0, 0, 50, 10, 10}; Box(2) = {50, 0, 0, 50, 10, 10};",
            "post.step": "Box(1) = {0, 0, 0, 100, 60, 10}; Box(2) = {31, 17, 10.005, 8, 6, 30};",
            "stud.step": "Box(1) = {0, 0, 0, 30, 30, 30}; Cylinder(9) = {15, 15, 0, 0, 0, 30, 4};"
            f"{CUT} Cylinder(2) = {{15, 15, 18, 0, 0, 30, 4}};",
        },
    )


def pressed(fesolve, part, place):
    case = f"{UNITS} {STEEL} {CLAMP} loads = {{ on = {{ {place} }}; pressure = 1; }};"
    return check(fesolve, case, part)


@pytest.mark.parametrize(
    "part, place, area, within",
    [
        ("bar", "box = ((21, 3, 9.9), (22.3, 4, 10.1));", 1.3, 1e-9),
        ("bar", "sphere = ((30, 5, 10), 0.5);", pi / 4, 0.007),
        ("bar", "box = ((80, -1, -1), (101, 11, 11));", 900, 1e-9),
        ("bar", "z = 10; box = ((99, -1, -1), (101, 11, 11));", 10, 1e-9),
        ("holed", "box = ((60, 20, 9.9), (75, 40, 10.1));", 300 - 32 * pi, 1e-3),
        ("rod", "box = ((43, -11, 5), (61, 11, 11));", 120 * pi, 2e-4),
    ],
)
def test_a_shape_selects_the_area_inside_it(fesolve, parts, part, place, area, within):
    found = pressed(fesolve, parts / f"{part}.step", place)
    assert found["selections"][-1]["area"] == approx(area, rel=within)


def test_a_shape_around_a_whole_face_cuts_nothing(fesolve, parts):
    plain, boxed = (
        pressed(fesolve, parts / "bar.step", place)
        for place in ("x = 100;", "box = ((99, -1, -1), (101, 11, 11));")
    )
    assert boxed["elements"] == plain["elements"]
    assert boxed["selections"][-1]["area"] == approx(100)


def test_a_place_beyond_the_budget_is_refused(fesolve, parts):
    load = "loads = { on = { sphere = ((30, 5, 10), 0.5); }; pressure = 1; };"
    case = f"{UNITS} {STEEL} {CLAMP} {load} max_dofs = 1000;"
    assert "outline of this place" in fesolve.solve(case, parts / "bar.step", status=2).stderr


def test_materials_meet_at_the_side_of_their_boxes(fesolve, parts):
    case = f"""{UNITS} {CLAMP} loads = {{ on = {{ x = 100; }}; traction = (100, 0, 0); }};
        materials = (
          {{ on = {{ box = ((-1, -1, -1), (37, 11, 11)); }}; young = 2e5; poisson = 0; }},
          {{ on = {{ box = ((37, -1, -1), (101, 11, 11)); }}; young = 1e5; poisson = 0; }} );"""
    result = fesolve.solve(case, parts / "bar.step").result
    assert result["max_displacement"] == approx(100 * (37 / 2e5 + 63 / 1e5), rel=1e-5)
    assert result["max_von_mises"] == approx(100, rel=1e-4)


def test_lines_and_points_lie_where_they_are_asked_for(fesolve, parts):
    """The lever rule, for a beam on two lines."""
    case = f"""{UNITS} {STEEL} accuracy = 0.1;
        supports = ( {{ on = {{ x = 13; z = 0; }}; }},
                     {{ name = "roller"; on = {{ x = 87; z = 0; }}; fix = "z"; }} );
        loads = {{ on = {{ near = (31.7, 3.3, 10); }}; force = (0, 0, -100); }};"""
    reactions = fesolve.solve(case, parts / "bar.step").result["reactions"]
    assert reactions["roller"][2] == approx(100 * 18.7 / 74, rel=1e-4)


def test_a_tie_between_faces_with_the_same_nodes(fesolve, parts):
    load = "loads = { on = { x = 100; }; traction = (100, 0, 0); };"
    result = fesolve.solve(f"{UNITS} {STEEL} {CLAMP} {TIED} {load}", parts / "halves.step").result
    assert result["max_displacement"] == approx(100 * 100 / 200e3, rel=1e-5)


def test_refinement_keeps_a_tie_over_a_gap_and_the_face_at_a_point(fesolve, parts):
    case = f"""{UNITS} {STEEL} {TIED} accuracy = 0.005; max_dofs = 90000;
        supports = {{ on = {{ z = 0; }}; }};
        loads = {{ on = {{ face_at = (35, 17, 30); }}; pressure = 1; }};"""
    run = fesolve.solve(case, parts / "post.step")
    (joint,) = run.result["joints"].values()
    assert len(run.report["refinements"]) > 1
    assert joint["area"] == approx(8 * 6, rel=1e-6)
    assert joint["force"][1] == approx(8 * 30, rel=1e-4)


def test_a_bolt_may_be_cut_just_above_its_thread(fesolve, parts):
    case = f"""{UNITS} {STEEL} {TIED} max_dofs = 1000;
        supports = ( {{ on = {{ z = 0; }}; }}, {{ on = {{ z = 48; }}; }} );
        bolts = {{ name = "stud"; on = "solid 2"; at = (15, 15, 30.6); axis = (0, 0, 1); }};
        loads = {{ bolt = "stud"; pretension = 1e4; }}; probes = {{ at = (15, 15, 44); }};"""
    probe = fesolve.solve(case, parts / "stud.step").result["probes"]["probe_1"]
    assert probe["stress"][2] == approx(1e4 / (16 * pi), rel=0.01)
