import gzip
import json

import pytest
from django.core.management import CommandError, call_command

from collection.management.commands.replay import Command
from collection.replay import read_log
from muster.errors import MusterError
from tests.collection.replay.simulated import as_csv, simulated_log

TEXT = as_csv(simulated_log())


@pytest.fixture
def muster_replay(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "log.csv").write_text(TEXT)

    def run(arguments="", log="log.csv"):
        call_command(Command(), log, "-k", "30", *arguments.split())
        return capsys.readouterr()

    return run


def test_prints_figures_that_match_the_trace(muster_replay, tmp_path):
    result = json.loads(muster_replay("--json --trace trace.jsonl --target common=1,rare=2").out)
    tasks = [json.loads(line) for line in (tmp_path / "trace.jsonl").read_text().splitlines()]
    assert list(tasks[0]) == ["round", "worker", "values", "avoid", "entity", "collected"]
    assert result["values"] == {"common": 10, "middling": 0, "rare": 20}
    assert result["answers"] + result["passes"] == len(tasks)
    assert sum(task["collected"] for task in tasks) == result["collected"] == 30


def test_compares_policies_in_a_table_and_a_plot(muster_replay, tmp_path):
    lines = muster_replay("--policy all --runs 2 --plot plot.png").out.splitlines()
    assert [line.split()[0] for line in lines] == ["Policy", "steer", "crowddec", "quota", "random", "none"]
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_says_when_the_log_runs_out(muster_replay):
    assert "ran out before 900 entities" in muster_replay("-k 900 --policy none --time-order").err


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(TEXT.encode()),
        TEXT.replace(",", ";").encode("utf-16"),
        ("My log\n\n" + TEXT.replace("worker,entity", "Worker,ENTITY").replace("\n", "\r\n\r\n")).encode(),
        (TEXT[:500] + TEXT[500:].replace(",rare,", ",Rare ,")).encode(),
    ],
    ids=["gzip", "semicolons", "title", "letter case"],
)
def test_a_log_as_people_save_it_gives_the_same_result(muster_replay, tmp_path, content):
    (tmp_path / "other.csv").write_bytes(content)
    assert muster_replay("--json", "other.csv").out.lower() == muster_replay("--json").out.lower()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-k 0", "at least 1"),
        ("--seed -1", "zero or more"),
        ("--runs 0", "at least 1"),
        ("--target rare=0", "Every share is zero"),
        ("--step 2", "only with --time-order"),
        ("--time-order --step 0", "more than zero"),
        ("--policy all --trace t", "one run"),
        ("--trace log.csv", "overwrite the log"),
        ("--trace missing/t", "cannot be written"),
        ("--plot plot.txt", "must end in"),
    ],
)
def test_bad_options_get_one_message_and_change_nothing(muster_replay, tmp_path, arguments, message):
    with pytest.raises(CommandError, match=message):
        muster_replay(arguments)
    assert [path.read_text() for path in tmp_path.iterdir()] == [TEXT]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("worker,entity,value\n", "no answers"),
        ("worker,entity,value\nann,Dune,1980s\nann,Up,\n", "line 3: the value is missing"),
        ("worker,entity,time\nann,Dune,1\n", "value"),
    ],
)
def test_a_bad_log_is_refused(tmp_path, text, message):
    (tmp_path / "log.csv").write_text(text)
    with pytest.raises(MusterError, match=message):
        read_log(tmp_path / "log.csv")


def test_names_keep_the_logs_spelling(tmp_path):
    (tmp_path / "log.csv").write_text("worker,entity,value,time\nann, (2007),2000s,1\n")
    assert read_log(tmp_path / "log.csv").rows[0].entity == " (2007)"
