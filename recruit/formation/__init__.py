"""Forming a crowd from an index.

    crowd = form_crowd(index, "big data", k=10, method="wise", options=Options(exclude=[7], min_posts=2))
    [member["author"] for member in crowd["members"]]

`method` is a key of METHODS. `Options` (scope.py) lists the filters and choices, and `Crowd` (results.py)
every field of the result, which is plain JSON data. An empty query, an unknown method, or a size outside 1
to LARGEST_CROWD raises MusterError. A query that matches nobody gives no members, and `shortfall` says why.

The steps are separate modules, for other ways of recruiting to reuse:

    query.read_query(scope, query)            the query's phrases and their senses
    scoring.score_posts(scope, terms)         PostScores for weighted phrases
    topic.understand(scope, phrases, tuning)  a Topic: senses, expansions, and a score for each post
    similarity.with_similarity(...)           a Topic with the view of the pool's embedding model mixed in
    scoring.mix(parts)                        a weighted sum of PostScores, such as a Topic's and another's
    evidence.gather_evidence(...)             post scores to a shortlist of people, repeats discounted
    wise.choose(scope, topic, k)              a Topic, altered or not, to a Choice
    objectives.ConcaveCoverage                people by subtopics, and the subtopics' weights
    greedy.lazy_greedy(objective, k, start)   the picks
    explain.explain(...)                      a method's Choice as a Crowd
    measures                                  the PIN paper's overlap, coverage and entropy
"""

from recruit.formation.crowds import LARGEST_CROWD, METHODS, form_crowd
from recruit.formation.query import LONGEST_QUERY
from recruit.formation.results import Crowd, Member
from recruit.formation.scope import Options
