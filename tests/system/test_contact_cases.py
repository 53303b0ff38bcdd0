"""Contacts in a case file: their keys, how they part bonded bodies, and what `init` guesses."""

import math
import re

import pytest
from cad_parts import CUT, STEEL, cad_cache, check, facts, write_parts  # noqa: F401
from pytest import approx

from meshes import box, join
from program import ROOT

FLOOR = "supports = { on = { z = 0; }; };"
TOUCH = 'contacts = { between = ("a", "b"); };'


def stack(merge=True, order=1):
    """Unit cubes a, b and c, from the bottom up."""
    cubes = {name: box(order=order, origin=(0, 0, z)) for z, name in enumerate("abc")}
    return join(merge, **cubes)


def areas(report):
    """Of the joints, by their bodies and kind."""
    return {
        (*sorted(joint["bodies"]), joint["kind"]): joint["area"]
        for joint in report["joints"].values()
        if joint["kind"] != "none" and joint["area"] > 0
    }


@pytest.mark.parametrize(
    "text, message",
    [
        ("contacts = { fricton = 0.1; };", 'Did you mean "friction"'),
        ("contacts = { friction = -0.1; };", "`friction` is negative"),
        ("contacts = { conductance = 0; };", "Give one above 0"),
        ('contacts = { between = ("a"); };', "`between` needs two selections"),
        ('contacts = { on = "a"; between = ("a", "b"); };', "has both `between` and `on`"),
        ('contacts = { between = ("a", "bb"); };', '"bb"'),
        ('supports = { on = "a"; friction = 0.3; };', 'write kind = "compression"'),
        ('ties = { between = ("b", "a"); };' + TOUCH, "Remove one of the two"),
    ],
)
def test_a_fault_is_named_with_its_line(fesolve, text, message):
    error = fesolve.solve(f"{STEEL}\n{text}", stack(), status=2).stderr
    assert error.startswith("case.cfg:2:") and message in error


@pytest.mark.parametrize(
    "sides, kinds",
    [
        ('between = ("a", "b");', ("contact", "bonded")),
        ('between = ("c.zmin", "b.zmax");', ("bonded", "contact")),
        ("on = { z = 1; };", ("contact", "bonded")),
        ("", ("contact", "contact")),
    ],
)
def test_a_contact_parts_the_nodes_that_its_bodies_share(fesolve, sides, kinds):
    report = check(fesolve, f"{STEEL}{FLOOR} contacts = {{ {sides} }};", stack(order=2))
    assert areas(report) == approx({("a", "b", kinds[0]): 1, ("b", "c", kinds[1]): 1})
    assert report["nodes"] == 5 * 5 * (13 + kinds.count("contact"))


def test_a_contact_on_some_faces_leaves_the_others_bonded(fesolve):
    mesh = join(a=box(cells=(4, 2, 1)), b=box(cells=(4, 2, 1), origin=(0, 0, 1)))
    case = "contacts = { on = { box = ((0.5, 0, 1), (1, 1, 1)); }; };"
    report = check(fesolve, STEEL + FLOOR + case, mesh)
    assert areas(report) == approx({("a", "b", "contact"): 0.5, ("a", "b", "bonded"): 0.5})
    assert report["nodes"] == 9 * 5 * 5 + 4 * 5  # the front at x = 0.5 stays shared


@pytest.mark.parametrize("refine", ["false", "true"])
def test_the_line_between_a_bond_and_a_contact_is_singular(fesolve, refine):
    mesh = join(a=box((2, 1, 1), (4, 1, 2)), b=box((2, 1, 1), (4, 1, 2), origin=(0, 0, 1)))
    case = f"""{STEEL}{FLOOR} refine = {refine}; {"max_dofs = 3000;" * (refine == "true")}
        contacts = {{ on = {{ box = ((1, 0, 1), (2, 1, 1)); }}; }};
        loads = {{ on = "b.xmax"; force = (0, 0, 1); }};"""
    peak = fesolve.solve(case, mesh, "--format", "none").result["hot_spots"][0]
    assert peak["singular"] and peak["position"][::2] == approx([1, 1], abs=0.13)


def test_bodies_that_share_only_an_edge_are_parted(fesolve):
    mesh = join(a=box(), b=box(origin=(1, 0, 1)))
    case = 'supports = ( { on = "a.zmin"; }, { on = "b.zmax"; } );'
    assert check(fesolve, STEEL + TOUCH + case, mesh)["nodes"] == 2 * 5**3


def test_parted_bodies_press_but_do_not_pull(fesolve):
    """The jobs share one mesh, and the last must find it whole again."""
    case = STEEL + "supports = ( { on = { z = 0; }; }, { on = { z = 3; }; move = (0, 0, %g); } );"
    jobs = {"press": case % -3e-3 + TOUCH, "lift": case % 3e-3 + TOUCH, "pull": case % 3e-3}
    names = [fesolve.write(text, stack(), name) for name, text in jobs.items()]
    run = fesolve.run(*names, "--format", "none")
    for name, force in zip(jobs, (200, 0, -200)):  # E A times the strain
        result = type(run)(0, "", "", run.folder, name).result
        assert result["reactions"]["support_1"][2] == approx(force, abs=0.01)


RING = "Cylinder(1) = {0, 0, 0, 0, 0, 4, 20}; Cylinder(9) = {0, 0, 0, 0, 0, 4, 10};" + CUT
PLATES = """Box(1) = {-15, -15, 0, 30, 30, 5}; Box(2) = {-15, -15, 5, 45, 30, 5};
    For plate In {1:2}
      Cylinder(9) = {0, 0, -1, 0, 0, 12, 4.5};
      BooleanDifference{ Volume{plate}; Delete; }{ Volume{9}; Delete; }
    EndFor
    Cylinder(7) = {0, 0, -5, 0, 0, 15, 4}; Cylinder(8) = {0, 0, 10, 0, 0, 5, 8};
    BooleanUnion(3) = { Volume{7}; Delete; }{ Volume{8}; Delete; };
    Cylinder(8) = {0, 0, -5, 0, 0, 5, 8}; Cylinder(9) = {0, 0, -5, 0, 0, 5, 4};
    BooleanDifference(4) = { Volume{8}; Delete; }{ Volume{9}; Delete; };"""
FITS = [0.02, 0.001, 0, -0.004]  # bonding would refuse the first, and close the others


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    """A fit has a ring, a disc in it, and a block on the disc."""
    block = "Box(3) = {-4, -4, 4, 8, 8, 1};"
    fits = {
        f"fit{fit}.step": f"{RING} Cylinder(2) = {{0, 0, 0, 0, 0, 4, {10 + fit}}}; {block}"
        for fit in FITS
    }
    return write_parts(tmp_path_factory.mktemp("fits"), {"plates.step": PLATES, **fits})


FITTED = (
    STEEL
    + """units = "mm-t-s"; bonded = true;
    contacts = { name = "seat"; between = ("solid 1", "solid 2"); };
    supports = ( { on = { z = 0; }; fix = "z"; } );"""
)


@pytest.mark.parametrize("fit, more", [(0.02, "bond_within = 0.1;"), (0.001, ""), (0, "")])
def test_bonding_leaves_the_fit_of_a_contact_and_joins_the_rest(fesolve, parts, fit, more):
    push = "loads = { on = { z = 5; }; force = (0, 0, -1); }; mesh_size = 4;"
    run = fesolve.solve(FITTED + push + more, parts / f"fit{fit}.step", "--format", "none")
    joints = run.result["joints"]
    assert joints["solid 2/solid 3"]["kind"] == "bonded"
    assert joints["solid 2/solid 3"]["area"] == approx(64)
    assert joints["solid 2/solid 3"]["force"] == approx([0, 0, -1], abs=1e-3)
    lame = 200e3 * fit / 10 * (1 - 10**2 / 20**2) / 2
    assert joints["seat"]["max_pressure"] == approx(lame, rel=0.15, abs=0.5)


def test_bonding_leaves_a_narrow_clearance_open(fesolve, parts):
    report = check(fesolve, FITTED + "mesh_size = 4;", parts / "fit-0.004.step")
    assert report["joints"]["seat"]["gap"] == approx(0.004, rel=0.2)
    assert report["joints"]["seat"]["area"] == approx(2 * math.pi * 10 * 4, rel=0.01)


@pytest.mark.parametrize(
    "name, contacts, bonds",
    [("fit0.02", {"12"}, {"23"}), ("plates", {"12", "14"}, {"23", "34"})],
)
def test_init_guesses_the_joints(fesolve, parts, name, contacts, bonds):
    fesolve.run("init", parts / f"{name}.step", "-o", ".")
    text = (fesolve.folder / f"{name}.cfg").read_text()
    for guess, pairs in ("contact", contacts), ("bonded", bonds):
        found = re.findall(rf'"solid (\d)", "solid (\d)".*EDIT: {guess}', text)
        assert {"".join(pair) for pair in found} == pairs
    assert facts(fesolve, "check", f"{name}.cfg")["doubts"] == []


def test_init_ties_bodies_whose_meshes_only_touch(fesolve):
    stack(merge=False).write(fesolve.folder / "stack.msh")
    fesolve.run("init", "stack.msh")
    report = facts(fesolve, "check", "stack.cfg")
    assert areas(report) == approx({("a", "b", "tie"): 1, ("b", "c", "tie"): 1})


def test_the_example_of_a_lug(fesolve):
    run = fesolve.run(ROOT / "cases" / "lug.cfg", "-o", ".", "--format", "none", name="lug")
    assert run.report["converged"] and run.report["doubts"] == []
    bore = run.result["joints"]["bore"]
    assert bore["force"] == approx([6000, 0, 0], abs=1)
    assert bore["closed_area"] < math.pi * 8 * 6  # the pin bears on less than half of the bore
    assert run.result["max_displacement"] > 0.02  # it has crossed its clearance


def test_the_press_fit_that_init_writes_is_solved(fesolve, parts):
    fesolve.run("init", parts / "fit0.02.step", "-o", ".")
    result = fesolve.run("fit0.02.cfg", "--format", "none", name="fit0.02").result
    assert result["joints"]["solid 1/solid 2"]["closed_area"] == approx(80 * math.pi, rel=0.1)
