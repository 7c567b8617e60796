"""The football commands."""

import typer

app = typer.Typer()
