"""The headers that keep browsers from running, framing or sniffing what they should not."""

import re

from flask import Flask, Response, request

from spawnworker.errors import Invalid
from spawnworker.settings import Settings

_HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), geolocation=(), microphone=()",
    # Tile servers want to know the site; paths, which may hold a sign-in code, stay here.
    "Referrer-Policy": "strict-origin-when-cross-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_TILE_ORIGIN = re.compile(r"(https?://)([\w-]*\{s\}[\w-]*\.)?([A-Za-z0-9.-]+(?::\d+)?)(?=/)")


def install(app: Flask, settings: Settings) -> None:
    # That check compares Referer with Host, which is the upstream's name behind many proxies.
    app.config["WTF_CSRF_SSL_STRICT"] = False
    for_pages = {**_HEADERS, "Content-Security-Policy": content_policy(settings.tile_url)}
    for_data = {"X-Content-Type-Options": "nosniff"}  # few, since game servers read each one

    @app.after_request
    def add_headers(response: Response) -> Response:
        is_json = response.is_json
        response.headers.update(for_data if is_json else for_pages)
        response.headers.setdefault("Cache-Control", "no-store")
        if not is_json and request.is_secure:
            response.headers["Strict-Transport-Security"] = "max-age=31536000"
        return response


def content_policy(tile_url: str | None) -> str:
    """Nothing inline, and nothing from elsewhere but the map's tiles."""
    images = "'self' data:" + (f" {_tile_source(tile_url)}" if tile_url else "")
    return (
        f"default-src 'self'; img-src {images}; object-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    )


def _tile_source(template: str) -> str:
    origin = _TILE_ORIGIN.match(template)
    if origin is None:
        raise Invalid("SPAWNWORKER_TILE_URL must look like https://HOST/{z}/{x}/{y}.png.")
    scheme, subdomain, host = origin.groups()
    return f"{scheme}{'*.' if subdomain else ''}{host}"
