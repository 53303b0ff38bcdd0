"""Case files as people type and save them: the clean file's result, or the line and the cause."""

import shutil
import subprocess

import meshes
import pytest

BAR = meshes.box((10, 1, 1), (3, 1, 1))
CLEAN = """\
mesh = "bar.msh";
materials = ( { on = "body"; young = 2.1e11; poisson = 0.0; } );
supports = ( { on = "xmin"; } );  # the wall
loads = ( { on = "xmax"; force = (300.0, 0.0, 0.0); } );
probes = ( { name = "tip"; at = (10.0, 0.5, 0.5); } );
"""
STRETCH = 300 * 10 / 2.1e11  # F L / (E A)


@pytest.fixture(autouse=True)
def bar_mesh(tmp_path):
    BAR.write(tmp_path / "bar.msh")


def changed(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new, 1)


def refusal(fesolve, case):
    return fesolve.run("check", fesolve.write(case, linear=False), status=2).stderr


def assert_stretched(run):
    assert run.result["probes"]["tip"]["displacement"][0] == pytest.approx(STRETCH, rel=1e-5)


SAME_AS_CLEAN = {
    "integer above 2^31": changed("2.1e11", "210000000000"),
    "long and hexadecimal": changed("2.1e11", "210000000000L").replace("300.0", "0x12C"),
    "mixed array": changed("(300.0, 0.0, 0.0)", "[300, 0.0, 0]"),
    "square brackets": CLEAN.replace("(", "[").replace(")", "]"),
    "notepad": "\ufeff" + CLEAN.replace("\n", "\r\n").strip(),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "colons, no semicolons": CLEAN.replace(" =", ":\t").replace(";", ""),
    "one entry without a list": CLEAN.replace("( {", "{").replace("} )", "}"),
    "latin-1 comment": changed("the wall", "l'\xe9tau, 5\" (").encode("latin-1"),
}


@pytest.mark.parametrize("kind", SAME_AS_CLEAN)
def test_other_spellings_give_the_same_answer(solve, kind):
    assert_stretched(solve(SAME_AS_CLEAN[kind]))


@pytest.mark.parametrize(
    "old, new, line, cause",
    [
        ("bar.msh", r"C:\new\table.msh", 1, "backslash"),
        ("bar.msh", r"parts\\bar.msh", 1, "backslash"),
        ("poisson = 0.0", "poisson = 0,3", 2, "decimal comma"),
        ("2.1e11", "210,000", 2, "thousands separator"),
        ("2.1e11", "210 000", 2, "thousands separator"),
        ("2.1e11", "2.100.000", 2, "thousands separator"),
        ("300.0,", "300,5,", 4, "decimal comma"),
        ("300.0, 0.0,", "300.0,", 4, "3 numbers"),
        ('"xmin"', "'xmin'", 3, "single quote"),
        ('"xmin"', "\u201cxmin\u201d", 3, "typographic quote"),
        ('"xmin"', "xmin", 3, "double quotes"),
        ('"xmin"', '"xmin', 3, "no partner"),
        ('"bar.msh"', "bar.msh", 1, "double quotes"),
        ("0.0); } );", "0.0); }, );", 4, "trailing comma"),
        ("0.0, 0.0)", "0.0, 0.0,)", 4, "trailing comma"),
        ('"xmin"; } )', '"xmin"; )', 3, "missing }"),
        ('"xmin"; } )', '"xmin"; }', 3, "missing )"),
        ("0.5); } );", "0.5); }", 5, "never closed"),
        ("0.0, 0.0)", "0.0, 0.0]", 4, "missing )"),
        ('"xmin"; } )', '"xmin"; } ) )', 3, "closes nothing"),
        ('"xmin"; }', '"xmin"; } { on = "ymin"; }', 3, "comma is missing"),
        ("2.1e11", "210GPa", 2, "without a unit"),
        ("2.1e11", "210 GPa", 2, "without a unit"),
        ("2.1e11", "2.1D+11", 2, "Fortran"),
        ("2.1e11", "2.1*10^11", 2, "arithmetic"),
        ("2.1e11", "1e999", 2, "out of range"),
        ("2.1e11", "nan", 2, "neither a number"),
        ("2.1e11", '"2.1e11"', 2, "without quotes"),
        ("2.1e11", "", 2, "value is missing"),
        ("young =", "young", 2, "= is missing"),
        ("young =", "young\u00a0=", 2, "non-breaking space"),
        ("300.0", "\u2212300.0", 4, "minus sign"),
        ("# the wall", "/* the wall", 3, "never closed"),
        ("poisson = 0.0", "poisson = 0.0; young = 1", 2, "young is given twice"),
        ("young", "yung", 2, 'Did you mean "young"'),
        ("loads", "Loads", 4, 'Did you mean "loads"'),
        ('"xmin"; }', "{ X = 0; }; }", 3, 'Did you mean "x"'),
        ("poisson = 0.0;", "", 2, "`poisson` is missing"),
        ('on = "xmax";', "", 4, "`on` is missing"),
        ('"xmin"', "{ }", 3, "no condition"),
        ('"xmin"', "{ sphere = ((0, 0, 0), -1); }", 3, "above 0"),
        ('"xmin";', '"xmin"; fix = "xx";', 3, "not a set of axes"),
        ('"xmin";', '"xmin"; fix = "x"; move = (0, 1, 0);', 3, "along y, which it leaves free"),
        ("force =", "pressure = 1; force =", 4, "exactly one"),
        ("0.5); }", '0.5); }, { name = "tip"; at = (0, 0, 0); }', 5, "already names"),
        ("# the wall", 'modes = 6; analysis = "model";', 3, 'unknown analysis "model"'),
        ("# the wall", "order = 3;", 3, "order 3"),
        ("# the wall", "solver_tolerance = 0.1;", 3, "1e-12 to 0.01"),
    ],
)
def test_a_slip_is_shown_with_its_cause(fesolve, old, new, line, cause):
    case = changed(old, new)
    message = refusal(fesolve, case)
    assert message.startswith(f"case.cfg:{line}: ")
    assert cause in message
    assert case.split("\n")[line - 1] in message


@pytest.mark.parametrize(
    "case, cause",
    [
        (CLEAN.encode("utf-16"), "UTF-16"),
        (CLEAN.encode("utf-16-be"), "UTF-16"),
        (changed("tip", "t\xeate").encode("latin-1"), "not UTF-8"),
        (CLEAN + "\0order = 1;", "zero bytes"),
        ("", "no `mesh`"),
        (changed("bar.msh", "lost.msh"), 'case.cfg:1: cannot read "lost.msh"'),
        (CLEAN + 'units = "mm-t-S";', 'Did you mean "mm-t-s"'),
        ("a = " + "(" * 100_000, "nested more than 32"),
        (CLEAN + " " * (4 << 20), "larger than 4 MB"),
        ("".join(f"key{i} = 1;" for i in range(100_000)), "more than 256 keys"),
        (changed("probes = (", "probes = (" + "{ at = (0, 0, 0); }," * 10_000), "at most 10000"),
    ],
    ids=lambda value: value if 0 < len(value) < 40 else "file",
)
def test_an_unusable_file_is_refused(fesolve, case, cause):
    assert cause in refusal(fesolve, case)


def test_an_unknown_group_gets_the_nearest_name_and_the_others(fesolve):
    message = refusal(fesolve, changed('"body"', '"Bdy"'))
    assert message.startswith("case.cfg:2: ")
    assert 'Did you mean "body"' in message and '"zmax"' in message


def test_a_comment_that_runs_into_the_next_is_questioned(fesolve):
    case = changed("# the wall", "/* the wall").replace("probes", "/* results */ probes")
    (warning,) = [text for text in fesolve.solve(case).report["warnings"] if "comment" in text]
    assert warning.startswith("case.cfg:3: ") and "line 5" in warning


def test_an_include_written_as_in_c_is_questioned(fesolve):
    run = fesolve.run("check", fesolve.write(CLEAN + '#include "loads.cfg"'))
    assert "case.cfg:6: #include starts a comment" in run.stderr


def test_includes_and_their_paths_start_from_the_including_file(solve, fesolve):
    library = fesolve.folder / "library"
    library.mkdir()
    (library / "part.cfg").write_text(
        'mesh = "../bar.msh";\nmaterials = ( {\n@include "steel.cfg"\n} );'
    )
    (library / "steel.cfg").write_bytes(b"\xef\xbb\xbfyoung = 210000000000;\npoisson = 0; # no end")
    case = '@include "library/part.cfg"\n' + CLEAN[CLEAN.index("supports") :]
    assert_stretched(solve(case))
    assert refusal(fesolve, case + "oder = 1;").startswith("case.cfg:5: ")
    (library / "steel.cfg").write_text("young = 1;\npoison = 0;")
    assert refusal(fesolve, case).startswith("library/steel.cfg:2: ")


def test_includes_have_limits(fesolve):
    for i in range(20):
        (fesolve.folder / f"{i}.cfg").write_text(f'@include "{i + 1}.cfg"\n')
    (fesolve.folder / "back.cfg").write_text('@include "./case.cfg"\n')
    (fesolve.folder / "empty.cfg").write_text("")
    assert "includes itself" in refusal(fesolve, '@include "back.cfg"')
    assert "16 deep" in refusal(fesolve, '@include "0.cfg"')
    assert "256 files" in refusal(fesolve, '@include "empty.cfg"\n' * 300)
    assert refusal(fesolve, '\n@include "lost.cfg"').startswith("case.cfg:2: cannot read")


def test_a_locale_with_decimal_commas_changes_nothing(solve, fesolve):
    source = fesolve.folder / "comma.source"
    source.write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    )
    comma = {"LOCPATH": str(fesolve.folder), "LC_ALL": "", "LC_NUMERIC": "comma", "LANG": "C"}
    if shutil.which("localedef"):
        subprocess.run(["localedef", "-c", "-i", source, source.parent / "comma"], check=False)
    if not (fesolve.folder / "comma" / "LC_NUMERIC").exists():
        pytest.skip("localedef cannot build a locale here")
    assert subprocess.check_output(["locale", "decimal_point"], env=comma) == b",\n"

    plain = solve(CLEAN).path(".vtu").read_bytes()
    run = solve(CLEAN, env=comma)
    assert_stretched(run)
    assert run.path(".vtu").read_bytes() == plain


@pytest.mark.parametrize(
    "units, young, density, gravity, questioned",
    [
        ("mm-t-s", 210e3, 7.85e-9, 9810, []),
        ("m-kg-s", 210e9, 7850, 9.81, []),
        ("in-lbf-s", 30e6, 7.3e-4, 386, []),
        ("mm-t-s", 2, 1.1e-9, 9810, []),
        ("mm-t-s", 210e9, 7850, 9.81, ["young", "density", "gravity"]),
        ("m-kg-s", 210e3, 7.85e-9, 9810, ["young", "density", "gravity"]),
        ("mm-t-s", 210, 7.85e-9, 9810, ["young"]),
        ("in-lbf-s", 30e6, 0.284, 32.2, ["density", "gravity"]),
    ],
)
def test_units_question_implausible_values(fesolve, units, young, density, gravity, questioned):
    case = f"""
        units = "{units}"; mesh = "bar.msh"; supports = ( {{ on = "xmin"; }} );
        materials = ( {{ young = {young}; poisson = 0.3; density = {density}; }} );
        loads = ( {{ gravity = (0, 0, -{gravity}); }} );"""
    warnings = fesolve.solve(case).report["warnings"]
    assert [text.split()[1] for text in warnings if "implausible" in text] == questioned
