"""Run the demo against the server that SPAWNWORKER_URL and SPAWNWORKER_TOKEN name."""

import sys
from contextlib import suppress

from spawnworker.client import Client, ClientError
from spawnworker.local.demo import play, set_up

if __name__ == "__main__":
    try:
        # Not closed on the way out: the server may have gone first, and no report matters.
        with suppress(KeyboardInterrupt):
            game = set_up(Client())
            print("ready", flush=True)
            play(game)
    except ClientError as error:
        sys.exit(f"Error: {error}")
