"""The Overview: what needs the operator now, and the state of the machine."""
