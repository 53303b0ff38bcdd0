"""Times many small jobs on OpenGL: as one batch, and as a run for each."""

import json
from pathlib import Path

import process
from figures import Batch
from jobs import FORCE, Job
from measure import SHADER_CACHE_VARIABLES, Fesolve


def write_cases(jobs: list[Job], count: int, folder: Path) -> list[str]:
    """The parts take turns, so that no job finds its mesh ready, and each has its own load."""
    names = [f"job_{number:03}.cfg" for number in range(count)]
    for number, name in enumerate(names):
        force = (FORCE[0] + number, *FORCE[1:])
        text = jobs[number % len(jobs)].case_text()
        (folder / name).write_text(text.replace(str(FORCE), str(force)))
    return names


def time_batch(name: str, jobs: list[Job], count: int, folder: Path, fesolve: Fesolve) -> Batch:
    """The meshes are in the folder. Both ways find the shader cache filled."""
    cases = write_cases(jobs, count, folder)
    (folder / "shaders").mkdir()
    variables = dict.fromkeys(SHADER_CACHE_VARIABLES, str(folder / "shaders"))
    options = ["--backend", "gl", "--solver", "iterative", "--threads", str(fesolve.threads)]

    def run(inputs: list[str], output: str) -> float:
        command = [str(fesolve.program), *inputs, "--output", output, *options]
        return process.run(command, folder, variables).seconds

    run(cases[: len(jobs)], "first")
    separate_seconds = sum(run([case], "separate") for case in cases)
    seconds = run(cases, "together")
    alone, together = (
        [json.loads((folder / output / case).with_suffix(".json").read_bytes()) for case in cases]
        for output in ("separate", "together")
    )
    if [each["results"] for each in alone] != [each["results"] for each in together]:
        raise process.Failure("the batch's results differ from those of the separate runs")
    return Batch(
        name=name,
        count=count,
        device=together[0]["device"],
        mean_unknowns=sum(each["dofs"] for each in together) // count,
        separate_seconds=separate_seconds,
        seconds=seconds,
        early_bytes=together[min(10, count) - 1]["peak_memory_bytes"],
        final_bytes=together[-1]["peak_memory_bytes"],
    )
