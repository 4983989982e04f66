"""`fcm-maps serve`."""

from importlib.util import find_spec

import click

from fcm_maps.cli.command import new_command
from fcm_maps.cli.console import note
from fcm_maps.cli.options import Typed
from fcm_maps.core.errors import MissingExtra
from fcm_maps.core.files import load_tiles
from fcm_maps.problem.values import Whole
from fcm_maps.rules.files import RulesFile


@new_command(
    "fcm-maps serve",
    "fcm-maps serve --host 0.0.0.0                  # for the phones at the table",
    "fcm-maps serve --rules house.toml --tiles mine.toml",
)
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    show_default=True,
    help="Where to listen. 0.0.0.0 lets in everyone on your network.",
)
@click.option(
    "--port",
    type=Typed(Whole(noun="the port", low=0, high=65535)),
    default=8000,
    show_default=True,
    help="0 is any free one.",
)
@click.option("--rules", multiple=True, metavar="FILE.toml", help="A rules file, laid over every preset.")
@click.option("--tiles", metavar="FILE.toml", help="Your own tiles, added to every deal.")
def command(host: str, port: int, rules: tuple[str, ...], tiles: str | None) -> None:
    """Start the web page and the JSON API. Ctrl-C stops them."""
    if not all(map(find_spec, ("fastapi", "ifaddr", "uvicorn", "resvg_py"))):
        raise MissingExtra('serve needs the web extra: run pip install ".[web]" in the checkout')

    from fcm_maps.server.running import listen, network_urls, own_url, run
    from fcm_maps.server.settings import Settings

    settings = Settings.checked(load_tiles(tiles), map(RulesFile.read, rules))
    with listen(host, port) as listener:
        address = listener.getsockname()[:2]
        note(f"Open {own_url(*address)} in a browser. Ctrl-C stops the server.")
        if others := network_urls(*address):
            note(f"On a phone on the same network, open {' or '.join(others)} (there is no password).")
        run(listener, settings)
