"""The trail: which call, session and prompt made a commit, and what else belongs with a record."""
