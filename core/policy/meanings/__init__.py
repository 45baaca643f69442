"""What programs and tools do, as tables by family. `table.py` lists the families."""
