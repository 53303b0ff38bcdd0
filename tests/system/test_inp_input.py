"""Decks as they are saved and typed, their faults, and their place in jobs and batches."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import meshes
from inp_decks import CLAMP, SECTION, STEEL, beam, by_node, mesh_cards, run_deck, step

CORPUS = os.environ.get("FESOLVE_CORPUS")
MESH = mesh_cards(beam())
MODEL = STEEL.replace("210000, 0.3", "2.1E5, 0.") + SECTION + CLAMP
PULL = "*DSLOAD\nxmax_s, P, -21\n"
DECK = MESH + MODEL + step(PULL)
STRETCH = 21 / 210000 * 40

SPELLINGS = {
    "CRLF": DECK.replace("\n", "\r\n"),
    "byte-order mark": "\ufeff" + DECK,
    "tabs and blanks": DECK.replace(", ", "\t ,\t").replace("\n", "  \n "),
    "blank lines and comments": DECK.replace("\n", "\n\n** a, *note\n"),
    "no final newline": DECK.rstrip(),
    "lower case": DECK.lower(),
    "upper case": DECK.upper(),
    "Fortran's exponent": DECK.replace("2.1E5", "210.D+3"),
    "long numbers": DECK.replace("2.1E5", "0.0000000000000000000000021e29"),
    "trailing commas": DECK.replace("\n", ",\n"),
    "names": DECK.replace("xmax_s", '"Fläche, rechts"').replace("xmin", "linke Seite"),
    "Latin-1": DECK.replace("xmin", "größe").encode("latin-1"),
    "two blocks of nodes": DECK.replace("\n9, ", "\n*NODE\n9, ", 1),
    "continued keyword": DECK.replace("all, MATERIAL", "all,\nMATERIAL"),
    "continued elements": re.sub(r"(?m)^((?:\d+, ){8})(?=\d+, \d+, \d+$)", "\\1\n", DECK),
    "heading": "*HEADING\nA bar, 2 * 20 long\n" + DECK,
    "generated set": DECK.replace(
        SECTION, "*ELSET, ELSET=g, GENERATE\n1, 999999999999\n" + SECTION.replace("all", "g")
    ),
    "materials last": MESH + SECTION + MODEL.replace(SECTION, "") + step(PULL),
    "a table at 0 degrees": DECK.replace("2.1E5, 0.", "2.2E5, 0., -50\n1.9E5, 0., 100"),
    "empty cards": MESH + MODEL + step("*Radiate, op=New\n*Cload, op=New\n" + PULL),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings(fesolve, name):
    run = run_deck(fesolve, SPELLINGS[name])
    assert run.result["max_displacement"] == pytest.approx(STRETCH, rel=1e-6)


def test_sparse_ids_come_back_and_left_handed_faces_keep_their_numbers(fesolve):
    mesh = beam(1).transformed(np.diag((1, -1, 1)))
    deck = re.sub(r"(?m)^(\d+)(?=, )", r"\g<1>0000000007", mesh_cards(mesh).split("*ELEMENT")[0])
    for line in ("*ELEMENT" + mesh_cards(mesh).split("*ELEMENT")[1]).splitlines():
        deck += (line if "*" in line else re.sub(r"\b(\d+)", r"\g<1>0000000007", line)) + "\n"
    run = run_deck(fesolve, deck + MODEL + step(PULL))
    assert sorted(run.vtu["node_id"]) == [n * 10**10 + 7 for n in range(1, 17)]
    assert by_node(run)[0][:, 0] == pytest.approx(STRETCH * mesh.points[:, 0] / 40, abs=1e-9)


def test_a_large_deck_is_read_alike_by_any_number_of_threads(fesolve):
    mesh = meshes.box((3, 2, 1), (14, 12, 10), 2)
    text = re.sub(r"(?m)^((?:\d+, ){8})(?=\d+, \d+, \d+$)", "\\1\n", mesh_cards(mesh))
    (fesolve.folder / "big.inp").write_text(text)
    for threads in ("1", "3"):
        facts = json.loads(fesolve.run("info", "big.inp", "--json", "--threads", threads).stdout)
        assert (facts["nodes"], facts["elements"]) == (len(mesh.points), len(mesh.elements))
        assert facts["volume"] == pytest.approx(6)
    text = text.replace("\n9000, ", "\n9000, x")
    (fesolve.folder / "big.inp").write_text(text)
    assert "big.inp:9001: expected" in fesolve.run("info", "big.inp", status=2).stderr


def test_includes(fesolve):
    nodes, rest = MESH.removeprefix("*NODE, NSET=all\n").split("*ELEMENT")
    (fesolve.folder / "My Parts").mkdir()
    (fesolve.folder / "My Parts/Nodes.txt").write_text(nodes.rstrip())
    (fesolve.folder / "My Parts/mesh.inp").write_text(
        "*NODE\n*INCLUDE, INPUT=Nodes.txt\n*ELEMENT" + rest
    )
    run = run_deck(fesolve, '*include, input="My Parts/mesh.inp"\n' + MODEL + step(PULL))
    assert run.result["max_displacement"] == pytest.approx(STRETCH, rel=1e-6)


def test_an_included_file_is_not_replaced(fesolve):
    (fesolve.folder / "job.vtu").write_text(MESH)
    run = run_deck(fesolve, "*INCLUDE, INPUT=job.vtu\n" + MODEL + step(PULL), status=2)
    assert "would replace the input" in run.stderr
    assert (fesolve.folder / "job.vtu").read_text() == MESH


def before_step(cards):
    return MESH + MODEL + cards + step(PULL)


FAULTS = [  # the deck, the start of the faulty line, and what the message says
    (before_step("*CREEP\n1, 2, 0\n"), "*CREEP", "*CREEP is not supported"),
    (DECK.replace("*STATIC", "*Static, riks"), "*Static", "*Static with riks is not supported"),
    (before_step("*CONTACT PAIR\nxmin_s, xmax_s\n"), "*CONTACT", "INTERACTION"),
    (before_step("*TIE, NAME=t, CYCLIC SYMMETRY\na, b\n"), "*TIE", "CYCLIC SYMMETRY"),
    (DECK.replace("*STATIC", "*DYNAMIC"), "*DYNAMIC", "*DYNAMIC is not"),
    (DECK.replace("*STATIC", "*HEAT TRANSFER"), "*HEAT", "over time"),
    (DECK.replace("*ELASTIC", "*ELASTIC, TYPE=LAMINA"), "*ELASTIC", "TYPE=LAMINA"),
    (DECK.replace(", P, ", ", PNU, "), "xmax_s, PNU", 'type "PNU"'),
    (before_step("*MPC\nMEANROT, 1, 2\n"), "MEANROT", "MEANROT is not"),
    (before_step("*INITIAL CONDITIONS, TYPE=STRESS\n"), "*INITIAL", "TYPE=STRESS"),
    (
        MESH + MODEL.replace("7.8e-9", "7.8e-9, 0\n7e-9, 99") + step("*TEMPERATURE\nall, 9\n"),
        "*DENSITY",
        "depends on the temperature",
    ),
    (
        before_step("*ELEMENT, TYPE=AC3D6\n91, 1, 2, 3,\n4, 5, 6\n92, 2, 3, 4, 5, 6, 7\n"),
        "*ELEMENT, TYPE=AC3D6",
        "2 elements of type AC3D6",
    ),
    (
        before_step("*ELEMENT, TYPE=S3, ELSET=s\n91, 1, 2, 3\n*SHELL SECTION, ELSET=s\n1.\n"),
        "*ELEMENT, TYPE=S3",
        "1 element of type S3",
    ),
    (DECK.replace("xmin, 1", "xmni, 1"), "xmni", '"XMIN"'),
    (DECK.replace("xmin, 1", "777, 1"), "777", "defines no node 777"),
    (DECK.replace("2.1E5, 0.", "210000,0,3"), "210000", "could be a decimal one"),
    (DECK.replace("7.8e-9", "7,8e-9"), "7,8e-9", "could be a decimal one"),
    (DECK.replace("P, -21", "P, -21,5"), "xmax_s, P", "the end of the line"),
    (DECK.replace(SECTION, ""), "1, 1, ", "element 1 has no *SOLID SECTION"),
    (DECK.replace("*END STEP\n", ""), "*STEP", "no *END STEP"),
    (before_step("*INCLUDE, INPUT=job.inp\n"), "*INCLUDE", "includes itself"),
    (before_step("*INCLUDE, INPUT=lost.inp\n"), "*INCLUDE", "lost.inp"),
    (before_step("*EQUATION\n1000000000000\n"), "1000000000000", "must be from 1 to"),
    (before_step("*CLOAD\n1, 1, 1\n"), "*CLOAD", "outside a step"),
    (DECK.replace(PULL, "*NSET, NSET=d\n9, 9\n*CLOAD\nd, 1, 1\n"), "d, 1", "a member twice"),
    (DECK.replace(PULL, "*CLOAD\nxmax, 4, 1\n"), "xmax, 4", "have none"),
]


@pytest.mark.parametrize("deck, start, cause", FAULTS, ids=[fault[2] for fault in FAULTS])
def test_refusals_name_the_line(fesolve, deck, start, cause):
    line = 1 + deck.count("\n", 0, ("\n" + deck).index("\n" + start))
    message = run_deck(fesolve, deck, status=2).stderr
    assert message.startswith(f"job.inp:{line}: ") and cause in message


def test_a_deck_cut_short_anywhere_is_refused(fesolve):
    for length in np.linspace(0, len(DECK) - 3, 7, dtype=int):
        assert run_deck(fesolve, DECK[:length], status=2).stderr.startswith("job.inp")


def test_a_no_break_space_in_a_keyword_is_named(fesolve):
    deck = DECK.replace("*END STEP", "*END\u00a0STEP")
    assert "no-break spaces" in run_deck(fesolve, deck, status=2).stderr


def test_one_run_names_all_that_is_refused(fesolve):
    deck = MESH + MODEL + "*Creep\n1, 0\n*Creep\n*Dashpot\n" + step(PULL, "*STATIC, RIKS")
    message = re.sub(r"line \d+", "", run_deck(fesolve, deck, status=2).stderr)
    assert "*Creep is not supported" in message
    assert "either: *Dashpot (), *STATIC with RIKS ()." in message


@pytest.mark.parametrize(
    "order, poisson, doubts", [(1, "0.3", []), (1, "0.49", ["plain_elements"]), (2, "0.49", [])]
)
def test_hybrid_elements_are_in_doubt_where_they_lock(fesolve, order, poisson, doubts):
    mesh = re.sub(r"C3D\d+", r"\g<0>H", mesh_cards(beam(order)))
    report = run_deck(fesolve, mesh + MODEL.replace("E5, 0.", f"E5, {poisson}") + step(PULL)).report
    assert [doubt["kind"] for doubt in report["doubts"]] == doubts
    assert report["warnings"] == []


def test_output_requests_are_listed(fesolve):
    deck = MESH + MODEL + step(PULL + "*Node File\nU\n*Output, field\n")
    line = deck.splitlines().index("*Node File") + 1
    report = run_deck(fesolve, deck).report
    (warning,) = report["warnings"]
    assert f"skipped: *Node File (line {line}), *Output (line {line + 2})" in warning


def test_check_and_batches(fesolve):
    (fesolve.folder / "a.inp").write_text(DECK)
    (fesolve.folder / "b.INP").write_text(DECK + step("*DSLOAD\nxmax_s, P, -42\n"))
    assert "area 100" in fesolve.run("check", "a.inp").stdout
    run = fesolve.run("a.inp", "b.INP", name="b")
    moved = [result["max_displacement"] for result in run.report["results"]]
    assert moved == pytest.approx([STRETCH, 2 * STRETCH])
    assert run.path(".step-2.vtu").exists() and (fesolve.folder / "a.vtu").exists()
    assert "is a deck" in fesolve.run("a.inp", "--set", "order=1", status=2).stderr


def test_a_later_deck_of_a_batch_keeps_what_its_steps_would_replace(fesolve):
    (fesolve.folder / "a.inp").write_text(DECK)
    (fesolve.folder / "b.step-2.vtu").write_text(MESH)
    deck = "*INCLUDE, INPUT=b.step-2.vtu\n" + MODEL + 2 * step(PULL)
    (fesolve.folder / "b.inp").write_text(deck)
    assert "would replace the input" in fesolve.run("a.inp", "b.inp", status=2).stderr
    assert (fesolve.folder / "b.step-2.vtu").read_text() == MESH


def test_a_case_file_takes_the_mesh_with_its_sets(fesolve, backend):
    """Elements that share the name of the nodes on their faces are not held with them."""
    mesh = replace(beam(), volumes={"xmin": np.arange(6)})
    (fesolve.folder / "part.inp").write_text(mesh_cards(mesh) + "*PLASTIC\n1, 0\n")
    case = """materials = ( { on = "all"; young = 210e3; poisson = 0; } );
        supports = ( { on = "xmin"; } ); loads = ( { on = "xmax_s"; pressure = -21; } );"""
    run = fesolve.solve(case, "part.inp", *backend)
    assert run.result["max_displacement"] == pytest.approx(STRETCH, rel=1e-5)
    assert '"xmin elements": 6 elements' in fesolve.run("info", "part.inp").stdout


# Nodes, tetrahedra, volume, and CalculiX's largest displacement or its modes from the seventh.
# The cylinder's are Abaqus's.
CORPUS_DECKS = {
    "freecad_cube_static": (280, 129, 1000, 0.0937383),
    "freecad_cube_frequency": (280, 129, 1000, [145384.0, 145443.0, 194624.0, 194983.4]),
    "freecad_multimat": (553, 296, 2000, 0.183628),
    "freecad_spine_thermomech": (45, 12, 131096.51, 0.00732571),
    "prepomax_cook_tet10": (890, 455, 7200, 39.8658),
    "abaqus_alum_cyl": (15264, 10172, 44479870, [2546.81, 2546.81, 2560.69, 4100]),
    "abaqus_elliptic_membrane_tet10": (552, 237, 0.54486925, 5.49706e-4),
    "abaqus_cook_trvec_tet10": (262, 103, 7199.9999, 39.2672),
    "ccx_beam10p": (90, 31, 8, 0.0881733),
    "ccx_circ10pcent": (90, 31, 8.0000041, 0.0466877),
    "ccx_segmenttet": (2756, 1489, 0.02591359, None),
}


@pytest.mark.skipif(not CORPUS, reason="FESOLVE_CORPUS is not set")
@pytest.mark.parametrize("name", CORPUS_DECKS)
def test_corpus(fesolve, name):
    *expected, answer = CORPUS_DECKS[name]
    path = Path(CORPUS).resolve() / "inp" / f"{name}.inp"
    facts = json.loads(fesolve.run("info", path, "--json").stdout)
    assert [facts["nodes"], facts["elements"], facts["volume"]] == pytest.approx(expected, rel=5e-8)
    options = "-o", ".", "--format", "none", "--set", "refine=false"
    run = fesolve.run(path, *options, name=name, status=0 if answer else 2)
    if answer is None:
        assert "CYCLIC SYMMETRY is not supported" in run.stderr
    elif isinstance(answer, list):
        found = [frequency for frequency in run.report["frequencies"] if frequency > 0]
        assert found[:4] == pytest.approx(answer, rel=1e-4 if "cube" in name else 1e-5)
    else:  # ccx integrates a film with three points on each face, which is not exact
        tolerance = 5e-4 if "thermomech" in name else 1e-5
        assert run.result["max_displacement"] == pytest.approx(answer, rel=tolerance)
