"""Small pieces of SVG. Text is always escaped, and style is in attributes, which every editor reads."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from markupsafe import Markup

# Hues from the Okabe-Ito palette. Colour never carries a meaning alone: a shape repeats it.
BLUE, VERMILION, ORANGE, YELLOW = "#0072b2", "#d55e00", "#e69f00", "#f0e442"
INK, NAVY, MUTED, PALE, WHITE = "#1c2733", "#1f4e79", "#5b6875", "#e8edf2", "#ffffff"

PAGE_WIDTH = 1080
FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif"
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def tag(name: str, /, *children: str, **attributes: str | float) -> Markup:
    """An element. `stroke_width` becomes `stroke-width`, and `class_` becomes `class`."""
    pairs = Markup().join(
        Markup(' {}="{}"').format(key.strip("_").replace("_", "-"), _value(value))
        for key, value in attributes.items()
    )
    return Markup("<{0}{1}>{2}</{0}>").format(name, pairs, Markup().join(children))


def _value(value: str | float) -> str:
    return value if isinstance(value, str) else f"{round(value, 2):g}"


def label(text: str, x: float, y: float, size: float = 12, **attributes: str | float) -> Markup:
    """Text whose letters are centred on the height `y`."""
    return tag("text", text, x=x, y=y + 0.35 * size, font_size=size, **({"fill": INK} | attributes))


def moved(offset: complex, *parts: str) -> Markup:
    return tag("g", *parts, transform=f"translate({offset.real:.1f} {offset.imag:.1f})")


def wrapped(widths: Sequence[float], room: float) -> list[list[int]]:
    """The positions of the items on each line, as words are wrapped."""
    lines: list[list[int]] = []
    used = room
    for at, width in enumerate(widths):
        if used + width > room:
            lines.append([])
            used = 0
        lines[-1].append(at)
        used += width
    return lines


def text_width(text: str, size: float = 12) -> float:
    """A little more than the width in Arial. No font is at hand to measure."""
    return size * sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if letter in "iljtfrI.,:;!|()[]/'- ":
        return 0.34
    if letter in "mwMW@%" or unicodedata.east_asian_width(letter) in "WF":
        return 1.02
    return 0.57 if letter.isascii() and (letter.islower() or letter.isdigit() or letter == "_") else 0.76


def figure(width: float, height: float, title: str, parts: Iterable[str]) -> Markup:
    """A whole picture. `title` is what a screen reader says."""
    picture = tag(
        "svg",
        *parts,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width:.0f} {height:.0f}",
        width=round(width),
        height=round(height),
        font_family=FONT,
        role="img",
        aria_label=title,
    )
    return Markup(NOT_IN_XML.sub("\ufffd", picture))
