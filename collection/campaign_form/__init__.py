"""The form in which a requester starts and edits a campaign."""

from collection.campaign_form.attributes import VALUE_ROWS
from collection.campaign_form.extra_fields import FIELD_ROWS
from collection.campaign_form.form import CampaignForm, CrowdChoiceForm

ROW_FORMATS = {each.name: each for each in (VALUE_ROWS, FIELD_ROWS)}
