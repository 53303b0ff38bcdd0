"""The figures as Markdown."""

from figures import Batch, Figures, Kernels, Peer, Timing

Row = dict[str, str]  # cells by heading
WORDY_COLUMNS = {"Job", "Set", "Back end", "Method", "Peer", "Device"}


def table(title: str, rows: list[Row]) -> str:
    """Words are set to the left and numbers to the right. Without rows there is no table."""
    if not rows:
        return ""
    columns = []
    for heading in rows[0]:
        cells = [heading, *(row[heading] for row in rows)]
        width = max(3, *map(len, cells))
        wordy = heading in WORDY_COLUMNS
        cells = [cell.ljust(width) if wordy else cell.rjust(width) for cell in cells]
        cells.insert(1, "-" * (width - 1) + ("-" if wordy else ":"))
        columns.append(cells)
    return f"### {title}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns))


def optional(value: float | None, form: str, unit: float = 1) -> str:
    return "" if value is None else format(value / unit, form)


def difference(value: float, reference: float | None) -> str:
    return "" if reference is None else f"{value / reference - 1:+.1e}"


def label(timing: Timing) -> Row:
    chosen = "" if timing.asked_backend.startswith(timing.backend) else f" ({timing.backend})"
    return {"Job": timing.job, "Back end": timing.asked_backend + chosen}


def job_row(timing: Timing) -> Row:
    return label(timing) | {
        "Unknowns": f"{timing.unknowns:,}",
        "First run, s": f"{timing.first_seconds:.3f}",
        "Median, s": f"{timing.seconds:.3f}",
        "Method": timing.method,
        "Iterations": str(timing.iterations),
        "f·u or last mode": f"{timing.work:.7g}",
        "Off reference": difference(timing.work, timing.reference_work),
    }


def phase_row(timing: Timing, phases: list[str]) -> Row:
    return label(timing) | {name: optional(timing.phases.get(name), ".1f", 1e-3) for name in phases}


def cost_row(timing: Timing) -> Row:
    millions = timing.unknowns / 1e6
    return label(timing) | {
        "Host, GB": f"{timing.host_bytes / 1e9:.3f}",
        "GPU, GB": optional(timing.gpu_bytes, ".3f", 1e9),
        "s / million": f"{timing.seconds / millions:.3f}",
        "Host GB / million": f"{timing.host_bytes / 1e9 / millions:.3f}",
        "GPU GB / million": optional(timing.gpu_bytes, ".3f", 1e9 * millions),
    }


def peer_row(timing: Timing, peer: Peer) -> Row:
    return label(timing) | {
        "fesolve, s": f"{timing.seconds:.3f}",
        "Peer": peer.name,
        "Peer, s": f"{peer.seconds:.3f}",
        "Ratio": f"{peer.seconds / timing.seconds:.1f}",
        "Peer's value": f"{peer.work:.7g}",
        "Off ours": difference(peer.work, timing.work),
    }


def kernel_row(kernels: Kernels) -> Row:
    bandwidth = kernels.product_bytes / kernels.product_seconds
    return {
        "Job": kernels.job,
        "Back end": kernels.backend,
        "Device": kernels.device,
        "Product, ms": f"{kernels.product_seconds * 1e3:.3f}",
        "Product, GB/s": f"{bandwidth / 1e9:.1f}",
        "Copy, GB/s": f"{kernels.copy_bytes_per_second / 1e9:.1f}",
        "Share": f"{bandwidth / kernels.copy_bytes_per_second:.0%}",
        "Iteration, ms": f"{kernels.iteration_seconds * 1e3:.3f}",
    }


def batch_row(batch: Batch) -> Row:
    return {
        "Set": batch.name,
        "Device": batch.device,
        "Jobs": str(batch.count),
        "Mean unknowns": f"{batch.mean_unknowns:,}",
        "Separate, s": f"{batch.separate_seconds:.2f}",
        "Batch, s": f"{batch.seconds:.2f}",
        "Ratio": f"{batch.seconds / batch.separate_seconds:.2f}",
        "MB after 10": f"{batch.early_bytes / 1e6:.0f}",
        "MB after all": f"{batch.final_bytes / 1e6:.0f}",
    }


def markdown(figures: Figures) -> str:
    timings = figures.timings
    gpus = dict.fromkeys(f"OpenGL: {each.device}." for each in timings if each.backend == "gl")
    pairs = [(ours, peer) for ours in timings for peer in figures.peers if peer.job == ours.job]
    phases = figures.phase_names()
    blocks = [
        " ".join([f"Processor: {figures.processor}. Threads: {figures.threads}.", *gpus]),
        table("Whole job, from process start to exit", [job_row(each) for each in timings]),
        table("Phases of the median run, ms", [phase_row(each, phases) for each in timings]),
        table("Peak memory, and cost per million unknowns", [cost_row(each) for each in timings]),
        table("Peers on the same cores", [peer_row(*pair) for pair in pairs]),
        table("Kernels on the finest level", [kernel_row(each) for each in figures.kernels]),
        table("A batch against separate runs", [batch_row(each) for each in figures.batches]),
        *(f"Skipped: {reason}" for reason in figures.skipped),
        *(f"FAILED: {reason}" for reason in figures.failures),
    ]
    return "\n\n".join(filter(None, blocks))
