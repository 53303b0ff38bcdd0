"""A stacked bar for each job's phases, as SVG whose colours suit white and dark pages."""

import math
from html import escape
from itertools import cycle

from figures import Figures, Timing

INK = "#7b838c"
COLOURS = ("#4c8fd6", "#8cc0e8", "#46a58b", "#e6b84c", "#e0703f", "#a67fcf", "#d67ba3")
OTHER_COLOUR = "#9aa1a9"
WIDTH, LEFT, RIGHT, TOP, BOTTOM = 760, 170, 60, 40, 46
ROW, BAR, LEGEND_STEP = 28, 18, 90


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def tick_step(longest: float) -> float:
    """1, 2 or 5 times a power of ten, for at most six steps."""
    power = 10.0 ** math.floor(math.log10(longest / 6))
    return next(factor * power for factor in (1, 2, 5, 10) if 6 * factor * power >= longest)


def legend(colours: dict[str, str]) -> list[str]:
    shapes = []
    step = min(LEGEND_STEP, WIDTH / len(colours))
    for place, (phase, colour) in enumerate(colours.items()):
        x = WIDTH - step * (len(colours) - place)
        shapes += [box(x, 10, 12, 12, colour), text(x + 17, 20.5, phase)]
    return shapes


def axis(longest: float, scale: float, bottom: float) -> list[str]:
    shapes = []
    step = tick_step(longest)
    for tick in range(int(longest / step) + 1):
        x = LEFT + tick * step * scale
        shapes.append(f'<path d="M{x:.1f} {TOP - 4}V{bottom}" stroke="{INK}" opacity=".3"/>')
        shapes.append(text(x, bottom + 16, f"{tick * step:g}", "middle"))
    middle = (LEFT + WIDTH - RIGHT) / 2
    return [*shapes, text(middle, bottom + 37, "Seconds from process start to exit", "middle")]


def bar(timing: Timing, name: str, y: float, scale: float, colours: dict[str, str]) -> list[str]:
    shapes = [text(LEFT - 8, y + 13.5, name, "end")]
    x = float(LEFT)
    for phase, seconds in timing.phases.items():
        width = max(seconds, 0) * scale
        shapes.append(box(x, y, width, BAR, colours[phase]))
        x += width
    return [*shapes, text(x + 6, y + 13.5, f"{timing.seconds:#.3g} s")]


def svg(figures: Figures) -> str:
    timings = figures.timings
    colours = dict(zip(figures.phase_names(), cycle(COLOURS))) | {"other": OTHER_COLOUR}
    longest = max(timing.seconds for timing in timings)
    scale = (WIDTH - LEFT - RIGHT) / longest
    bottom = TOP + ROW * len(timings)
    several_backends = len({timing.asked_backend for timing in timings}) > 1
    shapes = legend(colours) + axis(longest, scale, bottom)
    for row, timing in enumerate(timings):
        name = f"{timing.job}, {timing.asked_backend}" if several_backends else timing.job
        shapes += bar(timing, name, TOP + ROW * row + (ROW - BAR) / 2, scale, colours)
    height = bottom + BOTTOM
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13" fill="{INK}">'
    )
    return "\n".join([opening, "<title>Time per phase of each job</title>", *shapes, "</svg>\n"])
