"""Who may use each route, with a request that should then succeed. A new route needs a line here."""

import re
from dataclasses import dataclass, field, replace

from django.apps import apps
from django.contrib.contenttypes.models import ContentType

from recruit.models import Pool
from tests.api.routes import Fact, Upload
from tests.collection.pictures import picture
from tests.conftest import PASSWORD

# "outsider" owns another workspace. A worker is whoever has the token, which the others have not.
OPERATOR = frozenset({"operator"})
OWNER = OPERATOR | {"owner"}
EDITOR = OWNER | {"editor"}
VIEWER = EDITOR | {"viewer"}
SIGNED_IN = VIEWER | {"outsider"}
WORKER = frozenset({"worker"})
ANYONE = SIGNED_IN | WORKER | {"stranger"}
NOBODY = frozenset()

NOTHING = frozenset()
SESSION = frozenset({"django_session"})
AUDITED = frozenset({"workspaces_auditevent"})


@dataclass(frozen=True)
class Rule:
    who: frozenset[str]
    data: dict = field(default_factory=dict)
    arguments: dict = field(default_factory=dict)
    # The only tables that it may change. None means that it must change some, which shows that it worked.
    writes: frozenset[str] | None = None


def reads(who, data=None, writes=NOTHING, **facts):
    return Rule(who, data or {}, {name: Fact(fact) for name, fact in facts.items()}, writes)


def changes(who, data=None, **facts):
    return reads(who, data, None, **facts)


def page(who, data=None, writes=NOTHING, **facts):
    """Its view takes a POST as it does a GET."""
    return dict.fromkeys(("GET", "POST"), reads(who, data, writes, **facts))


def form(readers, senders, data, **facts):
    return {"GET": reads(readers, **facts), "POST": changes(senders, data, **facts)}


def button(who, data=None, **facts):
    return form(NOBODY, who, data, **facts)


# What a parameter of an address stands for, unless the rule says.
USUAL = {
    "workspace": Fact("workspace.slug"),
    "campaign": Fact("campaign"),
    "import_id": Fact("origin"),
    "token": Fact("worker.token"),
    "service": "wikidata",
    "colour": "1a7f5a",
    "digest": Fact("campaign.logo_digest"),
    "table": "entities",
    "extension": "csv",
}

POSTS = Upload(b"author,text\nzoe,Herons again\n")
ADDRESSES = Upload(b"author,email\nzoe,zoe@people.example\n")
NAMES = Upload(b"name\nRashomon\n")
LOGO = Upload(picture())
REVIEWED = {"other_names": "review"}
NEW_POOL = {"name": "New", "language": "en"}
TOPIC = {"query": "owl", "size": 3}
TERMS = {"noun": "a bird", "attribute": "habitat", "size": 4}
TYPED_TERMS = TERMS | {"target": "Marsh\nWood", "title": "Birds", "instructions": "Wild ones."}
JSON_TERMS = TERMS | {"target": {"Marsh": 1, "Wood": 1}}
ANSWER = {"name": "Rashomon", "value": Fact("value")}
HOOK = {"url": "https://receiver.example/other", "events": ["job.ended"]}
NEW_KEY = {"name": "New", "role": "viewer"}
NEW_MEMBER = {"email": "zoe@people.example", "role": "viewer"}
MASTODON = {"server": "social.example", "hashtags": ["birds"], "max_posts": 9}
CONTACT = {"contact": "new@people.example"}
SENSE = {"phrase": Fact("phrase"), "sense": ""}
NEW_PASSWORD = {"new_password1": "three quite other words", "new_password2": "three quite other words"}
# The operator is no member, and is told so.
LEAVING = AUDITED | {"workspaces_membership", "workspaces_accesslink", "api_apikey"}
SAVED = frozenset({"django_admin_log", "axes_accessattempt", "axes_accesslog", "axes_accessfailurelog"})
RESET = {"uidb64": "reset_user", "token": "reset_token"}

PAGES = {
    "home": page(SIGNED_IN),
    "workspaces": form(SIGNED_IN, SIGNED_IN, {"name": "New"}),
    # A sign-in link is spent by any request. Only the terminal shows one, so no preview can open it first.
    "access-link": {
        "GET": reads(ANYONE, token="invitation_token"),
        "POST": changes(ANYONE, token="sign_in_token"),
    },
    "sign-in": form(ANYONE, ANYONE, {"username": Fact("actor.name"), "password": PASSWORD}),
    "sign-out": {"GET": reads(NOBODY), "POST": reads(ANYONE, writes=SESSION)},
    "change-password": {
        "GET": reads(SIGNED_IN),
        "POST": changes(SIGNED_IN, {"old_password": PASSWORD, **NEW_PASSWORD}),
    },
    "forgotten-password": {
        "GET": reads(ANYONE),
        "POST": reads(ANYONE, {"email": Fact("actor.name")}, frozenset({"jobs_job"})),
    },
    # Django moves the token from the address into the session, to keep it out of Referer headers.
    "new-password": page(ANYONE, writes=SESSION, **RESET),
    "/healthz": page(ANYONE),
    "/readyz": page(ANYONE),
    "/metrics": page(frozenset({"monitor"})),
    "/api/": page(ANYONE),
    "api:api-root": page(ANYONE),
    "api:openapi-json": page(ANYONE),
    "api:openapi-view": page(ANYONE),
    "team:members": form(VIEWER, OWNER, NEW_MEMBER),
    "team:leave": {"GET": reads(NOBODY), "POST": reads(VIEWER, writes=LEAVING)},
    "team:change-role": button(OWNER, {"role": "viewer"}, pk="member"),
    "team:remove": button(OWNER, pk="member"),
    "team:withdraw": button(OWNER, pk="invitation"),
    "team:rename": form(OWNER, OWNER, {"name": "New"}),
    "team:delete": form(OWNER, OWNER, {"name": Fact("workspace.name"), "even_if_owing": "on"}),
    "team:audit": page(OWNER),
    "jobs:list": page(VIEWER),
    "jobs:job": page(VIEWER, pk="job"),
    "jobs:cancel": button(EDITOR, pk="job"),
    "jobs:retry": button(EDITOR, pk="cancelled_job"),
    "keys:list": form(OWNER, OWNER, NEW_KEY),
    "keys:revoke": button(OWNER, pk="key"),
    "webhooks:list": form(OWNER, OWNER, HOOK),
    "webhooks:deliveries": page(OWNER, pk="webhook"),
    "webhooks:resend": button(OWNER, pk="webhook", delivery_pk="delivery"),
    "webhooks:take-over": button(OWNER, pk="webhook"),
    "webhooks:ping": button(OWNER, pk="webhook"),
    "webhooks:delete": button(OWNER, pk="webhook"),
    "recruit:pools": page(VIEWER),
    "recruit:pool": page(VIEWER, pk="pool"),
    "recruit:pool-settings": form(EDITOR, EDITOR, NEW_POOL, pk="pool"),
    "recruit:delete-pool": button(EDITOR, pk="pool"),
    "recruit:imports": page(VIEWER, pk="pool"),
    "recruit:people": page(VIEWER, pk="pool"),
    "recruit:addresses": form(EDITOR, EDITOR, {"table": ADDRESSES}, pk="pool"),
    "recruit:upload": form(EDITOR, EDITOR, {"files": POSTS, "network": "forum", **NEW_POOL}),
    "recruit:mastodon": form(EDITOR, EDITOR, {**MASTODON, **NEW_POOL}),
    "recruit:bluesky": form(EDITOR, EDITOR, {"accounts": "ada.sky.example", "max_posts": 9, **NEW_POOL}),
    "recruit:import": form(
        VIEWER, EDITOR, {"table0-author": "Who", "table0-text": "Said"}, pk="paused_import"
    ),
    "recruit:undo-import": button(EDITOR, pk="origin"),
    "recruit:abandon-import": button(EDITOR, pk="paused_import"),
    "recruit:resume-fetch": button(EDITOR, pk="stopped_import"),
    "recruit:person": form(VIEWER, EDITOR, {"email": "new@people.example"}, pk="person"),
    "recruit:export-person": form(EDITOR, EDITOR, {}, pk="person"),
    "recruit:opt-out": form(EDITOR, EDITOR, {}, pk="person"),
    "recruit:erase": form(EDITOR, EDITOR, {}, pk="person"),
    "recruit:crowds": form(VIEWER, EDITOR, {"pool": Fact("pool"), **TOPIC}),
    "recruit:crowd": form(VIEWER, EDITOR, {"method": "wise", "min_posts": 1, **TOPIC}, pk="crowd"),
    "recruit:map": page(VIEWER, pk="crowd"),
    "recruit:methods": page(VIEWER, pk="crowd"),
    "recruit:export-crowd": button(VIEWER, pk="crowd"),
    "recruit:delete-crowd": button(EDITOR, pk="crowd"),
    "recruit:seat": button(EDITOR, {"change": "pin"}, pk="crowd", person_pk="person"),
    "recruit:marks": button(EDITOR, {"right": Fact("person")}, pk="crowd"),
    "recruit:add-examples": button(EDITOR, {"examples": "ada@people.example"}, pk="crowd"),
    "recruit:left-out": form(VIEWER, EDITOR, {"people": "ada@people.example"}, pk="crowd"),
    "recruit:allow-everybody": button(EDITOR, pk="crowd"),
    "recruit:find-alike": button(EDITOR, pk="person"),
    "recruit:phrase": button(EDITOR, {"restore": "owl"}, pk="crowd"),
    "recruit:attribute-filter": button(
        EDITOR, {"name": "lab", "kind": "only", "value": "x", "remove": 1}, pk="crowd"
    ),
    "recruit:attribute-limit": button(EDITOR, {"name": "lab", "at_most": 2}, pk="crowd"),
    "recruit:sense": button(EDITOR, SENSE, pk="crowd"),
    "recruit:drop-subtopic": button(EDITOR, {"subtopic": Fact("subtopic")}, pk="crowd"),
    "recruit:restore-subtopics": button(EDITOR, pk="crowd"),
    "recruit:form-again": button(EDITOR, pk="crowd"),
    "recruit:graphs": page(VIEWER),
    "recruit:add-graph": form(EDITOR, EDITOR, {"file": NAMES, **NEW_POOL}),
    "recruit:wordnet": page(VIEWER, {"phrase": "owl"}),
    "recruit:graph": page(VIEWER, {"phrase": "owl"}, pk="graph"),
    "recruit:use-graph": button(EDITOR, {"pool": Fact("pool")}, pk="graph"),
    "recruit:delete-graph": button(EDITOR, pk="spare_graph"),
    "recruit:pool-graphs": form(EDITOR, EDITOR, {"graphs": [Fact("graph")]}, pk="pool"),
    "recruit:look-ups": page(EDITOR, pk="pool"),
    "recruit:turn-on-look-ups": button(EDITOR, CONTACT, pk="pool"),
    "recruit:look-up-more": button(EDITOR, pk="pool"),
    "recruit:turn-off-look-ups": button(EDITOR, pk="pool"),
    "collection:overview": page(VIEWER),
    "collection:restore-hold": page(OWNER),
    "collection:campaigns": page(VIEWER),
    "collection:new": {
        "GET": reads(EDITOR, {"crowd": Fact("crowd")}),
        "POST": changes(EDITOR, TYPED_TERMS),
    },
    "collection:preview": {"GET": reads(NOBODY), "POST": reads(EDITOR, TYPED_TERMS)},
    "collection:split-rows": {"GET": reads(NOBODY), "POST": reads(EDITOR, {"format": "values", "text": "a"})},
    "collection:campaign": page(VIEWER),
    "collection:outlook": page(VIEWER),
    "collection:export": page(VIEWER, writes=AUDITED),
    "collection:publish": {"GET": reads(EDITOR), "POST": reads(EDITOR, {"licence": "CC0-1.0"}, AUDITED)},
    "collection:edit": form(EDITOR, EDITOR, TYPED_TERMS),
    "collection:state": button(EDITOR, {"state": "paused"}),
    "collection:rename-value": button(EDITOR, {"value": "1980s", "name": "Eighties"}),
    "collection:grid": page(VIEWER, campaign="mixed_campaign"),
    "collection:write-ins": page(VIEWER, campaign="mixed_campaign"),
    "collection:change-write-in": button(
        EDITOR, {"value": Fact("write_in"), "into": "Varda"}, campaign="mixed_campaign"
    ),
    "collection:nearest-list": button(EDITOR, campaign="mixed_campaign"),
    "collection:move-share": button(EDITOR, {"value": "1980s"}),
    "collection:delete": button(OWNER, campaign="unpaid_campaign"),
    "collection:workers": page(VIEWER),
    "collection:waiting": page(VIEWER),
    "collection:vouch": button(EDITOR, {"worker": Fact("worker")}),
    "collection:add-people": form(EDITOR, EDITOR, {"text": "Zoe <zoe@club.example>"}),
    "collection:worker-data": page(EDITOR, writes=AUDITED, pk="listed"),
    "collection:invitation-text": form(EDITOR, EDITOR, {"subject": "Hello", "body": "Please help."}),
    "collection:worker": page(VIEWER, pk="worker"),
    "collection:worker-action": button(EDITOR, {"action": "block"}, pk="worker"),
    "collection:recruit": page(EDITOR, {"pool": Fact("pool"), "query": "bread"}),
    "collection:enrol": button(EDITOR, {"people": Fact("proposal")}),
    "collection:entities": page(VIEWER),
    "collection:change-entities": button(EDITOR, {"action": "reject", "entity": Fact("entity")}),
    "collection:known": form(EDITOR, EDITOR, {"file": NAMES}),
    "collection:end-warm-up": button(EDITOR, campaign="unpaid_campaign"),
    "collection:reference": form(EDITOR, EDITOR, {"file": NAMES, **REVIEWED}, campaign="referenced_campaign"),
    "collection:reference-change": button(EDITOR, REVIEWED, campaign="referenced_campaign"),
    "collection:reference-link": button(
        EDITOR, {"id": "3"}, campaign="referenced_campaign", pk="referenced_entity"
    ),
    "collection:entity": page(VIEWER, pk="entity"),
    "collection:entity-action": button(
        EDITOR, {"action": "merge", "into": Fact("other_entity")}, pk="entity"
    ),
    "collection:review": page(VIEWER),
    "collection:resolve-many": button(EDITOR, {"pair": Fact("review"), "rest": "same"}),
    "collection:resolve": button(EDITOR, {"action": "same"}, pk="review"),
    "collection:invitations": page(VIEWER),
    "collection:send": {
        "GET": reads(EDITOR, {"channel": "email", "note": "Hello"}),
        "POST": changes(EDITOR, {"channel": "email", "note": "Hello", "workers": Fact("newcomer")}),
    },
    "collection:try": button(EDITOR),
    "collection:public": button(EDITOR),
    "collection:open-link": button(EDITOR, {"places": 5}),
    "collection:payments": page(VIEWER),
    "collection:pay-out": button(EDITOR, {"kind": "plain"}),
    "collection:payout-file": page(EDITOR, writes=AUDITED, pk="payout"),
    "worker:page": form(WORKER, WORKER, {"action": "answer", "task": Fact("task"), **ANSWER}),
    "collection:logo": button(EDITOR, {"file": LOGO}),
    "worker:answers": page(WORKER),
    "worker:accent": {"GET": reads(ANYONE), "POST": reads(NOBODY)},
    "worker:logo": {"GET": reads(ANYONE), "POST": reads(NOBODY)},
    "worker:public": page(WORKER, token="campaign.public_token"),
    "worker:stop": form(WORKER, WORKER, {}, token="worker.stop_token"),
    "worker:join": form(WORKER, WORKER, {"version": Fact("version")}, token="campaign.open_token"),
}

API = {
    "get_workspace": reads(VIEWER),
    "delete_workspace": changes(OWNER, {"even_if_owing": True}),
    "rename_workspace": changes(OWNER, {"name": "New"}),
    "list_members": reads(VIEWER),
    "change_role": changes(OWNER, {"role": "viewer"}),
    "remove_member": changes(OWNER),
    "list_member_invitations": reads(OWNER),
    "invite_member": changes(OWNER, NEW_MEMBER),
    "withdraw_member_invitation": changes(OWNER),
    "list_audit_events": reads(OWNER),
    "list_keys": reads(OWNER),
    "create_key": changes(OWNER, NEW_KEY),
    "revoke_key": changes(OWNER),
    "list_webhooks": reads(OWNER),
    "create_webhook": changes(OWNER, HOOK),
    "take_over_webhook": changes(OWNER),
    "list_deliveries": reads(OWNER),
    "resend_delivery": changes(OWNER),
    "ping_webhook": changes(OWNER),
    "delete_webhook": changes(OWNER),
    "list_jobs": reads(VIEWER),
    "get_job": reads(VIEWER),
    "cancel_job": changes(EDITOR),
    "retry_job": changes(EDITOR, job_id="cancelled_job"),
    "list_pools": reads(VIEWER),
    "get_pool": reads(VIEWER),
    "change_pool": changes(EDITOR, {"name": "New"}),
    "delete_pool": changes(EDITOR),
    "upload_posts": changes(EDITOR, {"pool": "New", "files": [POSTS]}),
    "list_imports": reads(VIEWER),
    "get_import": reads(VIEWER, import_id="paused_import"),
    "clarify_import": changes(EDITOR, {"columns": {"text": "Said"}}, import_id="paused_import"),
    "abandon_import": changes(EDITOR, import_id="paused_import"),
    "undo_import": changes(EDITOR),
    "fetch_posts": changes(EDITOR, {"pool": "New", "network": "mastodon", **MASTODON}),
    "resume_fetch": changes(EDITOR, import_id="stopped_import"),
    "list_people": reads(VIEWER),
    "load_addresses": changes(EDITOR, {"file": ADDRESSES}),
    "get_person": reads(VIEWER),
    "set_address": changes(EDITOR, {"email": "new@people.example"}),
    "list_pool_attributes": reads(VIEWER),
    "list_person_attributes": reads(VIEWER),
    "list_posts": reads(VIEWER),
    "get_interests": reads(VIEWER),
    "get_matches": reads(EDITOR),
    "export_person": reads(EDITOR, writes=AUDITED),
    "opt_out_person": changes(EDITOR),
    "erase_person": changes(EDITOR),
    "form_crowd": changes(EDITOR, {"pool_id": Fact("pool"), **TOPIC}),
    "list_crowds": reads(VIEWER),
    "get_crowd": reads(VIEWER),
    "change_crowd": changes(EDITOR, TOPIC),
    "delete_crowd": changes(EDITOR),
    "list_seats": reads(VIEWER),
    "compare_methods": reads(VIEWER),
    "export_crowd": reads(VIEWER, writes=AUDITED),
    "seat_person": changes(EDITOR, {"change": "pin"}),
    "mark_people": changes(EDITOR, {"right": [Fact("person")]}),
    "exclude_people": changes(EDITOR, {"people": ["ada@people.example"], "coauthors": True}),
    "allow_everybody": changes(EDITOR),
    "choose_sense": changes(EDITOR, SENSE),
    "drop_subtopic": changes(EDITOR, {"key": Fact("subtopic")}),
    "restore_subtopics": changes(EDITOR),
    "upload_graph": changes(EDITOR, {"file": NAMES, "name": "New"}),
    "confirm_graph": changes(EDITOR, {"columns": {"types": ""}}, graph_id="paused_graph"),
    "list_graphs": reads(VIEWER),
    "get_graph": reads(VIEWER),
    "delete_graph": changes(EDITOR, graph_id="spare_graph"),
    "try_phrase": reads(VIEWER, {"phrase": "owl", "graph_id": Fact("graph")}),
    "get_pool_graphs": reads(VIEWER),
    "choose_graphs": changes(EDITOR, {"wordnet": False, "graph_ids": [Fact("graph")]}),
    "start_look_ups": changes(EDITOR, CONTACT),
    "list_look_ups": reads(EDITOR),
    "turn_off_look_ups": changes(EDITOR),
    "create_campaign": changes(EDITOR, JSON_TERMS | {"crowd_id": Fact("crowd")}),
    "preview_campaign": reads(VIEWER, JSON_TERMS),
    "list_campaigns": reads(VIEWER),
    "get_campaign": reads(VIEWER),
    "edit_campaign": changes(EDITOR, {"title": "New"}),
    "delete_campaign": changes(OWNER, campaign_id="unpaid_campaign"),
    "set_campaign_state": changes(EDITOR, {"state": "paused"}),
    "rename_value": changes(EDITOR, {"value": "1980s", "name": "Eighties"}),
    "list_write_ins": reads(VIEWER, campaign_id="mixed_campaign"),
    "merge_value": changes(
        EDITOR, {"value": Fact("write_in"), "into": "Varda"}, campaign_id="mixed_campaign"
    ),
    "promote_value": changes(EDITOR, {"value": "Varda"}, campaign_id="mixed_campaign"),
    "get_nearest_list": reads(VIEWER, campaign_id="mixed_campaign"),
    "accept_nearest_list": changes(EDITOR, campaign_id="mixed_campaign"),
    "move_share": changes(EDITOR, {"value": "1980s"}),
    "export_campaign": reads(VIEWER, writes=AUDITED),
    "publish_campaign": reads(EDITOR, {"licence": "CC0-1.0"}, AUDITED),
    "get_progress": reads(VIEWER),
    "get_forecast": reads(VIEWER),
    "load_known_names": changes(EDITOR, {"file": NAMES}),
    "end_warm_up": changes(EDITOR, campaign_id="unpaid_campaign"),
    "get_reference_list": reads(VIEWER, campaign_id="referenced_campaign"),
    "attach_reference_table": changes(EDITOR, {"file": NAMES}),
    "attach_reference_graph": changes(EDITOR, {"graph_id": Fact("graph")}),
    "change_reference_list": changes(EDITOR, REVIEWED, campaign_id="referenced_campaign"),
    "remove_reference_list": changes(EDITOR, campaign_id="referenced_campaign"),
    "link_entity": changes(EDITOR, {"id": "3"}, entity_id="referenced_entity"),
    "list_workers": reads(VIEWER),
    "get_worker": reads(VIEWER),
    "revoke_link": changes(EDITOR),
    "block_worker": changes(EDITOR),
    "vouch_for_worker": changes(EDITOR),
    "list_doubts": reads(VIEWER),
    "reinstate_worker": changes(EDITOR, worker_id="blocked"),
    "propose_recruits": reads(EDITOR, {"pool_id": Fact("pool"), "query": "bread"}),
    "enrol_workers": changes(EDITOR, {"pool_id": Fact("pool"), "people": [{"person_id": Fact("baker")}]}),
    "add_people": changes(EDITOR, {"people": [{"name": "Zoe", "email": "zoe@club.example"}]}),
    "upload_people": changes(EDITOR, {"file": ADDRESSES}),
    "remove_worker": changes(EDITOR, worker_id="listed"),
    "record_opt_out": changes(EDITOR, worker_id="listed"),
    "erase_worker": changes(EDITOR, worker_id="listed"),
    "export_worker": reads(EDITOR, writes=AUDITED, worker_id="listed"),
    "get_invitation_text": reads(VIEWER),
    "set_invitation_text": changes(EDITOR, {"subject": "Hello", "body": "Please help."}),
    "send_test_invitation": changes(EDITOR),
    "try_campaign": changes(EDITOR),
    "get_public_page": reads(EDITOR),
    "set_public_page": changes(EDITOR, {"public": False}),
    "get_public_progress": reads(WORKER, token="campaign.public_token"),
    "preview_invitations": reads(EDITOR, {"channel": "email", "note": "Hello"}),
    "send_invitations": changes(EDITOR, {"channel": "email", "worker_ids": [Fact("newcomer")]}),
    "list_invitations": reads(VIEWER),
    "get_open_link": reads(EDITOR),
    "set_open_link": changes(EDITOR, {"places": 5}),
    "change_entities": changes(EDITOR, {"action": "reject", "ids": [Fact("entity")]}),
    "list_entities": reads(VIEWER),
    "list_answers": reads(VIEWER, {"entity_id": Fact("entity")}),
    "get_entity": reads(VIEWER),
    "get_verdicts": reads(VIEWER),
    "correct_entity": changes(EDITOR, {"name": "Ikiru"}),
    "reject_entity": changes(EDITOR),
    "restore_entity": changes(EDITOR, entity_id="rejected"),
    "merge_entity": changes(EDITOR, {"into_id": Fact("other_entity")}),
    "separate_entity": changes(EDITOR, entity_id="spelling"),
    "overrule_value": changes(EDITOR, {"value": "1980s"}),
    "list_reviews": reads(VIEWER),
    "resolve_reviews": changes(EDITOR, {"same": [Fact("review")]}),
    "resolve_review": changes(EDITOR, {"same": True}),
    "get_spending": reads(VIEWER),
    "list_ledger_entries": reads(VIEWER),
    "list_payouts": reads(VIEWER),
    "create_payout": changes(EDITOR, {"kind": "plain"}),
    "export_payout": reads(EDITOR, writes=AUDITED),
    "get_restore_hold": reads(OWNER),
    "release_restore_hold": reads(OWNER, {"send": [], "already_paid": []}),
    "get_offer": reads(WORKER, token="campaign.open_token"),
    "join_campaign": changes(WORKER, {"version": Fact("version")}, token="campaign.open_token"),
    "get_part": reads(WORKER),
    "give_consent": changes(WORKER, {"version": Fact("version")}, token="newcomer.token"),
    "submit_warm_up": changes(WORKER, {"attempt": 0, "labels": []}, token="learner.token"),
    "opt_out_worker": changes(WORKER),
    "next_task": changes(WORKER),
    "set_logo": changes(EDITOR, {"file": LOGO}),
    "remove_logo": changes(EDITOR),
    "list_own_answers": reads(WORKER),
    "correct_answer": changes(WORKER, ANSWER, token="corrector.token", task_id="slip"),
    "answer_task": changes(WORKER, ANSWER),
    "compare_name": changes(WORKER, {"same_as": None}, token="checker.token", entity_id="review.entity"),
    "pass_task": changes(WORKER),
    "give_verdict": changes(WORKER, {"right": True}, token="checker.token", task_id="check"),
}


def rule_for(route):
    if route.name.startswith("admin:"):
        return admin_rule(route)
    rule = (
        PAGES.get(route.name, {}).get(route.method)
        if route.view
        else API.get(route.name.removeprefix("api:"))
    )
    assert rule, f"Say in tests/api/rules.py who may use {route}."
    usual = {name: USUAL.get(name, Fact(name.removesuffix("_id"))) for name in route.parameters}
    return replace(rule, arguments=usual | rule.arguments)


def admin_rule(route):
    """The console is the operator's, and even they add and delete nothing except through its actions."""
    name, arguments = route.name.removeprefix("admin:"), {"app_label": "recruit", "url": "jobs"}
    if match := re.match(r"/admin/(\w+)/([a-z]+)/(?<!/done/)", route.pattern):
        row = apps.get_model(*match.groups()).objects.order_by("pk").first()
        assert row, f"Add a row for {route} to tests/api/world.py."
        arguments |= {"object_id": row.pk, "id": row.pk}
    if name == "view_on_site":
        arguments = {"content_type_id": ContentType.objects.get_for_model(Pool).pk, "object_id": Fact("pool")}
    if name in ("jsi18n", "password_change_done") and route.method == "POST":
        return reads(NOBODY)
    if name == "login":
        return Rule(ANYONE, writes=NOTHING)
    if name == "autocomplete":
        asked = {"app_label": "collection", "model_name": "campaign", "field_name": "workspace"}
        return Rule(OPERATOR, asked, writes=NOTHING) if route.method == "GET" else reads(NOBODY)
    if name == "logout":
        return Rule(OPERATOR if route.method == "POST" else NOBODY, writes=SESSION)
    saving = route.method == "POST" and name.endswith("_change") and "password" not in name
    # Accounts can be edited, and django-axes lets the operator lift a lock-out by deleting its rows.
    excepted = name == "auth_user_change" or (name.startswith("axes") and not name.endswith("_add"))
    if saving or name.endswith(("_add", "_delete")):
        return Rule(
            OPERATOR if excepted else NOBODY, arguments=arguments, writes=SAVED if saving else NOTHING
        )
    return Rule(OPERATOR, arguments=arguments, writes=NOTHING)
