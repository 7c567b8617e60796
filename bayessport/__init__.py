"""Bayesian sports analytics: team ratings and win probability with credible intervals."""

# Names load on first use, so that a command pays only for the libraries it needs.
import lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
