"""Commands, options, exit statuses, and what the summary and the report say."""

import contextlib
import json
import os
import pty
import re
import shutil

import pytest
from pytest import approx

import meshes
from program import ROOT

# A bar of 10 x 2 x 1 pulled by 100: stress 50, stretch 0.0025, energy 0.125.
BAR = """
units = "mm-t-s";
materials = ( { on = "body"; young = 200e3; poisson = 0; density = 8e-9; } );
supports = ( { name = "wall"; on = "xmin"; } );
loads = ( { on = "xmax"; force = (100, 0, 0); } );
probes = ( { name = "middle"; at = (5, 1, 0.5); } );
"""
LOOSE = BAR.replace('on = "xmin";', 'on = "xmin"; fix = "x";')


def bar():
    return meshes.box((10, 2, 1), (4, 2, 1))


def squeezed(text):
    return " ".join(text.split())


def test_the_report_and_the_summary(solve, backend):
    run = solve(BAR, bar())
    report, result = run.report, run.result
    assert run.stderr == "" and (report["status"], report["message"]) == (0, "")
    assert (report["dofs"], report["nodes"], report["elements"]) == (405, 135, 48)
    assert (report["volume"], report["mass"]) == approx((20, 1.6e-7))
    assert (report["backend"], report["solver"]) == (backend[1], "iterative")
    assert report["files"] == ["case.vtu", "case.json"] and "stale_files" not in report
    assert report["peak_memory_bytes"] > 1e6
    seconds = report["seconds"]
    assert seconds.pop("total") >= sum(seconds.values())
    assert list(seconds) == "read renumber assemble setup solve recover write refine".split()
    assert "refine " not in run.stdout.split("Time")[1] and "refinements" not in report
    assert result["name"] == "default" and result["solver_error"] <= 1e-6
    assert result["applied"] == approx([100, 0, 0], abs=1e-3)
    assert result["applied_moment"] == approx([0, 50, -100], abs=1e-3)
    assert result["reactions"] == {"wall": approx([-100, 0, 0], abs=1e-3)}
    assert result["reaction_moments"] == {"wall": approx([0, -50, 100], abs=1e-2)}
    assert result["probes"]["middle"]["displacement"] == approx([0.00125, 0, 0], abs=1e-8)
    assert result["probes"]["middle"]["stress"] == approx([50, 0, 0, 0, 0, 0], abs=1e-3)

    summary = squeezed(run.stdout)
    for expected in (
        "48 elements of 10 nodes, 135 nodes, 405 unknowns",
        "10 x 2 x 1 mm, volume 20 mm^3, mass 1.6e-07 t",
        'applied 100 0 0 reaction -100 0 0 "wall"',
        "Peak displacement 0.0025 mm",
        "Strain energy 0.125 mJ",
        "von Mises 50 MPa",
        result["solver_error_note"],
        result["mesh_error_note"],
        "Written case.vtu case.json",
    ):
        assert expected in summary


@pytest.mark.parametrize(
    "entries, cause",
    [
        ('{ on = "xmax"; force = (0, 0, 1); }', "a clamp"),
        ("{ on = { near = (10, 1, 1); }; force = (1, 0, 0); }", "a point load"),
    ],
)
def test_a_peak_at_a_singularity_is_flagged(fesolve, entries, cause):
    case = re.sub(r"loads = .*", f"loads = ({entries});", BAR.replace("son = 0;", "son = 0.3;"))
    run = fesolve.solve(case, bar())
    assert run.result["max_von_mises_singular"] and cause in run.result["max_von_mises_note"]
    assert run.result["max_von_mises_note"] in squeezed(run.stdout)


def test_a_log_gets_plain_lines_and_a_terminal_one_that_changes(fesolve):
    log = fesolve.solve(BAR, bar()).stdout
    assert "\n  reading\n" in log and "\n  writing\n" in log and "\x1b" not in log
    screen, terminal = pty.openpty()
    shown = b""
    with fesolve.start("case.cfg", stdout=terminal), contextlib.suppress(OSError):
        os.close(terminal)
        while piece := os.read(screen, 4096):
            shown += piece
    os.close(screen)
    assert b"\r\x1b[K  reading ...\r\x1b[K" in shown and b"writing ...\r\x1b[K  Mesh" in shown


def test_quiet_keeps_warnings_and_errors(fesolve):
    run = fesolve.solve(BAR.replace("200e3", "200e9"), bar(), "--quiet")
    assert run.stdout == "" and run.stderr == f"warning: {run.report['warnings'][0]}\n"
    run = fesolve.solve(LOOSE, bar(), "-q", status=3)
    assert run.stdout == "" and run.stderr.startswith("case.cfg: ")


def test_results_go_beside_the_case_or_into_a_new_folder(fesolve, tmp_path):
    (tmp_path / "in").mkdir()
    bar().write(tmp_path / "in" / "bar.msh")
    case = fesolve.write(BAR, "bar.msh", "in/rev.2")
    fesolve.run(case)
    assert sorted(os.listdir(tmp_path / "in")) == "bar.msh rev.2.cfg rev.2.json rev.2.vtu".split()
    fesolve.run("-o", "new/deep/", "--format=none", case)
    assert os.listdir(tmp_path / "new" / "deep") == ["rev.2.json"]


def test_a_batch_goes_on_and_gives_the_lowest_failure(fesolve, tmp_path, backend):
    cases = {"loose": LOOSE, "first": BAR, "wrong": "yung = 1;", "last": BAR}
    paths = [fesolve.write(case, bar(), name) for name, case in cases.items()]
    fesolve.run(*paths, *backend, status=2)
    statuses = [json.loads((tmp_path / f"{name}.json").read_text())["status"] for name in cases]
    assert statuses == [3, 0, 2, 0]
    assert (tmp_path / "first.vtu").read_bytes() == (tmp_path / "last.vtu").read_bytes()
    fesolve.run(*paths[:2], status=3)


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("", "no case to solve"),
        ("chek case.cfg", '"check"'),
        ("case.cfg --treads 2", '"threads"'),
        ("case.cfg -x", "unknown option -x"),
        ("case.cfg --threads", "--threads needs a value"),
        ("case.cfg --quiet=yes", "--quiet takes no value"),
        ("case.cfg --threads 0", "from 1 to 1024"),
        ("case.cfg --threads 2x", "from 1 to 1024"),
        ("case.cfg --backend gpu", '--backend cannot be "gpu"'),
        ("case.cfg --solver cg", '--solver cannot be "cg"'),
        ("case.cfg --format vtu,vtk", '--format cannot be "vtk"'),
        ("case.cfg --format gid,none", "none beside a format"),
        ("case.cfg --json", "--json goes with check and info"),
        ("check", "check takes one file"),
        ("devices case.cfg", "devices takes no file"),
        ("case.cfg --device 1 --backend cpu", "Leave one out"),
        ("case.cfg --device abacus", "names no usable device"),
        ("devices --test --device 16", "\n  1: "),
        ("case.cfg --test", "go with devices"),
        ("devices --test --entries 5", "Give a number from"),
        ("mesh.msh", "ends in .cfg"),
        ("nowhere/case.cfg", 'cannot read "nowhere/case.cfg"'),
    ],
)
def test_a_wrong_command_line_is_refused(fesolve, tmp_path, arguments, message):
    fesolve.write(BAR, bar())
    assert message in fesolve.run(*arguments.split(), status=2).stderr
    assert sorted(os.listdir(tmp_path)) == ["case.cfg", "mesh.msh"]


def test_the_example_in_the_help_runs(fesolve, tmp_path):
    assert re.fullmatch(r"fesolve \d+\.\d+\.\d+\n", fesolve.run("--version").stdout)
    example = re.search(r"  mesh = .*?\n\n", fesolve.run("--help").stdout, re.DOTALL)[0]
    bar().with_surface("tip", lambda x, y, z: x == 10).write(tmp_path / "part.msh")
    assert fesolve.solve(example, name="part").result["applied"] == approx([0, 0, -1000])


def test_check_shows_the_selections_and_writes_nothing(fesolve, tmp_path):
    case = fesolve.write(BAR, bar())
    shown = squeezed(fesolve.run("check", case).stdout)
    assert 'support "wall": 4 faces, 15 nodes, area 2 mm^2 from (0, 0, 0) to (0, 2, 1)' in shown
    report = json.loads(fesolve.run("check", "--json", case).stdout)
    assert (report["status"], report["dofs"], report["mass"]) == (0, 405, approx(1.6e-7))
    load = next(selection for selection in report["selections"] if selection["role"] == "load")
    assert (load["faces"], load["area"], load["bounds"]) == (4, approx(2), [[10, 0, 0], [10, 2, 1]])

    run = fesolve.run("check", "--json", fesolve.write(LOOSE, bar()), status=3)
    assert json.loads(run.stdout)["message"] + "\n" == run.stderr
    assert sorted(os.listdir(tmp_path)) == ["case.cfg", "mesh.msh"]


def test_info_describes_the_mesh_as_read(fesolve, tmp_path):
    bar().write(tmp_path / "bar.msh")
    shown = squeezed(fesolve.run("info", "bar.msh").stdout)
    assert "48 elements of 4 nodes, 30 nodes" in shown and '"xmax": 4 faces' in shown
    report = json.loads(fesolve.run("info", "bar.msh", "--json").stdout)
    assert (report["nodes"], report["elements"], report["volume"]) == (30, 48, approx(20))
    assert report["quality"]["longest_edge"] == approx((2.5**2 + 2) ** 0.5)
    extent = {"volume": approx(20), "bounds": [[0, 0, 0], [10, 2, 1]]}
    assert {"name": "body", "dimension": 3, "count": 48, **extent} in report["groups"]
    with open("/dev/full", "w") as full:
        fesolve.run("info", "bar.msh", "--json", stdout=full, status=1)


def test_info_counts_material_numbers(fesolve, tmp_path):
    (tmp_path / "three.msh").write_text(
        "MESH dimension 3 ElemType Tetrahedra Nnode 4\nCoordinates\n"
        "1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n5 0 0 -1\n6 -1 0 0\nEnd Coordinates\n"
        "Elements\n1 1 2 3 4 7\n2 1 3 2 5 2\n3 1 3 6 4 7\nEnd Elements\n"
    )
    assert "2: 1 element 7: 2 elements" in squeezed(fesolve.run("info", "three.msh").stdout)


def test_devices_says_what_a_job_would_take(fesolve):
    shown = fesolve.run("devices").stdout
    device = fesolve.solve(BAR, bar(), "--backend", "gl", "--solver", "iterative").report["device"]
    number = re.search(r"--backend gl takes device (\d+)", shown)[1]
    assert f"Device {number}: {device}\n" in shown and "--backend auto takes" in shown


def test_a_job_runs_on_the_device_that_is_named(fesolve):
    number, name = re.findall(r"Device (\d+): (.*)\n +OpenGL", fesolve.run("devices").stdout)[-1]
    for wish in (number, name.upper()):
        report = fesolve.solve(BAR, bar(), "--device", wish, "--solver", "iterative").report
        assert (report["backend"], report["device"]) == ("gl", name)
    shown = fesolve.run("devices", env={"FESOLVE_DEVICE": number}).stdout
    assert f"--backend auto takes device {number} from" in shown
    missing = {"FESOLVE_DEVICE": "abacus"}
    assert "abacus names no" in fesolve.run("devices", "--test", env=missing, status=1).stderr


def test_devices_checks_the_gpu_against_the_cpu(fesolve):
    shown = fesolve.run("devices", "--test", "--entries", "3e4").stdout
    rows = re.findall(r"^  (\S.*?) +(\S+e[-+]\d+) +\S+ +(\S+) +\d+%$", shown, re.M)
    assert {"copy", "axpy", "dot", "dense A x", "dense A' x", "sparse A x"} < {r[0] for r in rows}
    assert all(float(error) < 1e-5 and float(rate) >= 0 for _, error, rate in rows)
    no_driver = {"__EGL_VENDOR_LIBRARY_FILENAMES": "none.json"}
    assert "no OpenGL" in fesolve.run("devices", "--test", env=no_driver, status=1).stderr


def test_without_opengl_only_the_gl_back_end_fails(fesolve):
    no_driver = {"__EGL_VENDOR_LIBRARY_FILENAMES": "none.json"}
    assert "--backend gl fails" in fesolve.run("devices", env=no_driver).stdout
    assert fesolve.solve(BAR, bar(), env=no_driver).report["backend"] == "cpu"
    options = "--backend gl --solver iterative".split()
    assert fesolve.solve(BAR, bar(), *options, env=no_driver, status=1).report["status"] == 1


def test_the_first_example_solves(fesolve):
    run = fesolve.run(ROOT / "cases" / "bracket.cfg", "-o", ".", name="bracket")
    assert run.stderr == ""
    assert run.result["reactions"] == {"fixed": approx([-300, 0, 1000], abs=1e-2)}


@pytest.mark.parametrize("part", ["beam", "channel", "mount"])
def test_the_other_examples_say_how_to_get_their_mesh(fesolve, tmp_path, part):
    for suffix in (".cfg", ".geo"):
        shutil.copy(ROOT / "cases" / (part + suffix), tmp_path)
    assert f'gmsh -3 -order 2 "{part}.geo"' in fesolve.run(f"{part}.cfg", status=2).stderr
    meshes.gmsh(tmp_path / f"{part}.geo", tmp_path / f"{part}.msh", order=1, h=12)
    assert "ready to solve" in fesolve.run("check", f"{part}.cfg").stdout
