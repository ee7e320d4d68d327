"""An import's account of what it left out. It holds reasons and line numbers, and nothing of the posts."""

from dataclasses import dataclass, field
from typing import TypedDict

from recruit.sources.records import Reason

REPEATED = "already there"
EXCLUDED = "excluded"
MOST_LINES = 200
MOST_ENTRIES = 200

EXPLANATIONS: dict[str, str] = {
    REPEATED: "The pool already has these posts.",
    EXCLUDED: "Their authors have opted out or been erased.",
    Reason.BAD_ROW: "These could not be read.",
    Reason.CUT_OFF: "The file ends in the middle of this line. The lines before it were imported.",
    Reason.NO_AUTHOR: "These name no author.",
    Reason.NO_TEXT: "These have no words of their author’s own.",
    Reason.TOO_LONG: "These are longer than Muster takes.",
    Reason.REPOST: "A repost is not the reposter’s own knowledge.",
    Reason.DELETED: "The post or its account was deleted.",
    Reason.BOT: "Their authors are bots.",
    Reason.PRIVATE: "Private posts and messages are never imported.",
    Reason.OPTED_OUT: "Their authors ask not to be indexed.",
    Reason.NOT_A_POST: "These are not posts.",
}


class SkipEntry(TypedDict):
    reason: str
    detail: str
    file: str
    count: int
    lines: list[int]  # The first MOST_LINES.


@dataclass
class SkipReport:
    _entries: dict[tuple[str, str, str], SkipEntry] = field(default_factory=dict)

    def add(self, reason: str, count: int = 1, file: str = "", line: int = 0, detail: str = "") -> None:
        if not count:
            return
        if (reason, file, detail) not in self._entries and len(self._entries) >= MOST_ENTRIES:
            file, line, detail = "", 0, ""
        key = reason, file, detail
        if key not in self._entries:
            detail = detail or EXPLANATIONS.get(reason, "")
            self._entries[key] = SkipEntry(reason=str(reason), detail=detail, file=file, count=0, lines=[])
        entry = self._entries[key]
        entry["count"] += count
        if line and len(entry["lines"]) < MOST_LINES and line not in entry["lines"][-1:]:
            entry["lines"].append(line)

    def extend(self, later: "SkipReport") -> None:
        for (reason, file, detail), entry in later._entries.items():
            for line in entry["lines"]:
                self.add(reason, 1, file, line, detail)
            self.add(reason, entry["count"] - len(entry["lines"]), file, detail=detail)

    @property
    def entries(self) -> list[SkipEntry]:
        return sorted(self._entries.values(), key=lambda entry: -entry["count"])

    @property
    def total(self) -> int:
        return sum(entry["count"] for entry in self._entries.values())
