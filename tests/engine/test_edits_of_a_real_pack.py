"""Editing a whole Lineage 2 world, which is full of rules that look alike."""

from spawnworker.definition import check_document
from spawnworker.definition.matching import Site, own_keys
from spawnworker.definition.revision import revise
from spawnworker.formats import gather, import_l2j


def saved(previous, document):
    return revise(previous, check_document(document).valid(), document)[0]


def rules_by_key(revision):
    found = {}
    for name, each in revision.named.items():
        spawner = each.spawner
        keys = own_keys(spawner.rules, Site(spawner.scene, spawner.where), each.keys)
        for key, rule in zip(keys, each.document["rules"], strict=True):
            found[name, key] = rule | {"id": None}
    return found


def test_naming_and_reordering_every_rule_leaves_each_its_key(shared):
    document = import_l2j(gather([shared / "data/l2j-c4/spawns"]), "c4").document
    spawners = {
        name: spawner
        | {"rules": [rule | {"id": f"r{n}"} for n, rule in enumerate(spawner["rules"][::-1])]}
        for name, spawner in document["spawners"].items()
    }
    before = saved(None, document)
    after = saved(before, document | {"spawners": spawners})
    assert after.number == 2
    assert rules_by_key(after) == rules_by_key(before)
