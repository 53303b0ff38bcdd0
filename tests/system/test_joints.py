"""The list of joints, the forces through them against statics, and the doubts about them."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from meshes import Mesh, box, join
from program import triple

MATERIAL = "materials = { young = 1000; poisson = 0.3; density = 2; }; solver_tolerance = 1e-9;\n"
FLOOR = "supports = { on = { z = 0; }; };"
TIE_ALL = 'ties = { on = ("a", "b", "c"); };'


def check(fesolve, case, mesh):
    """The report of `check`."""
    run = fesolve.run("check", fesolve.write(case, mesh), "--json")
    return json.loads(run.stdout)


def kinds(report):
    """Of the doubts about joints."""
    own = ("unjoined", "interference", "open_joint", "slipping_joint", "bonded_pin")
    return [doubt["kind"] for doubt in report["doubts"] if doubt["kind"] in own]


def beam(tied):
    """Along x: a from 0 to 2 and b on to 3, of unit section."""
    outer = box(cells=(2, 3, 3) if tied else (2, 2, 2), origin=(2, 0, 0), distortion=0.1 * tied)
    return join(merge=not tied, a=box((2, 1, 1), (3, 2, 2)), b=outer)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("tied", [False, True])
def test_a_joint_carries_all_loads_beyond_it(solve, order, tied):
    case = f"""{MATERIAL} order = {order}; supports = {{ on = {{ x = 0; }}; }};
        {'ties = { between = ("a", "b"); };' * tied}
        load_cases = ( {{ name = "weight"; loads = {{ gravity = (0, 0, -3); }}; }},
            {{ name = "snow"; loads = {{ on = {{ z = 1; }}; pressure = "2 * x"; }}; }},
            {{ name = "wind"; loads = {{ on = {{ y = 0; }}; force = (0, 6, 0); }}; }},
            {{ name = "rub";
               loads = {{ on = {{ z = 1; }}; force = (3, 0, 0); at = (0, 0.5, 1); }}; }},
            {{ name = "spin"; loads = {{ spin = 1; axis = (0, 0, 1); at = (0, 0.5, 0); }}; }} );
        combinations = {{ name = "all"; factors = {{ weight = 2; snow = -1; wind = 1; }}; }};"""
    run = solve(case, beam(tied), "--format", "csv")
    statics = {
        "weight": np.array([0, 0, -6, 0, 3, 0]),
        "snow": np.array([0, 0, -5, 0, 8 / 3, 0]),
        "wind": np.array([0, 2, 0, 0, 0, 1]),
        "rub": np.array([1, 0, 0, 0, 0.5, 0]),
        "spin": np.array([5, 0, 0, 0, 0, 0]),
    }
    statics["all"] = 2 * statics["weight"] - statics["snow"] + statics["wind"]
    for result in run.report["results"]:
        assert list(result["joints"]) == ["a/b"]
        joint = result["joints"]["a/b"]
        assert joint["force"] + joint["moment"] == approx(statics[result["name"]], abs=1e-6)
        assert joint["kind"] == ("tie" if tied else "bonded") and joint["bodies"] == ["a", "b"]
        assert [joint["area"], joint["gap"], *joint["centroid"]] == approx([1, 0, 2, 0.5, 0.5])
    with run.path(".csv").open(encoding="utf-8-sig") as file:
        row = [row for row in csv.DictReader(file) if row["kind"] == "joint"][-1]
    assert (row["result"], row["name"], float(row["fz"])) == ("all", "a/b", approx(-7))
    assert kinds(run.report) == []


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("tied", [False, True])
def test_three_bodies_at_one_edge_share_a_uniform_stress(solve, order, tied):
    stress = np.array([[1.0, 4, 6], [4, 2, 5], [6, 5, 3]])
    mesh = join(
        merge=not tied,
        a=box((2, 1, 1), (5, 3, 1) if tied else (4, 2, 1)),
        b=box(origin=(0, 0, 1)),
        c=box(origin=(1, 0, 1)),
    )
    loads = ", ".join(
        f"{{ on = {{ {'xyz'[axis]} = {place}; }}; traction = {triple(sign * stress[axis])}; }}"
        for axis, end in enumerate((2, 1, 2))
        for place, sign in ((0, -1), (end, 1))
    )
    case = f"""{MATERIAL} order = {order}; {TIE_ALL * tied} loads = ( {loads} );
        supports = ( {{ on = {{ near = (0, 0, 0); }}; }},
            {{ on = {{ near = (2, 0, 0); }}; fix = "yz"; }},
            {{ on = {{ near = (0, 1, 0); }}; fix = "z"; }} );"""
    joints = solve(case, mesh).result["joints"]
    assert sorted(joints) == ["a/b", "a/c", "b/c"]
    for name, axis in (("a/b", 2), ("a/c", 2), ("b/c", 0)):
        assert joints[name]["force"] == approx(stress[axis], abs=0.3 if tied else 1e-5)
    on_b = np.subtract(joints["b/c"]["force"], joints["a/b"]["force"])
    assert on_b == approx(stress[0] - stress[2], abs=1e-5)


def test_a_support_beside_a_joint_acts_on_its_own_body(solve):
    case = f"""{MATERIAL} supports = ( {{ on = "a.zmin"; }}, {{ on = {{ y = 0; }}; fix = "y"; }} );
        loads = {{ on = "b.xmax"; force = (1, 0, -2); }};"""
    joint = solve(case, beam(False)).result["joints"]["a/b"]
    assert (joint["force"][0], joint["force"][2], joint["moment"][1]) == approx((1, -2, 2))


def test_layers_that_stretch_alike_pass_nothing(solve):
    """Both ends are held across the joint, and the stiffer layer takes more of the reaction."""
    case = """solver_tolerance = 1e-9; supports = ( { on = { x = 0; }; },
            { on = { x = 1; }; move = (0.01, 0, 0); } );
        materials = ( { name = "soft"; on = { box = ((0, 0, 0), (1, 1, 0.5)); }; young = 100;
                        poisson = 0; },
                      { name = "hard"; on = { box = ((0, 0, 0.5), (1, 1, 1)); }; young = 900;
                        poisson = 0; } );"""
    joints = solve(case, box()).result["joints"]
    assert list(joints) == ["soft/hard"]
    assert joints["soft/hard"]["force"] + joints["soft/hard"]["moment"] == approx([0] * 6, abs=1e-6)


def test_a_hinge_is_a_joint_without_area(solve):
    case = f"""{MATERIAL} loads = {{ on = "b.zmax"; force = (0, 0, -100); }};
        supports = ( {{ on = "a.zmin"; }}, {{ on = {{ x = 2; z = 1; }}; fix = "z"; }} );"""
    joint = solve(case, join(a=box(), b=box(origin=(1, 0, 1)))).result["joints"]["a/b"]
    assert joint["area"] == 0 and joint["force"] == approx((0, 0, -50), abs=1e-5)


def test_bodies_go_by_the_groups_that_fill_them(fesolve):
    whole = box((3, 1, 1), (3, 1, 1)).with_volume("spot", lambda x, y, z: x + y < 0.9)
    assert check(fesolve, MATERIAL + FLOOR, whole)["joints"] == {}
    whole = whole.with_volume("steel", lambda x, y, z: x < 2)
    for i, name in enumerate(("foot", "web", "cap")):
        whole = whole.with_volume(name, lambda x, y, z: np.floor(x) == i)
    assert list(check(fesolve, MATERIAL + FLOOR, whole)["joints"]) == ["foot/web", "web/cap"]

    row = join(merge=False, **{name: box(origin=(i, 0, 0)) for i, name in enumerate("abc")})
    row = replace(row, volumes={}, surfaces={}).with_volume(
        "end", lambda x, y, z: abs(x - 1.5) > 0.5
    )
    names = list(check(fesolve, MATERIAL + FLOOR, row)["joints"])
    assert names == ["end (1)/body 2", "body 2/end (2)"]


def test_every_pair_of_many_bodies_is_found(fesolve):
    cells = np.indices((6, 5, 1)).reshape(3, -1).T
    blocks = {f"c{i}": box(cells=(1, 1, 1), origin=at) for i, at in enumerate(cells)}
    report = check(fesolve, MATERIAL + FLOOR, join(merge=False, **blocks))
    assert [joint["area"] for joint in report["joints"].values()] == approx([1] * (25 + 24))
    assert set(kinds(report)) == {"unjoined"}


def carved(size, cells, **tests):
    """The elements of a box that pass a test, each group without those before it."""
    mesh = box(size, cells)
    groups = np.select([test(*mesh.centres().T) for test in tests.values()], range(len(tests)), -1)
    kept = groups[groups >= 0]
    volumes = {name: np.flatnonzero(kept == i) for i, name in enumerate(tests)}
    return Mesh(mesh.points, mesh.elements[groups >= 0], volumes)


def portal(gap, fineness=1):
    """A frame on a sill, whose right leg ends short of it."""
    cells = np.array((5, 1, 4)) * fineness
    frame = carved((5, 1, 4), cells, body=lambda x, y, z: (abs(x - 2.5) > 1.5) | (z > 3))
    frame = frame.mapped(lambda x, y, z: (x, y, z + 1 + gap * ((z == 0) & (x > 3))))
    return join(sill=box((5, 1, 1), np.array((5, 1, 1)) * fineness), frame=frame)


@pytest.mark.parametrize("fineness", [1, 4])
def test_a_missing_weld_is_doubted_and_its_remedy_closes_it(fesolve, fineness):
    case = f"""{MATERIAL} {FLOOR} order = 1; loads = {{ on = {{ z = 5; }}; force = (0, 0, 1e-3); }};
        limits = {{ max_displacement = 1; }};"""
    report = fesolve.solve(case, portal(0.02, fineness), status=4).report
    doubt = report["doubts"][0]
    assert kinds(report) == ["unjoined"] and doubt["position"] == approx((4.5, 0.5, 1.01), abs=0.5)
    loose = report["joints"]["sill/frame (unjoined)"]
    assert (loose["kind"], loose["area"], loose["gap"]) == ("none", approx(1), approx(0.02))
    within = doubt["remedy"].split("within = ")[1].split()[0]
    leg = '{ group = "frame"; z = 1.02; }'
    case += f'ties = {{ name = "weld"; between = ("sill", {leg}); within = {within}; }};'
    report = check(fesolve, case, portal(0.02, fineness))
    assert list(report["joints"]) == ["sill/frame", "weld"] and report["doubts"] == []


@pytest.mark.parametrize("shift, gap", [(1, 0), (0.99, -0.01), (0.5, -0.5)])
def test_bodies_that_touch_or_overlap_are_doubted(fesolve, shift, gap):
    mesh = join(merge=False, a=box(), b=box(cells=(3, 3, 3), origin=(shift, 0, 0)))
    report = check(fesolve, MATERIAL + FLOOR, mesh)
    assert kinds(report) == ["unjoined"] and report["joints"]["a/b"]["gap"] == approx(gap)


@pytest.mark.parametrize("gap", [0.03, 0.2])
@pytest.mark.parametrize("travel", [-1.2, 0.8, 1.2])
def test_a_gap_that_the_loads_close_is_doubted(fesolve, gap, travel):
    mesh = join(merge=False, a=box(), b=box(cells=(3, 3, 1), origin=(0, 0, 1 + gap)))
    case = f"""{MATERIAL} supports = ( {{ on = "a.zmin"; }},
                                       {{ on = "b.zmax"; move = (0, 0, {-travel * gap}); }} );"""
    assert ("unjoined" in kinds(fesolve.solve(case, mesh).report)) == (travel > 1)


def test_a_thin_shim_screens_its_neighbours(fesolve):
    shim = box((1, 1, 0.01), (3, 3, 1), origin=(0, 0, 1))
    mesh = join(merge=False, a=box(), b=shim, c=box(origin=(0, 0, 1.01)))
    assert list(check(fesolve, MATERIAL + FLOOR + TIE_ALL, mesh)["joints"]) == ["a/b", "b/c"]


def ring(inner, outer, segments, order=2):
    """A whole ring of unit length about z."""
    strip = box((outer - inner, 2 * np.pi, 1), (1, segments, 1), order, origin=(inner, 0, 0))
    return join(ring=strip.mapped(lambda r, t, z: (r * np.cos(t), r * np.sin(t), z)))


def pin_in_bore(fit, order=2, matching=False):
    pin, bore = ring(0.5, 1 + fit, 16 if matching else 19, order), ring(1, 2, 16, order)
    return join(merge=matching, a=bore, b=pin)


HELD_BORE = 'supports = { on = "a.ring.xmax"; };'
BORE_TIE = 'ties = { between = ("a", "b"); };'


@pytest.mark.parametrize(
    "fit, order, within, doubted",
    [
        (0, 1, "", False),
        (0, 2, "", False),
        (0.0005, 2, "", True),
        (0.002, 2, "within = 0.1;", True),
    ],
)
def test_a_tie_that_hides_a_fit_is_doubted(fesolve, fit, order, within, doubted):
    case = f'{MATERIAL} {HELD_BORE} ties = {{ between = ("a", "b"); {within} }};'
    report = check(fesolve, case, pin_in_bore(fit, order))
    assert kinds(report) == ["interference"] * doubted and report["warnings"] == []
    assert list(report["joints"]) == ["a/b"]
    assert report["joints"]["a/b"]["gap"] == approx(-fit, rel=0.1)
    assert report["joints"]["a/b"]["area"] == approx(2 * np.pi, rel=0.01)


def test_a_shank_with_clearance_is_listed_without_a_doubt(fesolve):
    report = check(fesolve, MATERIAL + FLOOR, pin_in_bore(-0.01))
    assert report["joints"]["a/b"]["gap"] == approx(0.01, rel=0.05) and report["doubts"] == []


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize(
    "load, doubted",
    [
        ("force = (1, 2, 0)", True),
        ("force = (0, 0, 1)", False),
        ("moment = (0, 0, 1)", False),
        ("pressure = -1", False),
    ],
)
def test_a_bonded_pin_is_doubted_if_it_bears_across_its_axis(fesolve, tied, load, doubted):
    case = f'{MATERIAL} {HELD_BORE} {BORE_TIE * tied} loads = {{ on = "b.ring.xmin"; {load}; }};'
    report = fesolve.solve(case, pin_in_bore(0, matching=not tied), "--format", "none").report
    assert kinds(report) == ["bonded_pin"] * doubted


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("rubber, steel", ["ab", "ba"])
def test_rubber_in_a_bore_is_bonded_by_intent(fesolve, tied, rubber, steel):
    case = f"""materials = ( {{ on = "{rubber}"; young = 300; poisson = 0.49; }},
                             {{ on = "{steel}"; young = 1000; poisson = 0.3; }} );
        {HELD_BORE} {BORE_TIE * tied} loads = {{ on = "b.ring.xmin"; force = (1, 2, 0); }};"""
    report = fesolve.solve(case, pin_in_bore(0, matching=not tied), "--format", "none").report
    assert kinds(report) == []


def bolted_plates():
    """Two plates, 2 thick, and a square bolt with a clear shank and heads."""

    def off_axis(x, y):
        return np.maximum(abs(x - 3.5), abs(y - 3.5))

    return carved(
        (7, 7, 6),
        (7, 7, 6),
        bolt=lambda x, y, z: off_axis(x, y) < np.where(abs(z - 3) > 2, 2.5, 0.5),
        base=lambda x, y, z: (off_axis(x, y) > 1.5) & (abs(z - 2) < 1),
        lid=lambda x, y, z: (off_axis(x, y) > 1.5) & (abs(z - 4) < 1),
    )


@pytest.mark.parametrize(
    "load, opens",
    [
        ("force = (0, 0, 4)", False),
        ("force = (0, 0, 14)", True),
        ("force = (0, 0, -14)", False),
        ("moment = (8, 0, 0)", False),
        ("moment = (36, 0, 0)", True),
    ],
)
def test_a_bolted_joint_that_opens_is_doubted(fesolve, load, opens):
    """A clamp of 10 holds a pull of 10, and a moment of 10 times 3.5 about the plates' edge."""
    case = f"""{MATERIAL} order = 1; supports = {{ on = {{ group = "base"; z = 2; }}; }};
        bolts = {{ name = "M"; on = "bolt"; at = (3.5, 3.5, 2.5); axis = (0, 0, 1); }};
        load_cases = ( {{ name = "tighten"; loads = {{ bolt = "M"; pretension = 10; }}; }},
            {{ name = "pull"; loads = {{ on = {{ group = "lid"; z = 4; }}; {load}; }}; }} );
        combinations = {{ name = "service"; factors = {{ tighten = 1; pull = 1; }}; }};"""
    report = fesolve.solve(case, bolted_plates(), "--format", "none").report
    assert kinds(report) == ["open_joint"] * opens
    assert all(each["case"] == "service" for each in report["doubts"] if "open" in each["kind"])


@pytest.mark.parametrize(
    "load, slips",
    [
        ("force = (4, 0, 0); at = (3.5, 3.5, 3)", False),
        ("force = (4, 4, 0); at = (3.5, 3.5, 3)", True),
        ("force = (4, 4, -5); at = (3.5, 3.5, 3)", False),
        ("moment = (0, 0, 10)", False),
        ("moment = (0, 0, 22)", True),
    ],
)
def test_a_bolted_joint_that_slips_is_doubted(fesolve, load, slips):
    """A clamp of 10 holds a shear of 5, or that much at a radius between 2 and 4."""
    case = f"""{MATERIAL} order = 1; supports = {{ on = {{ group = "base"; z = 2; }}; }};
        bolts = {{ name = "M"; on = "bolt"; at = (3.5, 3.5, 2.5); axis = (0, 0, 1); }};
        load_cases = ( {{ name = "tighten"; loads = {{ bolt = "M"; pretension = 10; }}; }},
            {{ name = "push"; loads = {{ on = {{ group = "lid"; z = 4; }}; {load}; }}; }} );
        combinations = {{ name = "service"; factors = {{ tighten = 1; push = 1; }}; }};"""
    report = fesolve.solve(case, bolted_plates(), "--format", "none").report
    assert kinds(report) == ["slipping_joint"] * slips
    assert all(each["case"] == "service" for each in report["doubts"] if "slip" in each["kind"])


def test_a_plane_of_symmetry_balances_the_torque_on_half_a_joint(fesolve):
    """The half is clamped with 5, and its shear of 2 acts far from its centre."""

    def off_axis(x, y):
        return np.maximum(abs(x - 3.5), y)

    half = carved(
        (7, 3.5, 6),
        (7, 7, 6),
        bolt=lambda x, y, z: off_axis(x, y) < np.where(abs(z - 3) > 2, 2.5, 0.5),
        base=lambda x, y, z: (off_axis(x, y) > 1.5) & (abs(z - 2) < 1),
        lid=lambda x, y, z: (off_axis(x, y) > 1.5) & (abs(z - 4) < 1),
    )
    case = f"""{MATERIAL} order = 1;
        supports = ( {{ on = {{ group = "base"; z = 2; }}; }},
                     {{ on = {{ y = 0; }}; kind = "symmetry"; }} );
        bolts = {{ name = "M"; on = "bolt"; at = (3.5, 0, 2.5); axis = (0, 0, 1); }};
        loads = ( {{ bolt = "M"; pretension = 5; }},
            {{ on = {{ group = "lid"; z = 4; }}; force = (%g, 0, 0); at = (3.5, 9, 3); }} );"""
    assert kinds(fesolve.solve(case % 2, half).report) == []
    assert kinds(fesolve.solve(case % 3.2, half).report) == ["slipping_joint"]
