"""The chain commands."""

import typer

app = typer.Typer()
