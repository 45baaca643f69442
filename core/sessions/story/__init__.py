"""The story of a session: its transcript and our decisions, read a page at a time and never copied."""
