"""Published answers, closed forms and other solvers: the rows of docs/verification.md."""

import pytest
import verification


def check(row):
    deviation = abs(row.deviation(row.ours))
    assert deviation <= row.allowed, row
    if row.peer is not None:
        assert deviation <= abs(row.deviation(row.peer)) + 2e-5, row


@pytest.mark.parametrize("problem", verification.PROBLEMS)
def test_known_answer(fesolve, backend, problem):
    for row in problem(fesolve, backend):
        check(row)


@pytest.mark.parametrize("name", verification.PARTS)
def test_part(fesolve, backend, part_mesh, name):
    run, row = verification.solve_part(fesolve, backend, name, part_mesh(name))
    check(row)
    if name in ("bracket", "beam"):
        assert run.result["iterations"] <= 25
