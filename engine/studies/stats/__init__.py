"""What random deals are like, and the ranges that follow from them."""
