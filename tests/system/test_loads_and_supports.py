"""Materials, supports, loads and probes, against statics and the bar in uniform stress."""

from dataclasses import replace

import meshes
import numpy as np
import pytest
from pytest import approx

CUBE = meshes.box((10, 10, 10), (2, 2, 2), distortion=0.2)
HALVES = meshes.join(a=meshes.box(), b=meshes.box(origin=(1, 0, 0)))
STEEL = "materials = ( { young = 210e3; poisson = 0; density = 7.8e-9; } );\n"
ON_BASE = STEEL + 'supports = ( { on = "zmin"; } );\n'


@pytest.mark.parametrize("order", [1, 2])
def test_the_base_carries_the_whole_weight(solve, order):
    run = solve(ON_BASE + f"order = {order}; loads = ( {{ gravity = (0, 0, -9800); }} );", CUBE)
    assert run.report["mass"] == approx(7.8e-6)
    assert run.result["applied"] == approx([0, 0, -0.07644])
    assert run.result["reactions"]["zmin"] == approx([0, 0, 0.07644], abs=1e-6)


def test_gravity_takes_each_density_and_can_be_confined(solve):
    case = """
        materials = ( { on = "a"; young = 1; poisson = 0; density = 2; },
                      { on = "b"; young = 1; poisson = 0; density = 5; } );
        supports = ( { on = "a.xmin"; } );
        loads = ( { gravity = (0, 0, -1); }, { on = "b"; gravity = (0, 3, 0); } );"""
    run = solve(case, HALVES)
    assert run.report["mass"] == approx(7)
    assert run.result["applied"] == approx([0, 15, -7])
    assert run.result["applied_moment"] == approx([-11, 8.5, 22.5])


@pytest.mark.parametrize("flipped", [slice(0), slice(None), slice(None, None, 2)])
def test_pressure_pushes_whatever_the_winding(solve, flipped):
    # Swapping two corners turns an element's faces inside out; faces 1 and 2 trade places.
    turned = np.zeros(len(CUBE.elements), bool)
    turned[flipped] = True
    elements = np.where(turned[:, None], CUBE.elements[:, [0, 2, 1, 3]], CUBE.elements)
    mesh = replace(CUBE, elements=elements, surfaces={})
    mesh = mesh.with_surface("zmin", lambda x, y, z: z == 0)
    mesh = mesh.with_surface("top", lambda x, y, z: z == 10)
    run = solve(ON_BASE + 'loads = ( { on = "top"; pressure = 2.5; } );', mesh)
    assert run.result["applied"] == approx([0, 0, -250], abs=1e-9)
    assert run.vtu["stress"][:, 2] == approx(-2.5, rel=1e-4)


@pytest.mark.parametrize(
    "on, centre",
    [
        ('("zmax", "xmax")', (7.5, 5, 7.5)),
        ("{ z = 10; }", (5, 5, 10)),
        ("{ face_at = (3, 4, 10); }", (5, 5, 10)),
        ("{ box = ((0, 0, 10), (10, 10, 11)); }", (5, 5, 10)),
        ("{ y = 0; z = 10; }", (5, 0, 10)),
        ("{ cylinder = ((0, 0, 10), (10, 0, 10), 0.1); }", (5, 0, 10)),
        ("( { near = (0, 0, 11); }, { sphere = ((10, 10, 10), 0.1); } )", (5, 5, 10)),
    ],
)
def test_a_force_acts_at_the_centre_of_its_area_line_or_points(solve, on, centre):
    run = solve(ON_BASE + f"loads = ( {{ on = {on}; force = (1, 2, 3); }} );", CUBE)
    assert run.result["applied"] == approx([1, 2, 3])
    assert run.result["applied_moment"] == approx(np.cross(centre, (1, 2, 3)), abs=1e-9)


def test_an_inner_face_takes_force_once_and_no_pressure(solve):
    case = """supports = ( { on = "a.xmin"; } );
              loads = ( { on = ("a.xmax", "b.xmin", "b.xmax"); force = (0, 0, 2); },
                        { on = ("a.xmax", "b.xmax"); pressure = 3; } );"""
    run = solve(STEEL + case, HALVES)
    assert run.result["applied"] == approx([-3, 0, 2])
    assert run.result["applied_moment"] == approx([1, -4.5, 1.5])
    assert any("take no pressure" in text for text in run.report["warnings"])


def test_a_prescribed_stretch_between_planes_of_symmetry(solve):
    case = """
        materials = ( { young = 200; poisson = 0.25; } );
        supports = ( { on = "xmin"; fix = "x"; }, { on = { y = 0; }; fix = "y"; },
                     { name = "floor"; on = "zmin"; fix = "Z"; },
                     { on = "xmax"; fix = "x"; move = (0.1, 0, 0); } );
        probes = ( { name = "corner"; at = (10, 10, 10); } );"""
    result = solve(case, CUBE).result
    assert result["probes"]["corner"]["displacement"] == approx([0.1, -0.025, -0.025], rel=1e-5)
    assert list(result["reactions"]) == ["xmin", "support_2", "floor", "xmax"]
    assert result["reactions"]["xmax"] == approx([200, 0, 0], abs=2e-3)


def test_a_direction_held_twice_counts_for_the_first(solve):
    case = """supports = ( { on = "zmin"; fix = "z"; }, { on = "zmin"; } );
              loads = ( { on = "zmax"; force = (3, 0, 4); } );"""
    reactions = solve(STEEL + case, CUBE).result["reactions"]
    assert reactions["zmin"] == approx([0, 0, -4], abs=1e-4)
    assert reactions["zmin_2"] == approx([-3, 0, 0], abs=1e-4)


def test_without_a_load_nothing_moves(solve):
    result = solve(ON_BASE, CUBE).result
    assert result["max_displacement"] == result["max_von_mises"] == result["strain_energy"] == 0


def test_every_node_may_be_moved(solve):
    result = solve(STEEL + 'supports = ( { on = "body"; move = (3, 0, 4); } );', CUBE).result
    assert result["max_displacement"] == approx(5)
    assert result["reactions"]["body"] == approx([0, 0, 0], abs=1e-6)


RIGID = 'couplings = { name = "hub"; on = "zmax"; kind = "rigid"; };'


@pytest.mark.parametrize(
    "case",
    [
        'supports = { on = "zmax"; }; loads = { on = "zmax"; force = (0, 7, 0); };',
        """supports = ( { on = "zmin"; }, { on = "zmax"; kind = "sliding"; } );
           loads = ( { on = "xmax"; pressure = 1; }, { on = "zmax"; pressure = 1; } );""",
        RIGID + 'supports = { on = "hub"; }; loads = { on = "zmax"; pressure = 1; };',
        RIGID
        + """supports = ( { on = "zmin"; }, { on = "hub"; fix_rotation = "z"; } );
             loads = { on = "hub"; moment = (0, 0, 1); };""",
    ],
)
def test_a_load_on_held_nodes_alone_is_refused(fesolve, case):
    assert (
        "lies wholly on nodes that are fixed" in fesolve.solve(STEEL + case, CUBE, status=2).stderr
    )


def test_a_load_along_a_roller_acts(solve):
    case = """supports = ( { on = "zmin"; }, { on = "zmax"; fix = "z"; } );
              loads = { on = "zmax"; force = (0, 7, 3); };"""
    result = solve(STEEL + case, CUBE).result
    assert result["reactions"]["zmin"][1] == approx(-7)


@pytest.mark.parametrize("asked", ["loads = { gravity = (0, 0, -1); };", 'analysis = "modal";'])
def test_a_model_that_cannot_move_is_refused(fesolve, asked):
    case = """materials = { young = 1; poisson = 0; density = 1; }; supports = { on = "body"; };"""
    assert "fix every node" in fesolve.solve(case + asked, CUBE, status=2).stderr


def test_a_probe_just_outside_snaps_and_says_how_far(solve):
    case = """loads = ( { on = "zmax"; pressure = 21; } );
              probes = ( { name = "in"; at = (1, 2, 3); },
                         { name = "out"; at = (4, 3, 10.05); } );"""
    run = solve(ON_BASE + case, CUBE)
    assert run.result["probes"]["in"]["displacement"][2] == approx(-3e-4, rel=1e-5)
    assert run.result["probes"]["out"]["displacement"][2] == approx(-1e-3, rel=1e-5)
    (warning,) = [text for text in run.report["warnings"] if "probe" in text]
    assert '"out" is 0.05 outside' in warning


def material(keys, on=""):
    return f'{{ name = "m{on}"; {keys} ' + (f'on = "{on}"; }}' if on else "}")


SOUND = "young = 1; poisson = 0;"


@pytest.mark.parametrize(
    "materials, rest, words",
    [
        ([material("young = 1; poisson = 0.5;")], "", ['"m"', "poisson = 0.5"]),
        ([material("young = 1; poisson = -1;")], "", ['"m"', "poisson = -1"]),
        ([material("young = -1; poisson = 0;")], "", ['"m"', "young = -1"]),
        ([material(SOUND + "density = -1;")], "", ['"m"', "density = -1"]),
        ([material(SOUND, "a")], "", ["no material", "48 elements"]),
        ([material(SOUND), material(SOUND, "b")], "", ["two materials", '"m"', '"mb"']),
        (
            [material(SOUND + "density = 1;", "a"), material(SOUND, "b")],
            "loads = ( { gravity = (0, 0, -1); } );",
            ['"mb"', "no density"],
        ),
        (
            [material(SOUND)],
            'supports = ( { on = "a.xmin"; }, { on = "a.ymin"; move = (0, 0, 1); } );',
            ['"a.xmin"', '"a.ymin"', "different amounts"],
        ),
        ([material(SOUND)], 'loads = ( { on = "a.xmax"; pressure = 1; } );', ["inside the part"]),
        ([material(SOUND)], "loads = ( { on = { y = 0; z = 0; }; pressure = 1; } );", ["lines"]),
        ([material(SOUND)], 'probes = ( { name = "p"; at = (3, 0, 0); } );', ['"p"', "1 outside"]),
    ],
)
def test_a_wrong_entry_is_named(fesolve, materials, rest, words):
    case = f"materials = ( {', '.join(materials)} ); {rest}"
    message = fesolve.solve(case, HALVES, status=2).stderr
    assert message.startswith("case.cfg:1: ")
    for word in words:
        assert word in message


@pytest.mark.parametrize(
    "place, warned",
    [
        ("near = (11, 10, 10);", False),
        ("near = (500, 10, 10);", True),
        ("near = (500, 10, 10); within = 491;", False),
    ],
)
def test_near_questions_a_point_far_from_the_part(fesolve, place, warned):
    run = fesolve.solve(ON_BASE + f"loads = {{ on = {{ {place} }}; force = (0, 0, 1); }};", CUBE)
    assert run.result["applied_moment"] == approx([10, -10, 0])
    assert ("(10, 10, 10), which is 490 away" in run.stderr) == warned
    assert len(run.report["warnings"]) == warned


@pytest.mark.parametrize("other, warned", [("{ near = (0, 0, 10); }", True), ('"xmax"', False)])
def test_a_place_that_gets_no_share_of_a_force_is_named(fesolve, other, warned):
    run = fesolve.solve(
        ON_BASE + f'loads = {{ on = ("xmax", {other}); force = (0, 0, 1); }};', CUBE
    )
    assert run.result["applied_moment"] == approx([5, -10, 0])
    assert ("item 2 of its `on` has only points" in str(run.report["doubts"])) == warned
