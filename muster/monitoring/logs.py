"""Log lines as JSON, without the secrets that addresses carry."""

import json
import logging
import re
from datetime import UTC, datetime

SECRETS = re.compile(
    r"(?:(?<=/answer/)|(?<=/join/)|(?<=/link/)|(?<=/reset/))[^\s\"'?]+"  # tokens in Muster's own links
    r"|(?<=://)[^/\s]+(?=@)"  # passwords in connection addresses
    r"|(?<=[?&]key=)[^&\s]+"
    r"|(?:(?<=Bearer )|(?<=muster_key_)|(?<=whsec_))[\w+/=.-]+"
)


def hide_secrets(text: str) -> str:
    return SECRETS.sub("[hidden]", text)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return json.dumps(
            {
                "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
                "level": record.levelname,
                "logger": record.name,
                "process": record.process,
                # An address that is passed in another's query has its slashes escaped.
                "message": hide_secrets(re.sub("%2[Ff]", "/", super().format(record))),
            }
        )
