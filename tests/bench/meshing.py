"""Finds a job's mesh, or makes it."""

import os
import shutil
import sys
from pathlib import Path

import msh
import process
from jobs import Job, Meshed
from tetrahedra import refined


class Unavailable(Exception):
    """The mesh is missing, and so is something that it is made with."""


def gmsh_command(recipe: Meshed) -> list[str]:
    if not shutil.which("gmsh"):
        raise Unavailable("Gmsh is not installed")
    command = ["gmsh", str(recipe.geometry), "-3", "-format", "msh41", "-order", str(recipe.order)]
    command += ["-setnumber", "h", str(recipe.size)]
    if recipe.step:
        corpus = os.environ.get("FESOLVE_CORPUS", "")
        step = Path(corpus, "step", recipe.step).resolve()
        if not corpus or not step.exists():
            raise Unavailable(f"$FESOLVE_CORPUS/step/{recipe.step} is missing")
        command += ["-setstring", "step", str(step)]
    return command


def provide(job: Job, folder: Path) -> Path:
    """The mesh takes its name only once it is whole, so an interrupted run leaves no half."""
    path = folder / job.mesh_name
    if path.exists():
        return path
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f".{path.name}"
    if isinstance(job.recipe, Meshed):
        command = gmsh_command(job.recipe)
        print(f"Meshing {path}", file=sys.stderr)
        process.run([*command, "-o", draft], folder, {})
    else:
        base = provide(job.recipe.base, folder)
        print(f"Refining {base}", file=sys.stderr)
        msh.write(refined(msh.read(base)), draft)
    return draft.rename(path)
