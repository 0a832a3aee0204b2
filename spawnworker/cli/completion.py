"""Tab completion."""

import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print a script for tab completion.

    \b
    Add one of these to your shell's start-up file:
      eval "$(spawnworker completion bash)"
      eval "$(spawnworker completion zsh)"
      spawnworker completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(
        completer(ctx.find_root().command, {}, "spawnworker", "_SPAWNWORKER_COMPLETE").source()
    )
