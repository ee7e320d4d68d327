"""Remembering the response to each form that was sent."""

import base64
import hashlib
import json
import time
from datetime import timedelta

from cryptography.fernet import Fernet
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac

from muster.submissions.models import Submission
from muster.submissions.tags import FIELD

LIFETIME = timedelta(days=1)
WAIT_SECONDS = 30
POLL_SECONDS = 0.05


class SubmissionRecord:
    """The row that all requests with the same address, fields and files share."""

    def __init__(self, request: HttpRequest) -> None:
        key = salted_hmac("muster.submissions", request_fingerprint(request), algorithm="sha256").digest()
        # A response may hold a new API key or a session cookie, which the database must not give away.
        self.cipher = Fernet(base64.urlsafe_b64encode(key))
        self.digest = hashlib.sha256(key).hexdigest()
        self.form = hashlib.sha256(request.POST.get(FIELD, "").encode()).hexdigest()
        self.row = Submission.objects.filter(digest=self.digest)

    def claim(self) -> bool:
        """Return whether this request is the first. If so, the caller must call `keep` or `release`."""
        try:
            with transaction.atomic():
                Submission.objects.filter(created_at__lt=timezone.now() - LIFETIME).delete()
                Submission.objects.create(digest=self.digest, form=self.form)
        except IntegrityError:
            return False
        return True

    def release(self) -> None:
        self.row.delete()

    def keep(self, response: HttpResponse, session: str) -> None:
        stored = {
            "status": response.status_code,
            "headers": dict(response.headers),
            "cookies": [cookie.OutputString() for cookie in response.cookies.values()],
            "content": base64.b64encode(response.content).decode(),
            "session": session,
        }
        # Saving 10, then 20, then 10 again from one page is three actions, so only the latest can repeat.
        Submission.objects.filter(form=self.form).exclude(sealed_response="").delete()
        self.row.update(sealed_response=self.cipher.encrypt(json.dumps(stored).encode()).decode())

    def wait_for_response(self) -> tuple[HttpResponse, str] | None:
        """Return the first request's response and session, or None if it released the row.

        Raises TimeoutError if it is still at work, or its process has died.
        """
        deadline = time.monotonic() + WAIT_SECONDS
        while (sealed := self.row.values_list("sealed_response", flat=True).first()) == "":
            if time.monotonic() >= deadline:
                raise TimeoutError
            time.sleep(POLL_SECONDS)
        if sealed is None:
            return None
        stored = json.loads(self.cipher.decrypt(sealed))
        status, headers = stored["status"], stored["headers"]
        if "Location" in headers:
            response: HttpResponse = HttpResponseRedirect(headers["Location"], status=status, headers=headers)
        else:
            response = HttpResponse(base64.b64decode(stored["content"]), status=status, headers=headers)
        for cookie in stored["cookies"]:
            response.cookies.load(cookie)
        return response, stored["session"]


def request_fingerprint(request: HttpRequest) -> str:
    files = []
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            checksum = hashlib.file_digest(upload.file, "sha256")  # type: ignore[call-overload]
            upload.seek(0)
            files.append((field, upload.name, checksum.hexdigest()))
    return json.dumps([request.get_full_path(), list(request.POST.lists()), files])
