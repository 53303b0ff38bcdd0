"""What is reported of a nonlinear solution: its path, its plastic strain, and its forces."""

import csv
import os
import pty

import meshes
import numpy as np
import pytest
from nonlinear_models import (
    ORDERS,
    ROLLERS,
    SLIDING_SIDES,
    case_text,
    element_box,
    in_sequence,
    moved,
    probes_at,
    sector,
)
from pytest import approx

YOUNG, YIELD = 200e3, 240
ELASTIC = {"young": YOUNG, "poisson": 0.3}
PERFECT = ELASTIC | {"plastic": [(YIELD, 0)]}
HARDENING = ELASTIC | {"plastic": [(YIELD, 0), (YIELD + 1000, 1)]}
CLAMP = {"name": "clamp", "on": "xmin"}
ENDS = {"name": "ends", "on": ("zmin", "zmax"), "fix": "z"}


def pull(stress):
    return [{"on": "xmax", "force": (stress, 0, 0)}]


def bar(fesolve, material, *options, status=0, **keys):
    """A unit cube on rollers, under small displacement."""
    case = case_text(
        materials=[material],
        supports=ROLLERS,
        probes=probes_at(end=(1, 0, 0)),
        large_displacement=False,
        **keys,
    )
    return fesolve.solve(case, element_box("hex20"), *options, status=status)


def verdicts(run):
    return [limit["verdict"] for limit in run.report["limits"]]


def doubts(run):
    return [doubt["kind"] for doubt in run.report["doubts"]]


def read_csv(path):
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_linear_result_says_so(fesolve):
    run = bar(fesolve, HARDENING, "--format", "vtu,csv", loads=pull(100))
    assert run.result["large_displacement"] is False and "history" not in run.result
    assert run.result["max_plastic_strain"] == 0
    assert run.result["min_safety_factor"] == approx(YIELD / 100, rel=1e-4)
    assert not run.path(".history.csv").exists()


def test_the_history_follows_the_curve(fesolve):
    run = bar(fesolve, HARDENING, "--format", "vtu,csv,html", loads=pull(300), increments=6)
    history, rows = run.result["history"], read_csv(run.path(".history.csv"))
    assert len(history) == len(rows) == run.result["increments"] >= 6
    for increment, row in zip(history, rows):
        stress = 300 * increment["load_factor"]
        plastic = max(stress - YIELD, 0) / 1000
        assert moved(increment, "end")[0] == approx(stress / YOUNG + plastic, rel=1e-3)
        assert increment["reactions"]["xmin"][0] == approx(-stress, rel=1e-4)
        assert increment["max_plastic_strain"] == approx(plastic, abs=1e-5)
        assert float(row["end.ux"]) == approx(moved(increment, "end")[0])
        assert float(row["xmin.fx"]) == approx(increment["reactions"]["xmin"][0])
    assert run.result["probes"]["end"]["plastic_strain"] == approx(0.06, rel=1e-3)
    assert run.vtu.point_data["plastic_strain"] == approx(0.06, rel=1e-3)
    assert "Load against displacement" in run.path(".html").read_text(encoding="utf-8")


def test_a_part_that_has_yielded_is_not_safe_once_unloaded(fesolve):
    run = bar(
        fesolve,
        HARDENING,
        load_cases=[{"name": "pull", "loads": pull(250)}, {"name": "rest", "after": "pull"}],
        limits=[
            {"cases": ["rest"], "min_safety_factor": 1},
            {"max_plastic_strain": 0.011},
            {"max_plastic_strain": 0.009},
        ],
        status=4,
    )
    assert verdicts(run) == ["fail", "pass", "fail"]
    shear_modulus = YOUNG / 2.6
    assert run.report["limits"][0]["value"] == approx(
        YIELD / (YIELD + 3 * shear_modulus * 0.01), rel=1e-2
    )


def test_a_load_that_is_not_borne_leaves_marked_results(fesolve):
    run = bar(
        fesolve,
        PERFECT,
        "--format",
        "vtu,html",
        load_cases=[
            {"name": "light", "loads": pull(100)},
            {"name": "heavy", "loads": pull(300)},
            {"name": "rest", "after": "heavy"},
        ],
        limits=[{"cases": [name], "max_von_mises": 1000} for name in ("light", "heavy", "rest")],
        status=3,
    )
    light, heavy, rest = run.report["results"]
    assert "load_factor" not in light and not heavy["complete"] and not rest["complete"]
    assert heavy["load_factor"] == approx(YIELD / 300, rel=0.01)
    assert heavy["applied"][0] == approx(300 * heavy["load_factor"])
    assert verdicts(run) == ["pass", "fail", "undecided"]
    assert "the part bears only 0." in run.stderr and 'it follows "heavy"' in run.stderr
    assert "LOAD NOT REACHED" in run.stdout and run.path(".heavy.vtu").exists()
    assert "Not solved to the end" in run.path(".html").read_text(encoding="utf-8")


def test_an_ingredient_need_not_be_borne(fesolve):
    run = bar(
        fesolve,
        PERFECT,
        load_cases=[{"name": "pull", "loads": pull(300)}, {"name": "push", "loads": pull(-200)}],
        combinations=[{"name": "both", "factors": {"pull": 1, "push": 1}}],
        limits=[{"max_von_mises": 220}],
    )
    assert verdicts(run) == ["pass"] and doubts(run) == ["incomplete"]


def test_a_sweep_gives_no_extremes_for_a_load_that_is_not_borne(fesolve):
    (fesolve.folder / "loads.csv").write_text("name,loads.0.force.x\nlight,100\nheavy,300\n")
    options = ("--sweep", "loads.csv", "--table", "table.csv")
    run = bar(fesolve, PERFECT, *options, loads=pull(1), status=3)
    light, heavy = read_csv(fesolve.folder / "table.csv")
    assert (light["status"], light["max_plastic_strain"]) == ("0", "0")
    assert (heavy["status"], heavy["max_von_mises"]) == ("3", "")
    assert "bears only" in heavy["message"] and "1 of 2 solved." in run.stdout


def test_limits_on_a_collapse_factor(fesolve):
    run = bar(
        fesolve,
        PERFECT,
        load_cases=[
            {"name": "service", "loads": pull(100)},
            {"name": "ultimate", "loads": pull(100), "analysis": "collapse"},
        ],
        limits=[{"min_collapse_factor": 2.3}, {"min_collapse_factor": 2.5}, {"max_von_mises": 110}],
        status=4,
    )
    assert run.report["results"][1]["collapse_factor"] == approx(2.4, rel=0.005)
    assert verdicts(run) == ["pass", "fail", "pass"]


@pytest.mark.parametrize(
    "keys, words",
    [
        ({"limits": [{"max_plastic_strain": 0.01}]}, "no material there can yield"),
        ({"limits": [{"min_collapse_factor": 2}]}, 'needs analysis = "collapse"'),
    ],
)
def test_a_limit_without_its_quantity_is_refused(fesolve, keys, words):
    assert words in bar(fesolve, ELASTIC, loads=pull(1), status=2, **keys).stderr


def test_a_terminal_shows_the_load_reached(fesolve):
    case = case_text(materials=[HARDENING], supports=ROLLERS, loads=pull(300), increments=5)
    reader, terminal = pty.openpty()
    with fesolve.start(fesolve.write(case, element_box("hex20")), stdout=terminal) as process:
        assert process.wait() == 0
    shown = os.read(reader, 1 << 16).decode()
    os.close(reader), os.close(terminal)
    assert "increment 1 has reached" in shown


def tube(fesolve, element, pressure, status=0, **keys):
    """Radii of 100 and 200 in plane strain, which collapse under 2 / sqrt(3) ln 2 of the yield."""
    case = case_text(
        materials=[PERFECT],
        supports=[SLIDING_SIDES, ENDS],
        loads=[{"on": "xmin", "pressure": pressure}],
        large_displacement=False,
        order=ORDERS[element],
        **keys,
    )
    return fesolve.solve(case, sector(element, (100, 200), 10, 20, (4, 1, 1)), status=status)


@pytest.mark.parametrize("element", ["hex20", "tet10"])
def test_no_stress_exceeds_the_strength(fesolve, element):
    run = tube(fesolve, element, 180, probes=probes_at(front=(155, 3, 4)))
    fields = run.vtu.point_data
    assert fields["von_mises"].max() == run.result["max_von_mises"] == YIELD
    assert run.result["probes"]["front"]["von_mises"] <= YIELD * (1 + 1e-12)
    assert fields["plastic_strain"].min() == 0 and run.result["min_safety_factor"] < 1
    assert run.result["mesh_error"] < 0.05 and doubts(run) == []


@pytest.mark.parametrize("element", ["hex20", "tet10"])
def test_the_error_bar_covers_prandtls_punch(fesolve, element):
    """The punch bears 2 + pi times the shear strength, and a coarse mesh more."""
    exact = (2 + np.pi) * YIELD / np.sqrt(3) / 500
    case = case_text(
        materials=[PERFECT],
        supports=[{"on": "ymin"}, {"on": "xmin", "fix": "x"}, {"on": "xmax", "fix": "x"}, ENDS],
        loads=[{"on": {"box": [(-1, 1.99, -1), (1.01, 3, 2)]}, "pressure": 500}],
        analysis="collapse",
        large_displacement=False,
        limits=[{"min_collapse_factor": 1.005 * exact}],
    )
    run = fesolve.solve(case, element_box(element, (4, 2, 1), (4, 2, 1)), status=4)
    factor = run.result["collapse_factor"]
    assert factor * (1 - run.result["collapse_factor_error"]) < exact < factor / 1.005
    assert verdicts(run) == ["undecided"]


@pytest.mark.parametrize("material", [HARDENING, ELASTIC], ids=["yielded", "elastic"])
def test_a_released_bar_raises_no_doubt(fesolve, material):
    """An even stress leaves none behind."""
    case = case_text(
        materials=[material],
        supports=ROLLERS,
        large_displacement=True,
        load_cases=in_sequence([{"loads": pull(YIELD + 1)}, {}, {}]),
    )
    run = fesolve.solve(case, element_box("tet10", (10, 1, 1), (10, 2, 2)))
    assert doubts(run) == []
    assert [result["mesh_error"] for result in run.report["results"][1:]] == [0, 0]


def test_a_limit_load_does_not_pass_where_the_part_buckles_first(fesolve):
    """Euler's load is 6.6 times the given one, and the squash load 96 times."""
    case = case_text(
        materials=[PERFECT],
        supports=[CLAMP],
        loads=[{"on": "xmax", "force": (-10, 0, 0)}],
        analysis="collapse",
        large_displacement=False,
        limits=[{"min_collapse_factor": 5}, {"min_collapse_factor": 8}],
    )
    run = fesolve.solve(case, element_box("hex20", (100, 2, 2), (10, 1, 1)), status=4)
    assert verdicts(run) == ["undecided", "fail"] and "at 6.6" in run.report["reason"]


def test_linear_tetrahedra_lock_in_flow(fesolve):
    case = case_text(
        materials=[PERFECT],
        supports=[CLAMP, {"on": "xmax", "fix": "z", "move": (0, 0, 0.5)}],
        large_displacement=False,
        order=1,
    )
    assert "locking" in doubts(fesolve.solve(case, element_box("tet4", (10, 1, 1), (8, 1, 2))))


# A cantilever of length 100 and section 2 x 2, whose tip the force turns through 60 degrees.
LENGTH, TIP_FORCE = 100, np.array([0, 0, 3.4 * YOUNG * 16 / 12 / 100**2])


@pytest.mark.parametrize("kind", ["bonded", "tied"])
def test_moments_take_the_deformed_positions(fesolve, kind):
    halves = {
        name: meshes.box((50, 2, 2), (16, 1, 1), 2, origin=(x, -1, -1))
        for name, x in (("root", 0), ("tip", 50))
    }
    case = case_text(
        materials=[{"young": YOUNG, "poisson": 0}],
        supports=[CLAMP | {"on": "root.xmin"}],
        couplings=[{"name": "hub", "on": "tip.xmax", "at": (LENGTH, 0, 0), "kind": "rigid"}],
        loads=[{"on": "hub", "force": TIP_FORCE}],
        ties=[{"between": ("root.xmax", "tip.xmin")}] if kind == "tied" else [],
        probes=probes_at(joint=(50, 0, 0), cut=(72, 0, 0), ahead=(72.1, 0, 0), top=(72, 0, 1)),
        sections=[{"name": "cut", "at": (72, 0, 0), "normal": (1, 0, 0)}],
        cylindrical={"at": (0, 0, 80), "axis": (0, 1, 0)},
        large_displacement=True,
    )
    result = fesolve.solve(case, meshes.join(merge=kind == "bonded", **halves)).result
    hub = result["reference_points"]["hub"]
    tip = np.add((LENGTH, 0, 0), hub["displacement"])
    assert np.degrees(hub["rotation"]) == approx((0, -60, 0), abs=0.5)

    def moment_about(point):
        return approx(np.cross(tip - point, TIP_FORCE), abs=1e-4 * LENGTH * TIP_FORCE[2])

    assert result["applied_moment"] == moment_about(0)
    assert -np.array(result["reaction_moments"]["clamp"]) == moment_about(0)

    cut, centre = result["sections"]["cut"], (72, 0, 0) + moved(result, "cut")
    tangent = ((72.1, 0, 0) + moved(result, "ahead") - centre) / 0.1
    assert cut["centroid"] == approx(centre, abs=0.01) and cut["moment"] == moment_about(centre)
    assert cut["normal"] == approx(tangent, abs=0.005)
    assert cut["normal_force"] == approx(tangent @ TIP_FORCE, rel=0.005)

    (joint,), centre = result["joints"].values(), (50, 0, 0) + moved(result, "joint")
    assert joint["centroid"] == approx(centre, abs=0.01) and joint["moment"] == moment_about(centre)

    top = result["probes"]["top"]
    outward = np.add((72, 0, 1 - 80), top["displacement"])
    xx, _, zz, _, _, xz = top["stress"]
    x, _, z = outward / np.linalg.norm(outward)
    assert top["cylindrical_stress"][0] == approx(x * x * xx + 2 * x * z * xz + z * z * zz)


@pytest.mark.parametrize("load", ["pressure", "traction"])
def test_a_section_counts_the_load_on_its_own_elements(fesolve, load):
    """Beyond the cut, a pressure acts as on the chord, and a traction on the undeformed length."""
    stations = {f"p{x}": (x, 0, -1) for x in range(72, 101, 2)}
    case = case_text(
        materials=[{"young": YOUNG, "poisson": 0}],
        supports=[CLAMP],
        loads=[{"on": "zmin", load: 1.0 if load == "pressure" else (0, 0, 1.0)}],
        probes=probes_at(**stations),
        sections=[{"name": "cut", "at": (72, 0, 0), "normal": (1, 0, 0)}],
        large_displacement=True,
    )
    mesh = element_box("hex20", (100, 2, 2), (10, 1, 1), origin=(0, -1, -1))
    result = fesolve.solve(case, mesh).result
    cut = result["sections"]["cut"]
    line = np.array([at + moved(result, name) for name, at in stations.items()])
    steps = np.diff(line, axis=0)
    forces = np.cross(steps, (0, 2, 0)) if load == "pressure" else np.tile((0, 0, 4), (14, 1))
    levers = line[:-1] + steps / 2 - cut["centroid"]
    assert abs(cut["normal"][2]) > 0.6
    assert cut["force"] == approx(forces.sum(axis=0), abs=0.005 * 56)
    assert cut["moment"] == approx(np.cross(levers, forces).sum(axis=0), abs=0.005 * 784)
