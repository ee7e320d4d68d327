"""Made-up logs."""

import numpy as np

from collection.replay import Log, LogRow

MIX = {"common": 0.7, "middling": 0.24, "rare": 0.06}


def simulated_log(workers=60, each=25, entities=150, seed=0):
    """Everyone shares one bias, and a few names of each value are far better known than the rest."""
    rng = np.random.default_rng(seed)
    fame = 1 / np.arange(2, entities + 2)
    values = rng.choice(list(MIX), size=workers * each, p=list(MIX.values())).tolist()
    ranks = rng.choice(entities, size=workers * each, p=fame / fame.sum())
    return Log(
        [
            LogRow(f"w{number % workers}", f"{value.title()} {rank}", (value,), str(number))
            for number, (value, rank) in enumerate(zip(values, ranks, strict=True))
        ]
    )


def as_csv(log):
    return "worker,entity,value,time\n" + "".join(
        ",".join([row.worker, row.entity, *row.values, row.time]) + "\n" for row in log.rows
    )


def with_colours(log):
    """The log with a second attribute, which goes with the number in each name. Blue is the rarest."""
    colours = ["red", "red", "green", "red", "green", "blue"]
    rows = [
        row._replace(values=(*row.values, colours[int(row.entity.split()[1]) % len(colours)]))
        for row in log.rows
    ]
    return Log(rows, ["kind", "colour"])
