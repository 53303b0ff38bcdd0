"""`cmake --install`, the man page, completion, and what CMake says of a missing library."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from program import FESOLVE, ROOT

CAPTURED = {"capture_output": True, "text": True}


def output(*command, **keywords):
    return subprocess.run(command, check=True, **CAPTURED, **keywords).stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    if not (FESOLVE.parent / "cmake_install.cmake").exists():
        pytest.skip("the program under test is not in a build folder")
    folder = tmp_path_factory.mktemp("a prefix")
    output("cmake", "--install", FESOLVE.parent, "--prefix", folder)
    return folder


@pytest.fixture(scope="module")
def words():
    """The commands and options that the program really has."""
    source = (ROOT / "app/options.c").read_text()
    commands = re.findall(r'"(\w+)"', re.search(r"COMMANDS\[\] = {(.*?)}", source, re.DOTALL)[1])
    options = re.findall(r'{"([\w-]+)", \w+_argument', source)
    assert "check" in commands and "backend" in options
    return set(commands) - {"help"}, {"--" + option for option in options}


def test_the_installed_program_solves_without_display_or_driver(prefix, tmp_path):
    for name in "cantilever.cfg", "cantilever.msh":
        shutil.copy(prefix / "share/fesolve/cases" / name, tmp_path)
    env = {"PATH": str(prefix / "bin"), "__EGL_VENDOR_LIBRARY_FILENAMES": "none.json"}
    output("fesolve", "cantilever.cfg", "--threads", "1", cwd=tmp_path, env=env)
    report = json.loads((tmp_path / "cantilever.json").read_text())
    assert (report["status"], report["backend"]) == (0, "cpu")
    assert output("fesolve", "--version", env=env) == f"fesolve {report['version']}\n"
    assert "CalculiX" in subprocess.run(["fesolve-ccx", "-v"], env=env, **CAPTURED).stdout


def test_the_installation_stands_alone(prefix):
    def blas(program):
        return re.search(r"libopenblas\S* => (\S+)", output("ldd", program))[1]

    assert blas(prefix / "bin/fesolve") == blas(FESOLVE)
    assert (prefix / "bin/fesolve-ccx").resolve() == prefix / "bin/fesolve"
    assert (prefix / "share/fesolve/fesolve.gid/fesolve.unix.bat").stat().st_mode & 0o100
    assert "Bitstream" in (prefix / "share/doc/fesolve/copyright.DejaVu").read_text()
    for page in (prefix / "share/fesolve/docs").glob("*.md"):
        for link in re.findall(r"\]\((\.\./cases/[^)#]*)", page.read_text()):
            assert (page.parent / link).exists(), link


def test_only_the_platform_file_calls_beyond_standard_c(prefix):
    headers = "ctype inttypes math setjmp stdio stdlib string threads time".split()
    includes = "".join(f"#include <{name}.h>\n" for name in headers)
    allowed = set(re.findall(r"\w+", output("cc", "-std=c17", "-E", "-", input=includes)))
    allowed |= {"strcasecmp", "strncasecmp", "getopt_long", "optarg", "opterr", "optind", "optopt"}
    libc = re.search(r"libc\.so\S* => (\S+)", output("ldd", FESOLVE))[1]
    beyond = set(re.findall(r" (\w+)@", output("nm", "-D", "--defined-only", libc))) - allowed

    uses = json.loads((FESOLVE.parent / "compile_commands.json").read_text())
    found = {}
    for use in uses:
        source, built = Path(use["file"]), re.search(r" -o (\S+)", use["command"])[1]
        if re.match(r"CMakeFiles/fesolve_(base|mesh|sparse|solver)\.dir/(?!embedded)", built):
            found[FESOLVE.parent / built] = source
    calls = re.findall(r"^(.*): +U (\w+)$", output("nm", "-uA", *found), re.MULTILINE)
    # The compiler adds calls of its own, which the source does not name.
    callers = {
        found[Path(built)].name
        for built, name in calls
        if name in beyond and re.search(rf"\b{name}\b", found[Path(built)].read_text())
    }
    assert callers == {"platform.c"}


def test_the_man_page_has_every_command_and_option(prefix, words):
    page = prefix / "share/man/man1/fesolve.1"
    terms = " ".join(re.findall(r"^\.TP\n\.B (.*)", page.read_text(), re.MULTILINE))
    terms = terms.replace("\\-", "-")
    assert (
        set(re.findall(r"fesolve ([a-z]+)", terms)),
        set(re.findall(r"--[\w-]+", terms)),
    ) == words
    assert subprocess.run(["groff", "-man", "-ww", "-z", "-Tutf8", page], **CAPTURED).stderr == ""


def test_bash_completes_commands_options_and_choices(prefix, words, tmp_path):
    def complete(*typed):
        script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _fesolve "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        source = prefix / "share/bash-completion/completions/fesolve"
        return set(output("bash", "-c", script, source, FESOLVE, *typed, cwd=tmp_path).split())

    assert (complete(""), complete("--")) == words
    assert complete("a.cfg", "--backend", "") == {"auto", "gl", "cpu"}
    assert complete("--format", "vtu,g") == {"vtu,gid"}
    assert complete("--sweep", "") == set()
    (tmp_path / "chair.cfg").touch()
    assert complete("ch") == {"check", "chair.cfg"}


def test_cmake_names_all_that_is_missing_with_its_package(tmp_path):
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("GLEW", "EXPAT")]
    run = subprocess.run(["cmake", "-S", ROOT, "-B", tmp_path, *hidden], **CAPTURED)
    assert run.returncode != 0 and "apt install libglew-dev libexpat1-dev\n" in run.stderr


def test_the_packages_that_cmake_names_are_those_that_the_scripts_install():
    calls = re.findall(
        r"^ *require\w*\((.*)", (ROOT / "packaging/cmake/dependencies.cmake").read_text(), re.M
    )
    named = set(re.findall(r"\S+-dev\b", " ".join(calls)))
    assert "libmetis-dev" in named
    assert named <= set((ROOT / "scripts/packages.txt").read_text().split())


@pytest.fixture(scope="module")
def library(prefix):
    return next(prefix.glob("lib*/**/libfesolve-algebra.so"))


def symbols(*arguments):
    return set(re.findall(r" [A-Zi] (fs_\w+)$", output("nm", *arguments), re.MULTILINE))


def test_the_library_exports_its_header_and_the_manual_explains_it(prefix, library):
    folder = prefix / "include/fesolve"
    assert {header.name for header in folder.iterdir()} == {"algebra.h", "status.h"}
    header = (folder / "algebra.h").read_text()
    declared = set(re.findall(r"^(?!static|typedef)\w[\w ]*[ *](fs_\w+)\(", header, re.MULTILINE))
    assert {"fs_linear_solve", "fs_solve_loads"} < declared
    assert symbols("-D", "--defined-only", library) == declared
    manual = "".join((ROOT / "docs" / page).read_text() for page in ("library.md", "operators.md"))
    assert declared <= set(re.findall(r"fs_\w+", manual))


def test_the_program_runs_on_the_shared_library(prefix, backend, tmp_path):
    """Linked so, it can reach nothing but the header, and shares no pool or other state."""
    linked = FESOLVE.with_name("fesolve_on_shared_library")
    assert "fs_solve_loads" in output("nm", "-Du", linked)
    for name in "kirsch.cfg", "kirsch.msh":
        shutil.copy(prefix / "share/fesolve/cases" / name, tmp_path)
    results = []
    for program in FESOLVE, linked:
        output(program, "kirsch.cfg", *backend, "--threads", "1", cwd=tmp_path)
        results.append(json.loads((tmp_path / "kirsch.json").read_text())["results"])
    assert results[0] == results[1]


# A string of unit tension, mass and length sags 1/8 under a unit load, and sounds at 1/2, 1, ...
EXAMPLES = {
    "poisson": "u(1/2) = 0.125000 on {}\n",
    "string": "sag 0.125000, frequencies 0.5000 1.0000 1.5000 on {}\n",
}


@pytest.mark.parametrize("language", ["C", "CXX"])
@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples_build_outside_the_checkout(prefix, library, name, language, tmp_path):
    if "san_" in output("nm", "-D", library):
        pytest.skip("a library with sanitizers needs a program with the same")
    source, compiler = (f"{name}.c", "cc") if language == "C" else (f"{name}.cpp", "c++")
    example = prefix / "share/fesolve/examples" / name
    shutil.copy(example / f"{name}.c", tmp_path / source)
    lists = (example / "CMakeLists.txt").read_text().replace(f"{name}.c", source)
    (tmp_path / "CMakeLists.txt").write_text(lists.replace("LANGUAGES C", f"LANGUAGES {language}"))
    output("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    output("cmake", "--build", "build", cwd=tmp_path)

    env = {**os.environ, "PKG_CONFIG_PATH": str(library.parent / "pkgconfig")}
    flags = shlex.split(output("pkg-config", "--cflags", "--libs", "fesolve-algebra", env=env))
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-Wl,-rpath,{library.parent}"]
    output(compiler, source, "-o", name, *flags, "-lm", *strict, cwd=tmp_path)
    for program in f"build/{name}", name:
        for backend in "cpu", "gl":
            assert output(tmp_path / program, backend) == EXAMPLES[name].format(backend)
