"""The baseball commands."""

import typer

app = typer.Typer()
