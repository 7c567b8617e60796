"""Simulation-based calibration. Each module has ``tables()``: (title, table) pairs."""
