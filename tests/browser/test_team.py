from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone
from playwright.sync_api import expect

from muster.jobs.services import enqueue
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

    open_from_menu(page, "API reference")
    page.get_by_text("Create key").click()
    expect(page.locator("#create_key")).to_contain_text("NewKeyOut")
    inspect(page, "api-reference")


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
