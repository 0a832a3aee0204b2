"""The pages that watch and steer games, one blueprint to a module."""

from spawnworker_admin.console.pages import (
    audit,
    facts,
    fleet,
    lifecycle,
    panel,
    people,
    placing,
    rates,
    reference,
    scene,
    sign_in,
    spawner,
    statistics,
    steering,
    webhooks,
)

BLUEPRINTS = [
    audit.blueprint,
    facts.blueprint,
    fleet.blueprint,
    lifecycle.blueprint,
    panel.blueprint,
    people.blueprint,
    placing.blueprint,
    rates.blueprint,
    reference.blueprint,
    scene.blueprint,
    sign_in.blueprint,
    spawner.blueprint,
    statistics.blueprint,
    steering.blueprint,
    webhooks.blueprint,
]
