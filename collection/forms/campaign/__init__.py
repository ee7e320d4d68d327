"""The form in which a requester starts and edits a campaign."""

from collection.forms.campaign.attributes import VALUE_ROWS
from collection.forms.campaign.extra_fields import FIELD_ROWS
from collection.forms.campaign.form import CampaignForm, CrowdChoiceForm

ROW_FORMATS = {each.name: each for each in (VALUE_ROWS, FIELD_ROWS)}
