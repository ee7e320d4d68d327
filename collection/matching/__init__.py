"""Deciding whether an answer names an entity that the campaign already has.

Keep for each entity its `name_key` (at most `KEY_LENGTH` characters; not unique, since two films are called
Dune), and an indexed table of (campaign, blocking key, entity), whose keys have `BLOCKING_KEY_LENGTH`
characters. For each answer:

1. ``keys = blocking_keys(name, language)``; fetch ``rows``, the (key, entity id) pairs with those keys.
2. Fetch the entities in ``shortlist(rows)``, and those with an equal `name_key`, as `Candidate` objects.
3. ``decide(name, value, fields, candidates, language)`` gives a `Decision`: MERGE into ``decision.entity``;
   REVIEW, for somebody to compare it with ``decision.entity`` and any ``decision.rivals``; or NEW.
4. For a new entity, store a row for each of ``keys_with_room(keys, rows)``.

Step 4 bounds the work. A block stops growing at `BLOCK_LIMIT` entities, so a common word cannot make
step 1 large, and a name is found by its rarer keys. A few extra rows do no harm, so no lock is needed.

To remember a spelling that a person merged, store its keys for the entity too, and pass it as a further
candidate with the same id. `winning_value` and `winning_spelling` choose among an entity's answers.
"""

from collection.matching.blocking import (
    BLOCK_LIMIT,
    BLOCKING_KEY_LENGTH,
    blocking_keys,
    keys_with_room,
    language_keys,
    shortlist,
)
from collection.matching.decision import Action, Candidate, Decision, decide
from collection.matching.grammar import without_article
from collection.matching.identity import is_same_name
from collection.matching.non_answers import is_non_answer
from collection.matching.normalising import KEY_LENGTH, name_key
from collection.matching.voting import winning_spelling, winning_value
