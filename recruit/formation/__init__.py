"""Forming a crowd from an index.

    crowd = form_crowd(index, '"big data" OR hadoop -sales', k=10, options=Options(min_posts=2))
    [(member["author"], member["score"]) for member in crowd["members"]], crowd["weak"]

    check_query(index, query)    # raises what `form_crowd` would for the query, and costs little
    coauthors(index, ids)        # the ids of the other people who share a text with one of these
    profile(index, person_id)    # {"concepts": [{key, name, gloss, weight}], "types": [...]}

The query is a few words or whole paragraphs, of up to LONGEST_QUERY characters. `method` is one of METHODS.
`FormedCrowd` (results.py) lists every field of the result, which is plain JSON data. `Options` (scope.py) has
everything else that a requester decides, with people given by their database ids:

    examples=[ids]               more people like these, for `wise`; the query may then be ""
    right=[ids], wrong=[ids]     the first keep their seats, the second lose them, and `wise` learns from both
    removed=["phrase", ...]      phrases from `crowd["expansions"]` that may not be added again
    dropped=[key, ...]           keys from `crowd["subtopics"]`, which stay valid whatever else changes
    senses={"java": key}         keys from `crowd["phrases"]`
    allowed=[ids]                only these may be chosen, as after a filter; None for everybody
    taken=[ids]                  these may not be chosen, as for a list to leave out; their posts are read
    exclude=[ids]                nor may these, and their posts are not read
    groups={id: "MIT"}, max_per_group=2     people who are not in `groups` have no limit
    pinned, since, until, min_posts

An empty query without examples, an unknown method, or a size outside 1 to LARGEST_CROWD raises MusterError.
A query that matches nobody gives no members, and `shortfall` says why. `targets` recruits for a campaign's
values with the model in `wise`, and `measures` has the PIN paper's overlap, coverage and entropy.
"""

from recruit.formation.coauthors import coauthors
from recruit.formation.crowds import LARGEST_CROWD, METHODS, check_query, form_crowd
from recruit.formation.operators import LONGEST_QUERY
from recruit.formation.profiles import Profile, profile
from recruit.formation.results import FormedCrowd, Member
from recruit.formation.scope import Options
