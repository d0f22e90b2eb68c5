"""A curve with the head that shows its sign."""

from collections.abc import Sequence

from markupsafe import Markup

from satgrn.model import Sign
from satgrn.report.svg import INK, WHITE, YELLOW, tag


def arrow(curve: Sequence[complex], sign: Sign, colour: str, width: float, dashed: bool = False) -> Markup:
    """An arrow for +, a bar for - and a ring for ±. The head lies beyond the curve's end."""
    end = curve[-1]
    ahead = next((end - point for point in reversed(curve) if abs(end - point) > 0.5), 1)
    ahead /= abs(ahead)
    across = 1j * ahead * (3 + 0.7 * width)
    path = f"M{_points(curve[:1])}C{_points(curve[1:])}"
    if sign == "+":
        corners = [end - ahead + across, end + 9 * ahead, end - ahead - across]
        head = tag("polygon", points=_points(corners), fill=colour)
    elif sign == "-":
        end += 6 * ahead
        path += f"L{_points([end])}"
        bar = _points([end + 1.3 * across, end - 1.3 * across])
        head = tag("polyline", points=bar, stroke=colour, stroke_width=max(2, width))
    else:
        end += 4 * ahead
        head = tag("circle", cx=end.real, cy=end.imag, r=3.6, fill=WHITE, stroke=colour, stroke_width=1.6)
    dashes = "5 4" if dashed else "none"
    return tag("path", d=path, fill="none", stroke=colour, stroke_width=width, stroke_dasharray=dashes) + head


def highlight(curve: Sequence[complex], colour: str, kind: str) -> Markup:
    """A broad band to lie under an arrow."""
    path = f"M{_points(curve[:1])}C{_points(curve[1:])}"
    return tag("path", d=path, fill="none", stroke=colour, stroke_width=12, class_=kind)


def diamond(centre: complex) -> Markup:
    corners = [centre + 4.5 * 1j**turn for turn in range(4)]
    return tag("polygon", points=_points(corners), fill=YELLOW, stroke=INK, stroke_width=1)


def along(curve: Sequence[complex], share: float) -> complex:
    """The point that lies this share of the way through the curve's segments."""
    segment, t = divmod(share * (len(curve) // 3), 1)
    a, b, c, d = curve[3 * int(segment) : 3 * int(segment) + 4]
    return (1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d


def _points(points: Sequence[complex]) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)
