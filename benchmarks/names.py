"""Made-up titles, from words as unevenly common as real ones."""

import numpy as np

SYLLABLES = [
    onset + vowel + coda for onset in "bdfghklmnprstvw" for vowel in "aeiou" for coda in ("", "n", "r")
]
WORDS = 30_000


def made_up_names(count: int, seed: int) -> list[str]:
    """Return distinct titles of two to four words. The vocabulary is the same for every seed."""
    syllables = np.random.default_rng(0).choice(SYLLABLES, (WORDS, 3))
    words = ["".join(row[: 2 + place % 2]) for place, row in enumerate(syllables)]
    zipf = 1 / np.arange(20, WORDS + 20)
    picks = np.random.default_rng(seed + 1).choice(WORDS, (2 * count, 4), p=zipf / zipf.sum())
    titles = [" ".join(words[pick] for pick in row[: 2 + place % 3]) for place, row in enumerate(picks)]
    return [title.title() for title in dict.fromkeys(titles)][:count]
