"""The demo: a throw-away workspace, and scripted agents that go through the real gate."""
