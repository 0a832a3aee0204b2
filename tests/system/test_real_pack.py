"""A whole Lineage 2 world, from its spawn lists to a running instance."""

from tests.servers import eventually

NPCS = {"day": 32_408, "night": 32_727}


def test_a_pack_is_imported_applied_and_played(stack, shared, game_name, tmp_path):
    file, instance = tmp_path / "pack.yaml", f"/games/{game_name}/instances/one"
    for command in (
        ["import", "l2j", shared / "data/l2j-c4/spawns", "--game", game_name, "-o", file],
        ["apply", file],
        ["instance", "start", game_name, "one"],
        ["status", game_name, "one"],
    ):
        result = stack.run(*command)
        assert result.returncode == 0, result.stderr

    def npcs():
        return len(stack.api.get(f"{instance}/objects").json()["objects"])

    assert npcs() in NPCS.values()
    for period, expected in NPCS.items():
        stack.api.post(f"{instance}/reports", json={"facts": {"period": period}}).raise_for_status()
        eventually(lambda expected=expected: npcs() == expected)
    stack.api.delete(instance).raise_for_status()
