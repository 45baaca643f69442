"""think.md, the agents' memory: its lessons, how far to trust each, and changing it without loss."""
