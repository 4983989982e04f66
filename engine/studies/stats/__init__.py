"""What random deals are like, and the ranges that follow from them."""

DEFAULT_DEALS = 1_000_000
MAX_DEALS = 10**12
