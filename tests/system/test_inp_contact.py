"""Contact in decks, against theory or against CalculiX's ccx."""

import itertools
import subprocess

import numpy as np
import pytest

from calculix_files import read_dat, read_frd
from inp_decks import by_node, run_deck
from program import FESOLVE

STAND_IN = FESOLVE.with_name("fesolve-ccx")
YOUNG = 1000
PAIR = "*CONTACT PAIR, INTERACTION=dry, TYPE=SURFACE TO SURFACE|sole, seat"
LAW = "*SURFACE BEHAVIOR, PRESSURE-OVERCLOSURE="
GUIDE = "*BOUNDARY|top, 1, 2"
PRESS = "*DLOAD|2, P2, 2"
FORCE = "*NODE PRINT, NSET=top, TOTALS=ONLY|RF"


def deck(*parts, gap=0, width=1):
    """A unit cube above a clamped base of height 1, both with nu = 0; | separates lines."""
    lines = ["*NODE, NSET=all"]
    for body, (half, level) in enumerate([(width / 2, 0), (0.5, 1 + gap)]):
        corners = itertools.product([level, level + 1], [(-1, -1), (1, -1), (1, 1), (-1, 1)])
        for number, (z, (x, y)) in enumerate(corners, 10 * body + 1):
            lines.append(f"{number}, {half * x}, {half * y}, {z}")
    lines += [
        "*ELEMENT, TYPE=C3D8, ELSET=all|1, 1, 2, 3, 4, 5, 6, 7, 8",
        "2, 11, 12, 13, 14, 15, 16, 17, 18",
        "*NSET, NSET=foot|1, 2, 3, 4|*NSET, NSET=under|11, 12, 13, 14",
        "*NSET, NSET=top|15, 16, 17, 18|*SURFACE, NAME=seat|1, S2|*SURFACE, NAME=sole|2, S1",
        f"*MATERIAL, NAME=m|*ELASTIC|{YOUNG}, 0|*DENSITY|1|*CONDUCTIVITY|1",
        "*SOLID SECTION, ELSET=all, MATERIAL=m|*BOUNDARY|foot, 1, 3",
        "*SURFACE INTERACTION, NAME=dry",
    ]
    return "|".join([*lines, *parts, ""]).replace("|", "\n")


def step(*cards, procedure="*STATIC", parameters=""):
    return "|".join([f"*STEP{parameters}", procedure, *cards, "*END STEP"])


def run(folder, text, program=STAND_IN, name="job", status=0):
    (folder / f"{name}.inp").write_text(text)
    done = subprocess.run([program, name], cwd=folder, capture_output=True, text=True, timeout=60)
    assert done.returncode == status, done.stdout
    return done.stdout


def solve(folder, text):
    """The tables that are printed at the ends of the steps."""
    log = run(folder, text.replace("*END STEP", "*OUTPUT, FREQUENCY=999\n*END STEP"))
    assert "nothing joins" not in log
    return [table for _, table in read_dat(folder / "job.dat")[1]]


@pytest.mark.parametrize(
    "cards, gap, approach",
    [
        (f"{LAW}HARD|{PAIR}", 0.01, 0.01),
        (f"{LAW}LINEAR|500|{PAIR}", 0, 2 / 500),
        (f"{LAW}TABULAR|0, -1|0, 0.001|1, 0.002|3, 0.006|{PAIR}", 0, 0.004),
        (f"{LAW}EXPONENTIAL|0.01, 0.2|{PAIR}", 0, 0.01 * np.log(2 / 0.2) / np.log(100)),
        (f"{PAIR}|*CLEARANCE, MASTER=seat, SLAVE=sole, VALUE=-0.003", 0.01, -0.003),
        (PAIR.replace("|", ", ADJUST=0.02|"), 0.01, 0),
        (PAIR.replace("|", ", ADJUST=0|"), -0.01, 0),
        (PAIR.replace("|", ", ADJUST=under|"), 0.01, 0),
        (
            "*SURFACE, NAME=nodes, TYPE=NODE|under|*CONTACT PAIR, INTERACTION=dry, "
            "TYPE=NODE TO SURFACE, SMALL SLIDING|nodes, seat",
            0,
            0,
        ),
        (f"{PAIR}|seat, sole".replace("SURFACE TO SURFACE", "MORTAR"), 0, 0),
        (
            "*ELEMENT, TYPE=GAPUNI, ELSET=gaps|3, 5, 11|4, 6, 12|5, 7, 13|6, 8, 14|"
            "*GAP, ELSET=gaps|0.01, 0, 0, 1, , 100",
            0,
            0.01 + 0.5 / 100,
        ),
    ],
)
def test_a_pressure_closes_the_joint_as_its_law_says(tmp_path, cards, gap, approach):
    text = deck(cards, GUIDE, step(PRESS, "*NODE PRINT, NSET=top|U"), gap=gap)
    assert solve(tmp_path, text)[0][:, 2] == pytest.approx(-approach - 4 / YOUNG, abs=1e-5)


def test_steps_change_the_friction_and_remove_the_pair(tmp_path):
    steps = [
        step("*BOUNDARY|top, 3, 3, -0.002", FORCE),
        step("*BOUNDARY|top, 1, 1, 0.02"),
        step("*CHANGE FRICTION, INTERACTION=dry|*FRICTION|0.05"),
        step("*MODEL CHANGE, TYPE=CONTACT PAIR, REMOVE|sole, seat"),
    ]
    forces = solve(tmp_path, deck("*FRICTION|0.1", PAIR, GUIDE, *steps))
    expected = [[0, 0, -1], [0.1, 0, -1], [0.05, 0, -1], [0, 0, 0]]
    assert np.vstack(forces) == pytest.approx(np.array(expected), abs=1e-3)


def test_tied_contact_bears_tension_until_its_behaviour_changes(tmp_path):
    steps = [
        step("*BOUNDARY|top, 3, 3, 0.004", FORCE),
        step(f"*CHANGE SURFACE BEHAVIOR, INTERACTION=dry|{LAW}LINEAR|500"),
    ]
    forces = solve(tmp_path, deck(f"{LAW}TIED|500|*FRICTION|0.1, 100", PAIR, GUIDE, *steps))
    assert np.vstack(forces)[:, 2] == pytest.approx([0.004 / (2 / YOUNG + 1 / 500), 0], abs=1e-4)


@pytest.mark.cpu_suffices
def test_a_deck_for_abaqus_ties_a_pair_by_its_parameter(fesolve):
    pair = PAIR.replace("|", ", TIED, ADJUST=0.02|")
    options = "1.,|*Friction, slip tolerance=0.005|0.1,|*Surface Behavior, penalty=LINEAR|5"
    pull = step("*DLOAD|2, P2, -2")
    result = run_deck(fesolve, deck(options, pair, "*Preprint", pull, gap=0.01))
    assert by_node(result)[0][-4:, 2] == pytest.approx(4 / YOUNG, rel=1e-4)


def test_a_gap_element_stops_a_node_at_a_point_of_its_own(tmp_path):
    stop = "*NODE|99, 0, 0, 3|*ELEMENT, TYPE=GAPUNI, ELSET=gap|3, 98, 99|*GAP, ELSET=gap|0.001"
    plate = "*NODE, NSET=centre|98, 0, 0, 1|*RIGID BODY, NSET=lid, REF NODE=98"
    held = "*NSET, NSET=lid|5, 6, 7, 8|*NSET, NSET=stop|99|*BOUNDARY|stop, 3|top, 1, 3"
    load = step("*CLOAD|98, 3, 3", "*NODE PRINT, NSET=centre|U|*NODE PRINT, NSET=stop|RF")
    moved, reaction = solve(tmp_path, deck(stop, plate, held, load, gap=5))
    assert moved[0] == pytest.approx([0, 0, 0.001], abs=1e-6)
    assert reaction[0] == pytest.approx([0, 0, 0.001 * YOUNG - 3], abs=1e-3)


def test_modes_feel_contact_only_with_perturbation(tmp_path):
    """The cube bounces on a contact that is far softer than it is: omega^2 = k A / m."""
    modes = "*FREQUENCY|1"
    steps = [
        step(procedure=modes),
        step(procedure=modes, parameters=", PERTURBATION"),
        step("*DLOAD|2, P2, 0.001"),
        step(procedure=modes, parameters=", PERTURBATION"),
    ]
    log = run(tmp_path, deck(f"{LAW}LINEAR|0.1", PAIR, GUIDE, "under, 1, 2", *steps))
    tables = read_dat(tmp_path / "job.dat")[1]
    eigenvalues = [table[0, 0] for title, table in tables if "O U T P U T" in title]
    assert eigenvalues == pytest.approx([0, 0.1, 0.1], abs=1e-4) and "has no contact" in log


def test_heat_crosses_with_the_gap_conductance(tmp_path):
    cards = "*BOUNDARY|foot, 11, 11, 0|top, 11, 11, 4|*NODE PRINT, NSET=under|NT"
    heat = step(cards, procedure="*HEAT TRANSFER, STEADY STATE")
    assert solve(tmp_path, deck("*GAP CONDUCTANCE|0.5", PAIR, heat))[0] == pytest.approx(3, 1e-4)


@pytest.mark.parametrize(
    "width, surfaces", [(1, ("sole", "seat")), (1, ("seat", "sole")), (1.5, ("sole", "seat"))]
)
def test_forces_of_a_pair_are_those_of_ccx(tmp_path, width, surfaces):
    """The faces stick, on their stick slope."""
    pair = PAIR.replace("sole, seat", ", ".join(surfaces))
    asked = "*CONTACT PRINT, SLAVE={}, MASTER={}|CF, CFN, CFS".format(*surfaces)
    cards = "*BOUNDARY|top, 1, 1, 4e-5|top, 2, 2, 3e-5|top, 3, 3, -1e-4"
    text = deck(f"{LAW}LINEAR|2000|*FRICTION|0.5, 300", pair, step(cards, asked), width=width)
    run(tmp_path, text)
    run(tmp_path, text, "ccx", "peer")
    (our_layout, ours), (layout, theirs) = (
        read_dat(tmp_path / f"{n}.dat") for n in ("job", "peer")
    )
    assert our_layout == layout
    for (title, our), (_, their) in zip(ours, theirs):
        assert our == pytest.approx(their, rel=0.02, abs=1e-3), title


def test_values_at_the_slave_nodes_are_those_of_ccx(tmp_path):
    """The faces slip. A light friction and a small slip leave the pressure nearly even."""
    asked = "*CONTACT FILE|CDIS, CSTR|*CONTACT PRINT, TOTALS=YES|CDIS, CSTRESS, CELS, CNUM"
    cards = "*BOUNDARY|top, 1, 1, 4e-4|top, 2, 2, 3e-4|top, 3, 3, -1e-4"
    pair = PAIR.replace("SURFACE TO", "NODE TO")
    law = f"{LAW}LINEAR|2000, 1e-6|*FRICTION|0.01, 300"
    text = deck(law, pair, step(cards, asked, "*NODE PRINT, NSET=all|RF"), width=1.01)
    run(tmp_path, text)
    run(tmp_path, text, "ccx", "peer")
    (our_layout, ours), (layout, theirs) = (
        read_dat(tmp_path / f"{n}.dat") for n in ("job", "peer")
    )
    assert our_layout == layout
    for (title, our), (_, their) in zip(ours, theirs):
        assert our == pytest.approx(their, rel=0.04, abs=1e-8), title
    our, their = (read_frd(tmp_path / f"{name}.frd")[-1] for name in ("job", "peer"))
    assert our.layout[2:] == their.layout[2:]
    for node, values in our.rows.items():
        assert values == pytest.approx(their.rows.get(node, [0] * 6), rel=0.04)


@pytest.mark.parametrize(
    "cards, message",
    [
        (PAIR.replace("dry", "wet"), "WET"),
        (f"{LAW}TABULAR|1, 0|2, 0.1|{PAIR}", "does not rise from a pressure of 0"),
        (f"{LAW}EXPONENTIAL|0.1|{PAIR}", "needs a clearance and a pressure"),
        (f"*FRICTION|0.1|0.2|{PAIR}", "friction that varies"),
        (f"{PAIR}|*CLEARANCE, MASTER=seat, SLAVE=seat, VALUE=0", "are no pair"),
        (PAIR.replace("|", ", ADJUST=top|"), "only a part"),
        (f"{PAIR}|{step('*FRICTION|0.1')}", "belongs to no interaction"),
        (f"{PAIR}|{step(procedure='*HEAT TRANSFER, STEADY STATE')}", "has no conductance"),
    ],
)
def test_bad_contact_is_refused(tmp_path, cards, message):
    log = run(tmp_path, deck(cards, step(PRESS)), status=2)
    assert message in log and "job.inp:" in log


def test_the_last_section_of_an_element_holds(tmp_path):
    soft = "*MATERIAL, NAME=soft|*ELASTIC|100, 0|*ELSET, ELSET=cube|2"
    section = "*SOLID SECTION, ELSET=cube, MATERIAL=soft"
    text = deck(PAIR, soft, section, GUIDE, step(PRESS, "*NODE PRINT, NSET=top|U"))
    assert solve(tmp_path, text)[0][:, 2] == pytest.approx(-2 / YOUNG - 2 / 100, rel=1e-4)
