"""Nonlinear decks, against CalculiX's ccx or against theory."""

import itertools
import subprocess

import numpy as np
import pytest

from calculix_files import read_dat, read_frd
from inp_decks import run_deck
from program import FESOLVE

STAND_IN = FESOLVE.with_name("fesolve-ccx")
ELASTIC = "*ELASTIC|200000, 0.3"
PLASTIC = f"{ELASTIC}|*PLASTIC|200, 0|400, 0.02"
ROLLERS = "*BOUNDARY|x0, 1|y0, 2|z0, 3"
CLAMP = "*BOUNDARY|x0, 1, 3"
PRINT = "*NODE PRINT, NSET=all|U|*EL PRINT, ELSET=all|S"


def deck(material, *parts):
    """Two unit cubes along x, with node sets such as x2 on each plane; | separates lines."""
    lines, planes = ["*NODE, NSET=all"], {}
    for number, point in enumerate(itertools.product(range(3), range(2), range(2)), 1):
        lines.append(", ".join(map(str, [number, *point])))
        for axis, level in zip("xyz", point):
            planes.setdefault(f"{axis}{level}", []).append(number)
    lines += [
        "*ELEMENT, TYPE=C3D8, ELSET=all|1, 1, 5, 7, 3, 2, 6, 8, 4|2, 5, 9, 11, 7, 6, 10, 12, 8"
    ]
    for name, nodes in planes.items():
        lines += [f"*NSET, NSET={name}", ", ".join(map(str, nodes))]
    lines += ["*MATERIAL, NAME=m", material, "*DENSITY|1e-3|*SOLID SECTION, ELSET=all, MATERIAL=m"]
    return "|".join([*lines, *parts, ""]).replace("|", "\n")


def step(cards, parameters="", increment=0.25, period=1):
    return f"*STEP{parameters}|*STATIC, DIRECT|{increment}, {period}|{cards}|*END STEP"


def timed_step(cards, parameters=""):
    """With free increments, since ccx does not converge with fixed ones where the flow turns."""
    return f"*STEP{parameters}, INC=999|*STATIC|0.02, 1, 1e-6, 0.02|{cards}|*END STEP"


def solve(folder, text, program=STAND_IN, name="job", status=0):
    (folder / f"{name}.inp").write_text(text)
    done = subprocess.run([program, name], cwd=folder, capture_output=True, text=True, timeout=60)
    assert done.returncode == status and ("*ERROR" in done.stdout) == bool(status), done.stdout
    return read_dat(folder / f"{name}.dat")


def increments(path):
    """Of a .sta file: step, increment, total time, step time and the increment's length."""
    return np.loadtxt(path, skiprows=2, ndmin=2)[:, [0, 1, 4, 5, 6]]


def compare(folder, text, tolerance=2e-3, is_direct=True):
    """Both programs print the same tables at the same times; if DIRECT, after equal increments."""
    our_layout, ours = solve(folder, text)
    their_layout, theirs = solve(folder, text, "ccx", "peer")
    assert our_layout == their_layout and len(theirs) > 0
    for (title, our), (_, their) in zip(ours, theirs):
        if "F A C T O R S" in title or "M A S S" in title:  # a square bar's modes come in pairs
            continue
        kind = title.split("(")[0]
        scale = max(np.abs(table).max() for other, table in theirs if other.startswith(kind))
        assert our == pytest.approx(their, abs=tolerance * scale), title
    if is_direct:
        assert increments(folder / "job.sta") == pytest.approx(increments(folder / "peer.sta"))


@pytest.mark.parametrize(
    "material",
    [
        "*HYPERELASTIC, NEO HOOKE|1, 0.1",
        "*HYPERELASTIC, MOONEY-RIVLIN|0.8, 0.2, 0",
        "*HYPERELASTIC, YEOH|1, -0.1, 0.3",
        "*HYPERELASTIC, REDUCED POLYNOMIAL, N=2|1, 0.4, 0.2, 0.01",
        "*HYPERELASTIC, N=3|0.7, 0.3, 0.5, 0.1, 0.2, 0.9, 0.3, 0.6|0.1, 0.2, 0.02, 0.001",
        "*HYPERELASTIC, OGDEN, N=2|1.5, 1.7, 0.5, -3, 0.1, 0.1",
        "*HYPERELASTIC, ARRUDA-BOYCE|2, 1.5, 0.1",
        "*HYPERFOAM, N=2|1.5, 4, 0.5, -2, 0.1, 0.3",
    ],
    ids=lambda material: material.split("|")[0],
)
def test_hyperelastic_laws_turn_large_displacement_on(tmp_path, material):
    compare(
        tmp_path, deck(material, CLAMP, step(f"*BOUNDARY|x2, 1, 1, 0.4|x2, 2, 2, 0.25|{PRINT}"))
    )


def test_deformation_plasticity(tmp_path):
    material = "*DEFORMATION PLASTICITY|200000, 0.3, 200, 5, 0.4"
    compare(tmp_path, deck(material, ROLLERS, step(f"*CLOAD|x2, 1, 65|{PRINT}")), 0.01)


CYCLE = "*AMPLITUDE, NAME=cycle|0, 0, 0.25, 1, 0.75, -1, 1, 0.5"


@pytest.mark.parametrize(
    "hardening",
    [
        "ISOTROPIC|200, 0|400, 0.02",
        "KINEMATIC|200, 0|400, 0.02",
        "COMBINED|200, 0|400, 0.02|*CYCLIC HARDENING|180, 0|280, 0.04",
    ],
    ids=lambda hardening: hardening.split("|")[0],
)
def test_a_cycle_follows_its_amplitude(tmp_path, hardening):
    times = "*TIME POINTS, NAME=eighths, GENERATE|0, 1, 0.125"
    prints = "*NODE PRINT, NSET=all, TIME POINTS=eighths|U|*EL PRINT, ELSET=all|S, PEEQ"
    cycle = timed_step(f"*CLOAD, AMPLITUDE=cycle|x2, 1, 60|{prints}", ", NLGEOM")
    steps = cycle, timed_step("*CLOAD, OP=NEW")
    material = f"{ELASTIC}|*PLASTIC, HARDENING={hardening}"
    compare(tmp_path, deck(material, ROLLERS, CYCLE, times, *steps), 0.02, is_direct=False)


def test_values_without_an_amplitude_ramp_across_the_stages(tmp_path):
    """Among them are a load that is dropped, and a support that starts where its node is."""
    model = (
        "*EXPANSION|1e-5",
        "*AMPLITUDE, NAME=total, TIME=TOTAL TIME, SHIFTX=0.5, SHIFTY=0.1|0, 0, 1, 1, 2, -1",
        f"{CYCLE}|*INITIAL CONDITIONS, TYPE=TEMPERATURE|all, 20",
    )
    first = f"*CLOAD|x2, 1, 30|x2, 2, 9|*DLOAD, AMPLITUDE=total|1, P2, 20|{PRINT}"
    second = (
        "*CLOAD, OP=NEW|x1, 3, 10|*BOUNDARY|x2, 1, 1, -0.001|*TEMPERATURE|all, 50|"
        "*DLOAD, AMPLITUDE=cycle, TIME DELAY=0.5|2, P3, 30"
    )
    steps = step(first, ", NLGEOM"), step(second, period=2)
    compare(tmp_path, deck(f"{ELASTIC}|{model[0]}", CLAMP, *model[1:], *steps))


def test_a_jump_at_the_start_leaves_its_plastic_strain(tmp_path):
    """A stress of 300 comes at once, and fades. Its plastic strain is 100 over the slope of 1e4."""
    cards = "*CLOAD, AMPLITUDE=fall|x2, 1, 75|*NODE PRINT, NSET=x2|U"
    text = deck(PLASTIC, ROLLERS, "*AMPLITUDE, NAME=fall|0, 1, 1, 0", step(cards, increment=0.5))
    _, tables = solve(tmp_path, text)
    assert [table[0, 0] for _, table in tables] == pytest.approx([0.0215, 0.02], rel=1e-4)
    assert increments(tmp_path / "job.sta")[:, 2] == pytest.approx([0.5, 1])


def test_only_a_turn_of_the_loads_of_a_plastic_part_adds_a_result(fesolve):
    def names(material, amplitude):
        pull = step("*CLOAD, AMPLITUDE=cycle|x2, 1, 55", ", NLGEOM", increment=1)
        report = run_deck(fesolve, deck(material, ROLLERS, amplitude, pull)).report
        return [result["name"] for result in report["results"]]

    assert names(PLASTIC, CYCLE) == ["step-1-at-0.25", "step-1-at-0.75", "step-1"]
    assert names(ELASTIC, CYCLE) == ["default"]
    smooth = "*AMPLITUDE, NAME=cycle, DEFINITION=SMOOTH STEP|0, 0.2, 0.5, 1"
    assert names(PLASTIC, smooth) == ["default"]


def test_constants_that_depend_on_temperature(tmp_path):
    material = (
        "*ELASTIC|200000, 0.3, 0|100000, 0.35, 400|*EXPANSION, ZERO=10|1e-5, 0|2e-5, 400|"
        "*PLASTIC|200, 0, 0|400, 0.02, 0|100, 0, 400|200, 0.02, 400"
    )
    start = "*INITIAL CONDITIONS, TYPE=TEMPERATURE|all, 100"
    steps = step(f"*CLOAD|x2, 1, 45|{PRINT}, E, ME, PEEQ"), step("*TEMPERATURE|all, 300")
    compare(tmp_path, deck(material, ROLLERS, start, *steps))


def test_temperatures_and_sections_follow_the_increments(tmp_path):
    start = "*INITIAL CONDITIONS, TYPE=TEMPERATURE|all, 20|*SURFACE, NAME=cut|1, S4"
    prints = "*NODE PRINT, NSET=all|NT|*SECTION PRINT, SURFACE=cut, NAME=cut|SOF"
    steps = (
        step(f"*CLOAD|x2, 2, 2000|*TEMPERATURE|x2, 100|{prints}", ", NLGEOM", 0.5),
        step("*TEMPERATURE, OP=NEW|x1, 50", increment=0.5),
    )
    compare(tmp_path, deck(f"{ELASTIC}|*EXPANSION|1e-5", CLAMP, start, *steps))


def test_when_large_displacement_is_on_and_what_modes_feel(tmp_path):
    pull = "*CLOAD|x2, 1, 8000|*NODE PRINT, NSET=x2|U"
    modes = "*STEP, PERTURBATION|*FREQUENCY|1|*NODE PRINT, NSET=x2, FREQUENCY=0|U|*END STEP"
    on, plain, off = (step(pull, given, 1) for given in (", NLGEOM", "", ", NLGEOM=NO"))
    compare(tmp_path, deck(ELASTIC, CLAMP, plain, on, plain, off, on, modes, plain))


@pytest.mark.parametrize("constraint", ["PLANE, x2", "STRAIGHT, 3, 7, 11"])
def test_planes_and_lines_turn_with_their_nodes(tmp_path, constraint):
    """The force is at a corner, and turns the end by a third of a radian."""
    nodes = np.array([9, 10, 11, 12] if "PLANE" in constraint else [3, 7, 11]) - 1
    bend = step("*CLOAD|11, 2, 4000|11, 3, 3000|*NODE PRINT, NSET=all|U", ", NLGEOM")
    _, tables = solve(tmp_path, deck(ELASTIC, CLAMP, f"*MPC|{constraint}", bend))
    moved = (np.array(list(itertools.product(range(3), range(2), range(2)))) + tables[-1][1])[nodes]
    assert np.abs(tables[-1][1]).max() > 0.3
    assert np.linalg.svd(moved - moved.mean(axis=0))[1][len(nodes) - 2] < 1e-5


def test_supports_may_hold_only_the_turned_part(tmp_path):
    """A bar is turned upright about a hinge. Its end then slides along y, and is pulled there."""
    turn = "*BOUNDARY|1, 1, 3|2, 1, 3|9, 1, 1, -2|9, 2, 2, 2"
    slide = "*BOUNDARY, OP=NEW|1, 1, 3|2, 1, 3|9, 1, 1, -2|*CLOAD|9, 2, 1|*NODE PRINT, NSET=x2|U"
    halfway = "*BOUNDARY|1, 1, 3|2, 1, 3|9, 2, 2, 1.6"
    steps = (step(cards, ", NLGEOM") for cards in (halfway, turn, slide))
    _, tables = solve(tmp_path, deck(ELASTIC, *steps))
    assert tables[-1][1][2] == pytest.approx([-3, 1, 0], abs=1e-3)


def test_files_hold_the_increments_that_are_asked_for(tmp_path):
    files = "*NODE FILE, FREQUENCY=3|U, RF|*EL FILE|S, E, ME, PEEQ"
    steps = (
        step(f"*BOUNDARY|x2, 1, 1, 0.01|{files}|{PRINT}", ", NLGEOM"),
        step("*BOUNDARY|x2, 1, 1, 0.02|*NODE FILE, FREQUENCY=1|U", increment=0.5),
    )
    compare(tmp_path, deck(PLASTIC, ROLLERS, *steps), 0.03)
    ours, theirs = (read_frd(tmp_path / f"{name}.frd")[2:] for name in ("job", "peer"))
    assert [(b.name, b.value, b.layout) for b in ours] == [
        (b.name, b.value, b.layout) for b in theirs
    ]
    for our, their in zip(ours, theirs):
        expected = np.array(list(their.rows.values()))
        assert np.array(list(our.rows.values())) == pytest.approx(
            expected, abs=0.03 * np.abs(expected).max()
        ), our.name


def test_nodal_stresses_are_extrapolated_beyond_the_strength(tmp_path):
    """The material bears at most 210."""
    bend = step("*BOUNDARY|x2, 3, 3, 0.008|*EL FILE, FREQUENCY=99|S", ", NLGEOM", increment=0.05)
    text = deck(f"{ELASTIC}|*PLASTIC|200, 0|210, 0.02", CLAMP, bend)
    for program, name in (STAND_IN, "job"), ("ccx", "peer"):
        solve(tmp_path, text, program, name)
    ours, theirs = (
        np.array(list(read_frd(tmp_path / f"{name}.frd")[-1].rows.values()))
        for name in ("job", "peer")
    )
    deviators = theirs[:, :3] - theirs[:, :3].mean(axis=1, keepdims=True)
    assert (
        np.sqrt(1.5 * (deviators**2).sum(axis=1) + 3 * (theirs[:, 3:] ** 2).sum(axis=1)).max()
        > 230
    )
    assert ours == pytest.approx(theirs, abs=0.01 * np.abs(theirs).max())


def test_elements_leave_with_their_loads_and_come_back_without_strain(tmp_path):
    """Both ends are held. The first element bears a force alone, and then shares its release."""
    loads = "*CLOAD|x1, 1, 50|*DLOAD|2, P2, 30|2, GRAV, 1e5, -1, 0, 0"
    steps = (
        step(f"*MODEL CHANGE, TYPE=ELEMENT, REMOVE|2|{loads}|*NODE PRINT, NSET=x1|U", increment=1),
        step("*MODEL CHANGE, TYPE=ELEMENT, ADD|2|*DLOAD, OP=NEW", increment=1),
        step("*CLOAD, OP=NEW", increment=1),
    )
    _, tables = solve(tmp_path, deck("*ELASTIC|200000, 0", ROLLERS, "x2, 1", *steps))
    assert [table[0, 0] for _, table in tables] == pytest.approx([1e-3, 1e-3, 5e-4], rel=1e-4)


def test_a_load_that_is_not_borne_leaves_the_last_increment(tmp_path):
    """A stress of 400 is asked of a material that flows at 200."""
    pull = "*STEP|*STATIC|0.2, 1|*CLOAD|x2, 1, 100|*NODE FILE, FREQUENCY=99|U|*EL FILE|S|*END STEP"
    solve(tmp_path, deck(f"{ELASTIC}|*PLASTIC|200, 0", ROLLERS, pull, pull), status=3)
    stress = read_frd(tmp_path / "job.frd")[-1]
    assert stress.value == pytest.approx(0.5, rel=0.01)
    assert stress.rows[1][0] == pytest.approx(400 * stress.value, rel=1e-3)
    assert increments(tmp_path / "job.sta")[-1, 2] == pytest.approx(stress.value, rel=1e-4)


PULL = step("*CLOAD|x2, 1, 1")
ZIGZAG = "*AMPLITUDE, NAME=a|" + "|".join(f"{k / 2000}, {k % 2}" for k in range(2000))
REMOVE = step("*MODEL CHANGE, TYPE=ELEMENT, REMOVE|2")
FAULTS = [  # the material, what follows it, the start of the faulty line, and the message
    (f"{ELASTIC}|*HYPERELASTIC|1, 1, 1", PULL, "*MATERIAL", "both *ELASTIC and"),
    ("*HYPERELASTIC, OGDEN, N=4|1", PULL, "*HYPER", "N=4 is not supported"),
    (f"{PLASTIC}|*CYCLIC HARDENING|1, 0", PULL, "*CYCLIC", "no kinematic curve"),
    (f"{ELASTIC}|*PLASTIC|9, 0, 20|8, 0, 10", PULL, "8, 0, 10", "temperature 10 follows 20"),
    (PLASTIC, f"{ZIGZAG}|" + step("*CLOAD, AMPLITUDE=a|x2, 1, 1"), "*STEP", "into 1999 stages"),
    (PLASTIC, step("*CLOAD|x2, 1, 1", increment=1e-5), "*STATIC", "more than 10000 increments"),
    (ELASTIC, f"{REMOVE}|*STEP|*FREQUENCY|1|*END STEP", "*FREQ", "elements are removed"),
]


@pytest.mark.parametrize("material, rest, start, cause", FAULTS, ids=[f[3] for f in FAULTS])
def test_refusals_name_the_line(fesolve, material, rest, start, cause):
    text = deck(material, CLAMP, rest)
    line = 2 + text.count("\n", 0, text.index("\n" + start))
    message = run_deck(fesolve, text, status=2).stderr
    assert message.startswith(f"job.inp:{line}: ") and cause in message
