"""How a view reaches what the app was made with."""

from flask import Flask, current_app

from spawnworker.operations.backend import Backend

_KEY = "backend"


def attach_backend(app: Flask, backend: Backend) -> None:
    app.extensions[_KEY] = backend


def backend_of(app: Flask) -> Backend:
    backend: Backend = app.extensions[_KEY]
    return backend


def current_backend() -> Backend:
    return backend_of(current_app)
