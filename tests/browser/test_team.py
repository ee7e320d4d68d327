from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone
from playwright.sync_api import expect

from muster.api import keys
from muster.jobs.services import enqueue
from muster.webhooks.models import Webhook
from muster.workspaces.resets import reset_link
from tests.browser.conftest import inspect
from tests.conftest import PASSWORD
from tests.processes import free_port

NEW_PASSWORD = "another long password"


def open_from_menu(page, link):
    page.locator("details.menu > summary").first.click()
    page.get_by_role("navigation", name="Site").get_by_role("link", name=link).click()


def press(page, button):
    page.get_by_role("button", name=button, exact=True).click()


def confirm(page, button):
    page.get_by_role("main").get_by_role("button", name=button, exact=True).last.click()
    press(page.get_by_role("dialog"), button)


def test_an_owner_builds_a_team(page, new_page):
    open_from_menu(page, "Members")
    page.get_by_label("E-mail").fill("zoe@example.org")
    press(page, "Invite")
    inspect(page, "members")

    guest = new_page()
    guest.goto(page.locator("#secret").inner_text())
    inspect(guest, "join")
    guest.get_by_label("Password", exact=True).fill(PASSWORD)
    guest.get_by_label("Password confirmation").fill(PASSWORD)
    press(guest, "Create account")
    guest.wait_for_url("**/w/default/")

    open_from_menu(page, "Members")
    confirm(page, "Make viewer")
    expect(page.get_by_text("zoe@example.org now has the viewer role.")).to_be_visible()
    confirm(page, "Leave")
    expect(page.get_by_role("alert")).to_contain_text("needs an owner")
    confirm(page, "Remove")
    expect(page.get_by_text("is no longer a member")).to_be_visible()
    guest.goto("/")
    inspect(guest, "workspaces")

    open_from_menu(page, "Workspace name")
    page.get_by_label("Name").fill("Field <guides>")
    press(page, "Rename")
    inspect(page, "rename")
    open_from_menu(page, "Audit trail")
    expect(page.get_by_role("row").nth(1)).to_contain_text("renamed the workspace to Field <guides>")
    inspect(page, "audit-trail")


def test_an_owner_connects_programs(page, site):
    open_from_menu(page, "API keys")
    page.get_by_label("Name").fill("Nightly export")
    press(page, "Make key")
    inspect(page, "keys")
    headers = {"Authorization": f"Bearer {page.locator('#secret').inner_text()}"}
    assert page.request.get("/api/workspace", headers=headers).json()["role"] == "editor"
    confirm(page, "Revoke")
    expect(page.get_by_text("The key is revoked.")).to_be_visible()
    assert page.request.get("/api/workspace", headers=headers).status == 401

    open_from_menu(page, "Webhooks")
    page.get_by_label("Address").fill(f"http://127.0.0.1:{free_port()}/muster")
    press(page, "Add webhook")
    inspect(page, "webhooks")
    press(page, "Send a test")
    expect(page.get_by_text("not on the public internet")).to_be_visible()
    page.get_by_role("link", name="Deliveries").click()
    press(page, "Resend")
    expect(page.get_by_role("list", name="Attempts").get_by_role("listitem")).to_have_count(2)
    Webhook.objects.update(owner=None)
    page.reload()
    inspect(page, "deliveries")
    confirm(page, "Take over")
    expect(page.get_by_role("button", name="Resend")).to_be_visible()


def test_the_api_reference_has_contents_and_its_example_runs(page, actor):
    open_from_menu(page, "API reference")
    page.get_by_role("button", name="Authorize").click()
    page.get_by_label("auth-bearer-value").fill(keys.create(actor, "Trial", "editor")[1])
    page.get_by_role("button", name="Apply credentials").click()
    page.get_by_role("button", name="Close").last.click()
    inspect(page, "api-reference")
    assert page.evaluate("document.documentElement.scrollHeight") < 3000

    page.get_by_role("link", name="campaigns", exact=True).click()
    page.get_by_text("Create Campaign").click()
    press(page, "Try it out")
    press(page, "Execute")
    expect(page.locator(".live-responses-table")).to_contain_text('"noun": "a bird"')
    assert actor.workspace.campaigns.get().size == 30


def test_a_forgotten_password_is_replaced(new_page, owner):
    page = new_page()
    page.goto("/")
    inspect(page, "sign-in")
    page.get_by_role("link", name="Forgotten your password?").click()
    inspect(page, "forgotten-password")
    page.goto(reset_link(owner.email))
    inspect(page, "new-password")
    page.get_by_label("New password", exact=True).fill(NEW_PASSWORD)
    page.get_by_label("New password confirmation").fill(NEW_PASSWORD)
    press(page, "Save password")
    page.get_by_label("E-mail").fill(owner.email)
    page.get_by_label("Password").fill(NEW_PASSWORD)
    press(page, "Sign in")
    page.wait_for_url("**/w/default/")


def test_a_job_is_cancelled_on_the_site_and_found_in_the_admin_console(page, new_page, actor):
    User.objects.update(is_staff=True, is_superuser=True)
    job = enqueue(actor, "any", "Import birds.csv", {}, due_at=timezone.now() + timedelta(1))
    page.goto("/w/default/jobs/")
    inspect(page, "jobs")
    page.get_by_role("link", name=job.title).click()
    press(page, "Cancel")
    expect(page.get_by_role("button", name="Try again")).to_be_visible()
    inspect(page, "job")

    open_from_menu(page, "Admin console")
    inspect(page, "admin")
    page.get_by_role("link", name="Jobs", exact=True).last.click()
    inspect(page, "admin-jobs")
    page.get_by_role("link", name=job.title).click()
    expect(page.get_by_text("Cancelled", exact=True)).to_be_visible()
    # To follow the @import in this page's styles, axe itself adds an inline style.
    lenient = new_page(bypass_csp=True, storage_state=page.context.storage_state())
    lenient.goto(page.url)
    inspect(lenient, "admin-job")
