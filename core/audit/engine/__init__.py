"""The built-in audit: reads a change from git, gathers the evidence, and runs the rules on it."""
