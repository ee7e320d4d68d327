"""The mix that a requester wants. A `Target` alone decides room, acceptance and completion."""

from collection.target.parsing import parse_target
from collection.target.shares import MOST_VALUES, divergence, to_quotas
from collection.target.target import Target, ValueId

__all__ = ["MOST_VALUES", "Target", "ValueId", "divergence", "parse_target", "to_quotas"]
