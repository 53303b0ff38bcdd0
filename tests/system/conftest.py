"""Fixtures of the system tests, which run the program as a user does.

    def test_bar(solve):                       # runs once for each back end
        run = solve(CASE_TEXT, meshes.box((10, 1, 1), (5, 1, 1)))
        assert run.result["max_displacement"] == pytest.approx(...)
"""

import functools
import os
from unittest import mock

import pytest

# With several threads, BLAS is slower on matrices this small, and its rounding varies.
with mock.patch.dict(os.environ, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1"):
    import numpy  # noqa: F401

pytest.register_assert_rewrite("program")

import verification  # noqa: E402
from program import Program  # noqa: E402

# Tests that want an empty cache of meshes need not compile their shaders again.
os.environ.setdefault(
    "MESA_SHADER_CACHE_DIR", os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
)

# Software rendering wakes its threads for each of thousands of small dispatches, and clears 128 MB
# as it starts, which is quicker in huge pages. The unit tests and the random models keep both.
SOFTWARE_RENDERING = {"LP_NUM_THREADS": "0", "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}


def first_and_last_variants(items):
    variants = {}
    for item in items:
        variants.setdefault((item.path, item.originalname), []).append(item)
    kept = {item for each in variants.values() for item in (each[0], each[-1])}
    return [item for item in items if item in kept]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Software rendering is slow, so long jobs that run no new shader take the CPU alone.

    With FESOLVE_EVERY=1, as on a machine with a GPU, they run on both back ends too.
    Otherwise FESOLVE_TWO_VARIANTS=1 keeps only the first and last variant of each test.
    """
    if os.environ.get("FESOLVE_EVERY") != "1":
        items[:] = [item for item in items if not repeats_on_gl(item)]
        if os.environ.get("FESOLVE_TWO_VARIANTS") == "1":
            items[:] = first_and_last_variants(items)
    items.sort(key=lambda item: not item.get_closest_marker("long"))


def repeats_on_gl(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    return parameters.get("backend") == "gl" and item.get_closest_marker("cpu_suffices")


@pytest.fixture
def fesolve(tmp_path):
    """The program, working in an empty folder."""
    return Program(tmp_path)


@pytest.fixture(params=["cpu", "gl"])
def backend(request, monkeypatch):
    """The options that make one back end do the solving."""
    if request.param == "gl":
        for name, value in SOFTWARE_RENDERING.items():
            monkeypatch.setenv(name, value)
    return ["--backend", request.param, "--solver", "iterative"]


@pytest.fixture
def solve(fesolve, backend):
    """Program.solve on each back end in turn."""

    def on_backend(case, mesh=None, *options, **keywords):
        return fesolve.solve(case, mesh, *backend, *options, **keywords)

    return on_backend


@pytest.fixture(scope="session")
def part_mesh(tmp_path_factory):
    """The mesh file of one of the four small parts, by name."""
    folder = tmp_path_factory.mktemp("parts")
    return functools.cache(lambda name: verification.mesh_part(folder, name))
