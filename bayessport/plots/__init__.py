"""Plots. Each takes a fit or its table, draws on ``ax`` or a new figure, and returns the axes."""

# The report shares this package's palette and its reading of a game, but needs no matplotlib.
import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
