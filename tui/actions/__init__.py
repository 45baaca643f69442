"""The table of actions. Keys, tabs, footer, help, palette and the page of keys are all made from it."""
