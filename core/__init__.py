"""Everything that is not user interface."""
