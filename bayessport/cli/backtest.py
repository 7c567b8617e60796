"""The backtest commands."""

import typer

app = typer.Typer()
