"""--format png and html."""

import urllib.parse

import meshes
import numpy as np
import pytest
from pictures import Page, read_picture

NAME = 'a"<b>& é'
# A stress of 100 in a bar of 10 x 1 x 1, which grows by 0.005.
BAR = """
units = "mm-t-s";
materials = ( { young = 200e3; poisson = 0; density = 8e-9; conductivity = 50; } );
supports = ( { name = "a\\"<b>& é"; on = "xmin"; } );
"""
PULL = 'loads = ( { on = "xmax"; force = (100, 0, 0); } );'
NO_DRIVER = {"__EGL_VENDOR_LIBRARY_FILENAMES": "none.json", "DISPLAY": ""}


def bar():
    return meshes.box((10, 1, 1), (4, 1, 1))


def test_the_page_stands_alone_and_gives_the_answer(solve):
    case = BAR + PULL + "limits = ( { max_von_mises = 80; } );"
    run = solve(case, bar(), "--format", "png,html", status=4)
    page = Page(run.path(".html"))
    assert run.report["files"] == ["case.png", "case.html", "case.json"]
    assert "FAIL.\nLimit “limit_1”: 100 against max_von_mises = 80" in page.text
    assert ["fail", "max_von_mises", "100", "80", "MPa", "-25.0"] in [r[1:7] for r in page.rows]
    assert page.row("Peak von Mises stress")[0] == "100 MPa"
    assert page.row("Peak displacement")[0] == "0.005 mm"
    assert page.row(NAME) == ["-100", "0", "0", "0", "-50", "50"]
    assert float(page.row("Solver error")[0]) < 1e-6 and page.row("Mesh error")[0] == "0.0 %"
    assert len(page.values("polyline", "points")[0].split()) > 2

    assert not {tag for tag, _ in page.tags} & {"script", "link", "a"}
    assert page.values("img", "alt") == [
        "Supports and loads",
        "von Mises stress",
        "Displacement",
        "Hot spot 1",
    ]
    assert np.array_equal(page.pictures()[1], read_picture(run.path(".png")))


def test_the_picture_is_of_the_governing_case_as_view_draws_it(fesolve):
    cases = (
        f'{{ name = "f{n}"; loads = ( {{ on = "xmax"; force = (0, 0, {n}); }} ); }}'
        for n in (1, 3, 2)
    )
    run = fesolve.solve(BAR + f"load_cases = ( {', '.join(cases)} );", bar(), "--format", "vtu,png")
    fesolve.run("view", "case.json", "--step", "f3", "--png", "f3.png")
    pictures = [read_picture(path) for path in (run.path(".png"), run.folder / "f3.png")]
    assert np.array_equal(pictures[0][:80], pictures[1][:80])  # the titles
    assert np.abs(pictures[0] - pictures[1]).mean() < 0.5


def test_without_opengl_the_results_stay_and_the_page_says_why(fesolve):
    run = fesolve.solve(BAR + PULL, bar(), "--format", "vtu,png,html", env=NO_DRIVER)
    assert run.report["files"] == ["case.vtu", "case.html", "case.json"]
    for text in (run.stderr, Page(run.path(".html")).text):
        assert "no picture could be drawn" in text and "libegl-mesa0" in text
    failed = fesolve.run("view", "case.vtu", "--png", "a.png", env=NO_DRIVER, status=1)
    assert "libegl-mesa0" in failed.stderr


def test_positions_keep_their_digits_far_from_the_origin(fesolve):
    mesh = bar().transformed(shift=(5e6, 123456.25, 0))
    run = fesolve.solve(BAR + PULL, mesh, "--format", "html", env=NO_DRIVER)
    bounds = "(5000000, 123456.25, 0) to (5000010, 123457.25, 1) mm"
    assert Page(run.path(".html")).row("Bounds") == [bounds]


def test_frequencies_factors_and_heat_are_listed(fesolve):
    def page_of(case):
        run = fesolve.solve(case, bar(), "--format", "html", "--solver", "iterative", env=NO_DRIVER)
        return Page(run.path(".html"))

    # A cantilever's first frequency and Euler load, with I = 1/12; and Fourier's law.
    modal = page_of(BAR + 'analysis = "modal"; modes = 1;')
    assert modal.values("polyline", "points")
    frequency = 1.875**2 / (2 * np.pi * 10**2) * np.sqrt(200e3 / 12 / 8e-9)
    assert float(modal.row("1")[0]) == pytest.approx(frequency, rel=0.02)
    buckling = page_of(BAR + 'analysis = "buckling"; modes = 1;' + PULL.replace("100", "-100"))
    assert len(modal.values("polyline", "points")) == 1
    assert "━ static" in buckling.text and "━ modes" in buckling.text
    euler = np.pi**2 * 200e3 / 12 / 20**2
    assert float(buckling.row("1")[0]) == pytest.approx(euler / 100, rel=0.02)
    heat = page_of(
        'analysis = "heat"; materials = ( { conductivity = 50; } ); thermal = ('
        '{ on = "xmin"; temperature = 300.5; }, { on = "xmax"; temperature = 300.25; } );'
    )
    assert (heat.row("xmin"), heat.row("xmax")) == (["1.25"], ["-1.25"])
    assert heat.row("Lowest temperature")[0] == "300.25"


def test_a_batch_links_its_pages_and_a_failure_replaces_an_earlier_verdict(fesolve, tmp_path):
    (tmp_path / "far").mkdir()
    good = fesolve.write(BAR + PULL, bar(), "a #1%")
    bad = fesolve.write(BAR + PULL, tmp_path / "mesh.msh", "far/bad")
    fesolve.run(bad, "--format", "html", env=NO_DRIVER)
    fesolve.write(BAR + "lods = ();", tmp_path / "mesh.msh", "far/bad")
    modal = fesolve.write(BAR + 'analysis = "modal"; modes = 1;', tmp_path / "mesh.msh", "modal")
    fesolve.run(bad, good, modal, "--format", "html", env=NO_DRIVER, status=2)

    index = Page(tmp_path / "far" / "batch.html")
    links = [urllib.parse.unquote(urllib.parse.urlsplit(a).path) for a in index.values("a", "href")]
    assert links == ["bad.html", "../a #1%.html", "../modal.html"]
    assert index.row("Job")[3:] == ["Lowest frequency", ""] and index.row(modal)[3].endswith(" Hz")
    assert index.row(good)[:3] == ["solved", "0.005 mm", "100 MPa"]
    assert index.row(bad)[0] == "not solved"
    assert 'Not solved. far/bad.cfg:5: unknown key "lods"' in Page(tmp_path / "far/bad.html").text


@pytest.mark.parametrize("kind", ["png", "html"])
def test_only_our_own_picture_or_page_is_replaced(fesolve, tmp_path, kind):
    own = tmp_path / f"case.{kind}"
    own.write_text("the user's")
    assert "stale_files" not in fesolve.solve(BAR + PULL, bar(), "--format", "none").report
    assert "did not write" in fesolve.run("case.cfg", "--format", kind, status=2).stderr
    assert own.read_text() == "the user's"
    own.unlink()
    fesolve.run("case.cfg", "--format", kind)
    assert own.name in fesolve.run("case.cfg", "--format", "none").report["stale_files"]
