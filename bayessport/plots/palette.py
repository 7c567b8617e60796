"""Colours that readers with any kind of colour blindness can tell apart."""

# From Okabe and Ito's palette, without its yellow, which is faint on white.
BLUE, VERMILION, GREEN = "#0072B2", "#D55E00", "#009E73"
SERIES = (BLUE, VERMILION, GREEN, "#CC79A7", "#E69F00", "#56B4E9")
HOME, AWAY = BLUE, VERMILION
# These two show on a light and on a dark background.
MUTED, FAINT = "#767676", "#88888833"
