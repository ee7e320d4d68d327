"""How much each constant of `wise` matters: the scores with it a quarter lower, and a third higher.

python -m benchmarks.crowds_tuning
"""

from unittest.mock import patch

from benchmarks.common import print_header
from benchmarks.crowds_data import (
    CORPORA,
    HEADER,
    build_index,
    folder_and_linker,
    print_scores,
    read_posts,
    score_method,
)
from recruit.formation.wise import constants

FACTORS = (3 / 4, 4 / 3)


def main() -> None:
    print_header(*HEADER)
    with folder_and_linker() as (scratch, linker):
        indexes = {corpus: build_index(scratch, read_posts(corpus), linker) for corpus in CORPORA}
        print_scores("The defaults", score_method(indexes))
        for name in filter(str.isupper, dir(constants)):
            default = getattr(constants, name)
            for value in (
                round(default * factor, None if isinstance(default, int) else 2) for factor in FACTORS
            ):
                with patch.object(constants, name, value):
                    print_scores(f"{name} = {value}", score_method(indexes))


if __name__ == "__main__":
    main()
