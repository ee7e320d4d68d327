"""The mix that a requester wants. A `Target` alone decides room, acceptance and completion."""

from collection.target.parsing import parse_target
from collection.target.shares import MOST_VALUES, divergence, to_quotas
from collection.target.target import Target, ValueId
