from . import baseball as baseball
from . import examples as examples
from . import football as football
from . import plots as plots
from . import report as report
from .core.errors import ConvergenceWarning as ConvergenceWarning
from .core.errors import InputError as InputError
from .core.notes import quiet as quiet
from .forecast.backtesting import backtest as backtest
from .forecast.bracket import simulate_bracket as simulate_bracket
from .forecast.season import simulate_season as simulate_season
from .loading import load as load
from .markov.chain import fit_chain as fit_chain
from .markov.dense import value_iteration as value_iteration
from .ratings.fitting import fit_ratings as fit_ratings
from .ratings.priors import Priors as Priors
from .readers.games import read_games as read_games

__version__: str
