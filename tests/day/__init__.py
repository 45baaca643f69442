"""A long, ordinary day, played through the real commands and hooks.

To add a feature to it, write a file in `steps/`. Each of its functions that is marked `@step` gets the `Day`,
does one thing that a user would, and asserts what they would see. The steps are played in a seeded order,
some with a panel open, so each must work whatever came before, and leave nothing parked, halted or waived.
"""
