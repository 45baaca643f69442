"""What a session is called: our id for it, and the name that every pane shows."""

import zlib

from sofagent_tui.core.vendors.table import VENDORS


def id_of(vendor: str, session: str) -> str:
    """Our id for a session. It follows from the vendor's, so it needs no look-up and outlasts the row."""
    key = f"{vendor} {session}".encode(errors="backslashreplace")
    return f"{zlib.crc32(key):08x}{zlib.crc32(key[::-1]) & 0xFFFF:04x}"


def name_of(vendor: str, session: str | None) -> str:
    """Such as `claude 12310dde`: the start of the vendor's id, or of ours where the vendor's start alike."""
    if not session:
        return vendor
    alike = len(session) > 8 and vendor in VENDORS and VENDORS[vendor].ids_start_alike
    return f"{vendor} {(id_of(vendor, session) if alike else session)[:8]}"
