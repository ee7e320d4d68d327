"""Those at the other end of a site: simulated workers, and the mail server of the people it invites."""

import asyncio
import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import requests
from aiosmtpd.controller import Controller
from lxml import html

from tests.collection.campaigning import distinct_name
from tests.processes import PATIENCE, free_port, wait_for

ACKNOWLEDGEMENTS = ("is on the list", "kept as a spare", "already had your reply")


def form_on(page):
    return dict(html.fromstring(page.text).forms[0].form_values())


class Workers:
    """They answer over HTTP until the `with` ends, which checks that each answer was stored and paid once."""

    def __init__(self, site, count=2, pause=0.2):
        self.site, self.pause = site, pause
        self.campaign, self.paths = site.ask("start_campaign", workers=count)
        self.numbers, self.stopping, self.given_up = itertools.count(), threading.Event(), False
        self.acknowledged, self.repeated, self.outages, self.waits, self.hang_ups = [], [], [], [], 0

    def __enter__(self):
        self.threads = ThreadPoolExecutor(len(self.paths))
        self.shifts = [self.threads.submit(self.work, path) for path in self.paths]
        self.go_on()
        return self

    def __exit__(self, failure, *details):
        self.given_up = failure is not None
        self.stopping.set()
        self.threads.shutdown()
        if not failure:
            self.check()
            stored = self.site.ask("check_campaign", campaign=self.campaign)
            assert sorted(stored) == [[name, "0.10"] for name in sorted(self.acknowledged)]

    def check(self):
        for shift in self.shifts:
            if shift.done():
                shift.result()

    def go_on(self):
        """Wait for more answers to be acknowledged."""
        wanted = len(self.acknowledged) + len(self.paths)
        wait_for(lambda: self.check() or len(self.acknowledged) >= wanted)

    def work(self, path):
        page = self.send(path, {"action": "next"})
        while not self.stopping.wait(self.pause):
            if 'name="task"' not in page.text:
                page = self.send(path, {"action": "next"})
                continue
            name = distinct_name(next(self.numbers))
            value = html.fromstring(page.text).xpath("//input[@name='value']/@value")[0]
            page = self.send(path, form_on(page) | {"action": "answer", "name": name, "value": value})
            assert any(words in page.text for words in ACKNOWLEDGEMENTS), page.text
            self.acknowledged.append(name)
            if "already had" in page.text:
                self.repeated.append(name)

    def send(self, path, form):
        """As a person would: reload if the site hangs up, and press the button if it asks for that."""
        deadline = time.monotonic() + PATIENCE
        while not self.given_up and (started := time.monotonic()) < deadline:
            try:
                page = self.site.request("POST", path, data=form)
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                self.hang_ups += 1
            else:
                if page.status_code != 503:
                    assert page.ok, self.site.errors()
                    self.waits.append(time.monotonic() - started)
                    return page
                self.outages.append(page.text)
                form = form_on(page)
            time.sleep(0.3)
        raise TimeoutError


class Mailbox:
    """An SMTP server that can take a message and keep its sender waiting to hear so."""

    def __init__(self):
        self.received, self.stall_at, self.server = [], None, Controller(self, "127.0.0.1", free_port())
        self.server.ready_timeout = PATIENCE
        self.url = f"smtp://127.0.0.1:{self.server.port}"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802 (aiosmtpd's name)
        self.received += envelope.rcpt_tos
        if len(self.received) == self.stall_at:
            await asyncio.Event().wait()
        return "250 OK"

    def interrupt_invitations(self, site):
        """Invite five people, and return while the site waits to hear of the third."""
        self.received, self.stall_at = [], 3
        self.batch = site.ask("invite", people=5)
        wait_for(lambda: len(self.received) >= self.stall_at)

    def assert_each_got_one(self, site):
        site.finish_work()
        states = site.ask("messages", batch=self.batch)
        assert sorted(self.received) == sorted(states)
        assert [states[address] for address in self.received] == ["sent", "sent", "uncertain", "sent", "sent"]
