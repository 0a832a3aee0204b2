"""Through any series of saves timers hold, nothing doubles, and nothing else changes."""

from collections import Counter
from copy import deepcopy

from hypothesis import given
from hypothesis import strategies as st

from spawnworker.definition import check_document
from tests.engine.harness import InMemory, overlaid
from tests.engine.histories import WHERES, Dealer, Director, aliases, examples

SAVES = ("change", "delete", "rename", "new_world")
SEEDS = st.integers(0, 2**64)
BATS = {"type": "bat", "count": 2}


class Encounters(Dealer):
    """Games with caps, cooldowns, and schedules that play sets off."""

    def entry(self):
        return super().entry() | self.some(cooldown=(0.3, "3m"))

    def rule(self, id):
        rule = super().rule(id) | self.some(lifetime=(0.1, "6m"))
        if "respawn" in rule:
            return rule | self.some(respawn=(0.2, {"cron": "*/7 * * * *"}))
        return rule | self.some(more=(0.2 * ("count" in rule), {"per_run": 1, "up_to": 5}))

    def spawner(self):
        cleared = {"cleared": self.choice("ab"), "after": "40s"}
        when = self.choice([cleared, {"kills": 2, "of": ["wolf", "coin"]}])
        return super().spawner() | self.some(when=(0.3, when))

    def caps(self):
        scope = self.choice([{"in_scene": 4}, {"in_instance": 6}, {"in_game": {"total": 25}}])
        return self.some(few=(0.5, {"of": self.sample(["wolf", "coin", "gem"], 2)} | scope))

    def game(self):
        return super().game() | {"caps": self.caps()}


def steps(dealer, kinds):
    while True:
        if kinds((step := dealer.step())[0]):
            yield step


def marked(document):
    """Each rule's objects say which rule and spawner they come from, under whatever name."""
    document = deepcopy(document)
    for name, spawner in document["spawners"].items():
        for rule in spawner["rules"]:
            rule["props"] = {"rule": f"{name} {rule['id']}"}
    return document


class Designer:
    """Saves that keep every seat, unless `may_unseat`. It remembers each, to go back to it."""

    def __init__(self, game, dealer, *, may_unseat):
        self.game, self.dealer, self.may_unseat = game, dealer, may_unseat
        self.past = [(game.document, game.rulebook.revision)]
        self.deleted = {}

    def save(self, work):
        dealer, spawners = self.dealer, deepcopy(self.game.document["spawners"])
        kinds = ["edit", "edit", "edit", "delete", "restore", "restore", "rename", "roll_back"]
        caps = dealer.caps() if dealer.random() < 0.1 else self.game.document["caps"]
        kind, flags = dealer.choice(kinds), {"despawn": dealer.random() < 0.4}
        name = dealer.choice(sorted(spawners)) if spawners else None
        if kind == "roll_back":
            document, then = dealer.choice(self.past)
            now = self.game.rulebook.revision.spawners
            spawners, caps = document["spawners"], document["caps"]
            flags = {"despawn": True, "known": {n: now[s.id] for n, s in then.named.items()}}
        elif kind == "restore":
            living = {saved.id for saved in self.game.rulebook.revision.named.values()}
            for id in self.deleted.keys() - living:
                spawners[self.game.rulebook.revision.spawners[id].name] = self.deleted[id]
        elif name and kind == "delete":
            self.deleted[self.game.rulebook.named(name).id] = spawners.pop(name)
        elif name and kind == "rename":
            spawners[f"{name[0]}{len(self.past)}"] = spawners.pop(name) | {"renamed_from": name}
        elif name:
            self._edit(spawners[name])
        document = self.game.document | {"spawners": spawners, "caps": caps}
        if not check_document(deepcopy(document)).errors:
            self.game.apply(document, prune=True, work=work, **flags)
            self.past.append((document, self.game.rulebook.revision))

    def _edit(self, spawner):
        dealer, rules = self.dealer, spawner["rules"]
        rule = dealer.choice(rules)
        edits = [
            lambda: dealer.shuffle(rules),
            lambda: rule.pop("id", None) or rule.update(id=f"i{len(self.past)}"),
            lambda: rule.update(where=dealer.choice(WHERES)),
            lambda: spawner.update(where=dealer.choice(WHERES)),
            lambda: spawner.update(enabled=not spawner.get("enabled", True)),
            lambda: spawner.update(when=dealer.spawner().get("when", "start")),
            lambda: "keep" in rule and rule.update(respawn=dealer.choice(["1s", "9m"])),
            lambda: "pick" in rule and rule["pick"].insert(0, dealer.entry()),
        ]
        if self.may_unseat:
            twin = rule | {"id": None, "props": {"rule": f"twin {len(self.past)}"}}
            edits += [
                lambda: "keep" in rule and rule.update(keep=dealer.randint(0, 5)),
                lambda: rules.insert(0, twin),
                lambda: len(rules) > 1 and rules.remove(rule),
            ]
        dealer.choice(edits)()


def is_play(kind):
    return kind in ("wait", "downtime", "remove", "kill", "facts", "send", "pause", "resume")


@examples(40)
@given(SEEDS)
def test_no_save_that_keeps_a_seat_ends_its_timer(seed):
    dealer = Encounters(seed)
    game = InMemory(marked(dealer.game()))
    designer, plays, known = Designer(game, dealer, may_unseat=False), steps(dealer, is_play), {}
    for _ in range(12):
        Director(game).play(*next(plays))
        game.kill(number=2)
        for saved in game.rulebook.spawners:
            known[saved.id] = Counter(game.timers(saved.name))
        for _ in range(dealer.randint(1, 3)):
            designer.save(work=dealer.random() < 0.5)
        game.work()
        now = game.now - game.started_at
        for saved in game.rulebook.spawners:
            running = Counter({due: n for due, n in known[saved.id].items() if due > now})
            assert running <= Counter(game.timers(saved.name))


@examples(40)
@given(SEEDS)
def test_no_series_of_saves_doubles_a_population_or_starts_a_total_afresh(seed):
    dealer = Encounters(seed)
    game = InMemory(marked(dealer.game()))
    designer, plays = Designer(game, dealer, may_unseat=True), steps(dealer, is_play)
    for _ in range(15):
        Director(game).play(*next(plays))
        for _ in range(dealer.randint(1, 3)):
            game.stall(dealer.choice(["0s", "2s", "3m"]))
            designer.save(work=dealer.random() < 0.5)
        game.work()
        live = Counter(each.props.get("rule") for each in game.live(parent=None))
        # Objects that were taken away from the players do not count.
        spared = {e.id for e in game.feed("removed") if e.reason in ("edited", "despawned")}
        placed = Counter(
            each.spawner[0]
            for each in game.spawned()
            if each.spawner and not each.parent and each.id not in spared
        )
        for name, spawner in game.document["spawners"].items():
            for rule in spawner["rules"]:
                assert "keep" not in rule or live[rule["props"]["rule"]] <= rule["keep"]
            assert placed[name[0]] <= spawner.get("limits", {}).get("total", 10**9)


class Bystander(Director):
    """Leaves bats alone, as only one of the two games has them."""

    def _id(self, number):
        names = aliases(self.game.events)
        ids = sorted((id for id, o in self.game.objects.items() if o.type != "bat"), key=names.get)
        return ids[number % len(ids)] if ids else "none"


def story(game):
    """What happened to each object but bats, and when."""
    names = aliases(game.events)
    bats = {each.id for each in game.spawned("bat")}
    return Counter(
        (event.kind, event.time, names.get(id, "added"), event.reason)
        for event in game.events
        if (id := event.object.id if event.object else event.id) and id not in bats
    )


def unrelated_edit(dealer, document):
    """Notes on any spawner, a spawner of bats, or a rule of bats where nothing counts them."""
    spawners = document["spawners"]
    name = dealer.choice(sorted(spawners) or ["x"])
    bats = {"scene": "park", "when": {"every": f"{dealer.randint(1, 4)}m"}, "rules": [BATS]}
    patches = [{"x": bats}, {"x": None}]
    if spawner := spawners.get(name):
        patches.append({name: {"notes": str(dealer.random())}})
        counted = name in "ab" or "limits" in spawner or "fewer_than" in str(spawner.get("when"))
        if not counted and name != "x":
            others = [rule for rule in spawner["rules"] if rule.get("type") != "bat"]
            patches += [{name: {"rules": [BATS, *others]}}, {name: {"rules": others}}]
    return overlaid(document, {"spawners": dealer.choice(patches)}, 3)


def check_that_edits_change_nothing_else(seed, start, length):
    dealer = Encounters(seed)
    document, plays = dealer.game(), steps(dealer, lambda kind: kind not in SAVES)
    plain, edited = start(document), start(document)
    for _ in range(length):
        step, before, after = next(plays), *dealer.choices(["0s", "2s", "4s", "5m"], k=2)
        for game in (plain, edited):
            Bystander(game).play(*step)
            game.stall(before)
            if game is edited:
                game.apply(unrelated_edit(dealer, game.document), prune=True, work=False)
            game.stall(after)
            game.work()
    assert story(edited) == story(plain)


@examples(30)
@given(SEEDS)
def test_an_edit_changes_only_what_it_names_with_workers_behind_or_not(seed):
    check_that_edits_change_nothing_else(seed, InMemory, 15)


@examples(30)
@given(SEEDS)
def test_workers_that_miss_several_saves_do_just_what_prompt_ones_do(seed):
    dealer = Encounters(seed)
    document, saves = dealer.game(), steps(dealer, lambda kind: kind in SAVES)
    prompt, behind = InMemory(document), InMemory(document)
    for _ in range(8):
        missed, step = [next(saves) for _ in range(3)], dealer.step()
        for game in (prompt, behind):
            Director(game).play(*step)
        # Something is due between the first save and the second.
        ahead = max(0, (prompt.next_due() or 0) - prompt.now - 1501)
        for game in (prompt, behind):
            game.wait(f"{ahead / 1000}s")
        for save in missed:
            prompt.wait("1s")
            prompt.stall("0.001s")  # a save comes before the work of its own moment
            before = prompt.rulebook
            Director(prompt).play(*save)
            prompt.work()
            behind.stall("1.001s")
            if prompt.rulebook is not before:
                behind.apply(prompt.document, work=False, **prompt.last_flags)
        behind.work()
    assert story(behind) == story(prompt)
