"""What the charts share. They have no background, and every colour is a middle tone, which shows on
both light and dark pages."""

from html import escape

WIDTH = 760
INK, BLUE, ORANGE, GREEN, GREY = "#737d89", "#2f81f7", "#db6d28", "#2da44e", "#98a1ab"


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, style: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height}" {style}/>'


def heading(title: str, keys: list[tuple[str, str]]) -> list[str]:
    """Each key is a colour and its meaning."""
    shapes = [text(8, 20, title, 'font-size="15" font-weight="bold"')]
    for index, (colour, meaning) in enumerate(keys):
        x = 8 + 90 * index
        shapes += [box(x, 33, 12, 12, f'rx="2" fill="{colour}"'), text(x + 18, 44, meaning)]
    return shapes


def picture(height: int, shapes: list[str]) -> str:
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" font-family="Helvetica, Arial, sans-serif" '
        f'font-size="13" fill="{INK}">'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])
