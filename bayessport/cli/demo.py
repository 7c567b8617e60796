"""The command ``demo``."""

import typer

from bayessport.cli.options import Format, Seed
from bayessport.cli.output import print_table

app = typer.Typer()


@app.command()
def demo(seed: Seed = 1, format: Format = "table") -> None:
    """Rate the 1987 AL East, predict a game, and weigh up a ninth inning. Needs no data."""
    import pandas as pd

    import bayessport as bs

    fit = bs.fit_ratings(bs.examples.al_east_1987(), seed=seed)
    ratings = fit.ratings()
    game = fit.predict(home="Detroit", away="Toronto").dropna(axis="columns")
    ninth = bs.baseball.pretrained(seed=seed).win_probability(
        inning=9, half="bottom", outs=2, bases="123", home_score=3, away_score=4
    )
    summary = ["mean", "sd", "lower", "upper"]
    if format != "table":
        chance = fit.predict_draws(home="Detroit", away="Toronto")["p_home"].std(ddof=1).item()
        parts = {
            "rating": ratings[summary],
            "prediction": pd.DataFrame(
                [[game["p_home"].item(), chance, *game[["p_home_lower", "p_home_upper"]].iloc[0]]],
                index=["Detroit at home to Toronto"],
                columns=summary,
            ),
            "win probability": ninth[summary].set_axis(["Bottom 9th, 2 out, bases loaded, down 1"]),
        }
        print_table(pd.concat(parts, names=["quantity", "of"]), format)
        return
    print_table(
        ratings, format, "The 1987 AL East: ratings in log-odds, with 90% credible intervals"
    )
    print(f"{' '.join(fit.summary()[1:])}\n")
    print_table(game, format, "Toronto at Detroit: the home team's chance, with its 90% interval")
    print()
    situation = "Bottom of the 9th, two out, bases loaded, down by one: the home team's chance"
    print_table(ninth[summary].reset_index(drop=True), format, situation)
    print("\nNext, with your own results: bayessport rate games.csv")
