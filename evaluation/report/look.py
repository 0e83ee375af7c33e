"""The size and the colours that all plots share."""

WIDTH = 5.4
"""In inches, as all sizes of figures are."""
# Okabe and Ito's colours for colour-blind readers come first.
COLOURS = [
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#000000",
    "#8C6D31",
    "#6A3D9A",
    "#B2182B",
]
GREY = "#B8BEC6"
