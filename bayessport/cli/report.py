"""The report commands."""

import typer

app = typer.Typer()
