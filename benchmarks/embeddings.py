"""What an embedding model adds to `wise`, and what it costs.

python -m benchmarks.embeddings [CORPUS ...]
"""

import sys
import time

from benchmarks.crowds_data import build_index, folder_and_linker, read_posts, read_queries, score_crowds
from recruit.embedding import Encoder
from recruit.formation import form_crowd
from recruit.linking import Linker

MODEL = "Xenova/all-MiniLM-L6-v2"
# The other two corpora take hours to embed.
SMALL_CORPORA = ("answers", "newsgroups")


def main(corpora: list[str]) -> None:
    print("| Corpus | Model | Precision (coverage) | Posts indexed a CPU second | CPU ms a query |")
    print("| --- " * 5 + "|")
    with folder_and_linker() as (scratch, plain):
        embedding = Linker("en", plain.graphs, cache=scratch, encoder=Encoder(MODEL))
        for corpus in corpora:
            posts, queries = read_posts(corpus), read_queries(corpus)
            for name, linker in ("Static", plain), (MODEL, embedding):
                form_crowd(build_index(scratch, posts[:50], linker), queries[0])  # Loads the libraries.
                started = time.process_time()
                index = build_index(scratch, posts, linker)
                indexed = time.process_time()
                crowds = [form_crowd(index, query) for query in queries]
                pace, wait = len(posts) / (indexed - started), (time.process_time() - indexed) / len(queries)
                score = score_crowds(corpus, crowds)
                quality = f"{score['precision']} ({score['subtopics']})"
                print(f"| {corpus} | {name} | {quality} | {pace:,.0f} | {wait * 1000:.0f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(SMALL_CORPORA))
