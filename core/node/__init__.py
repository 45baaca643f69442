"""What the panel and the commands talk to."""
