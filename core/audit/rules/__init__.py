"""The audit rules, by family. `table.py` lists them all."""
