"""Checkpoints: the files of a workspace at one moment, kept in our own folder, and putting them back."""
