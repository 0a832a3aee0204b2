# What an editor shows for each key of a game file. `Class.key` comes before a bare `key`.

game: The game's name, as commands and URLs spell it.
time_zone: An IANA time zone, for schedules, calendar conditions and limits by hour or day.
shards: How many parts an instance's scenes are spread over, so that workers can share it.
world: Object types and scenes. Each change makes a new version.
kits: Named lists of rules that other rules can refer to.
spawners: What fills the world, by name.

coordinates: "flat for [x, y] and [x, y, z]; geo for {lat, lon}, with lengths in metres."
clock: The game's own day and night, for period conditions.
day_length: How long a game day lasts in real time.
night: The part of the game day that is night, in game time.
difficulties: Their names, lowest first. An instance defaults to the first.
facts: The facts that the game reports, with their starting values.
types: The kinds of thing that can appear, by name.
scenes: Maps, zones or regions, by name.

name: What people see in place of the key.
kind: A mob roams and keeps its seat when it moves; items and structures do not.
ObjectType.props: Any JSON, handed to the game with each object of this type.
on_spawn: Commands for the game, sent with each spawned event.
pickable: Whether players can pick it up.
destroyable: Whether players can destroy it.
needs_approval: Whether the game holds such objects for approval. Spawned ones come approved.
payload: Marks a type that cannot be spawned.
slots: Room for contents. Without this key, the game settles where contents go.
slot_class: The class of slot that this type fits.
Slot.id: A name by which contents can ask for this slot.
Slot.class: The class of thing that this slot takes.

Scene.area: Where objects land when a rule has no where.
no_spawn: Areas that scatter never shifts an object into.
universe: Marks a scene that nothing can spawn in.
repopulate_every: "The interval of this scene's spawners that have when: repopulate."
places: Rooms or named parts of the scene.
paths: Named lists of places.
initial: Rules that run once, when an instance starts. No spawner owns their objects.
Place.area: Where objects land within the place.
flags: What a random choice of place must keep out. A place asked for by name is always eligible.

scene: The scene that it fills.
rules: What each run places, in order.
enabled: While false, nothing spawns; its objects and timers carry on.
notes: Free text for people.
source: The file that it was imported from.
when: The schedule. The default, start, runs once.
Spawner.where: Where objects land, for rules that do not say.
limits: Caps on what it places. The strictest wins.
lifetime: How long each object stays, as a duration or a range.
only_while: Conditions that must all hold for a run.
otherwise: What a false condition does. skip uses the run up, wait keeps it due, despawn also removes the objects.
crowd: Shortens delays and intervals while the scene is crowded.
announce: How long before each run or respawn the feed announces it.
only_instances: Patterns such as test-*. Only instances whose name matches one run this spawner.
renamed_from: Its former name, whose objects, timers and counters it takes over.
in_scene: Most top-level objects of the type in the scene, whoever placed them.
in_instance: Most top-level objects of the type in the instance, whoever placed them.
per_hour: Most objects from this spawner in one hour of the clock.
per_day: Most objects from this spawner in one calendar day.
total: Most objects from this spawner in the life of an instance.
players: Above this many players, delays shrink in proportion.
floor: The shortest that a delay becomes.

every: The time between runs, as a duration or a range. At least 1s.
daily: A local time of day.
once_after: The time from the instance's start to the only run.
FewerThan.fewer_than: Runs each minute in which the scene holds fewer objects of its types than this.
cron: Minute, hour, day, month and weekday, in local time.
event: The name of an event that the game sends.

type: The type of object to place.
kit: A kit whose rules stand in for this one.
pick: A table. One entry is drawn, by weight, for each object.
count: How many each run adds, as a number or a range. The default is 1.
keep: How many to keep alive. Only for a spawner's own type and pick rules.
respawn: With keep, the time from a loss to its replacement, as a duration or a range.
where: Where objects land.
heading: Which way objects face, as a number or a range in the game's own unit.
scatter: Shifts each position by up to this much in x and in y.
spacing: The least distance between this rule's objects.
props: Any JSON, handed to the game. It overlays the type's props.
contains: Rules that fill each new object.
slot: The slot of its parent that the object asks for.
only_if: Conditions that must all hold, or this rule is left out.
id: Keeps the rule's objects with it through any edit.
weight: This entry's share of the draws. The default is 1; 0 is never drawn.
nothing: Makes this the entry that places nothing.
index: The slot's position, from 0.
SlotRequest.id: The slot's id.
SlotRequest.class: The slot's class.

at: A point, or the centre of a circle or ring.
radius: With at, a number makes a circle and a range makes a ring.
box: Two opposite corners.
polygon: Its corners, in order round the edge.
one_of: Areas that are each equally likely, whatever their size.
z: The lowest and the highest height.
except: Areas that are left out.
place: A place of the scene.
path: A path of the scene.
origin: centre is the circle's middle, inside anywhere in it, edge on its rim.
spots: Areas or names of places.

players_at_least: The least number of players in the scene.
objects: The type to count in the scene.
fewer_than: Holds while the count is below this.
fact: The name of a fact of the instance.
scene_fact: The name of a fact of the scene.
is: Holds if the value equals this. Letter case does not matter.
above: Holds if the value is greater than this.
below: Holds if the value is less than this.
at_least: Holds if the value is this or more.
at_most: Holds if the value is this or less.
time_between: Two local times of day. The start is included and the end is not.
period: The fact period if the game reports it, else what the world's clock says.
difficulty: A difficulty's name, or comparisons with one.
alive: Another spawner of the same scene.
species: The species of the event's player.
during: Dates in the game's time zone, or a cron line and a length of time.
from: The first date, with or without a time.
until: The last date, which is included; or the date and time of the end.
for: How long it lasts after each match of cron.
all: Conditions that must all hold.
any: Conditions of which one must hold.
not: A condition that must not hold.
