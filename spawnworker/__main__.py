"""`python -m spawnworker` is the `spawnworker` command."""

from spawnworker.cli import main

if __name__ == "__main__":
    main(prog_name="spawnworker")
