"""Moved."""

from fcm_maps.cli.options import option

avoid_option, differ_option, threads_option = map(option, ("avoid", "differ", "threads"))
