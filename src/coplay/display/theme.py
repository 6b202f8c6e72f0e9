"""The window's colours. No meaning rests on colour alone."""

Colour = tuple[int, int, int]

BACKGROUND = (15, 19, 29)
CARD = (25, 31, 45)
RAISED = (37, 45, 63)
LINE = (58, 69, 92)
MUTED = (146, 158, 180)
TEXT = (236, 240, 247)
ACCENT = (96, 182, 240)
WIN = (66, 214, 164)
LOSS = (255, 150, 102)
NOTICE = (240, 200, 96)
LASER = (255, 72, 72)


def mix(first: Colour, second: Colour, share_of_second: float) -> Colour:
    red, green, blue = (
        round(a + (b - a) * share_of_second) for a, b in zip(first, second, strict=True)
    )
    return red, green, blue
