"""Batches, --set, --sweep, the table, and libraries of materials."""

import csv
import json
import os
import shutil

import pytest
from pytest import approx

import meshes
from program import ROOT

# A bar of 10 x 2 x 1 pulled by F: stress F / 2, stretch 5 F / E.
BAR = """
materials = ( { name = "steel"; young = 200e3; poisson = 0; } );
supports = ( { name = "wall"; on = "xmin"; } );
loads = ( { on = "xmax"; force = (100, 0, 0); } );
"""
LOOSE = BAR.replace('on = "xmin";', 'on = "xmin"; fix = "x";')


def bar(length=10):
    return meshes.box((length, 2, 1), (2, 1, 1))


def rows(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def column(path, heading):
    return [float(row[heading]) for row in rows(path)]


def report(folder, name):
    return json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))


def sweep(fesolve, table, *options, **keywords):
    (fesolve.folder / "t.csv").write_bytes(table.encode() if isinstance(table, str) else table)
    return fesolve.solve(BAR, bar(), "--sweep", "t.csv", *options, **keywords)


def test_a_batch_ends_with_a_table(fesolve, tmp_path, backend):
    strong = BAR.replace("poisson = 0;", "poisson = 0; yield_strength = 200;")
    cases = {"loose": LOOSE, "=strong": strong, "wrong": "yung = 1;", "plain": BAR}
    paths = [fesolve.write(case, bar(), name) for name, case in cases.items()]
    shown = " ".join(fesolve.run(*paths, *backend, "-o", "out", status=2).stdout.split())
    assert "=strong.cfg 0 135 0.0025 50 4 -" in shown and "2 of 4 solved" in shown

    loose, strong, wrong, plain = table = rows(tmp_path / "out" / "batch.csv")
    assert [row["status"] for row in table] == ["3", "0", "2", "0"]
    assert (strong["name"], strong["dofs"], strong["message"]) == ("'=strong.cfg", "135", "")
    numbers = [strong[key] for key in ("max_displacement", "max_von_mises", "min_safety_factor")]
    assert [float(number) for number in numbers] == approx([0.0025, 50, 4], rel=1e-5)
    assert plain["min_safety_factor"] == plain["limits"] == loose["max_von_mises"] == ""
    assert wrong["message"] == 'wrong.cfg:1: unknown key "yung" in the case'
    assert not [name for name in os.listdir(tmp_path / "out") if name.startswith(".")]


def test_the_table_shows_the_worst_result_and_the_limits(fesolve, tmp_path):
    case = BAR.replace("loads = (", 'load_cases = { name = "pull"; loads = (') + "};"
    case += 'combinations = { name = "uls"; factors = { pull = 1; }; };'
    case += "limits = { max_von_mises = 70; };"
    (tmp_path / "t.csv").write_text("name,combinations.uls.factors.pull\nlow,0.5\nhigh,1.5\n")
    run = fesolve.solve(case, bar(), "--sweep", "t.csv", status=4)
    assert "2 of 2 solved, 1 of them beyond a limit" in run.stdout
    assert [row["limits"] for row in rows(tmp_path / "case.sweep.csv")] == ["pass", "fail"]
    assert column(tmp_path / "case.sweep.csv", "max_von_mises") == approx([50, 75])
    assert (tmp_path / "case.high.uls.vtu").exists()


def test_meshes_read_ahead_or_kept_give_the_results_of_separate_runs(fesolve, tmp_path, backend):
    bar().write(tmp_path / "a.msh")
    bar(20).write(tmp_path / "b.msh")
    (tmp_path / "broken.msh").write_text("$MeshFormat\n")
    jobs = [("a", BAR), ("a", BAR), ("a", BAR + "order = 1;"), ("broken", BAR), ("b", LOOSE)]
    jobs += [("b", BAR), ("a", "yung = 1;"), ("a", BAR)]
    paths = [fesolve.write(case, f"{mesh}.msh", str(i)) for i, (mesh, case) in enumerate(jobs)]
    fesolve.run(*paths, *backend, "-o", "together", status=2)
    for i in (1, 2, 3, 5, 7):
        fesolve.run(paths[i], *backend, status=None)
        alone, together = report(tmp_path, i), report(tmp_path / "together", i)
        for key in ("status", "message", "warnings", "dofs", "quality", "results"):
            assert alone.get(key) == together.get(key)
    assert report(tmp_path, 5)["results"][0]["max_displacement"] == approx(0.005, rel=1e-5)


def test_memory_stays_flat_over_a_hundred_jobs(fesolve, tmp_path, backend):
    for i in range(2):
        meshes.box((10, 2, 1), (2 + i, 1, 1)).write(tmp_path / f"{i}.msh")
    table = "name,mesh\n" + "".join(f"{i},{i // 2 % 2}.msh\n" for i in range(100))
    sweep(fesolve, table, *backend, "--threads", "1", env={"GLIBC_TUNABLES": ""})
    early, late = (report(tmp_path, f"case.{i}")["peak_memory_bytes"] for i in (9, 99))
    assert late - early < 3e6


def test_the_table_never_replaces_an_input(fesolve, tmp_path):
    table = "name,order\na,1\n"
    run = sweep(fesolve, table, "--table", "./t.csv", status=2)
    assert 'would replace the input "t.csv"' in run.stderr
    assert "ends in .csv" in fesolve.run("--table", "case.cfg", "case.cfg", status=2).stderr
    assert "cannot write" in fesolve.run("case.cfg", "--table", "no/t.csv", status=2).stderr
    assert sorted(os.listdir(tmp_path)) == ["case.cfg", "mesh.msh", "t.csv"]
    assert (tmp_path / "t.csv").read_text() == table
    fesolve.run("case.cfg", "--table", "one.csv")
    assert column(tmp_path / "one.csv", "max_von_mises") == approx([50])


@pytest.mark.parametrize(
    "settings, stretch",
    [
        (["materials.steel.young=100e3"], 0.005),
        (['materials."steel".young = 50000', "loads.xmax.force.x=-50"], 0.005),
        (["loads.[0].force=(300, 0, 0)", "loads[0].force.0=200"], 0.005),
        (["loads={ on = xmax; pressure = -100; }", "loads.0.pressure=-200"], 0.01),
        (["loads=()", "supports=({on=xmin},{on=(xmax);fix=x})", "supports.xmax.move=[1,0,0]"], 1),
        (["mesh=2 (long).msh", "units=mm-t-s"], 0.005),
    ],
)
def test_set_changes_or_adds_a_value(fesolve, tmp_path, settings, stretch):
    (tmp_path / "in").mkdir()
    bar().write(tmp_path / "in" / "bar.msh")
    bar(20).write(tmp_path / "in" / "2 (long).msh")
    run = fesolve.solve(BAR, "bar.msh", *(f"--set={each}" for each in settings), name="in/case")
    assert run.result["max_displacement"] == approx(stretch, rel=1e-5)
    recorded = [each["path"] + "=" + each["value"] for each in run.report["overrides"]]
    assert recorded == [each.replace(" = 5", "= 5") for each in settings]


@pytest.mark.parametrize(
    "setting, message",
    [
        ("materials.stel.young=1", 'Did you mean "materials.steel"?'),
        ("materials.steel.yung=1", 'Did you mean "young"?'),
        ("load.0.force=1", 'Did you mean "loads"?'),
        ("loads.1.force=(1,0,0)", "positions count from 0"),
        ("loads.0.force.x.y=1", "a single value"),
        ("loads..force=1", "is not a path"),
        ("materials.0.poisson=0,3", "decimal comma"),
        ("materials.0.poisson=0.7", "must lie above -1 and below 0.5"),
        ("materials.0.young=210 GPa", "without a unit"),
        ("materials.0.young=steel", "needs a number"),
        ("loads.0.force=(1,0,0", "never closed"),
        ("order=1; units=2", "follows the value"),
        ("mesh=", "the value is missing"),
        ("mesh", "PATH=VALUE"),
    ],
)
def test_a_wrong_set_is_named(fesolve, setting, message):
    stderr = fesolve.run("check", fesolve.write(BAR, bar()), "--set", setting, status=2).stderr
    assert message in stderr and "--set" in stderr and setting.split("=")[0] in stderr


def test_set_does_not_choose_between_entries_of_one_group(fesolve):
    case = BAR.replace("loads = (", 'loads = ( { on = "xmax"; pressure = 1; },')
    run = fesolve.solve(case, bar(), "--set", "loads.xmax.pressure=2", status=2)
    assert "several entries" in run.stderr and "loads.[1]" in run.stderr


def test_a_sweep_solves_each_row(fesolve, tmp_path, backend):
    table = "name,materials.steel.young,loads.0.force,materials.0.poisson\n"
    table += 'base,,,\nbad,,,0.7\nboth,50e3,"(200, 0, 0)",\n'
    run = sweep(fesolve, table, *backend, "--set", "materials.0.young=100e3", status=2)
    assert 'variant "bad" of t.csv' in run.stderr
    base, bad, both = rows(tmp_path / "case.sweep.csv")
    assert [base["name"], bad["status"], both["input"]] == ["base", "2", "case.cfg"]
    assert float(base["max_displacement"]) == approx(0.005, rel=1e-5)
    assert float(both["max_displacement"]) == approx(0.02, rel=1e-5)
    assert report(tmp_path, "case.both")["variant"] == "both"
    assert (tmp_path / "case.both.vtu").exists() and not (tmp_path / "case.json").exists()


HEADER = "name;materials.steel.young;loads.0.force.x\n"


@pytest.mark.parametrize(
    "table",
    [
        "name,materials.steel.young,loads.0.force.x\na,1.125,2.25\nb,1000,-0.5",
        '\ufeff"name","materials.steel.young","loads.0.force.x"\r\na,"1,125","2,25"\r\nb,1e3,"-,5"',
        HEADER + "a;1,125;2,25\nb;1,00E+03;\u22120,5\n",
        HEADER.replace(";", "\t") + "a\t 1.125\t2.25\u00a0\rb\t+1000\t-0.5\r",
        "sep=|\n" + HEADER.replace(";", "|") + "a|1,125|2,25\nb|1000|-0,5\n",
        "Study 7, mesh A;;;;\n;;;;\n;;materials.0.young;;loads.0.force.x;# why\n"
        ";a;1,125;;2,25;soft\n\n;;;;\n;b;1000;;-0,5;\n# checked\n",
        "Name;Materials.Steel.Young;LOADS.XMAX.FORCE.X\na;1,125;2,25\nb;1000;-0,5\n",
        "Loads;;;\nloads.0.force.x;Notes;materials.0.young;name\n2,25;1.5;1,125;a\n-0,5;;1000;b\n",
        "Comment;Run;materials.0.young;loads.0.force.x\nsoft;a;1,125;2,25\n;b;1000;-0,5\n",
    ],
)
def test_a_sweep_is_read_as_spreadsheets_save_it(fesolve, tmp_path, table):
    sweep(fesolve, table)
    assert [row["name"] for row in rows(tmp_path / "case.sweep.csv")] == ["a", "b"]
    assert column(tmp_path / "case.sweep.csv", "max_displacement") == approx([10, 0.0025])


@pytest.mark.parametrize(
    "table, line, message",
    [
        (HEADER + "a;1;1\nb;210.000;1\n", 3, "Write 210000 for the one, or 210.0000 for"),
        (HEADER + "a;1;0,5\nb;210.000;1\n", 3, "ambiguous"),
        (HEADER + "a;1,234;1\n", 2, "ambiguous"),
        (HEADER.replace(";", ",") + 'a,"210,000",1\n', 2, "ambiguous"),
        (HEADER.replace(";", ",") + "a,210,000,\n", 2, "more cells than there are headings"),
        (HEADER + "a;1.234,5;1\n", 2, "thousands separators"),
        (HEADER + "a;210 000;1\n", 2, "thousands separators"),
        (HEADER + "a;1;1\n\nb;5%;1\n", 4, "percent"),
        (HEADER + "a;1;1\nb;210 GPa;1\n", 3, "without a unit"),
        (HEADER + "a;1;1\nb;#DIV/0!;1\n", 3, "needs a number"),
        (HEADER + "a;1;1;7\n", 2, "more cells than there are headings"),
        (HEADER + "a;1;1\na;2;1\n", 3, "already names another row"),
        (HEADER + ";MPa;N\na;1;1\n", 2, "no name"),
        (HEADER + "a;1;1\nChecked on Monday\n", 3, "only one cell"),
        (HEADER + '"a;1;1\nb;1;1\n', 3, "only one cell"),
        (HEADER, 1, "0 rows below it"),
        ("name;materials.0.young (MPa)\na;1\n", 2, "no unit"),
        ("name;materials.0.yung\na;1\n", 2, 'Did you mean "young"?'),
        ("name;order;lods.0.force.x\na;1;1\n", 1, 'Did you mean "loads"?'),
        ("name;order;analisys\na;1;modal\n", 1, 'Did you mean "analysis"?'),
        ("name;order;young\na;1;2e5\n", 1, "is not a path"),
        ("name;order;steel.on\na;1;body\n", 1, "is not a path"),
        ("name;order;order\na;1;1\n", 1, "two columns"),
        ("mesh;order\na.msh;1\n", 1, "must hold the variants' names"),
        ("name;young\na;1\n", 1, "no row has a path"),
        ((HEADER + "Träger;1;1\n").encode("cp1252"), 2, "CSV UTF-8"),
        (HEADER.encode("utf-16"), 1, "CSV UTF-8"),
    ],
)
def test_a_doubtful_sweep_is_refused_before_any_solve(fesolve, tmp_path, table, line, message):
    (tmp_path / "case.sweep.csv").write_text('"name","input","status","dofs","seconds"\n')
    stderr = sweep(fesolve, table, status=2).stderr
    assert stderr.startswith(f"t.csv:{line}: ") and message in stderr
    assert sorted(os.listdir(tmp_path)) == ["case.cfg", "mesh.msh", "t.csv"]


def test_a_column_of_text_under_another_heading_is_left_out_with_a_warning(fesolve, tmp_path):
    run = sweep(fesolve, "Order,Bemerkung,Name,Materials.Steel.Density\n1,zu grob,a,2\n")
    assert 'the column "Bemerkung" sets nothing' in run.stderr
    solved = report(tmp_path, "case.a")
    assert (solved["nodes_per_element"], solved["mass"]) == (4, approx(40))


def test_capitals_tell_names_apart_where_both_spellings_exist(fesolve):
    case = (
        BAR.split("loads")[0]
        + """load_cases = (
        { name = "pull"; loads = ( { on = "xmax"; force = (100, 0, 0); } ); },
        { name = "Pull"; loads = ( { on = "xmax"; force = (200, 0, 0); } ); } );
        combinations = ( { name = "sum"; factors = { pull = 1; }; } );"""
    )
    changes = "load_cases.Pull.loads.0.force.x=400", "combinations.sum.factors.Pull=2"
    run = fesolve.solve(case, bar(), *(f"--set={each}" for each in changes))
    assert [each["applied"][0] for each in run.report["results"]] == approx([100, 400, 900])


def test_names_stay_text_and_give_safe_distinct_files(fesolve, tmp_path):
    names = {"007": "007", "1,50": "1_50", "../a": ".._a", "a b": "a_b", "A/B": "A_B_5"}
    names |= {"=1+1": "_1+1", "Träger": "Träger"}
    sweep(fesolve, "name;order\n" + "".join(f"{name};1\n" for name in names))
    for name, file_name in names.items():
        assert report(tmp_path, f"case.{file_name}")["variant"] == name
    listed = [row["name"] for row in rows(tmp_path / "case.sweep.csv")]
    assert listed == [name.replace("=", "'=") for name in names]


@pytest.mark.parametrize(
    "materials",
    [
        '@include "../materials/by-group.cfg"',
        """materials = (
             { on = "steel"; @include "../materials/s355.cfg" },
             { on = "aluminium";
               @include "../materials/al-6061-t6.cfg"
             } );""",
    ],
)
def test_a_library_of_materials_is_found_from_the_including_file(fesolve, tmp_path, materials):
    shutil.copytree(ROOT / "cases" / "materials", tmp_path / "materials")
    (tmp_path / "parts").mkdir()
    halves = {"steel": meshes.box(), "aluminium": meshes.box(origin=(1, 0, 0))}
    meshes.join(**halves).write(tmp_path / "parts" / "two.msh")
    case = materials + "\nsupports = { on = { x = 0; }; };"
    case += "loads = { on = { x = 2; }; pressure = 120; };"
    no_contraction = [f"--set=materials.{name}.poisson=0" for name in halves]
    run = fesolve.solve(case, "two.msh", *no_contraction, name="parts/two")
    assert run.report["mass"] == approx(7.85e-9 + 2.7e-9)
    assert run.result["max_displacement"] == approx(120 / 210e3 + 120 / 69e3)
    assert run.result["min_safety_factor"] == approx(2)


@pytest.mark.parametrize(
    "name, options",
    [
        ("case.csv", ["--format", "csv"]),
        ("case.paths.csv", ["--format", "csv"]),
        ("batch.csv", ["other.cfg"]),
        ("case.sweep.csv", ["--sweep", "t.csv"]),
    ],
)
def test_only_our_own_tables_are_replaced(fesolve, tmp_path, name, options):
    table = "name,order\na,1\n"
    for path in ("t.csv", name):
        (tmp_path / path).write_text(table)
    fesolve.write(BAR, bar(), "other")
    case = fesolve.write(BAR + "paths = { from = (1, 1, 0); to = (1, 1, 1); };", bar())
    assert f'"{name}" would replace a file' in fesolve.run(case, *options, status=2).stderr
    assert not fesolve.run(case).report.get("stale_files")
    assert (tmp_path / name).read_text() == table
    (tmp_path / name).unlink()
    for _ in range(2):
        fesolve.run(case, *options)
