"""The steps of the day: a file for each feature."""
