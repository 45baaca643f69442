"""What each agent is doing."""
