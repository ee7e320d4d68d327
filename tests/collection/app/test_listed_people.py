"""People whom the requester adds by name and address, with no pool."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from collection.models import Message, Worker
from collection.services.campaigns import campaigns, exports, trials
from collection.services.inviting import message_texts
from collection.services.paying import payouts
from collection.services.workers import listed, workers
from collection.services.working import consent
from muster.errors import MusterError
from muster.files.contacts import contacts_in_text
from muster.workspaces.views import BACKEND
from recruit.models import Person
from recruit.services.imports import imports
from recruit.services.people import erasure, people
from recruit.services.people.exclusions import excluded_among
from recruit.services.people.recognition import Author
from tests.collection.app.test_invitations import queue, send
from tests.collection.campaigning import TEN_CENTS, add_listed, crowd_of, fresh, say, start
from tests.conftest import run_jobs
from tests.muster.api.conftest import api, api_as  # noqa: F401


@pytest.fixture
def campaign(actor, settings):
    settings.MUSTER_URL, settings.MUSTER_CAN_MAIL = "https://muster.example", True
    return start(actor, reward=TEN_CENTS)


@pytest.fixture
def ana(actor, campaign):
    return add_listed(actor, campaign, "Ana García <Ana.G+birds@gmail.com>")[0]


def skipped(actor, campaign, text):
    return [each.reason for each in listed.add(actor, campaign, contacts_in_text(text)).skipped]


def in_pool(actor, email, count=1, **details):
    return [seat.person for seat in crowd_of(actor.workspace, count, email=email, **details).seats.all()]


def test_one_address_is_one_worker_whichever_way_they_came(actor, campaign, ana):
    workers.enrol(actor, campaign, crowd_of(actor.workspace, 1, email="pool@x.example"))
    workers.enrol(actor, campaign, crowd_of(actor.workspace, 1, email="anag@gmail.com"))
    campaigns.set_open_link(actor, campaign, places=1)
    version = consent.version_of(consent.text_for(fresh(campaign)))
    consent.join(campaign, version, "203.0.113.1", contact="open@x.example")
    with pytest.raises(MusterError, match="already joined"):
        consent.join(campaign, version, "203.0.113.2", contact="anag@gmail.com")
    text = "ANAG@gmail.com, pool@x.example, open@x.example, new@x.example, new+2@x.example\nBo\nbo@x"
    assert skipped(actor, campaign, text) == [*["already_added"] * 4, "no_address", "bad_address"]
    assert campaign.workers.count() == 4


def test_the_invitation_and_the_consent_page_say_truly_why_they_were_asked(
    actor, campaign, ana, mailoutbox, client
):
    assert send(actor, campaign) == ["sent"]
    assert mailoutbox[0].to == ["Ana.G+birds@gmail.com"]
    for text in (mailoutbox[0].body, client.get(ana.path).text):
        assert "added your address" in text
        assert ana.stop_path in text
        assert "posts" not in text


def test_opting_out_holds_in_every_campaign_and_pool_and_for_later_lists(actor, campaign, ana, client):
    other = start(actor)
    [again] = add_listed(actor, other, "anag@gmail.com")
    [person] = in_pool(actor, "ana.g@gmail.com")
    batch = queue(actor, other)
    client.post(ana.stop_path)
    assert [fresh(each).opted_out for each in (ana, again, person)] == [True] * 3
    assert skipped(actor, start(actor), "a.n.a.g@googlemail.com") == ["opted_out"]
    assert excluded_among(person.pool, [Author("forum", "9", email="anag@gmail.com")])
    run_jobs()
    assert batch.messages.get().state == "failed"


def test_colleagues_who_share_the_address_keep_their_posts_but_get_no_mail(actor, campaign):
    people_there = in_pool(actor, "office@x.example", 2, name="Clerk {}")
    workers.forget(actor, add_listed(actor, campaign, "Clerk 0 <office@x.example>")[0])
    assert list(Person.objects.filter(opted_out=False)) == people_there[1:]
    assert skipped(actor, campaign, "office@x.example") == ["opted_out"]


@pytest.mark.parametrize("leave", [erasure.opt_out, erasure.erase])
def test_leaving_a_pool_reaches_the_listed_address(actor, campaign, ana, leave):
    [person] = in_pool(actor, "a.nag@gmail.com")
    assert "Ana García" in b"".join(people.export(actor, person)).decode()
    leave(actor, person)
    assert (fresh(ana).opted_out, bool(fresh(ana).contact)) == (True, leave is erasure.opt_out)
    assert skipped(actor, start(actor), "anag@gmail.com") == ["opted_out"]


def test_erasure_leaves_their_answers_and_nothing_that_names_them(actor, campaign, ana, client):
    add_listed(actor, start(actor), "Ana G anag@gmail.com")
    in_pool(actor, "anag@gmail.com")
    send(actor, campaign)
    Worker.objects.update(consented=True)
    say(ana, "Vertigo")
    exported = json.loads(b"".join(exports.personal_data(actor, ana)))
    assert (len(exported["campaigns"]), len(exported["pools"])) == (2, 1)
    workers.forget(actor, ana)
    assert set(Worker.objects.values_list("name", "contact", "mailbox")) == {("", "", "")}
    assert not Person.objects.exists()
    assert "Ana" not in str(list(actor.workspace.audit_events.values()))
    assert campaign.answers.count() == 1
    assert (client.get(ana.path).status_code, client.get(ana.stop_path).status_code) == (404, 200)


def test_the_way_out_outlasts_their_campaign(actor, campaign, ana, client):
    [again] = add_listed(actor, start(actor), "anag@gmail.com")
    campaigns.delete(actor, campaign)
    client.post(ana.stop_path)
    assert fresh(again).opted_out


def test_a_mistake_can_be_removed_until_something_has_been_sent(actor, campaign, ana):
    listed.remove(actor, ana)
    [again] = add_listed(actor, campaign, "anag@gmail.com")
    send(actor, campaign)
    with pytest.raises(MusterError, match="written to"):
        listed.remove(actor, again)


def test_payouts_and_links_name_them_and_viewers_see_no_address(actor, campaign, ana, viewer, client):
    Worker.objects.update(consented=True)
    say(ana, "Vertigo")
    paid = b"".join(exports.payout_file(actor, payouts.pay_out(actor, campaign, "plain"))).decode()
    assert '"Ana García","Ana.G+birds@gmail.com"' in paid
    assert next(iter(exports.links(campaign)[1]))[:2] == ["Ana García", "Ana.G+birds@gmail.com"]
    client.force_login(viewer, BACKEND)
    page = client.get(ana.get_absolute_url()).text
    assert "Ana García" in page
    assert "gmail" not in page


def test_the_requesters_words_cannot_drop_the_reason_or_the_links(actor, campaign, ana, mailoutbox):
    add_listed(actor, campaign, "{link} <bo@x.example>, cy@x.example")
    message_texts.save_wording(
        actor, campaign, message_texts.Wording("¡Aves,\r\n{name}!", "Hola {name}, ¿ayudas? {% x %}")
    )
    queue(actor, campaign)
    message_texts.save_wording(actor, campaign, message_texts.Wording("Not what was previewed"))
    run_jobs()
    assert [each.subject for each in mailoutbox] == ["¡Aves, Ana García!", "¡Aves, {link}!", "¡Aves,!"]
    assert mailoutbox[2].body.startswith("Hola, ¿ayudas? {% x %}\n\nYou are asked because")
    assert ana.link in mailoutbox[0].body
    assert mailoutbox[0].body.endswith(ana.stop_path)
    with pytest.raises(MusterError, match=r"cannot fill in \{nombre\}"):
        message_texts.save_wording(actor, campaign, message_texts.Wording(body="Hola {nombre}"))


def test_a_test_goes_to_the_requester_alone_with_nobodys_link(actor, campaign, ana, owner, mailoutbox):
    trials.send_test(actor, campaign)
    assert [each.to for each in mailoutbox] == [[owner.email]]
    assert ana.token not in mailoutbox[0].body
    assert ana.stop_token not in mailoutbox[0].body
    assert not Message.objects.exists()


def test_the_api_takes_people_text_and_files(api, campaign):  # noqa: F811
    body = {"people": [{"name": "Ana", "email": "ana@x.example"}], "text": "bo@x.example\nCy"}
    result = api.send("post", f"/campaigns/{campaign.pk}/people", body).json()
    assert [each["email"] for each in result["workers"]] == ["ana@x.example", "bo@x.example"]
    assert result["skipped"] == [{"line": 2, "name": "Cy", "email": "", "reason": "no_address"}]
    file = SimpleUploadedFile("club.csv", "Nombre;Correo\nJosé;jose@x.example".encode())
    result = api.post(f"/api/campaigns/{campaign.pk}/people/upload", {"file": file}).json()
    assert result["workers"][0]["name"] == "José"


@pytest.mark.parametrize(
    "content", ["Nombre,Correo\nAna,a@x.example\n", "Ana <a@x.example>\nBo <b@x.example>\n"]
)
def test_a_list_of_addresses_offered_to_a_pool_points_to_campaigns(actor, owner_client, content):
    origin = imports.import_uploads(actor, "Club", [SimpleUploadedFile("club.csv", content.encode())])
    run_jobs()
    assert "needs no pool" in fresh(origin).question["message"]
    assert (
        reverse("collection:new", args=[actor.workspace.slug])
        in owner_client.get(origin.get_absolute_url()).text
    )
