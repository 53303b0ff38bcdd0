"""Published answers, closed forms and other solvers: the rows of docs/verification.md."""

import pytest
import verification


# A tenth above those of release 0.2.0: more would mean that multigrid has lost ground.
MOST_ITERATIONS = {"bracket": 15, "beam": 17, "channel": 180, "mount": 48}


def check(row):
    deviation = abs(row.deviation(row.ours))
    assert deviation <= row.allowed, row
    if row.peer is not None:
        assert deviation <= abs(row.deviation(row.peer)) + 2e-5, row


@pytest.mark.parametrize("problem", verification.PROBLEMS)
def test_known_answer(fesolve, backend, problem):
    for row in problem(fesolve, backend):
        check(row)


@pytest.mark.parametrize(
    "name", ["bracket", "beam", pytest.param("channel", marks=pytest.mark.cpu_suffices), "mount"]
)
def test_part(fesolve, backend, part_mesh, name):
    run, row = verification.solve_part(fesolve, backend, name, part_mesh(name))
    check(row)
    assert run.result["iterations"] <= MOST_ITERATIONS[name]
