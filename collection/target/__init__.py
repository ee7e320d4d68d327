"""The mix that a requester wants."""

from collection.target.parsing import parse_target
from collection.target.shares import MOST_VALUES, divergence, to_quotas

__all__ = ["MOST_VALUES", "divergence", "parse_target", "to_quotas"]
