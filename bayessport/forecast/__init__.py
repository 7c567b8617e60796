"""Forecasting: backtests, their scores, and simulated seasons and brackets."""
