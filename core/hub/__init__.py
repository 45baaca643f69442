"""Workflow templates: finding, checking, filling in, deploying and rolling back."""
