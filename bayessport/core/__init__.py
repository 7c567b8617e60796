"""What every part shares: errors, notes, limits, seeds, summaries and saved files."""
