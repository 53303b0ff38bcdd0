"""fesolve-ccx, against CalculiX's ccx on the same decks."""

import re
import subprocess
from datetime import datetime, timedelta

import numpy as np
import pytest

import meshes
from calculix_files import read_dat, read_frd
from inp_decks import face_lines
from program import FESOLVE

STAND_IN = FESOLVE.with_name("fesolve-ccx")
# CalculiX extrapolates with factors of five digits, and its modes are less accurate still.
TOLERANCE, MODE_TOLERANCE = 1e-4, 2e-3
TOTAL_MASS = "T O T A L   E F F E C T I V E   M A S S"
LAST_TIME = 5  # of any step here; frequencies and buckling factors are above it
STEEL = "*ELASTIC|210000, 0.3|*DENSITY|7.8e-9|*EXPANSION|1e-5|*CONDUCTIVITY|50|*SPECIFIC HEAT|5e8"
SOFT = "*ELASTIC|70000, 0.2|*DENSITY|2.7e-9|*EXPANSION|2e-5|*CONDUCTIVITY|200|*SPECIFIC HEAT|9e8"
BEND = "*STEP|*STATIC|*BOUNDARY|Root, 1, 3|*CLOAD|Tip, 3, -10|Root, 2, 1"
FILES = "*NODE FILE|U, RF|*EL FILE|S, E"
PRINTS = "*NODE PRINT, NSET=Tip|U|*NODE PRINT, NSET=Root, TOTALS=YES|RF|*EL PRINT, ELSET=Some|S, E"


def deck(*parts, order=2, first_id=3, right=SOFT, height=2):
    """A bar of two materials, with gaps in its ids, and further lines that | separates."""
    mesh = meshes.box((6, 1.5, height), (4, 1, 1), order).shuffled()
    ids = first_id + 2 * np.arange(len(mesh.points))
    x, centres = mesh.points[:, 0], mesh.centres()[:, 0]
    lines = ["*NODE, NSET=All"]
    lines += [", ".join(map(str, [i, *point])) for i, point in zip(ids, mesh.points)]
    lines += [f"*ELEMENT, TYPE=C3D{mesh.elements.shape[1]}, ELSET=Body"]
    lines += [", ".join(map(str, [i, *ids[nodes]])) for i, nodes in enumerate(mesh.elements, 1)]
    lines += ["*NSET, NSET=Root", *ids[x == 0], "*NSET, NSET=Tip", *ids[x == 6]]
    lines += ["*ELSET, ELSET=Some", "2, 5, 11"]
    for name, chosen, law in (("Left", centres < 3, STEEL), ("Right", centres > 3, right)):
        axes = ", ORIENTATION=Grain" if "ORIENTATION" in law else ""
        lines += [f"*ELSET, ELSET={name}", *np.flatnonzero(chosen) + 1, f"*MATERIAL, NAME={name}"]
        lines += [law, f"*SOLID SECTION, ELSET={name}, MATERIAL={name}{axes}"]
    return "|".join(map(str, [*lines, *parts, ""])).replace("|", "\n")


@pytest.fixture
def run(tmp_path):
    """Runs fesolve-ccx, on job.inp if there is a text for it, and returns what it prints."""

    def stand_in(text, *arguments, status=0, program=STAND_IN):
        if text:
            (tmp_path / "job.inp").write_text(text)
        done = subprocess.run(
            [program, *arguments], cwd=tmp_path, capture_output=True, text=True, timeout=300
        )
        assert (done.returncode, done.stderr) == (status, ""), done.stdout
        assert ("*ERROR" in done.stdout) == (status != 0)
        return done.stdout

    return stand_in


def assert_close(ours, theirs, what, tolerance=TOLERANCE, is_shape=False):
    ours, theirs = np.array(ours), np.array(theirs)
    if is_shape:
        ours = ours * np.vdot(ours, theirs) / np.vdot(ours, ours)
    assert ours == pytest.approx(theirs, abs=tolerance * np.abs(theirs).max()), what


@pytest.fixture
def compare(run, backend, tmp_path):
    """Checks that both programs write the same layout and values. Returns our blocks and tables."""

    def with_calculix(text, has_modes=False):
        tolerance = MODE_TOLERANCE if has_modes else TOLERANCE
        (tmp_path / "peer.inp").write_text(text)
        subprocess.run(["ccx", "peer"], cwd=tmp_path, check=True, stdout=subprocess.DEVNULL)
        assert "Job finished" in run(text, "job", *backend, "--threads", "1")

        blocks, peer_blocks = (read_frd(tmp_path / f"{name}.frd") for name in ("job", "peer"))
        assert [block.layout for block in blocks] == [block.layout for block in peer_blocks]
        assert blocks[1].rows == peer_blocks[1].rows
        for ours, theirs in zip(blocks, peer_blocks):
            assert list(ours.rows) == list(theirs.rows)
            assert ours.value == pytest.approx(theirs.value, rel=tolerance)
            rows = [*ours.rows.values()], [*theirs.rows.values()]
            assert_close(*rows, ours.name, tolerance, is_shape=ours.value > LAST_TIME)

        layout, tables = read_dat(tmp_path / "job.dat")
        peer_layout, peer_tables = read_dat(tmp_path / "peer.dat")
        assert layout == peer_layout
        for (title, ours), (_, theirs) in zip(tables, peer_tables):
            if title == TOTAL_MASS:
                continue  # CalculiX leaves out the mass at held nodes
            if title.startswith("P A R T"):
                ours, theirs = abs(ours), abs(theirs)  # a mode's sign is arbitrary
            assert_close(ours, theirs, title, tolerance, has_modes and "for set" in title)
        return blocks, tables

    return with_calculix


@pytest.mark.parametrize("order", [1, 2])
def test_steps_with_requests_that_carry_over_and_change(compare, order):
    blocks, _ = compare(
        deck(
            f"{BEND}|{FILES}|{PRINTS}|*END STEP",
            "*STEP|*STATIC|0.5, 2.5|*BOUNDARY|Tip, 1, 1, 0.01|*DLOAD|Body, GRAV, 9e9, 0, 1, 0",
            "*NODE PRINT, NSET=Root, TOTALS=ONLY|RF",
            "*EL PRINT, ELSET=Some, TOTALS=YES|ELSE, EVOL|*END STEP",
            "*STEP|*STATIC|*BOUNDARY, OP=NEW|Root, 1, 3|*NODE FILE, NSET=Tip|U|*END STEP",
            order=order,
        )
    )
    assert [block.value for block in blocks if block.name == "DISP"] == [1, 3.5, 4.5]


def test_thermal_strain(compare):
    blocks, _ = compare(
        deck(
            "*INITIAL CONDITIONS, TYPE=TEMPERATURE|All, 20",
            f"{BEND}|*TEMPERATURE|All, 70|*NODE FILE|U, NT, RF|*EL FILE|S, E, ME",
            "*NODE PRINT, NSET=Tip|NT|*EL PRINT, ELSET=Some|S, E, ME|*END STEP",
        )
    )
    assert {"NDTEMP", "MESTRAIN"} < {block.name for block in blocks}


def test_axes_of_nodes_and_materials(compare):
    wood = "*ELASTIC, TYPE=ENGINEERING CONSTANTS|9e4, 3e4, 2e4, 0.3, 0.2, 0.1, 1e4, 9e3|8e3"
    compare(
        deck(
            "*TRANSFORM, NSET=Tip, TYPE=C|0, -1, -1, 1, -1, -1",
            f"{BEND}|*NODE FILE, GLOBAL=NO|U|*NODE PRINT, NSET=Tip|U, RF",
            "*NODE PRINT, NSET=Tip, GLOBAL=YES|U|*EL PRINT, ELSET=Right|S|*END STEP",
            right=f"{wood}|*ORIENTATION, NAME=Grain|1, 1, 0, -1, 1, 1",
        )
    )


def test_the_nodes_of_a_rigid_body(compare):
    compare(
        deck(
            "*NODE, NSET=Handle|1001, 7, 0, 0|1002, 7, 0, 0",
            "*RIGID BODY, NSET=Tip, REF NODE=1001, ROT NODE=1002",
            "*STEP|*STATIC|*BOUNDARY|Root, 1, 3|1001, 3, 3, 1e-3|*CLOAD|1002, 1, 5",
            f"{FILES}|*NODE PRINT, NSET=Handle|U|*NODE PRINT, NSET=Handle|RF|*END STEP",
        )
    )


def test_slivers_count_as_much_as_other_elements(compare):
    compare(deck(f"{BEND}|{FILES}|*END STEP", height=0.15))


def test_tiny_numbers_keep_their_columns(run, tmp_path):
    found = {}
    for force in ("-1", "-1e-120"):
        load = f"*STEP|*STATIC|*BOUNDARY|Root, 1, 3|*CLOAD|Tip, 3, {force}"
        run(deck(f"{load}|{FILES}|{PRINTS}|*END STEP"), "job")
        found[force] = read_frd(tmp_path / "job.frd"), read_dat(tmp_path / "job.dat")
    (blocks, (layout, tables)), (tiny_blocks, (tiny_layout, tiny_tables)) = found.values()
    assert tiny_layout == layout
    for tiny, usual in zip(tiny_blocks[2:], blocks[2:], strict=True):
        assert_close(1e120 * np.array([*tiny.rows.values()]), [*usual.rows.values()], usual.name)
    for (title, tiny), (_, usual) in zip(tiny_tables, tables, strict=True):
        assert_close(1e120 * tiny, usual, title)


def test_the_widest_ids(run, tmp_path):
    steps = f"{BEND}|{FILES}|{PRINTS}|*END STEP"
    run(deck(steps, first_id=10**10 - 161), "job")
    assert max(read_frd(tmp_path / "job.frd")[2].rows) == 10**10 - 1
    assert "node 10000000000 has more than the 10 digits" in run(
        deck(steps, first_id=10**10 - 160), "job", status=2
    )


def test_the_ways_in_which_front_ends_call_it(run, tmp_path):
    assert "CalculiX" in run(None)
    assert run(None, "-v") == "CalculiX Version 2.21 compatible (fesolve)\n"
    assert "names no job" in run(None, "-i", status=2)
    (tmp_path / "ccx").symlink_to(STAND_IN)
    for arguments in (["job"], ["-i", "job"], ["-i ", "job"], [tmp_path / "job"], ["job.inp"]):
        shown = run(deck(f"{BEND}|{FILES}|*END STEP"), *arguments, program=tmp_path / "ccx")
        assert "Job finished" in shown and "WARNING" not in shown
        (tmp_path / "job.frd").unlink()


@pytest.mark.parametrize(
    "text, status",
    [
        (deck(f"{BEND}|*END STEP", right=f"{SOFT}|*CREEP|1, 2, 0"), 2),
        (deck("*STEP|*STATIC|*BOUNDARY|Root, 1, 1|*CLOAD|Tip, 2, 1|*END STEP"), 3),
        (None, 2),
    ],
    ids=["unsupported", "free to move", "no deck"],
)
def test_a_failure_leaves_no_results_to_load(run, tmp_path, text, status):
    for suffix in ("frd", "dat"):
        (tmp_path / f"job.{suffix}").write_text("yesterday's")
    shown = run(text, "job", status=status)
    assert "Job finished" not in shown and "set the solver's path back to ccx" in shown
    assert not (tmp_path / "job.frd").exists() and not (tmp_path / "job.dat").exists()


def test_an_included_file_is_not_replaced(run, tmp_path):
    (tmp_path / "job.dat").write_text(deck())
    steps = f"*INCLUDE, INPUT=job.dat|{BEND}|*END STEP|".replace("|", "\n")
    assert "would replace the input" in run(steps, "job", status=2)
    assert (tmp_path / "job.dat").read_text() == deck()


def test_a_request_that_it_lacks_is_named(run):
    shown = run(deck(f"{BEND}|*EL FILE|S, NOE, CEEQ|*END STEP"), "job")
    assert "*WARNING" in shown and "CEEQ is skipped" in shown and "NOE" not in shown


def test_a_table_needs_a_set_and_counts_each_member_once(run, tmp_path):
    tables = "*NODE PRINT|U|*NODE PRINT, NSET=Twice, TOTALS=ONLY|RF"
    shown = run(deck("*NSET, NSET=Twice|Tip, Tip", f"{BEND}|{tables}|*END STEP"), "job")
    assert "skipped: *NODE PRINT" in shown
    ((_, total),) = read_dat(tmp_path / "job.dat")[1]
    assert total[0] == pytest.approx([0, 0, -10 * 9], abs=1e-3)


@pytest.mark.parametrize("procedure", ["*OUTPUT, FREQUENCY=1", "*STATIC", "*FREQUENCY|1"])
def test_no_analysis_only_checks(run, tmp_path, procedure):
    shown = run(deck(f"*STEP|{procedure}|*NO ANALYSIS|{FILES}|*END STEP"), "job")
    assert [block.name for block in read_frd(tmp_path / "job.frd")] == ["nodes", "elements"]
    assert "WARNING" not in shown


def test_the_steps_before_no_analysis_are_solved(run, tmp_path):
    run(deck(f"{BEND}|*NODE FILE|U|*END STEP", "*STEP|*STATIC|*NO ANALYSIS|*END STEP"), "job")
    assert [block.name for block in read_frd(tmp_path / "job.frd")[2:]] == ["DISP"]


def test_the_heading_is_echoed_with_date_and_time(run, tmp_path):
    heading = "*Heading\nHash: AbC1, Unit system: MM_TON_S_C\n  100% " + "long, " * 20 + "\n"
    (tmp_path / "peer.inp").write_text(heading + deck(f"{BEND}|{FILES}|*END STEP"))
    subprocess.run(["ccx", "peer"], cwd=tmp_path, check=True, stdout=subprocess.DEVNULL)
    run((tmp_path / "peer.inp").read_text(), "job")
    ours, theirs = ((tmp_path / f"{name}.frd").read_text().splitlines() for name in ("job", "peer"))
    assert ours[:4] == theirs[:4]
    written = [
        datetime.strptime(lines[4] + lines[5], "    1UDATE %d.%B.%Y 1UTIME %H:%M:%S ")
        for lines in (ours, theirs)
    ]
    assert abs(written[0] - written[1]) < timedelta(minutes=10)


def surface(name, x, order):
    """The faces at x of the elements before it."""
    mesh = meshes.box((6, 1.5, 2), (4, 1, 1), order).shuffled()
    places = mesh.points[mesh.elements[:, :4], 0]
    cut = (np.sum(places == x, axis=1) == 3) & (places.min(axis=1) < x)
    faces = zip(np.flatnonzero(cut), places[cut].argmin(axis=1))
    return f"*SURFACE, NAME={name}|" + face_lines(faces, "S{}").strip()


@pytest.mark.parametrize("order", [1, 2])
def test_sections(compare, order):
    pull = "*CLOAD|Tip, 1, 30|Tip, 2, 4"
    _, tables = compare(
        deck(
            surface("Joint", 3, order),
            surface("Cut", 4.5, order),
            f"{BEND}|{pull}|*SECTION PRINT, SURFACE=Joint, NAME=a|SOF, SOM, SOAREA",
            f"{FILES}|*NODE PRINT, NSET=Tip|U|*END STEP",
            "*STEP|*STATIC|*CLOAD|Tip, 3, 4|*END STEP",
            "*STEP|*STATIC|*SECTION PRINT, SURFACE=Cut, NAME=b|SOM|*END STEP",
            order=order,
        )
    )
    assert [rows[0, 0] for title, rows in tables if title.startswith("area")] == [3, 3, 3]


@pytest.mark.parametrize(
    "heating",
    [
        "*STATIC|*TEMPERATURE|Tip, 100|Root, 50",
        "*COUPLED TEMPERATURE-DISPLACEMENT, STEADY STATE|1, 1|*BOUNDARY|Root, 11, 11, 0"
        "|*DFLUX|Body, BF, 500",
    ],
    ids=["given", "solved"],
)
def test_the_temperature_of_a_c3d10t_is_linear_between_its_corners(compare, heating):
    text = deck(
        "*INITIAL CONDITIONS, TYPE=TEMPERATURE|All, 0|Tip, 20",
        f"*STEP|{heating}|*BOUNDARY|Root, 1, 3|*NODE FILE|U|*EL FILE|S|*END STEP",
    )
    text = text.replace("C3D10", "C3D10T")
    compare(re.sub(r"\n(?=13(, \d+){10}\n)", "\n*ELEMENT, TYPE=C3D10, ELSET=Body\n", text))


HEAT = "*BOUNDARY|Root, 11, 11, 5|*CFLUX|Tip, 11, 10"


@pytest.mark.parametrize("order", [1, 2])
def test_heat(compare, order):
    blocks, _ = compare(
        deck(
            "*INITIAL CONDITIONS, TYPE=TEMPERATURE|All, 0",
            f"*STEP|*HEAT TRANSFER, STEADY STATE|{HEAT}|*NODE FILE|NT, RFL|*EL FILE|HFL",
            "*NODE PRINT, NSET=Root, TOTALS=YES|NT, RFL|*EL PRINT, ELSET=Some|HFL|*END STEP",
            order=order,
        )
    )
    assert [block.name for block in blocks[2:]] == ["NDTEMP", "FLUX", "RFL"]


def test_heat_with_its_stresses(compare):
    compare(
        deck(
            "*INITIAL CONDITIONS, TYPE=TEMPERATURE|All, 1",
            f"*STEP|*COUPLED TEMPERATURE-DISPLACEMENT, STEADY STATE|1, 1|{HEAT}",
            "*BOUNDARY|Root, 1, 3|*NODE FILE|U, NT, RF|*EL FILE|S, E, HFL|*END STEP",
        )
    )


def test_frequencies_between_static_steps(compare):
    blocks, tables = compare(
        deck(
            f"{BEND}|{FILES}|*NODE PRINT, NSET=Tip|U|*END STEP",
            "*STEP|*FREQUENCY|2|*END STEP",
            "*STEP|*STATIC|*CLOAD|Tip, 3, 4|*END STEP",
        ),
        has_modes=True,
    )
    assert sum(block.name == "DISP" for block in blocks) == 4
    assert dict(tables)["E I G E N V A L U E   O U T P U T"].shape == (2, 4)
    assert dict(tables)[TOTAL_MASS][0, :3] == pytest.approx(9 * (7.8e-9 + 2.7e-9))


def test_a_band_leaves_out_the_rigid_modes_of_a_free_body(run, tmp_path):
    (tmp_path / "peer.inp").write_text(deck(f"*STEP|*FREQUENCY|8, 100, 1e9|{FILES}|*END STEP"))
    subprocess.run(["ccx", "peer"], cwd=tmp_path, check=True, stdout=subprocess.DEVNULL)
    run((tmp_path / "peer.inp").read_text(), "job")
    ours, theirs = (read_frd(tmp_path / f"{name}.frd")[2:] for name in ("job", "peer"))
    assert [block.layout for block in ours] == [block.layout for block in theirs]
    assert [b.value for b in ours] == pytest.approx([b.value for b in theirs], rel=MODE_TOLERANCE)


def test_buckling(compare):
    blocks, _ = compare(
        deck(
            "*STEP|*BUCKLE|2, 1e-6|*BOUNDARY|Root, 1, 3|*CLOAD|Tip, 1, -100",
            f"{FILES}|*NODE PRINT, NSET=Tip|U|*END STEP",
        ),
        has_modes=True,
    )
    assert [block.value > 0 for block in blocks if block.name == "DISP"] == [False, True, True]
