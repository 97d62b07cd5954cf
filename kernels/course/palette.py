"""The book's colours, from Okabe and Ito's colour-blind safe set, and what each one means."""

BLUE = "#0072b2"
ORANGE = "#e69f00"
GREEN = "#009e73"
VERMILION = "#d55e00"
PURPLE = "#cc79a7"
SKY = "#56b4e9"
YELLOW = "#f0e442"
GREY = "#8c8c8c"
INK = "#222222"

READ, WRITE, ERROR, IDLE = BLUE, ORANGE, VERMILION, GREY

# In C = A op B, the inputs are read and C is written.
A, B, C = READ, GREEN, WRITE

SERIES = (BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILION)


def tint(colour: str, amount: float = 0.6) -> str:
    """`colour` mixed with white: 0 leaves it as it is, and 1 gives white."""
    channels = bytes.fromhex(colour.removeprefix("#"))
    return "#" + bytes(round(value + (255 - value) * amount) for value in channels).hex()
