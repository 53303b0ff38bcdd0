"""Runs a program and times it from outside."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Sequence


class Failure(Exception):
    """A program could not start, or ended with an error."""


@dataclass
class Finished:
    seconds: float  # from the start of the process to its exit
    output: str


def run(command: Sequence[str | Path], folder: Path, variables: Mapping[str, str]) -> Finished:
    environment = {**os.environ, **variables}
    began = time.perf_counter()
    try:
        process = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace"
        )
    except OSError as error:
        raise Failure(f"{command[0]}: {error.strerror}") from error
    seconds = time.perf_counter() - began
    if process.returncode != 0:
        last_words = "\n".join((process.stderr or process.stdout).splitlines()[-5:])
        raise Failure(f"{command[0]} ended with status {process.returncode}\n{last_words}")
    return Finished(seconds, process.stdout)
