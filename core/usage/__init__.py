"""Tokens and their cost: finding and reading the agents' transcripts, prices, and the index of both."""
