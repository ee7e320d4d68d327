"""Typed fields, filters, changes to many entities and publishing, through the API."""

import io
import json
import zipfile

from tests.collection.campaigning import TYPED_FIELDS, typed_films


def test_entities_are_filtered_sorted_and_changed_together(api, actor):
    address = f"/campaigns/{typed_films(actor).pk}"

    def found(query):
        return api.send("get", f"{address}/entities?{query}").json()["items"]

    westerns = found("value=western&field=Year: 1950 to 1989&sort=-details.Minutes")
    assert [each["name"] for each in westerns] == ["Silverado", "Shane"]
    ids = [each["id"] for each in westerns]
    change = {"ids": ids, "action": "set", "values": {"genre": "thriller"}, "details": {"Colour": "full"}}
    assert api.send("post", f"{address}/entities/changes", change).json() == {"changed": 2}
    assert len(found("value=thriller&field=Colour:Full")) == 3
    assert api.send("post", f"{address}/entities/changes", change | {"action": "reject"}).status_code == 400
    assert api.send("post", f"{address}/entities/changes", {"ids": ids, "action": "reject"}).json() == {
        "changed": 2
    }
    assert [each["id"] for each in found("state=rejected")] == sorted(ids)
    for query in ("sort=colour", "field=Minutes", "field=Seen:soon", "value=opera"):
        assert api.send("get", f"{address}/entities?{query}").status_code == 400


def test_the_fields_that_are_read_can_be_sent_back(api, actor):
    address = f"/campaigns/{typed_films(actor).pk}"
    fields = api.send("get", address).json()["extra_fields"]
    assert all(given.items() <= read.items() for given, read in zip(TYPED_FIELDS, fields, strict=True))
    assert api.send("patch", address, {"extra_fields": fields}).json()["extra_fields"] == fields


def test_the_list_is_published_as_a_zip(api, actor):
    response = api.send("post", f"/campaigns/{typed_films(actor).pk}/publish", {"licence": "CC0-1.0"})
    assert response["Content-Type"] == "application/zip"
    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
        assert len(json.loads(archive.read("list.json"))) == 4
