"""Markov chains with rewards: structure, Dirichlet posterior and solver. Knows no sport.

The array layer is `rows`, `dirichlet`, `tilts`, `structure` and `solver`. Its arrays are flat
over outcomes or states, with draws on the last axis. `chain` and `dense` are the public calls.
"""
