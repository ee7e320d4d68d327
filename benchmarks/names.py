"""Made-up titles, from words as unevenly common as real ones."""

import numpy as np

SYLLABLES = [
    onset + vowel + coda for onset in "bdfghklmnprstvw" for vowel in "aeiou" for coda in ("", "n", "r")
]
WORDS = 30_000


def made_up_names(count: int, seed: int) -> list[str]:
    fixed, rng = np.random.default_rng(0), np.random.default_rng(seed + 1)
    words = [
        "".join(parts[: 2 + place % 2]) for place, parts in enumerate(fixed.choice(SYLLABLES, (WORDS, 3)))
    ]
    odds = 1 / np.arange(20, WORDS + 20)
    picks = rng.choice(WORDS, (2 * count, 4), p=odds / odds.sum())
    titles = (
        " ".join(words[pick] for pick in row[: 2 + place % 3]).title() for place, row in enumerate(picks)
    )
    return list(dict.fromkeys(titles))[:count]
