"""Learning from people whom the requester marked right or wrong, or gave as examples."""

from typing import Any

import numpy as np

from recruit.arrays import Array
from recruit.formation.scope import Scope
from recruit.formation.wise import constants
from recruit.formation.wise.evidence import Evidence
from recruit.index import Index


def learn_from_marks(scope: Scope, evidence: Evidence) -> Evidence:
    """Correct everybody's evidence by how like the marked people's their posts on the topic are.

    Kernel ridge regression fits what the first ranking got wrong about the marked people.
    """
    marked_people = np.concatenate([scope.right, scope.examples, scope.wrong])
    if not len(marked_people):
        return evidence
    # People go in the order of their best posts, so that the order of imports cannot sway the arithmetic.
    people, first, rows = np.unique(evidence.authors, return_index=True, return_inverse=True)
    people, rows = people[np.argsort(first)], np.argsort(np.argsort(first)).take(rows)
    strengths = np.bincount(rows, evidence.worth)
    marked = np.flatnonzero(np.isin(people, marked_people) & (strengths > 0))
    if not len(marked):
        return evidence
    from sklearn.kernel_ridge import KernelRidge

    expected = strengths / strengths.max()
    errors = ~np.isin(people[marked], scope.wrong) - expected[marked]
    profiles = _tf_idf(scope.index, evidence, rows)
    # The more marks there are, the further they are trusted.
    model = KernelRidge(alpha=1 / np.sqrt(len(marked))).fit(profiles[marked], errors)
    # Those who look wrong go to the back, but can still fill a seat that would stay empty.
    corrected = np.maximum(
        expected + model.predict(profiles), expected * constants.FLOOR**constants.STEEPNESS
    )
    return evidence.times((corrected / np.where(strengths > 0, strengths, 1)).take(rows))


def _tf_idf(index: Index, evidence: Evidence, rows: Array) -> Any:
    """Return a sparse row of unit length for each person, from their posts on the topic."""
    from scipy.sparse import csr_array
    from sklearn.preprocessing import normalize

    counted = np.flatnonzero(evidence.worth)
    entries, keys = index.contents(evidence.posts[counted])
    keys, columns = np.unique(keys, return_inverse=True)
    phrases = csr_array((np.ones(len(entries)), (counted[entries], columns)), (len(rows), len(keys)))
    counts = csr_array((evidence.worth, (rows, np.arange(len(rows))))) @ phrases
    # A phrase that only one person uses says nothing about who is alike.
    shared = np.flatnonzero(np.bincount(counts.indices, minlength=len(keys)) > 1)
    weights = np.zeros(len(keys))
    weights[shared] = index.idf(index.frequencies(keys[shared]))
    return normalize(csr_array(counts.sqrt() * weights))
