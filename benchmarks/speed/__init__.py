"""Each module has ``rows()``, which yields a `benchmarks.harness.Row` for each job."""
