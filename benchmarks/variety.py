"""How much more alike a run's maps are than independent draws. Speed without variety counts for nothing.

Maps are arrays [map, row, column]. Each gap is 0 for independent draws.
"""

import numpy as np

from fcm_maps.tiles import official_tiles

WINDOW, BULK = 200, 100_000
LIMITS = {
    "first tiles": 0.03,
    "first roads": 0.03,
    "last tiles": 0.03,
    "last roads": 0.03,
    "nearest": 0.10,
    "tile use": 0.045,
    "road use": 0.05,
}

_PATTERNS = official_tiles().road_patterns[:-1]
FEATURES = {
    "tiles": (np.arange(len(_PATTERNS)) // 4).astype(np.uint8),
    "roads": np.array(_PATTERNS, np.uint8),
}


def _views(maps, kind):
    """[cell, view, map]: a feature of each cell, for each way up that the board can lie."""
    views = []
    for quarters in range(4):
        turned = np.rot90(maps - maps % 4 + (maps + quarters) % 4, quarters, axes=(2, 1))
        if turned.shape == maps.shape:
            views.append(FEATURES[kind][turned].reshape(len(maps), -1).T)
    return np.ascontiguousarray(np.stack(views, axis=1))


def _closest(probes, pool, kind, rank):
    """The mean share of cells that a probe has in common with its rank-th closest map in the pool."""
    views, shares = _views(pool, kind), []
    for probe in FEATURES[kind][probes].reshape(len(probes), -1, 1, 1):
        common = (views == probe).sum(axis=0, dtype=np.uint8).max(axis=0)
        shares.append(np.partition(common, -rank)[-rank] / len(probe))
    return np.mean(shares)


def _frequencies(values):
    return np.bincount(values.ravel(), minlength=len(_PATTERNS)) / values.size


def window_gap(window, independent, kind):
    """Within 200 maps: how close each is to its closest other."""
    groups = [independent[start : start + WINDOW] for start in range(0, 5 * WINDOW, WINDOW)]
    return _closest(window, window, kind, 2) - np.mean([_closest(group, group, kind, 2) for group in groups])


def gaps(maps, independent):
    """`independent` needs 2,000 maps, or its own noise is above the limits."""
    bulk = maps[-BULK:]
    found = {
        f"{end} {kind}": window_gap(window, independent, kind)
        for end, window in (("first", maps[:WINDOW]), ("last", maps[-WINDOW:]))
        for kind in FEATURES
    }
    probes = bulk[np.random.default_rng(1).permutation(len(bulk))[:WINDOW]]
    found["nearest"] = _closest(probes, bulk, "tiles", 2) - _closest(independent[:WINDOW], bulk, "tiles", 1)
    found["tile use"] = maps[0].size * np.abs(_frequencies(bulk // 4) - _frequencies(independent // 4)).max()
    cells = zip(_views(bulk, "roads"), _views(independent, "roads"), strict=True)
    found["road use"] = np.mean([np.abs(_frequencies(a) - _frequencies(b)).sum() / 2 for a, b in cells])
    return found


def faults(maps, independent):
    return {name: gap for name, gap in gaps(maps, independent).items() if gap > LIMITS[name]}
