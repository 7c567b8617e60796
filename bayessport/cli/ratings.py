"""The ratings commands."""

import typer

app = typer.Typer()
