"""Publishing a campaign's list as one zip, which says nothing about any single worker."""

from collection.services.campaigns.publishing.licences import LICENCES
from collection.services.campaigns.publishing.package import preview, publish
