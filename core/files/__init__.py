"""Reading, writing and following files."""

import os

AnyPath = str | os.PathLike[str]
MB = 1 << 20
