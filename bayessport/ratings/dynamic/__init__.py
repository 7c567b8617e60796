"""Ratings that change over time: a state-space model, its filter and its fit."""
