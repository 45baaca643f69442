"""The machine around us: folders, settings, processes, and the one way to run a program or git."""
