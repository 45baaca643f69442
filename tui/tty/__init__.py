"""What only a real terminal needs. It overrides internals of Textual, whose version is therefore pinned."""
