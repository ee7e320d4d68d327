"""Every constant of the model. `python -m benchmarks.crowds_tuning` shows how much each one matters."""

# BM25's usual parameters.
K1 = 1.2
B = 0.75

# A topic with more words to search for than this is a paragraph, of which no post is expected to have all.
SHORT_TOPIC = 12
# From this cosine up, two vectors mean the same.
SAME_MEANING = 0.5

# So many of the best posts are read for feedback, and so many terms are taken from them.
FEEDBACK_SIZE = 100
# A feedback term needs this many authors, and one author supplies at most this many feedback posts.
FEEDBACK_AUTHORS = 3
# Each scorer proposes this many posts, unless that leaves seats empty.
CANDIDATES = 2000

# Relevance is 1 for the feedback posts. A post counts as half at HALFWAY, and not at all under FLOOR.
HALFWAY = 0.6
FLOOR = 0.2
# The power by which a post's worth falls with its relevance, and with the part of the topic that it lacks.
STEEPNESS = 3
# In years. For a topic only FLOOR of a post's worth fades, but a target asks what people can give now.
HALF_LIFE = 2.5

# Only a person's best posts count.
POSTS_PER_PERSON = 32
# At this Jaccard similarity to a better post, a post is a copy. At half of it, the post is wholly new.
COPY_SIMILARITY = 0.7
# Prose has at least this part of the pool's usual share of stop words, even in a headline.
MIN_STOP_WORDS = 0.25
# Heaps' law: n words of prose hold at least n to this power different ones.
HEAPS_EXPONENT = 0.75
