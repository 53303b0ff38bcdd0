"""Results appear whole or not at all, and never in place of an input."""

import contextlib
import json
import os
import resource
import signal
import time

import pytest

import meshes

CASE = """
materials = ( { young = 1000; poisson = 0.3; } );
supports = ( { on = "xmin"; } );
loads = ( { on = "xmax"; force = (0, 0, 1); } );
"""
HARDER = CASE.replace("(0, 0, 1)", "(0, 0, 2)")


def listing(folder):
    return sorted(path.name for path in folder.iterdir())


def contents(folder, pattern="*"):
    return {path.name: path.read_bytes() for path in folder.glob(pattern)}


def status_in(report):
    return json.loads(report.read_text())["status"]


@contextlib.contextmanager
def stalled(fesolve, *cases, **keywords):
    """A run that stays in its first job, as its output goes to a full pipe; and that pipe."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(writer, b" " * 4096)
    os.set_blocking(writer, True)
    with fesolve.start(*cases, stdout=writer, **keywords) as process, open(reader, "rb") as pipe:
        os.close(writer)
        try:
            while status_in(fesolve.folder / "case.json") == 0:
                assert process.poll() is None
                time.sleep(0.005)
            yield process, pipe
        finally:
            process.kill()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_stopped_run_leaves_earlier_results_and_says_so(fesolve, tmp_path, number):
    for name in ("case", "next"):
        fesolve.solve(CASE, meshes.box(), name=name)
    names, earlier = listing(tmp_path), contents(tmp_path, "*.vtu")
    fesolve.write(HARDER, "mesh.msh")

    def heed_signal():
        if number != signal.SIGKILL:
            signal.signal(number, signal.SIG_DFL)

    with stalled(fesolve, "case.cfg", "next.cfg", preexec_fn=heed_signal) as (process, _):
        process.send_signal(number)
        assert process.wait() == -number
    assert contents(tmp_path, "*.vtu") == earlier
    for name in ("case", "next"):
        report = json.loads((tmp_path / f"{name}.json").read_text())
        assert report["status"] == 1 and "did not finish" in report["message"]
        assert report["stale_files"] == [f"{name}.vtu"] and "results" not in report
    if number == signal.SIGKILL:
        fesolve.run("case.cfg")
    assert listing(tmp_path) == names


def test_a_kill_while_writing_leaves_no_half_file(fesolve, tmp_path):
    formats = ("--format", "vtu,gid")
    fesolve.solve(CASE, meshes.box(cells=(10, 10, 10)), *formats)
    names, earlier = listing(tmp_path), contents(tmp_path)
    with fesolve.start("case.cfg", *formats) as process:
        while process.poll() is None and not (tmp_path / ".case.draft-0").exists():
            pass
        process.kill()
    # Wherever the kill fell: the same case gives the same bytes, so any whole file is as before.
    for name in ("case.vtu", "case.post.msh", "case.post.res"):
        assert (tmp_path / name).read_bytes() == earlier[name]
    fesolve.run("case.cfg", "--format", "none")
    assert listing(tmp_path) == names


def test_nohup_is_heeded_and_a_second_run_is_kept_off(fesolve, tmp_path):
    fesolve.solve(CASE, meshes.box())

    def nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    with stalled(fesolve, "case.cfg", preexec_fn=nohup) as (process, pipe):
        process.send_signal(signal.SIGHUP)
        second = fesolve.run("case.cfg", status=1)
        assert "another run" in second.stderr and "did not finish" in second.report["message"]
        pipe.close()  # nor does a reader that goes away spoil the results
        assert process.wait() == 0
    assert status_in(tmp_path / "case.json") == 0


@pytest.mark.parametrize("failing", [".vtu", ".post.res", ".json"])
def test_a_full_disk_leaves_earlier_results(fesolve, tmp_path, failing):
    formats = ("--format", "vtu,gid")
    first = fesolve.solve(CASE, meshes.box(cells=(3, 3, 3)), *formats)
    # Clang's OpenMP needs a file of 1024 bytes to start; the long path makes the report longer.
    limit = first.path(failing).stat().st_size * 9 // 10 if failing != ".json" else 1024
    folder = "./" * 400
    fesolve.write(HARDER, "mesh.msh")
    earlier = contents(tmp_path)

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    run = fesolve.run(f"{folder}case.cfg", *formats, status=1, preexec_fn=limit_files)
    assert run.stderr.startswith(f"{folder}case{failing}: cannot write")
    if failing != ".json":
        assert run.report["status"] == 1 and run.report["files"] == ["case.json"]
        assert run.report["stale_files"] == ["case.vtu", "case.post.msh", "case.post.res"]
        run.path(".json").unlink()
    del earlier["case.json"]
    assert contents(tmp_path) == earlier


@pytest.mark.parametrize("case, status", [("materials = (", 2), (CASE.split("supports")[0], 3)])
def test_a_failure_replaces_the_report_and_names_what_is_stale(fesolve, tmp_path, case, status):
    fesolve.solve(CASE, meshes.box())
    earlier = contents(tmp_path, "*.vtu")
    run = fesolve.solve(case, "mesh.msh", status=status)
    assert run.report["status"] == status and run.report["message"] + "\n" == run.stderr
    assert "results" not in run.report and run.report["stale_files"] == ["case.vtu"]
    assert "earlier run case.vtu" in run.stdout
    assert contents(tmp_path, "*.vtu") == earlier


@pytest.mark.parametrize("output", ["case.vtu", "case.json", "case.post.msh"])
@pytest.mark.parametrize("way", ["mesh", "include", "link from it", "link to it", "hard link"])
def test_no_output_replaces_an_input(fesolve, tmp_path, output, way):
    mesh = meshes.box().write(tmp_path / "mesh.msh")
    taken, case, named = tmp_path / output, CASE, "mesh.msh"
    if way == "include":
        taken.write_text(CASE)
        case = f'@include "{output}"'
    elif way == "link from it":
        taken.symlink_to(mesh)
    elif way == "hard link":
        os.link(mesh, taken)
    else:
        mesh.rename(taken)
        mesh.symlink_to(taken)
        named = f"../{tmp_path.name}/{output}" if way == "mesh" else "mesh.msh"
    before = taken.read_bytes()
    run = fesolve.solve(case, named, "--format", "gid,vtu", status=2)
    assert f'writing "{output}" would replace the input' in run.stderr
    assert taken.read_bytes() == before
    assert output == "case.json" or run.report["status"] == 2


def test_cases_of_one_name_cannot_share_a_folder(fesolve, tmp_path):
    mesh = meshes.box().write(tmp_path / "mesh.msh")
    for folder in "ab":
        (tmp_path / folder).mkdir()
    cases = [fesolve.write(CASE, mesh, name) for name in ("a/case", "b/case", "other")]
    run = fesolve.run(*cases, "-o", "out", status=2)
    assert "a result of b/case.cfg" in run.stderr and "a result of a/case.cfg" in run.stderr
    assert listing(tmp_path / "out") == ["batch.csv", "case.json", "other.json", "other.vtu"]
    fesolve.run(*cases)


def test_no_job_replaces_the_input_of_another(fesolve, tmp_path):
    mesh = meshes.box().write(tmp_path / "first.post.msh")
    before = mesh.read_bytes()
    cases = fesolve.write(CASE, meshes.box(), "first"), fesolve.write(CASE, mesh.name, "second")
    fesolve.run(*cases, "--format", "gid", status=2)
    assert mesh.read_bytes() == before
    assert [status_in(tmp_path / f"{name}.json") for name in ("first", "second")] == [2, 0]


def test_a_place_that_cannot_be_written_is_found_before_solving(fesolve, tmp_path):
    fesolve.write(CASE, meshes.box())
    (tmp_path / "taken" / "case.vtu").mkdir(parents=True)
    long_name = fesolve.write(CASE, "mesh.msh", "n" * 250)
    for arguments, reason in (
        (["case.cfg", "-o", "mesh.msh/out"], "Not a directory"),
        (["case.cfg", "-o", "taken"], "a folder stands where"),
        ([long_name], "File name too long"),
    ):
        run = fesolve.run(*arguments, status=2)
        assert reason in run.stderr and "reading" not in run.stdout


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder_is_found_before_solving(fesolve, tmp_path):
    (tmp_path / "out").mkdir(mode=0o555)
    run = fesolve.solve(CASE, meshes.box(), "-o", "out", status=1)
    assert "Permission denied" in run.stderr and "reading" not in run.stdout
