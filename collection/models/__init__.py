from collection.models.campaigns import Campaign, CombinationCounts
from collection.models.entities import Answer, Block, Entity, Review
from collection.models.holds import RestoreHold
from collection.models.ledger import LedgerEntry, Payment, Payout
from collection.models.logos import Logo
from collection.models.messages import Batch, InvitationText, Message
from collection.models.references import Guess, ReferenceList, ReferenceName, ReferenceRow
from collection.models.stop_links import StopLink
from collection.models.values import Combination, Value
from collection.models.workers import Consent, Task, Worker
