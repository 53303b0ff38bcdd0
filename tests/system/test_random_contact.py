"""Two of the seeded assemblies of random_contact.py, and that its checks find wrong answers."""

from dataclasses import replace

from contact_check import ALLOWED, measure_faults
from random_contact import Job


def faults_of(job, run):
    return {name for name, value in measure_faults(job, run).items() if value > ALLOWED[name]}


def solved(fesolve, job):
    return fesolve.run(job.write(fesolve.folder), name=job.name)


def test_a_pin_with_clearance_passes_the_checks(fesolve):
    job = Job(8)
    assert not faults_of(job, solved(fesolve, job))


def test_the_checks_find_the_answer_to_another_problem(fesolve):
    job = Job(79)
    run, right = solved(fesolve, job), job.assembly
    assert not faults_of(job, run)
    job.assembly = replace(
        right, interfaces=[replace(i, added_gap=-1e-2) for i in right.interfaces]
    )
    assert faults_of(job, run) >= {"mean penetration", "penetration"}
    job.assembly = replace(right, interfaces=[replace(i, added_gap=1e-2) for i in right.interfaces])
    assert faults_of(job, run) == {"cone"}
    job.assembly = replace(right, stages=[{k: 1.1 * f for k, f in s.items()} for s in right.stages])
    assert "balance" in faults_of(job, run)
    job.assembly, job.friction = right, 0.9 * job.friction
    assert faults_of(job, run) == {"cone"}
