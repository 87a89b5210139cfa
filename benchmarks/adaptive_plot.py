"""The adaptive benchmark's chart, as SVG. plotly would need a browser to write a picture."""

import math

WIDTH, HEIGHT = 720, 400
LEFT, RIGHT, TOP, BOTTOM = 60, 560, 20, 345
COLOURS = ("#0b6bcb", "#b8560f", "#5b6470")


def draw(curves: dict[str, list[tuple[float, float]]], level: float) -> str:
    """Each curve is (votes an item, accuracy) points. `level` is drawn as a dashed line."""
    votes, scores = zip(*(point for curve in curves.values() for point in curve), strict=True)
    low, high = 2 * math.floor(min(scores) / 2), 2 * math.floor(max(scores) / 2) + 2

    def x(count: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (count - 1) / (max(votes) - 1), 1)

    def y(score: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (score - low) / (high - low), 1)

    parts = [
        "<title>Accuracy against votes spent</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        _text((LEFT + RIGHT) / 2, HEIGHT - 12, "Votes an item", "middle"),
        f'<g transform="rotate(-90)">{_text(-BOTTOM / 2, 18, "Mean accuracy, %", "middle")}</g>',
    ]
    for score in range(low, high + 1, 2):
        parts.append(f'<path d="M{LEFT} {y(score)}H{RIGHT}" stroke="#e3e6ea"/>')
        parts.append(_text(LEFT - 10, y(score) + 4, str(score), "end"))
    parts += [_text(x(n), BOTTOM + 20, str(n), "middle") for n in range(1, int(max(votes)) + 1)]
    parts.append(f'<path d="M{LEFT} {y(level)}H{RIGHT}" stroke="#5b6470" stroke-dasharray="4"/>')
    parts.append(_text(LEFT + 6, y(level) - 6, "Majority of five", "start"))
    for (name, curve), colour in zip(curves.items(), COLOURS, strict=True):
        points = " ".join(f"{x(count)},{y(score)}" for count, score in curve)
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
        )
        parts += [f'<circle cx="{x(n)}" cy="{y(s)}" r="3.5" fill="{colour}"/>' for n, s in curve]
        parts.append(_text(RIGHT + 10, y(curve[-1][1]) + 4, name, "start", colour))
    size = f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *parts, "</svg>\n"])


def _text(x: float, y: float, words: str, anchor: str, colour: str = "#20252b") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{words}</text>'
