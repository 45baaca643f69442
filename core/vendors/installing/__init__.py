"""What the vendors' installers share: editing a settings file, and finding our hook in it."""
