"""What a user of bm25s would write to read, index and save posts: `python bm25s_script.py FILE FOLDER`."""

import gzip
import json
import sys

import bm25s
import Stemmer

if __name__ == "__main__":
    with (gzip.open if sys.argv[1].endswith(".gz") else open)(sys.argv[1], "rb") as lines:
        posts = [json.loads(line) for line in lines]
    texts = [post["text"] for post in posts]
    index = bm25s.BM25()
    tokens = bm25s.tokenize(texts, stopwords="en", stemmer=Stemmer.Stemmer("english"), show_progress=False)
    index.index(tokens, show_progress=False)
    index.save(sys.argv[2], corpus=posts, show_progress=False)
