"""CAD files, meshed through Gmsh; the faces that `info` lists; the case that `init` writes."""

import json
import math
import os
import re
import shutil
import signal
import time
from pathlib import Path

import meshes
import pytest
from cad_parts import CUT, cad_cache, check, facts, write_parts  # noqa: F401
from pytest import approx

CORPUS = os.environ.get("FESOLVE_CORPUS")

PARTS = {  # in millimetres
    "bar.step": "Box(1) = {0, 0, 0, 100, 10, 10};",
    "bar.brep": "Box(1) = {0, 0, 0, 100, 10, 10};",
    "longer.step": "Box(1) = {0, 0, 0, 200, 10, 10};",
    "tube.step": "Cylinder(1) = {0, 0, 0, 0, 0, 10, 20}; Cylinder(2) = {0, 0, 0, 0, 0, 10, 10};"
    "BooleanDifference{ Volume{1}; Delete; }{ Volume{2}; Delete; }",
    "thin.step": "Cylinder(1) = {0, 0, 0, 30, 0, 0, 20}; Cylinder(9) = {0, 0, 0, 30, 0, 0, 19.8};"
    + CUT,
    "foil.step": "Cylinder(1) = {0, 0, 0, 3, 0, 0, 20}; Cylinder(9) = {0, 0, 0, 3, 0, 0, 19.97};"
    "Rotate{{1, 0, 0}, {0, 0, 0}, 0.1}{ Volume{9}; }" + CUT,
    "dome.step": "Sphere(1) = {0, 0, 0, 20, 0, Pi / 2}; Sphere(9) = {0, 0, 0, 19.8};" + CUT,
    "pair.step": "Box(1) = {0, 0, 0, 40, 10, 10}; Box(2) = {40, 0, 0, 60, 10, 10};",
    "overlap.step": "Box(1) = {0, 0, 0, 50, 10, 10}; Box(2) = {40, 0, 0, 60, 10, 10};",
    "nested.step": "Box(1) = {0, 0, 0, 100, 10, 10}; Box(2) = {4, 4, 4, 2, 2, 2};",
    "sheet.step": "Rectangle(1) = {0, 0, 0, 10, 10};",
    "finned.step": "Box(1) = {0, 0, 0, 100, 10, 10}; Rectangle(9) = {0, 10, 5, 10, 10};",
}

PULLED = """
materials = ( { young = 200e3; poisson = 0; } );
supports = ( { on = { x = 0; }; } );
loads = ( { on = { face_at = (100, 5, 5); }; force = (1000, 0, 0); } );
"""
SETTINGS = 'units = "mm-t-s"; mesh_size = 10;'
STRETCH = 1000 * 100 / (200e3 * 100)  # F L / E A
NO_GMSH = {"PATH": "/nowhere"}


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    return write_parts(tmp_path_factory.mktemp("parts"), PARTS)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "fesolve"


def test_curved_elements_give_lames_tube(solve, parts):
    case = """
        units = "mm-t-s"; mesh_size = 3.5;
        materials = ( { young = 200e3; poisson = 0; density = 8e-9; } );
        inertia_relief = true;
        loads = ( { on = { face_at = (0, 10, 5); }; pressure = 30; } );
        probes = ( { name = "bore"; at = (10, 0, 5); }, { name = "across"; at = (-10, 0, 5); } );
    """
    run = solve(case, parts / "tube.step")
    assert run.report["volume"] == approx(math.pi * 300 * 10, rel=2e-4)
    bore, across = (run.result["probes"][name]["displacement"][0] for name in ("bore", "across"))
    assert (bore - across) / 2 == approx(30 * 10 / 200e3 * 500 / 300, rel=0.01)


@pytest.mark.parametrize(
    "part, volume",
    [
        ("thin.step", math.pi * (20**2 - 19.8**2) * 30),
        ("foil.step", math.pi * (20**2 - 19.97**2) * 3),
        ("dome.step", 2 / 3 * math.pi * (20**3 - 19.8**3)),
    ],
)
def test_a_thin_curved_wall_keeps_its_volume_at_a_coarse_size(fesolve, parts, part, volume):
    case = """
        units = "mm-t-s"; mesh_size = 10;
        materials = ( { young = 200e3; poisson = 0; } ); supports = ( { on = "face 1"; } );
    """
    found = check(fesolve, case, parts / part)
    assert found["volume"] == approx(volume, rel=1e-3)
    assert check(fesolve, case, parts / part, env=NO_GMSH)["elements"] == found["elements"]


@pytest.mark.parametrize("units, length", [("m-kg-s", 1000), ("in-lbf-s", 25.4)])
def test_the_part_is_scaled_to_the_units(fesolve, parts, units, length):
    case = PULLED.replace("(100, 5, 5)", str((100 / length, 5 / length, 5 / length)))
    case += f'units = "{units}"; mesh_size = {10 / length};'
    assert check(fesolve, case, parts / "bar.step")["volume"] == approx(1e4 / length**3)


def test_a_file_in_metres_is_scaled_and_a_brep_file_is_not(fesolve, parts):
    text = (parts / "bar.step").read_text().replace(".MILLI.,.METRE.", "$,.METRE.")
    (fesolve.folder / "BAR.STP").write_text("\ufeff" + text, newline="\r\n")
    case = PULLED + 'units = "m-kg-s"; mesh_size = 10;'
    for path in "BAR.STP", parts / "bar.brep":
        assert check(fesolve, case, path)["volume"] == approx(1e4)


def test_bonded_solids_carry_the_load_each_in_its_material(solve, parts):
    materials = """
        { on = "solid 1"; young = 200e3; poisson = 0; },
        { on = "solid 2"; young = 50e3; poisson = 0; }"""
    case = PULLED.replace("{ young = 200e3; poisson = 0; }", materials)
    run = solve(case + SETTINGS + "bonded = true;", parts / "pair.step")
    assert run.result["max_displacement"] == approx(10 * (40 / 200e3 + 60 / 50e3), rel=1e-5)


def test_separate_solids_need_a_tie(fesolve, parts):
    case = PULLED + SETTINGS + "bonded = false;"
    fesolve.solve(case, parts / "pair.step", status=3)
    run = fesolve.solve(case + "ties = ( { on = { x = 40; }; } );", parts / "pair.step")
    assert run.result["max_displacement"] == approx(STRETCH, rel=1e-5)


@pytest.mark.parametrize(
    "part, settings, words",
    [
        ("bar.step", "mesh_size = 10;", "case.cfg:6: STEP geometry needs `units`"),
        ("bar.step", 'units = "mm-t-s"; mesh_size = 0.01;', "about 4.7e+10 elements"),
        ("bar.step", 'units = "mm-t-s"; mesh_size = 1e-140;', "5e+06 are the most"),
        ("bar.step", SETTINGS + 'bonded = "yes";', "true or false"),
        ("pair.step", SETTINGS + "bonded = false; bond_within = 1;", "needs bonded = true"),
        ("pair.step", SETTINGS + "bonded = true; bond_within = 50;", "a tenth of the whole"),
        ("pair.step", SETTINGS, "holds 2 solids"),
        ("overlap.step", SETTINGS + "bonded = true;", "cannot be bonded"),
        ("nested.step", SETTINGS + "bonded = true;", "cannot be bonded"),
        ("sheet.step", SETTINGS, "no solid"),
        ("finned.step", SETTINGS, "1 face of a sheet"),
        ("missing.step", SETTINGS, "cannot read"),
        ("bar.msh", SETTINGS, "no effect on a finished mesh"),
    ],
)
def test_refusals(fesolve, parts, part, settings, words):
    assert words in fesolve.solve(PULLED + settings, parts / part, status=2).stderr


@pytest.mark.parametrize(
    "damage, words",
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: re.sub(r"#\d+ = MANIFOLD_SOLID_BREP.*", "", text), "damaged"),
        (lambda text: 'SystemCall "touch ran";', "not a STEP file"),
        (lambda text: text.replace("DATA;", "DATA;#999=DOCUMENT_FILE('nut.stp');"), "nut.stp"),
        (lambda text: "ISO-10303-21;\nnonsense\nEND-ISO-10303-21;\n", "Gmsh stopped"),
    ],
)
def test_damaged_files(fesolve, parts, damage, words):
    (fesolve.folder / "part.step").write_text(damage((parts / "bar.step").read_text()))
    assert words in fesolve.solve(PULLED + SETTINGS, "part.step", status=2).stderr


def test_a_mesh_is_reused_while_content_and_settings_stay(fesolve, parts, empty_cache):
    part = Path(shutil.copy(parts / "bar.step", fesolve.folder / "part.step"))
    case = PULLED.replace("face_at = (100, 5, 5)", "z = 10") + SETTINGS
    assert "apt install gmsh" in check(fesolve, case, part, env=NO_GMSH, status=1)["message"]
    first = check(fesolve, case, part)
    again = check(fesolve, case, parts / "bar.step", env=NO_GMSH)
    assert "earlier" in again["mesh_format"] and again["quality"] == first["quality"]
    check(fesolve, case.replace("size = 10", "size = 9"), part, env=NO_GMSH, status=1)

    (kept,) = empty_cache.glob("*.msh")
    kept.write_bytes(kept.read_bytes()[:5000])
    assert check(fesolve, case, part)["quality"] == first["quality"]

    os.utime(kept, (0, 0))
    large = [empty_cache / f"fesolve-{k}.msh" for k in range(3)]
    for hours, path in zip((2, 1, 3), large):
        path.touch()
        os.truncate(path, 800_000_000)  # a hole, which takes no room
        os.utime(path, (time.time() - 3600 * hours,) * 2)
    before = part.stat()
    shutil.copy(parts / "longer.step", part)
    os.utime(part, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert check(fesolve, case, part)["volume"] == approx(2e4)
    assert [path.exists() for path in (kept, *large)] == [False, True, True, False]


def test_a_sweep_meshes_each_size(fesolve, parts):
    (fesolve.folder / "sizes.csv").write_text("name,mesh_size\na,10\nb,10\nc,5\n")
    fesolve.solve(PULLED + SETTINGS, parts / "bar.step", "--sweep", "sizes.csv")
    a, b, c = (json.loads((fesolve.folder / f"case.{n}.json").read_text()) for n in "abc")
    assert a["elements"] == b["elements"] < c["elements"]
    assert c["results"][0]["max_displacement"] == approx(STRETCH, rel=1e-5)


def test_runs_share_the_cache(fesolve, parts, empty_cache):
    case = fesolve.write(PULLED + SETTINGS, parts / "bar.step")
    runs = [fesolve.start("check", case, "--json") for _ in range(3)]
    assert [json.loads(run.communicate()[0])["volume"] for run in runs] == approx([1e4] * 3)
    assert sorted(path.suffix for path in empty_cache.iterdir()) == [".msh", ".txt"]


def test_without_a_cache_nothing_is_left_behind(fesolve, parts):
    (fesolve.folder / "tmp").mkdir()
    env = {"XDG_CACHE_HOME": "/dev/null", "TMPDIR": str(fesolve.folder / "tmp")}
    assert check(fesolve, PULLED + SETTINGS, parts / "bar.step", env=env)["volume"] == approx(1e4)
    assert sorted(path.name for path in fesolve.folder.rglob("*")) == ["case.cfg", "tmp"]


def test_an_interruption_ends_gmsh_and_removes_its_folder(fesolve, parts, empty_cache):
    stand_in = fesolve.folder / "gmsh"
    stand_in.write_text("#!/bin/sh\necho $$\nexec /bin/sleep 100\n")
    stand_in.chmod(0o755)
    with fesolve.start("info", parts / "bar.step", env={"PATH": str(fesolve.folder)}) as run:
        while not (said := "".join(log.read_text() for log in empty_cache.glob("*/log"))):
            assert run.poll() is None
            time.sleep(0.01)
        run.terminate()
    assert run.returncode == -signal.SIGTERM
    assert not Path("/proc", said.strip()).exists() and not any(empty_cache.iterdir())


def assert_points_select_their_faces(fesolve, listed, mesh, settings=""):
    supports = ", ".join(f"{{ on = {{ face_at = {face['face_at']}; }}; }}" for face in listed)
    case = f"materials = ( {{ young = 2e5; poisson = 0; }} ); supports = ( {supports} );"
    selections = check(fesolve, case + settings, mesh)["selections"]
    areas = [entry["area"] for entry in selections if "area" in entry]
    assert areas == approx([face["area"] for face in listed], rel=1e-3)


def test_info_lists_faces_whose_points_serve_at_another_size(fesolve, parts):
    found = facts(fesolve, "info", parts / "tube.step")
    areas = [math.pi * area for area in (400, 300, 300, 200)]
    assert [face["area"] for face in found["faces"]] == approx(areas, rel=1e-4)
    assert ["normal" in face for face in found["faces"]] == [False, True, True, False]
    settings = 'units = "mm-t-s"; mesh_size = 6;'
    assert_points_select_their_faces(fesolve, found["faces"], parts / "tube.step", settings)

    (bore,) = (g["name"] for g in found["groups"] if g.get("area") == approx(areas[3], rel=1e-4))
    case = f'materials = ( {{ young = 2e5; poisson = 0; }} ); supports = ( {{ on = "{bore}"; }} );'
    held = check(fesolve, case + settings, parts / "tube.step")["selections"][-1]
    assert held["area"] == approx(areas[3], rel=1e-3)


@pytest.mark.parametrize("size, shift", [((4, 2, 1), 0), ((4, 2, 1e-3), 0), ((4, 2, 1), 1e7)])
def test_info_lists_the_faces_of_any_mesh(fesolve, size, shift):
    mesh = meshes.box(size, (2, 2, 1))
    mesh.points += shift
    path = mesh.write(fesolve.folder / "box.msh")
    listed = facts(fesolve, "info", path)["faces"]
    x, y, z = size
    assert [face["area"] for face in listed] == approx([x * y] * 2 + [x * z] * 2 + [y * z] * 2)
    shown = re.findall(r"face_at = \((.*?)\);", fesolve.run("info", path).stdout)
    assert [json.loads(f"[{point}]") for point in shown] == [face["face_at"] for face in listed]
    assert_points_select_their_faces(fesolve, listed, path)


def test_from_a_step_file_with_any_name_to_a_solved_part(fesolve, parts):
    name = "-a \"b\"; $(touch ran) 'é' %s"
    shutil.copy(parts / "bar.step", fesolve.folder / f"{name}.step")
    fesolve.run("init", "--", f"{name}.step")
    case = fesolve.folder / f"{name}.cfg"
    text = case.read_text()
    assert "mesh_size" not in text and "# accuracy = 0.02;" in text
    run = fesolve.run("--", case.name, name=name)
    assert run.report["converged"] and "meshed earlier" in run.report["mesh_format"]
    force = -run.result["applied"][2]  # on the tip of a cantilever
    assert run.result["max_displacement"] == approx(force * 100**3 * 4 / 210e3 / 1e4, rel=0.015)
    assert 10 < 6 * force * 100 / 10**3 < 235

    assert "never replaces" in fesolve.run("init", "--", f"{name}.step", status=2).stderr
    assert case.read_text() == text and not (fesolve.folder / "ran").exists()


def test_init_fills_in_groups(fesolve):
    cases = Path(__file__).resolve().parents[2] / "cases"
    fesolve.run("init", os.path.relpath(cases / "bracket.msh", fesolve.folder), "-o", "new")
    selections = facts(fesolve, "check", "new/bracket.cfg")["selections"]
    assert [entry["name"] for entry in selections] == ["steel", "fixed", "loaded"]
    assert '#   on = "body";' in (fesolve.folder / "new/bracket.cfg").read_text()


@pytest.mark.skipif(not CORPUS, reason="FESOLVE_CORPUS is not set")
@pytest.mark.parametrize(
    "name, size, solids, faces, volume",
    [
        ("nafems_le10.step", 400, 1, 7, 3.2692199e9),
        ("onshape_part.step", 15, 1, 26, 360939.79),
        ("as1_assembly.stp", 25, 18, 160, 764518.98),
    ],
)
def test_files_of_cad_programs(fesolve, name, size, solids, faces, volume):
    case = f"""
        units = "mm-t-s"; mesh_size = {size}; bonded = false;
        materials = ( {{ young = 2e5; poisson = 0.3; }} );
        supports = ( {{ on = {json.dumps([f"solid {i + 1}" for i in range(solids)])};
                        kind = "spring"; stiffness = 1; }} );
        loads = ( {{ on = "face {faces}"; pressure = 1; }} );
    """
    found = check(fesolve, case, Path(CORPUS).resolve() / "step" / name)
    assert found["volume"] == approx(volume, rel=2e-4)
    assert found["quality"]["invalid_elements"] == 0
