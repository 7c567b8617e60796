"""Out-of-sample scores on real data. Each module has ``tables()``: (title, table) pairs."""
