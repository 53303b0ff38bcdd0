"""--engine petsc on one and two ranks: its answers, its pieces and its failures."""

import json
import shutil
import subprocess
from xml.etree import ElementTree

import gid
import meshes
import numpy as np
import pytest
import verification
from program import FESOLVE, HAS_PETSC, ROOT, Program
from pytest import approx
from vtu import read_vtu

needs_petsc = pytest.mark.skipif(not HAS_PETSC, reason="built without -DFESOLVE_PETSC=ON")

BAR = meshes.box((10, 2, 1), (8, 2, 2), distortion=0.15)
STEEL = "materials = ( { young = 200e3; poisson = 0.3; } );"
ROLLERS = """supports = ( { on = "xmin"; fix = "x"; }, { on = "ymin"; fix = "y"; },
                          { on = "zmin"; fix = "z"; } );"""
PULL = 'loads = ( { on = "xmax"; pressure = -100; } );'
PULLED = STEEL + ROLLERS + PULL
TWO_CASES = f"""{STEEL}{ROLLERS}
    load_cases = ( {{ name = "a <&> b"; {PULL} }},
                   {{ name = "1"; loads = ( {{ on = "xmax"; pressure = 50; }} ); }} );"""


def assert_is_pulled(grid, stress=100):
    strain = stress / 200e3 * np.array([1, -0.3, -0.3])
    assert grid["displacement"] == approx(grid.points * strain, abs=1e-8)
    assert grid["stress"][:, 0] == approx(stress, rel=1e-4)


def assert_is_joined(pieces, whole, tolerance):
    """The pieces have each cell once, and each point's values wherever it occurs."""
    index = pieces["point_index"]
    assert np.array_equal(index[pieces.cells], whole.cells)
    assert np.array_equal(pieces.points, whole.points[index])
    assert pieces.point_data.keys() == whole.point_data.keys() | {"point_index"}
    assert pieces.cell_data.keys() == whole.cell_data.keys()
    first = np.unique(index, return_index=True)[1]
    for name, values in whole.point_data.items():
        assert np.array_equal(pieces[name], pieces[name][first][index], equal_nan=True), name
        if name != "safety_factor":
            allowed = tolerance * (1 if name in ("displacement", "temperature") else 100)
            off, known = np.nan_to_num(pieces[name] - values[index]), np.nan_to_num(values)
            assert abs(off).max() <= allowed * abs(known).max(), name
    for name in ("element_id", "material"):
        assert np.array_equal(pieces[name], whole[name])


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@needs_petsc
@pytest.mark.parametrize("name", verification.PARTS)
def test_part_agrees_with_the_built_in_solver_without_seams(fesolve, part_mesh, name):
    case = fesolve.write(verification.part_case(name), part_mesh(name))
    solver = "direct" if name == "mount" else "iterative"  # one large factor is enough
    fesolve.run(case, "--set", "solver_tolerance=1e-8", "--solver", solver, "--backend", "cpu")
    whole = read_vtu(fesolve.folder / "case.vtu")
    for ranks in (1, 2) if name == "beam" else (2,):
        run = fesolve.run(case, ranks=ranks)
        assert (run.report["backend"], run.report["ranks"]) == ("petsc", ranks)
        assert 2 * run.result["strain_energy"] == approx(verification.PARTS[name][1], rel=1e-4)
        assert run.result["reactions"]["fixed"] == approx([-300, 0, 1000], abs=3e-3)
        assert run.result["solver_error"] <= 1e-6
        assert_is_joined(run.vtu, whole, 1e-6)
        assert run.vtu.grid.GetPointData().GetGlobalIds().GetName() == "point_index"
        repeated = len(run.vtu.points) / len(whole.points) - 1
        assert repeated == 0 if ranks == 1 else 0 < repeated < 0.06


@needs_petsc
def test_examples_and_decks_give_the_built_in_solvers_results(fesolve):
    """Ties, bolts, combinations, heat with films, curved supports, rigid links and springs."""
    fesolve.write(
        STEEL
        + """couplings = ( { name = "end"; on = "xmax"; kind = "distributing"; } );
        supports = ( { on = "xmin"; kind = "spring"; stiffness = 1e5; },
                     { on = "end"; fix = "y"; } );
        loads = ( { on = "end"; force = (50, 0, 10); } );""",
        BAR,
    )
    names = ["bolted.cfg", "hot_pipe.cfg", "t4.cfg", "le10.cfg", "lever.bdf"]
    inputs = ["case.cfg", *(ROOT / "cases" / name for name in names)]
    fesolve.run(*inputs, "-o", "whole", "--solver", "direct")
    fesolve.run(*inputs, "-o", "pieces", ranks=2)
    grids = sorted((fesolve.folder / "whole").glob("*.vtu"))
    assert len(grids) > len(inputs)
    for path in grids:
        pieces = read_vtu(fesolve.folder / "pieces" / f"{path.stem}.pvtu")
        whole = read_vtu(path)
        for field in ("displacement_case", "von_mises_case", "contact_status"):  # near ties
            pieces.point_data.pop(field, None), whole.point_data.pop(field, None)
        # Friction remembers the earlier increments, which are solved to 1e-3.
        assert_is_joined(pieces, whole, 3e-4 if path.stem.startswith("bolted") else 1e-5)
    for path in (fesolve.folder / "whole").glob("*.json"):
        theirs = json.loads(path.read_text())
        ours = json.loads((fesolve.folder / "pieces" / path.name).read_text())
        assert ours.keys() == theirs.keys() | {"ranks"}
        for own, other in zip(ours["results"], theirs["results"], strict=True):
            assert own.keys() == other.keys()
            for support, force in other.get("reactions", {}).items():
                typical = 2 * other["strain_energy"] / other["max_displacement"]
                assert own["reactions"][support] == approx(force, rel=1e-5, abs=1e-5 * typical)


@needs_petsc
@pytest.mark.parametrize(
    "options, shown",
    [
        ("-- -ksp_view", "type: gamg"),
        ("--set order=1 -- -ksp_view", "type: gamg"),
        ("--solver direct -- -ksp_view", "package used to perform factorization: mumps"),
        ("-- -ksp_view -mg_coarse_pc_type hypre -mat_type aij", "HYPRE BoomerAMG"),
        ("-- -ksp_view -pc_type gamg -ksp_type gmres", "type: gmres"),
        ("-- -ksp_view -pc_type lu -ksp_type preonly", "type: preonly"),
    ],
)
def test_petscs_options_pass_through(fesolve, options, shown):
    run = fesolve.solve(PULLED, BAR, *options.split(), ranks=2)
    assert shown in run.stdout and run.stderr == ""
    assert run.report["solver"] == ("direct" if "mumps" in run.stdout else "iterative")
    assert_is_pulled(run.vtu)


@needs_petsc
def test_multigrid_serves_a_rigid_coupling_on_linear_elements(fesolve):
    case = f"""{STEEL} order = 1; supports = ( {{ on = "xmin"; }} );
        couplings = ( {{ name = "end"; on = "xmax"; kind = "rigid"; }} );
        loads = ( {{ on = "end"; force = (50, 20, 10); }} );"""
    mesh = meshes.box((10, 2, 1), (30, 6, 4), distortion=0.15)
    whole = fesolve.solve(case, mesh, "--solver", "direct").vtu
    run = fesolve.run("case.cfg", "--solver", "iterative", ranks=2)
    assert_is_joined(run.vtu, whole, 1e-6)
    assert run.result["iterations"] < 100


@needs_petsc
def test_a_misspelt_option_gets_a_warning(fesolve):
    run = fesolve.solve(PULLED, BAR, ranks=2, env={"PETSC_OPTIONS": "-pc_typ hypre"})
    assert run.stderr == "warning: PETSc had no use for the option -pc_typ\n"


@needs_petsc
def test_a_factor_takes_over_from_an_iteration_that_stalls(fesolve):
    run = fesolve.solve(PULLED, BAR, "--", "-ksp_max_it", "1", ranks=2)
    assert run.report["solver"] == "direct"
    assert_is_pulled(run.vtu)


@needs_petsc
@pytest.mark.parametrize("first_id", [1, 2**40])
def test_gids_pieces_merge_into_the_whole(fesolve, first_id):
    mesh = meshes.join(a=meshes.box(), b=meshes.box((2, 1, 1), (3, 2, 2), origin=(1, 0, 0)))
    mesh.node_ids = first_id + np.arange(len(mesh.points))
    mesh.element_ids = first_id + np.arange(len(mesh.elements))
    case = """materials = ( { on = "a"; young = 1e3; poisson = 0.3; },
                            { on = "b"; young = 3e3; poisson = 0.2; } );
        supports = ( { on = "a.xmin"; } ); loads = ( { on = "b.xmax"; force = (1, 1, 0); } );"""
    whole = fesolve.solve(case, mesh, "--format", "gid", name="#1")
    fesolve.run("#1.cfg", "--format", "gid", ranks=2)
    word, *names = whole.path(".post.lst").read_text().splitlines()
    assert (word, names) == ("Merge", [f"./#1.pieces/{rank}.post.res" for rank in (0, 1)])

    nodes, blocks = gid.read_mesh(whole.path(".post.msh"))
    results = gid.read_results(whole.path(".post.res"))
    elements = {key: row for block in blocks for key, row in block.elements.items()}
    for name in names:
        own_nodes, own_blocks = gid.read_mesh(fesolve.folder / name.replace(".res", ".msh"))
        assert all(np.array_equal(nodes[key], at) for key, at in own_nodes.items())
        for key, row in (each for block in own_blocks for each in block.elements.items()):
            assert np.array_equal(elements.pop(key), row) and set(row) <= own_nodes.keys()
        own_results = gid.read_results(fesolve.folder / name)
        assert own_results.keys() == results.keys()
        for field, own in own_results.items():
            expected = np.array([results[field].values[key] for key in own.values])
            allowed = 0 if field.endswith("_id") else 1e-4 * abs(expected).max()
            assert abs(np.array(list(own.values.values())) - expected).max() <= allowed
    assert not elements


@needs_petsc
def test_a_run_replaces_only_its_own_pieces(fesolve):
    run = fesolve.solve(TWO_CASES, BAR, "--format", "vtu,csv,html", ranks=2)
    assert run.stdout.count("Solver ") == 1 and "\x1b" not in run.stdout
    steps = [each.get("file") for each in ElementTree.parse(run.path(".pvd")).iter("DataSet")]
    assert steps == ["case.a _&_ b.pvtu", "case.1.pvtu"]
    assert "ParaView" in fesolve.run("view", "case.json", "--png", "a.png", status=2).stderr
    (run.path(".pieces") / "notes.txt").write_text("mine")
    (fesolve.folder / ".case.draft-3").mkdir()  # as a killed run leaves it
    (fesolve.folder / ".case.draft-3" / "1.vtu").write_text("half")

    fesolve.solve(PULLED, BAR, ranks=2)
    again = fesolve.solve(PULLED, BAR, ranks=1)
    assert set(steps) <= set(again.report["stale_files"])
    assert files_in(run.path(".pieces")) == [
        *("0.1.vtu", "0.a _&_ b.vtu", "0.vtu", "1.1.vtu", "1.a _&_ b.vtu", "notes.txt")
    ]
    assert not list(fesolve.folder.glob(".*"))
    assert_is_pulled(again.vtu)
    assert_is_pulled(read_vtu(fesolve.folder / steps[0]))
    assert_is_pulled(read_vtu(fesolve.folder / steps[1]), -50)


@needs_petsc
def test_a_batch_tells_each_failure_once_and_goes_on(fesolve):
    one_element = meshes.Mesh(np.eye(4)[:, 1:], np.array([[0, 1, 2, 3]]))
    one_element.write(fesolve.folder / "one.msh")
    cases = {
        "limit": (PULLED + "limits = ( { max_von_mises = 80; } );", BAR, 4, "is exceeded"),
        "loose": (STEEL + PULL, BAR, 3, "no unique answer"),
        "typo": (PULLED + "yung = 1;", BAR, 2, "unknown key"),
        "modes": (PULLED + 'analysis = "buckling";', BAR, 2, "finds no frequencies"),
        "few": (STEEL + "supports = ( { on = { x = 0; }; } );", "one.msh", 2, "Use fewer ranks"),
        "blocked": (PULLED, BAR, 2, "a file stands where the folder"),
        "nested": (PULLED, BAR, 2, "could replace this"),
        "a\tb": (PULLED, BAR, 2, "control characters"),
        "good": (PULLED, BAR, 0, "PETSc"),
    }
    (fesolve.folder / "blocked.pieces").write_text("mine")
    (fesolve.folder / "nested.pieces" / "1.vtu").mkdir(parents=True)
    inputs = [fesolve.write(text, mesh, name) for name, (text, mesh, _, _) in cases.items()]
    run = fesolve.run(*inputs, ranks=2, status=2)
    for name, (_, _, status, words) in cases.items():
        assert json.loads((fesolve.folder / f"{name}.json").read_text())["status"] == status
        assert run.stderr.count(words) == (status != 0), run.stderr
        assert (fesolve.folder / f"{name}.pvtu").exists() == (status in (0, 4))
    assert len((fesolve.folder / "batch.csv").read_text().splitlines()) == 1 + len(cases)
    assert_is_pulled(read_vtu(fesolve.folder / "good.pvtu"))


@needs_petsc
@pytest.mark.parametrize(
    "arguments, status, words",
    [
        ("--formt gid", 2, "unknown option --formt"),
        ("-pc_type hypre", 2, "after two dashes"),
        ("-- -ksp_type cg -o out", 2, "-o stands among"),
        ("-- -pc_type nonsense", 2, "nonsense"),
        ("-- -options_file missing", 2, "missing"),
        ("-- -ksp_max_it 1 -pc_type none", 3, "stalled"),
        ("-- -ksp_type preonly -pc_type gamg", 3, "stalled"),
        ("--table missing/a.csv case.cfg", 2, "the folder does not exist"),
    ],
)
def test_a_fault_gives_one_message(fesolve, arguments, status, words):
    run = fesolve.solve(PULLED, BAR, *arguments.split(), ranks=2, status=status)
    assert run.stderr.count(words) == 1 and len(run.stderr.splitlines()) <= 3, run.stderr
    assert not run.path(".pvtu").exists()


@needs_petsc
@pytest.mark.parametrize(
    "second_rank, status, words",
    [
        ("cd empty", 2, "This happened on rank 1 of 2"),
        ("cd other", 1, "do not have the same model"),
        ("cd edited", 1, "do not have the same model"),
        ("cd same", 1, "cannot see what rank 1 wrote"),
        ('set -- "$@" --set materials.0.young=210e3', 1, "do not have the same model"),
    ],
)
def test_a_fault_of_one_rank_ends_both_and_loses_nothing(fesolve, second_rank, status, words):
    fesolve.solve(PULLED, BAR, ranks=2)
    (fesolve.folder / "empty").mkdir()
    for name, case, mesh in [
        ("other", PULLED, BAR.transformed(shift=(1, 0, 0))),
        ("edited", PULLED.replace("200e3", "210e3"), BAR),
        ("same", PULLED, BAR),
    ]:
        (fesolve.folder / name).mkdir()
        Program(fesolve.folder / name).write(case, mesh)
    script = f'if [ "$OMPI_COMM_WORLD_RANK" = 1 ]; then {second_rank}; fi; exec "$0" "$@"'
    run = fesolve.run("case.cfg", ranks=2, through=["sh", "-c", script], status=status)
    assert run.stderr.count(words) == 1 and words in run.report["message"], run.stderr
    assert not list(fesolve.folder.glob(".*"))
    assert_is_pulled(read_vtu(run.path(".pvtu")))


def test_the_program_itself_needs_neither_mpi_nor_petsc(fesolve):
    libraries = subprocess.check_output(["ldd", FESOLVE], encoding="utf-8")
    assert "libmetis" in libraries and "libmpi" not in libraries and "petsc" not in libraries
    alone = shutil.copy(FESOLVE, fesolve.folder)
    run = subprocess.run([alone, "--engine", "petsc", "a.cfg"], capture_output=True, text=True)
    assert run.returncode == 2 and "-DFESOLVE_PETSC=ON" in run.stderr
