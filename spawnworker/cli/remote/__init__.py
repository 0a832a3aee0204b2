"""The commands that talk to a server through the client, and what they share."""

import sys

# httpx tries to load its own command line, and with it rich and pygments: half of its import time.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
