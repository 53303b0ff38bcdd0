"""What results say of contacts: joints, fields, singular rims, limits and refinement."""

import numpy as np
import pytest
from meshes import box, join
from nonlinear_models import case_text
from pictures import SIZE, Page, legend_share, read_picture
from pytest import approx

pytestmark = pytest.mark.cpu_suffices
YOUNG, POISSON = 210e3, 0.3
STEEL = [{"young": YOUNG, "poisson": POISSON}]
MIRRORS = [{"on": {"x": 0}, "fix": "x"}, {"on": {"y": 0}, "fix": "y"}]
FLOOR = {"name": "floor", "on": "base.zmin", "fix": "z"}
SEAT = {"name": "seat", "between": ("top", "base")}


def stack(top_size=(1, 1, 1), cells=(3, 2, 1), lift=0.0):
    top = box(top_size, cells, 2, (0, 0, 1 + lift), distortion=0.15)
    return join(merge=False, base=box(cells=(2, 3, 1), order=2), top=top)


def pressed(pressure=100, **keys):
    usual = {"supports": [FLOOR, *MIRRORS], "contacts": [SEAT]}
    loads = [{"on": "top.zmax", "pressure": pressure}]
    return case_text(materials=STEEL, **{**usual, "loads": loads, **keys})


def doubts(run):
    return [doubt["kind"] for doubt in run.report["doubts"]]


@pytest.mark.parametrize("first, second, sign", [("top", "base", 1), ("base", "top", -1)])
def test_an_even_pressure_is_exact_on_both_sides(fesolve, first, second, sign):
    run = fesolve.solve(pressed(contacts=[{"between": (first, second)}]), stack())
    joint = run.result["joints"][f"{first}/{second}"]
    assert (joint["kind"], joint["bodies"]) == ("contact", [first, second])
    assert joint["force"] + joint["moment"] == approx([0, 0, 100 * sign, 0, 0, 0], abs=1e-3)
    assert [joint["closed_area"], joint["max_pressure"]] == approx([1, 100], rel=1e-5)
    assert joint["max_opening"] == 0 and not joint["max_pressure_singular"] and not doubts(run)
    meets = np.isclose(run.vtu.points[:, 2], 1)
    assert run.vtu["contact_pressure"] == approx(100 * meets, rel=1e-4)
    assert run.vtu["contact_status"] == approx(2 * meets)
    assert np.isnan(run.vtu["contact_gap"]).tolist() == (~meets).tolist()


def test_pictures_show_the_faces_between_the_bodies(fesolve):
    run = fesolve.solve(pressed(), stack(), "--format", "vtu,html")
    assert Page(run.path(".html")).row("seat")[-4:-2] == ["1", "100"]
    options = ["--field", "contact_pressure", "--range", "0,125", "--from", "z", *SIZE]
    fesolve.run("view", "case.vtu", "--png", "seat.png", *options)
    assert legend_share(read_picture(run.folder / "seat.png"), 200, 250) == approx(0.8, abs=0.03)


def test_opening_and_slip_are_limited(fesolve):
    """The top is lifted by 0.01 in one case, and pressed and pushed along by 0.02 in the other."""
    moves = {"lift": (0, 0, 0.01), "slide": (0.02, 0, -1e-6)}
    case = case_text(
        materials=STEEL,
        supports=[{"on": "base.zmin"}],
        contacts=[SEAT],
        load_cases=[
            {"name": name, "supports": [{"on": "top.zmax", "move": move}]}
            for name, move in moves.items()
        ],
        limits=[{"max_opening": 0.005}, {"max_slip": 0.05, "on": "base"}],
    )
    opening, slip = fesolve.solve(case, stack(), status=4).report["limits"]
    assert (opening["verdict"], opening["case"], opening["value"]) == ("fail", "lift", approx(0.01))
    assert (slip["verdict"], slip["case"]) == ("pass", "slide")
    assert slip["value"] == approx(0.02, rel=1e-3)


def test_a_limit_needs_a_contact_or_a_bolt_where_it_applies(fesolve):
    run = fesolve.solve(pressed(limits=[{"max_bolt_force": 1}]), stack(), status=2)
    assert "has `max_bolt_force`, but no bolt lies where it applies" in run.stderr
    limits = [{"max_slip": 1, "on": "base.zmin"}]
    contacts = [{"between": ("top.zmin", "base.zmax")}]
    run = fesolve.solve(pressed(contacts=contacts, limits=limits), stack(), status=2)
    assert "has `max_slip`, but no contact lies where it applies" in run.stderr


def test_a_bolt_force_is_limited(fesolve):
    """A bar between walls is tightened to 100, which is exact on any mesh."""
    case = case_text(
        materials=STEEL,
        supports=[{"on": ("zmin", "zmax")}],
        bolts=[{"name": "stud", "on": "body", "at": (0.5, 0.5, 2.5), "axis": (0, 0, 1)}],
        loads=[{"bolt": "stud", "pretension": 100}],
        limits=[{"max_bolt_force": 101}, {"max_bolt_force": 99}],
    )
    limits = fesolve.solve(case, box((1, 1, 5), (1, 1, 5), 2), status=4).report["limits"]
    assert [limit["verdict"] for limit in limits] == ["pass", "fail"]
    assert (limits[0]["bolt"], limits[0]["value"]) == ("stud", approx(100))


def test_a_support_that_only_pushes_closes_three_times_the_distance_to_its_edge(fesolve):
    """A stiff block on a soft layer, loaded a sixth of its length from one end."""
    layer = box((6, 1, 0.1), (12, 1, 1), 2)
    mesh = join(layer=layer, block=box((6, 1, 3), (12, 1, 1), 2, (0, 0, 0.1)))
    case = case_text(
        materials=[{"on": "layer", "young": 1, "poisson": 0}, {"on": "block", **STEEL[0]}],
        supports=[{"name": "ground", "on": "layer.zmin", "kind": "compression"}, MIRRORS[1]],
        loads=[{"on": "block.zmax", "force": (0, 0, -0.003), "at": (1, 0.5, 3.1)}],
        sections=[{"name": "cut", "at": (4.2, 0, 0), "normal": (1, 0, 0), "on": "layer"}],
    )
    ground = fesolve.solve(case, mesh).result["compression_supports"]["ground"]
    assert ground["closed_area"] == approx(3, rel=0.06)
    assert ground["max_pressure"] == approx(0.002, rel=0.1)
    assert ground["max_opening"] == approx(0.1 * 0.002, rel=0.1)


def test_sections_and_bonds_beside_a_contact_are_in_balance(fesolve):
    """The base is two bonded halves, and an even pressure passes nothing between them."""
    left, right = (box((0.5, 1, 1), (1, 2, 1), 2, (x, 0, 0)) for x in (0, 0.5))
    top = box(cells=(3, 3, 1), order=2, origin=(0, 0, 1))
    mesh = join(merge=False, base=join(left=left, right=right), top=top)
    groups = {"left": "base.left", "right": "base.right", "top": "top"}
    mesh.volumes = {name: mesh.volumes[group] for name, group in groups.items()}
    across = {"at": (0.3, 0, 0), "normal": (1, 0, 0)}
    case = pressed(
        supports=[{"on": {"z": 0}, "fix": "z"}, *MIRRORS],
        contacts=[{"between": (("left", "right"), "top")}],
        sections=[
            {"name": "all", **across},
            {"name": "top", "on": "top", **across},
            {"name": "level", "at": (0, 0, 1.01), "normal": (0, 0, 1)},
        ],
    )
    result = fesolve.solve(case, mesh).result
    joints, sections = result["joints"], result["sections"]
    for nothing in (joints["left/right"], sections["all"], sections["top"]):
        assert nothing["force"] + nothing["moment"] == approx([0] * 6, abs=2e-3)
    assert sections["level"]["normal_force"] == approx(-100, rel=1e-4)
    assert joints["left/top"]["force"][2] + joints["right/top"]["force"][2] == approx(-100)


def test_bodies_that_meet_under_load_are_a_joint_only_with_a_contact(fesolve):
    push = [{"on": "base.zmin"}, {"on": "top.zmax", "move": (0, 0, -0.1001)}]
    case = case_text(materials=STEEL, supports=push)
    run = fesolve.solve(case + case_text(contacts=[SEAT]), stack(lift=0.1))
    seat = run.result["joints"]["seat"]
    assert seat["closed_area"] == approx(1) and seat["centroid"][:2] == approx([0.5, 0.5])
    assert seat["force"][2] == approx(run.result["reactions"]["base.zmin"][2], rel=1e-4)
    assert "unjoined" not in doubts(run)
    (doubt,) = fesolve.solve(case, stack(lift=0.1)).report["doubts"]
    assert doubt["kind"] == "unjoined" and "`contacts`" in doubt["remedy"]


def test_the_rim_of_a_punch_is_singular_and_is_not_chased(fesolve):
    case = pressed(refine=True, accuracy=0.1, limits=[{"max_contact_pressure": 200}])
    run = fesolve.solve(case, stack((0.5, 1, 0.5), (2, 2, 1)))
    assert run.result["max_contact_pressure_singular"] and run.report["converged"]
    assert run.result["max_contact_pressure_at"]["position"][0] == approx(0.5)
    assert run.result["hot_spots"][0]["singularity"] == "the sharp rim of a contact"
    assert 100 < run.report["limits"][0]["value"] < 160


def test_refinement_finds_the_pressure_of_a_small_hertz_contact(fesolve):
    """A quarter of a ball on a flat, whose first elements are five contact radii wide."""
    radius, force, width = 25, 10e3, 12

    def rounded(x, y, z):
        return x, y, z + (1 - z / width) * (radius - np.sqrt(radius**2 - x**2 - y**2))

    size = (width, width, width)
    ball, flat = box(size, order=2).mapped(rounded), box(size, order=2, origin=(0, 0, -width))
    case = pressed(force / 4 / width**2, refine=True, accuracy=0.04)
    run = fesolve.solve(case, join(merge=False, base=flat, top=ball))
    reach = (1.5 * force * radius * (1 - POISSON**2) / YOUNG) ** (1 / 3)
    seat = run.result["joints"]["seat"]
    assert seat["max_pressure"] == approx(1.5 * force / np.pi / reach**2, rel=0.04)
    assert seat["closed_area"] == approx(np.pi * reach**2 / 4, rel=0.15)
    assert run.report["converged"] and not seat["max_pressure_singular"]
    assert "peak contact pressure" in run.stdout
