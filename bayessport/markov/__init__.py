"""Markov chains with rewards: structure, Dirichlet posterior and solver. Knows no sport.

Arrays are flat over outcomes or states, with draws on the last axis.

- The shape and its posterior: `rows`, `structure`, `dirichlet` and `seasons`.
- Solving: `solver` follows a `plan` (made with `graph`), by `elimination` or `sweeps`. `clock`
  solves a game with a clock. Their inner loops are written with `loops` and `lanes`.
- A user's chain: `chain` is `fit_chain`, which goes through `terminals`, `counts`, `unseen` (with
  `extremes`) and `posterior`. `whereabouts`, `paths` and `saved` serve its methods. `dense` is
  `value_iteration`.
- What the sports do with values: `steps`, `totals` and `choices`.
"""
