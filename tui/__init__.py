"""What the operator starts: the panel and the headless commands."""
