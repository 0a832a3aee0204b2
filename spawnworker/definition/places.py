"""Which places of a scene an object may be put in."""

from spawnworker.definition.model import Scene


def eligible(scene: Scene, *, mob: bool, path: str | None) -> list[str]:
    """The places of the scene, or of one of its paths, whose flags let such an object in."""
    if not mob:
        barred = {"no_load", "water"}
    elif path is None:
        barred = {"no_load", "no_roam", "water"}
    else:
        barred = {"no_load", "no_roam"}
    names = scene.places if path is None else dict.fromkeys(scene.paths[path])
    return [name for name in names if barred.isdisjoint(scene.places[name].flags)]
