"""The walk: 64 chains at a time, one in each lane of a vector."""
