"""The summary, the JSON report, the CSV files and the page say the same, on any elements."""

import csv
import json

import meshes
import solids
from pictures import Page
from pytest import approx
from vtu import read_vtu

NO_DRIVER = {"__EGL_VENDOR_LIBRARY_FILENAMES": "none.json", "DISPLAY": ""}
BAR = """
units = "mm-t-s";
materials = ( { young = 200e3; poisson = 0; } );
supports = ( { name = "wall"; on = "xmin"; } );
"""


def squeezed(text):
    return " ".join(text.split())


def mixed_bar():
    """A hexahedron, two wedges, six pyramids, and four tetrahedra with four pyramids."""
    return solids.box("mixed", (4, 1, 1), (4, 1, 1))


def test_info_and_check_count_the_elements_by_type(fesolve, tmp_path):
    def counts(*arguments):
        report = json.loads(fesolve.run(*arguments, "--json").stdout)
        assert report["elements"] == 17
        return {(t["shape"], t["nodes"]): t["elements"] for t in report["element_types"]}

    mesh = mixed_bar().write(tmp_path / "bar.msh")
    linear = {("hexahedron", 8): 1, ("wedge", 6): 2, ("pyramid", 5): 10, ("tetrahedron", 4): 4}
    assert counts("info", "bar.msh") == linear
    case = fesolve.write(BAR, mesh)
    assert counts("check", case) == {
        ("hexahedron", 20): 1,
        ("wedge", 15): 2,
        ("pyramid", 13): 10,
        ("tetrahedron", 10): 4,
    }
    shown = squeezed(fesolve.run("check", case, "--set", "order=1").stdout)
    for words in (
        "17 elements, 22 nodes, 66 unknowns",
        "1 hexahedron of 8 nodes, with incompatible modes",
        "10 pyramids of 5 nodes",
    ):
        assert words in shown


def test_every_format_gives_the_same_values(fesolve):
    case = """
        loads = ( { on = "xmax"; force = (100, 0, 0); } );
        probes = ( { name = "{middle}"; at = (2, 0.5, 0.5); } );
    """
    run = fesolve.solve(BAR + case, mixed_bar(), "--format", "csv,html", env=NO_DRIVER)
    page = Page(run.path(".html"))
    with open(run.path(".csv")) as table:
        probe, reaction = csv.DictReader(table)
    # A stress of 100 stretches the first half of the bar by 0.001.
    assert run.result["probes"]["{middle}"]["displacement"][0] == approx(0.001, rel=1e-5)
    assert (probe["name"], float(probe["ux"])) == ("{middle}", approx(0.001, rel=1e-5))
    assert page.row("{middle}")[:2] == ["(0.001, 0, 0)", "100"]
    assert 'Probe "{middle}" at (2, 0.5, 0.5) displacement (0.001,' in squeezed(run.stdout)

    assert run.result["reactions"]["wall"][0] == approx(-100, rel=1e-5)
    assert (reaction["name"], float(reaction["fx"])) == ("wall", approx(-100, rel=1e-5))
    assert page.row("wall")[:3] == ["-100", "0", "0"]
    assert 'reaction -100 0 0 "wall"' in squeezed(run.stdout)
    assert page.row("wedge") == ["15", "2"]


def test_tresca_reaches_probes_and_csv(solve):
    """A stress of (100, -60, 0) has a Tresca stress of 160."""
    case = """fields = ("tresca"); materials = { young = 200e3; poisson = 0.3; };
        supports = ( { on = "xmin"; fix = "x"; }, { on = "ymin"; fix = "y"; },
                     { on = "zmin"; fix = "z"; } );
        loads = ( { on = "xmax"; pressure = -100; }, { on = "ymax"; pressure = 60; } );
        probes = { name = "p"; at = (0.5, 0.5, 0.5); };"""
    run = solve(case, meshes.box(), "--format", "csv")
    assert run.result["probes"]["p"]["tresca"] == approx(160, rel=1e-4)
    (table,) = run.folder.glob("*.csv")
    probe = next(csv.DictReader(table.read_text().splitlines()))
    assert float(probe["tresca"]) == approx(160, rel=1e-4)


def test_tresca_reaches_the_files_the_reports_and_the_envelope(solve):
    """A stress of (100, -60, 0) has a Tresca stress of 160 and a von Mises stress of 140. One
    of 150 along x has 150 of both, so each case governs one of them."""
    case = """
        units = "mm-t-s"; fields = ("tresca");
        materials = ( { young = 200e3; poisson = 0.3; } );
        supports = ( { on = "xmin"; fix = "x"; }, { on = "ymin"; fix = "y"; },
                     { on = "zmin"; fix = "z"; } );
        load_cases = (
          { name = "both"; loads = ( { on = "xmax"; pressure = -100; },
                                     { on = "ymax"; pressure = 60; } ); },
          { name = "one"; loads = ( { on = "xmax"; pressure = -150; } ); } );
        envelopes = ( { name = "worst"; cases = ("both", "one"); } );
    """
    run = solve(case, meshes.box(), "--format", "vtu,gid")
    assert [result["max_tresca"] for result in run.report["results"]] == approx(
        [160, 150], rel=1e-4
    )
    assert read_vtu(run.path(".one.vtu"))["tresca"] == approx(150, rel=1e-4)
    assert 'Result "tresca"' in run.path(".post.res").read_text()

    worst, fields = run.report["envelopes"][0], read_vtu(run.path(".worst.vtu"))
    assert (worst["max_tresca_case"], worst["max_von_mises_case"]) == ("both", "one")
    assert fields["tresca"] == approx(160, rel=1e-4)
    assert set(fields["tresca_case"]) == {1} and set(fields["von_mises_case"]) == {2}
    assert 'Peak Tresca stress 160 MPa in "both", node' in squeezed(run.stdout)
