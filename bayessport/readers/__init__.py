"""Users' files to tidy tables: the only place that knows file layouts."""
