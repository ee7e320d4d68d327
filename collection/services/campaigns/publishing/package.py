"""The zip: the list as CSV and JSON, a Frictionless data package, the licence and the datasheet."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from typing import Any

import orjson
from django.template.loader import render_to_string
from django.utils.text import slugify

from collection.models import Campaign
from collection.services.campaigns.publishing.datasheet import datasheet
from collection.services.campaigns.publishing.licences import LICENCES, Licence
from collection.services.campaigns.publishing.table import PublishedTable, published_table
from collection.services.curating.cleaning import clean_text
from muster.errors import MusterError, require
from muster.workspaces.access import Actor
from muster.workspaces.models import Role


def publish(actor: Actor, campaign: Campaign, licence_id: str, credit: str = "") -> bytes:
    """Return the zip. `credit` names whom the list's users should credit, by default the workspace."""
    actor.require(Role.EDITOR, campaign.workspace_id)
    require(licence_id in LICENCES, "licence", f"Choose one of these licences: {', '.join(LICENCES)}.")
    licence, credit = LICENCES[licence_id], clean_text(credit, "credit") or campaign.workspace.name
    table = published_table(campaign)
    if not table.confirmations:
        raise MusterError("Nothing has been collected yet, so there is no list to publish.")
    notice = {"campaign": campaign, "licence": licence, "credit": credit}
    files = {
        "list.csv": table.as_csv(),
        "list.json": table.as_json(),
        "DATASHEET.md": datasheet(campaign, table, licence, credit).encode(),
        "LICENSE.md": render_to_string("collection/published/licence.md", notice).encode(),
    }
    described = descriptor(campaign, table, licence, credit, files)
    files["datapackage.json"] = orjson.dumps(described, option=orjson.OPT_INDENT_2)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    actor.audit(f"published, under {licence.id}, the list of", campaign)
    return buffer.getvalue()


def preview(campaign: Campaign) -> str:
    """The datasheet as it would be now, before a licence is chosen."""
    return datasheet(campaign, published_table(campaign), None, campaign.workspace.name)


def descriptor(
    campaign: Campaign, table: PublishedTable, licence: Licence, credit: str, files: Mapping[str, bytes]
) -> dict[str, Any]:
    def resource(name: str, path: str, mediatype: str) -> dict[str, Any]:
        return {
            "name": name,
            "path": path,
            "format": path.partition(".")[2],
            "mediatype": mediatype,
            "encoding": "utf-8",
            "bytes": len(files[path]),
            "hash": f"sha256:{hashlib.sha256(files[path]).hexdigest()}",
        }

    tabular = {
        "profile": "tabular-data-resource",
        "dialect": {"delimiter": ",", "quoteChar": '"', "doubleQuote": True},
        "schema": table.schema(),
    }
    return {
        "profile": "data-package",
        "name": slugify(campaign.title) or "list",
        "title": campaign.title,
        "description": "A list collected with Muster. DATASHEET.md says how it was made.",
        "licenses": [{"name": licence.id, "title": licence.title, "path": licence.address}],
        "contributors": [{"title": credit, "role": "publisher"}],
        "resources": [
            resource("list", "list.csv", "text/csv") | tabular,
            resource("list-as-json", "list.json", "application/json"),
        ],
    }
