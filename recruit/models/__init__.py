from recruit.models.crowds import Crowd, Seat
from recruit.models.fetches import Fetch, FetchedRecord
from recruit.models.graphs import LiveGraph, LookUp, StoredGraph
from recruit.models.imports import Import
from recruit.models.people import Exclusion, ExclusionKey, Person, PersonAttribute, StatedDetails
from recruit.models.pools import Pool
from recruit.models.posts import Post, Repeat
