"""Random secrets, and the digests that are stored in their place."""

import hashlib
import secrets


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest(text: str) -> bytes:
    """A fast hash is enough for 256 random bits. Passwords get a slow one."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()
