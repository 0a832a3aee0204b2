"""The `spawnworker` command. A subcommand's module is imported only when it is run."""

import atexit
import gc
import os
from pkgutil import resolve_name
from typing import Any

import click

from spawnworker.cli.output import printable
from spawnworker.errors import SpawnworkerError
from spawnworker.memory import collector_paused

# Heading in the help -> command -> ("module:function" in this package, one line of help).
COMMANDS = {
    "Design a game (needs no servers)": {
        "init": ("design:init", "Write a commented starter game."),
        "check": ("design:check", "Find the errors and warnings in a game file."),
        "schema": ("design:schema", "Print the game file's JSON Schema."),
        "simulate": ("simulate:simulate", "Play days of a game in seconds."),
        "import": ("importing:import_group", "Turn L2J or Stationeers files into a game file."),
    },
    "Edit a game (needs SPAWNWORKER_URL and SPAWNWORKER_TOKEN)": {
        "apply": ("remote.games:apply", "Save a game file; running instances follow."),
        "export": ("remote.games:export", "Write a game as a game file or as L2J spawn lists."),
        "games": ("remote.games:games", "List the games."),
        "spawners": ("remote.games:spawners", "Find spawners by word, type or scene."),
        "odds": ("remote.games:odds", "Show what one run of a spawner yields on average."),
        "delete": ("remote.games:delete", "Delete a spawner, or despawn what it left."),
        "revisions": ("remote.revisions:revisions", "List the saves of a game or a spawner."),
        "restore": ("remote.revisions:restore", "Bring back an earlier version of a spawner."),
        "rollback": ("remote.revisions:rollback", "Take a whole game back to a revision."),
        "audit": ("remote.revisions:audit", "Show who did what to a game."),
    },
    "Watch and steer a game (needs the same)": {
        "instance": ("remote.instances:instance", "Start, stop, upgrade and list instances."),
        "status": ("remote.status:status", "Show a game's instances, or an instance's spawners."),
        "why": ("remote.status:why", "Say why a spawner is or isn't spawning."),
        "watch": ("remote.objects:watch", "Print an instance's events as they happen."),
        "objects": ("remote.objects:objects", "List an instance's live objects."),
        "history": ("remote.objects:history", "Show an object's origin and what became of it."),
        "run": ("remote.steering:run", "Run a spawner now."),
        "pause": ("remote.steering:pause", "Pause a spawner, a scene, a type or everything."),
        "resume": ("remote.steering:resume", "Undo a pause."),
        "despawn": ("remote.steering:despawn", "Remove a spawner's objects."),
        "repopulate": ("remote.steering:repopulate", "Refill a scene now (also: repop)."),
        "load": ("remote.steering:load", "Place objects by hand."),
        "timer": ("remote.steering:timer", "Move the end of a timer."),
        "rate": ("remote.steering:rate", "Speed spawning up or slow it down for a while."),
        "stats": ("remote.stats:stats", "Count what was spawned, taken and expired."),
        "webhook": ("remote.webhooks:webhook", "Have events posted to a program or a chat."),
        "report": ("remote.playing:report", "Report removals, facts or players, as a game does."),
        "event": ("remote.playing:event", "Send an event, as a game does."),
    },
    "Run the servers (all but `up` need DATABASE_URL and REDIS_URL)": {
        "up": ("servers:up", "Run everything on this machine."),
        "migrate": ("servers:migrate", "Create or update the database's tables."),
        "beat": ("servers:beat", "Send the ticks."),
        "worker": ("servers:worker", "Do the work that is due."),
        "web": ("servers:web", "Serve the API and the console."),
        "doctor": ("doctor:doctor", "Check the settings, servers, schema and workers."),
        "probe": ("doctor:probe", "Fail if this host's worker has hung."),
        "token": ("people:token", "Create, list and revoke API tokens."),
        "user": ("people:user", "Manage who can sign in to the console."),
    },
    "Set up your shell": {
        "completion": ("completion:completion", "Print a script for tab completion."),
    },
}
ALIASES = {"repop": "repopulate"}
# What people type for a command that is one level down.
GUESSES = {"start": "instance start", "stop": "instance stop", "instances": "instance list"}

INTERRUPTED = 130  # What shells report for a program that Ctrl-C ended.

# Or the interpreter would end by searching all that was loaded for garbage, several times over.
atexit.register(gc.freeze)
# shapely loads numpy, whose threads for linear algebra would spin at its start and never be used.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

_ENTRIES = {name: entry for section in COMMANDS.values() for name, entry in section.items()}


class LazyGroup(click.Group):
    """Lists, completes and suggests commands from the table, and imports the one that runs."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for name, (_, summary) in _ENTRIES.items():
            self.add_command(click.Command(name, short_help=summary))

    @collector_paused()
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in GUESSES and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}. Did you mean {GUESSES[args[0]]!r}?")
        name, _, rest = super().resolve_command(ctx, [ALIASES.get(args[0], args[0]), *args[1:]])
        command = resolve_name(f"{__name__}.{_ENTRIES[name][0]}") if name else None
        return name, command, rest

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _ENTRIES))
        for heading, section in COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), row[1]) for name, row in section.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SpawnworkerError as error:
            raise click.ClickException(printable(str(error), lines=True)) from error
        except BrokenPipeError:
            raise  # Click ends quietly when the reader of our output has gone.
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            raise click.ClickException(printable(cause)) from error
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


@click.group(
    "spawnworker",
    cls=LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""\b
    Examples:
      spawnworker up --demo
      spawnworker apply game.yaml
      spawnworker instance start my-game eu-1
      spawnworker why my-game eu-1 coins
    """,
)
@click.version_option(package_name="spawnworker", message="spawnworker %(version)s")
def main() -> None:
    """Decide what appears in a game world, where and when."""
