"""All that is known of each agent. A vendor is one folder here, and one line in `table.py`.

`vendor.py` says what such a folder holds.
"""
