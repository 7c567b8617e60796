"""Evidence for the figures in docs/: speed, memory, accuracy and calibration."""
