"""The default method. docs/recruiting-methods.md states the model, and `constants` has all its numbers.

topic        a query, or example people, as weighted terms and a vector
forms        which words with one stem are forms of the same word
scorers      BM25 and vector similarity, behind one interface
feedback     the best posts, and the terms that mark them out
senses       what the graphs add, where the pool supports it
relevance    all of those as one score for a post
guards       discounts for floods and stuffing
evidence     the posts that count for each person
subtopics    clusters of the best posts
marks        learning from people marked right and wrong
choosing     the seats
crowd        the steps in order, and the explanation
"""
