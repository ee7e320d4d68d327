"""The mix that a requester wants. A `Target` alone decides room, acceptance and completion."""

from collection.target.choosing import nearest_list
from collection.target.mix import MOST_ATTRIBUTES, MOST_COMBINATIONS, Mix, ValueId, ValueIds
from collection.target.parsing import parse_target
from collection.target.scheme import (
    LONGEST_VALUE,
    AttributeKind,
    AttributeValue,
    ListAttribute,
    Scheme,
    joined,
)
from collection.target.shares import MOST_VALUES, divergence, to_quotas
from collection.target.target import Grid, Target
