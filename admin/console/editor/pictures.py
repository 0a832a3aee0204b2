"""Uploading a picture of a level, fitting it by two points, and serving it."""

from functools import partial
from typing import Any

from flask import Response, request, url_for
from flask.typing import ResponseReturnValue
from spawnworker_admin.console.access import current_actor, needs
from spawnworker_admin.console.editor.routes import blueprint
from spawnworker_admin.console.editor.spellings import read_numbers, show_list
from spawnworker_admin.console.forms import Form
from spawnworker_admin.console.replies import done
from spawnworker_admin.context import current_backend
from spawnworker_admin.threads import in_own_thread

from spawnworker.errors import Invalid, TooLarge
from spawnworker.operations import games
from spawnworker.operations.games import pictures
from spawnworker.operations.games.pictures import XY, Picture, Pin


def picture_of(game: str, scene: str) -> dict[str, Any] | None:
    """As a map's `setPicture` takes it."""
    picture = pictures.find(current_backend(), game, scene)
    if picture is None or picture.corners is None:
        return None
    geo = _is_geo(game)
    bounds = [{"lat": y, "lon": x} if geo else [x, y] for x, y in picture.corners]
    return {"url": _url(game, scene, picture), "bounds": bounds}


@blueprint.get("/games/<game>/picture.webp")
@needs("viewer")
def picture_image(game: str) -> Response:
    image = pictures.image_of(current_backend(), game, request.args.get("scene", ""))
    # The URL holds the picture's digest.
    return Response(
        image, mimetype="image/webp", headers={"Cache-Control": "private, max-age=86400"}
    )


@blueprint.route("/games/<game>/picture", methods=["GET", "POST"])
@needs("designer")
def picture(game: str) -> ResponseReturnValue:
    backend, form, scene = current_backend(), Form(), request.args.get("scene", "")
    actor, action, geo = current_actor().name, form.text("do"), _is_geo(game)
    if action == "remove":
        pictures.remove(backend, game, scene, actor)
        return done("Removed the picture.")
    if action == "fit":
        pins = _pin(form, "a", geo), _pin(form, "b", geo)
        if pins[0] and pins[1]:
            with form.checking():
                pictures.fit(backend, game, scene, (pins[0], pins[1]), actor)
                return done("Fitted the picture.")
    elif form.accepted:
        with form.checking("file"):
            pictures.put(backend, game, scene, *_uploaded(), actor)
    found = pictures.find(backend, game, scene)
    return form.render(
        "editor/picture.html",
        scene=scene,
        picture=found,
        url=found and _url(game, scene, found),
        pins=found and _typed(found, geo),
        geo=geo,
        most_megabytes=pictures.MOST_BYTES >> 20,
    )


def _uploaded() -> tuple[Picture, bytes]:
    if not (file := request.files.get("file")):
        raise Invalid("Choose a picture.")
    try:
        return in_own_thread(partial(pictures.prepare, file.read(pictures.MOST_BYTES + 1)))
    except TooLarge as error:
        raise Invalid(str(error)) from None


def _pin(form: Form, letter: str, geo: bool) -> Pin | None:
    pixel = _pair(form, f"pixel_{letter}", "x, y")
    point = _pair(form, f"point_{letter}", "latitude, longitude" if geo else "x, y")
    return Pin(pixel, (point[1], point[0]) if geo else point) if pixel and point else None


def _pair(form: Form, field: str, example: str) -> XY | None:
    match read_numbers(form.text(field)):
        case [int() | float() as a, int() | float() as b] if max(abs(a), abs(b)) < 1e12:
            return a, b
    form.errors[field] = f"Write it as {example}."
    return None


def _typed(picture: Picture, geo: bool) -> list[tuple[str, str]]:
    """Each pin's pixel and point as its fields show them. They start at opposite corners."""

    def show(pair: XY) -> str:
        return show_list([int(number) if number == int(number) else number for number in pair])

    if picture.pins is None:
        return [("0, 0", ""), (show((picture.width, picture.height)), "")]
    return [(show(pixel), show((y, x) if geo else (x, y))) for pixel, (x, y) in picture.pins]


def _is_geo(game: str) -> bool:
    return games.current(current_backend(), game)[1].game.world.coordinates == "geo"


def _url(game: str, scene: str, picture: Picture) -> str:
    return url_for("console.editor.picture_image", game=game, scene=scene, v=picture.digest)
