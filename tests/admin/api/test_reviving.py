def test_a_stop_is_undone_once_however_often_the_call_is_repeated(api):
    before, key = api("GET I/objects"), {"Idempotency-Key": "again"}
    api("POST I/revive", expect=409)
    api("DELETE I", expect=204)
    [kept] = api("GET G/stopped")["instances"]
    assert kept["live"] == len(before["objects"])
    api(f"POST I/revive?id={kept['id'] + 1}", expect=404)
    first, second = (api.send("POST I/revive", None, headers=key) for _ in range(2))
    assert (first.status_code, second.status_code, second.data) == (200, 200, first.data)
    assert api("GET I/objects") == before
    assert api("GET G/stopped") == {"instances": [], "next": None}
