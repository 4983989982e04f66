"""`fcm-maps compile`."""

import click

from fcm_maps.cli.command import new_command
from fcm_maps.cli.console import Progress, note
from fcm_maps.core.errors import InputError
from fcm_maps.core.stop import Stop


@new_command("fcm-maps compile", "NUMBA_CACHE_DIR=/opt/kernels fcm-maps compile --portable")
@click.option(
    "--portable",
    is_flag=True,
    help="For any processor of this one's family, as a container image needs. Such kernels are slower.",
)
def command(portable: bool) -> None:
    """Compile every kernel now, on all cores, so that no later command waits for one."""
    from fcm_maps.kernels.cache import cache_folder
    from fcm_maps.warming import REQUESTS, compile_all

    with Progress("groups of kernels", len(REQUESTS)) as bar:
        try:
            compile_all(portable, Stop(), bar.count)
        except OSError as error:
            cause = error.strerror or error
            raise InputError(
                f"cannot keep kernels in {cache_folder()}: {cause}; NUMBA_CACHE_DIR names another folder"
            ) from None
    note(f"every kernel is compiled, in {cache_folder()}")
