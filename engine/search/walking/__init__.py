"""The parts of the walk: its tables, its chains, and the tune that sets their tuning."""
