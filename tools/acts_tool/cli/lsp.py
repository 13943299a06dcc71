"""`acts-tool lsp`."""

import click


@click.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, help="Some editors always pass this.")
def command(stdio: bool) -> None:
    """Serve an editor: findings, completion, hover and navigation.

    It speaks the Language Server Protocol on standard input and output, so an editor starts it.
    The manual's page on editors has the set-up for VS Code, Neovim and Helix.
    """
    from acts_tool.editor.lsp import serve

    raise SystemExit(0 if serve() else 1)
