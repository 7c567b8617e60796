"""Made-up leagues and games for the tests of plots and pages."""

import numpy as np
import pandas as pd

import bayessport as bs

AWKWARD = [
    "<script>window.ran = 1</script>",
    "</script><img src=x onerror='window.ran = 1'>",
    "$5 and $10 \\frac Club",
    "$$x^2$$ @detail $x $& {{ 7 * 7 }}",
    'A&amp;M "Reds" <!--',
    "_Зенит Ολυμπιακός",
    "The Very Long Named Association Football Club of Upper Wolverhampton Reserves",
    "W" * 45,
]


def games(teams=8, each=20, unplayed=0, sigma=10.0, days=200, seed=0):
    """`each` random games a team, who are listed or counted. A small `sigma` gives ties."""
    names = [f"Team {number}" for number in range(teams)] if isinstance(teams, int) else teams
    rng, size = np.random.default_rng(seed), len(names)
    count = size * each // 2
    home = np.arange(count) % size
    away = (home + rng.integers(1, size, count)) % size
    rating = np.linspace(1, -1, size)
    margin = np.round(sigma * (rating[home] - rating[away] + 0.3 + rng.normal(size=count)))
    margin[(margin == 0) & (sigma > 5)] = 1
    margin[count - unplayed :] = np.nan
    table = {
        "date": pd.Timestamp("2024-08-01") + pd.to_timedelta(np.arange(count) * days // count, "D"),
        "home": np.array(names)[home],
        "away": np.array(names)[away],
        "home_score": margin.clip(0),
        "away_score": (-margin).clip(0),
    }
    return pd.DataFrame(table)


def fitted(table, **options):
    with bs.quiet():
        return bs.fit_ratings(table, seed=1, **options)


def plays(home="Hosts", away="Guests", game_id="g1", count=40):
    """An annotated game that the hosts win, whose four biggest plays come in a row, at 30 to 33."""
    chance = 0.5 + 0.05 * np.sin(np.arange(count + 1))
    chance[31:] = 0.9
    chance[[31, 32, 33, -1]] = 0.95, 0.1, 0.6, 1.0
    return pd.DataFrame(
        {
            "game_id": game_id,
            "home": home,
            "away": away,
            "play_number": np.arange(1, count + 1),
            "period": np.r_[np.arange(count - 1) * 4 // (count - 1) + 1, 5],
            "home_score": np.arange(count) // 10 * 7,
            "away_score": 3,
            "description": [f"Play {n}: {AWKWARD[n % len(AWKWARD)]}" for n in range(count)],
            "home_wp": chance[:-1],
            "home_wp_lower": chance[:-1] - 0.04,
            "home_wp_upper": chance[:-1] + 0.03,
            "home_wp_after": chance[1:],
            "home_wpa": np.diff(chance),
        }
    )
