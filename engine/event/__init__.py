"""An event: all the maps of a tournament or a club evening, from one plan."""
