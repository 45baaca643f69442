"""Following files: task logs, notices, and the state of the daemon and the agents."""
