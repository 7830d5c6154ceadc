"""Config → plan → trials → rows, with the cache and the execution behind them."""
