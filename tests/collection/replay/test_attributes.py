"""The replay command with several attributes."""

import json
from collections import Counter

import pytest
from django.core.management import CommandError, call_command

from collection.management.commands.replay import Command
from collection.policies import POLICIES
from tests.collection.replay.simulated import simulated_log, with_colours

ROWS = with_colours(simulated_log()).rows
VALUES = {row.entity: row.values for row in ROWS}


@pytest.fixture
def muster_replay(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [f"{row.worker},{row.entity},{row.values[1]},{row.values[0]},{row.time}" for row in ROWS]
    (tmp_path / "log.csv").write_text("\n".join(["worker,entity,Colour,kind,time", *lines]))

    def run(arguments="", attributes="--attribute kind --attribute colour"):
        call_command(Command(), "log.csv", "-k", "18", "--json", *attributes.split(), *arguments.split())
        return capsys.readouterr()

    return run


def read_trace(folder):
    *tasks, last = map(json.loads, (folder / "trace.jsonl").read_text().splitlines())
    return tasks, [VALUES[name] for name in last["list"]]


def test_each_attribute_is_balanced_and_the_trace_ends_with_the_list(muster_replay, tmp_path):
    result = json.loads(muster_replay("--trace trace.jsonl").out)
    tasks, listed = read_trace(tmp_path)
    assert list(Counter(value for each in listed for value in each).values()) == [6] * 6
    assert result["answers"] + result["passes"] == len(tasks)
    assert result["values"]["colour: blue"] == 6
    for task in filter(lambda task: task["entity"], tasks):
        asked = zip(VALUES[task["entity"]], (task["values"]["kind"], task["values"]["colour"]), strict=True)
        assert all(allowed is None or value in allowed for value, allowed in asked)


def test_crossed_attributes_give_each_combination_its_quota(muster_replay, tmp_path):
    muster_replay("--crossed --trace trace.jsonl")
    assert list(Counter(read_trace(tmp_path)[1]).values()) == [2] * 9


def test_targets_go_with_the_attributes_in_order(muster_replay):
    result = json.loads(muster_replay("--target rare=1,common=2 --target Blue=1").out)
    assert +Counter(result["values"]) == {"kind: rare": 6, "kind: common": 12, "colour: blue": 18}


def test_one_attribute_can_be_any_column(muster_replay):
    result = json.loads(muster_replay(attributes="--attribute colour").out)
    assert result["values"] == {"blue": 6, "green": 6, "red": 6}


def test_every_policy_runs_and_is_drawn(muster_replay, tmp_path):
    results = map(json.loads, muster_replay("--policy all --plot plot.svg").out.splitlines())
    assert {each["policy"]: each["collected"] for each in results} == dict.fromkeys(POLICIES, 18)
    assert "<svg" in (tmp_path / "plot.svg").read_text()


def test_a_list_that_cannot_be_filled_names_the_obstacle(muster_replay):
    assert "Nobody left knew another of: rare with blue" in muster_replay("-k 90 --crossed").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--attribute KIND", "each once"),
        ("--attribute size", "size"),
        ("--attribute worker", "cannot be an attribute"),
        ("--target red=1", "No entity in the log has the value “red”"),
        ("--target rare=1 --target red=1 --target red=1", "one target for each attribute"),
    ],
)
def test_bad_attributes_and_targets_are_refused(muster_replay, arguments, message):
    with pytest.raises(CommandError, match=message):
        muster_replay(arguments)
