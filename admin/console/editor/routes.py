"""The blueprint that the editor's modules add their pages to."""

from flask import Blueprint

blueprint = Blueprint("editor", __name__, template_folder="templates")
