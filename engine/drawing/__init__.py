"""Pictures of maps: terminal, SVG, PNG and printable pages."""

MAX_PAGES = 500  # of set-up sheets in one file
