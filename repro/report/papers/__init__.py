"""The papers' own figures, tables and claims. Each module has `tables` and `figures`."""
