"""`partition --export`: what happens to the folder, and to the files that are in it."""

import json
import os
import resource
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import onnx
import pytest
from exported import check
from models import TOOL, external, feeds, model, save, tool

MODEL = model("{ a = Relu(x) b = Sin(a) y = Add(b, w) }")
THREE = ["000-outlined.onnx", "001-host.onnx", "002-outlined.data", "002-outlined.onnx", "plan.json"]
EXPORT = "partition --ops Relu,Add --export"


@pytest.fixture(autouse=True)
def source(scratch_folder: None) -> None:
    whole = onnx.ModelProto()
    whole.CopyFrom(MODEL)
    whole.graph.initializer.append(external("w", "."))
    save(whole)


def names(folder: str) -> list[str]:
    return sorted(os.listdir(folder))


def everything() -> dict[Path, bytes | None]:
    return {each: each.read_bytes() if each.is_file() else None for each in Path().rglob("*")}


def refused(arguments: str, status: int = 1) -> str:
    """Gives the message. No file or folder may have changed."""
    before = everything()
    said = tool(arguments, status)
    assert everything() == before
    return said


@pytest.mark.parametrize("spelling", ["out", "out/", "./out/.", "link"])
@pytest.mark.parametrize("exists", [False, True])
def test_a_new_or_empty_folder(spelling: str, exists: bool) -> None:
    Path("link").symlink_to("out")
    if exists:
        Path("out").mkdir()
    tool(f"{EXPORT} {spelling} in.onnx")
    assert names("out") == THREE
    assert names(".") == ["in.onnx", "link", "out", "w.bin"]


def test_other_files_stay_and_so_does_the_folder_itself() -> None:
    before, identity = everything(), Path().stat().st_ino
    tool(f"{EXPORT} . in.onnx -o whole.onnx --dot plan.dot")
    assert before.items() <= everything().items()
    assert Path().stat().st_ino == identity
    assert names(".") == sorted([*THREE, "in.onnx", "w.bin", "whole.onnx", "plan.dot"])
    check(Path(), Path("whole.onnx"), feeds(MODEL))


def plan_listing(file: object) -> str:
    return json.dumps({"version": 1, "inputs": [], "outputs": [], "steps": [{"model": file}]})


def test_a_listed_link_goes_and_its_target_stays() -> None:
    Path("mine").write_text("mine")
    Path("plan.json").write_text(plan_listing("001-host.onnx"))
    Path("001-host.onnx").symlink_to("mine")
    tool(f"{EXPORT} . in.onnx")
    assert not Path("001-host.onnx").is_symlink()
    assert Path("mine").read_text() == "mine"


@pytest.mark.parametrize(
    ("target", "role"), [("in.onnx", "the input"), ("w.bin", "the input's external data")]
)
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_a_plan_cannot_list_an_input_by_another_name(target: str, role: str, link: Callable) -> None:
    Path("plan.json").write_text(plan_listing("007-old.data"))
    link(target, "007-old.data")
    # The current checker refuses data with a second hard link before the export sees it.
    assert f"'007-old.data' would be replaced, and it is {role}" in refused(f"{EXPORT} . --no-check in.onnx")


def test_an_earlier_export_is_replaced_whole() -> None:
    tool(f"{EXPORT} out in.onnx")
    first = everything()
    Path("out/001-host.onnx").unlink()
    Path("out/009-mine.onnx").write_text("mine")
    tool("partition --export out in.onnx")
    assert names("out") == ["000-outlined.data", "000-outlined.onnx", "009-mine.onnx", "plan.json"]
    Path("out/009-mine.onnx").unlink()
    tool(f"{EXPORT} out in.onnx")
    assert everything() == first


@pytest.mark.parametrize(
    "text",
    [
        "notes",
        '{"version": 1}',
        '{"version": 1, "steps": [], "goal": "mine"}',
        '{"version": 2, "inputs": [], "outputs": [], "steps": []}',
        plan_listing("../in.onnx"),
        plan_listing("000-a/../in.onnx"),
        plan_listing("in.onnx"),
        plan_listing(7),
        pytest.param('{"a": ' + "[" * 200_000 + "]" * 200_000 + ', "b": 1, "c": 2}', id="deep"),
    ],
)
def test_a_plan_that_is_not_an_exports_is_kept(text: str) -> None:
    Path("plan.json").write_text(text)
    assert "'plan.json' that is not the plan of an earlier export" in refused(f"{EXPORT} . in.onnx")


def test_a_file_in_the_way_of_a_step_is_kept() -> None:
    Path("001-host.onnx").write_text("mine")
    assert "'001-host.onnx' that no earlier export made" in refused(f"{EXPORT} . in.onnx -o whole.onnx")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("out out/001-host.onnx", "'001-host.onnx' would be replaced, and it is the input"),
        ("out in.onnx -o out/001-host.onnx", "it is the output"),
        ("out in.onnx -o out/plan.json", "its 'plan.json' is the output"),
        ("out in.onnx --dot out/plan.json", "it is the plan of the export"),
        ("out in.onnx --dot out/001-host.onnx", "it is a file of the earlier export"),
        ("out in.onnx --json out/002-outlined.data", "it is a file of the earlier export"),
        ("out in.onnx --name npu -o out/000-npu.onnx", "it is the output"),
        ("out in.onnx -o missing/whole.onnx", "no such folder"),
        ("new in.onnx -o missing/whole.onnx", "no such folder"),
        ("new in.onnx -o new", "it is the output"),
        ("new in.onnx --dot new", "it is the folder of the export"),
        ("in.onnx in.onnx", "it is the input"),
        ("out/plan.json in.onnx", "it is not a folder"),
        ("missing/new in.onnx", "there is no folder"),
    ],
)
def test_a_refusal_changes_nothing(arguments: str, cause: str) -> None:
    tool(f"{EXPORT} out in.onnx")
    assert cause in refused(f"{EXPORT} {arguments}")


def test_usage() -> None:
    assert "takes a folder" in refused(f"{EXPORT} - in.onnx", 2)
    assert "unknown option '--export'" in refused("prune --export out in.onnx", 2)
    refused(f"{EXPORT} out --dry-run in.onnx", 0)


def test_pipes() -> None:
    command = [TOOL, *EXPORT.split(), "out", "-", "-o", "-"]
    done = subprocess.run(command, input=Path("in.onnx").read_bytes(), capture_output=True, check=True)
    assert len(onnx.ModelProto.FromString(done.stdout).functions) == 2
    check(Path("out"), Path("in.onnx"), feeds(MODEL))


def test_a_file_for_each_weight_takes_linear_time() -> None:
    def seconds(count: int) -> float:
        lines = (f"v{i + 1} = {'Add' if i % 2 else 'Sub'}(v{i}, w{i})" for i in range(count))
        whole = model(f"(float[2] v0) => (float[2] v{count}) {{ {' '.join(lines)} }}")
        whole.graph.initializer.extend(external(f"w{i}", ".", f"w{i}.bin") for i in range(count))
        save(whole)
        before = os.times()
        tool(f"{EXPORT} out{count} in.onnx")
        after = os.times()
        return after.children_user + after.children_system - before.children_user - before.children_system

    # Eight times the size, so a quadratic cost would be 64 times as high.
    assert seconds(400) < 24 * seconds(50)


def grow_weight(size: int) -> None:
    """The file is sparse, so it costs nothing until it is copied."""
    whole = model("{ a = Relu(x) m = ReduceMax(w) y = Sub(a, m) }")
    whole.graph.initializer.append(external("w", "."))
    whole.graph.initializer[0].dims[0] = size // 4
    os.truncate("w.bin", size)
    save(whole)


@pytest.mark.parametrize("folder", ["out", "new"])
def test_a_write_that_fails_half_way_changes_nothing(folder: str) -> None:
    tool(f"{EXPORT} out in.onnx")
    grow_weight(1 << 16)
    before = everything()
    done = subprocess.run(
        [TOOL, *EXPORT.split(), folder, "in.onnx"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1
    assert "001-host.data': File too large" in done.stderr
    assert everything() == before


def test_a_signal_leaves_no_draft() -> None:
    grow_weight(1 << 30)
    with subprocess.Popen([TOOL, *EXPORT.split(), "out", "in.onnx"]) as running:
        while running.poll() is None and not list(Path().glob(".regraft-*/*.data")):
            time.sleep(0.002)
        running.terminate()
        assert running.wait() == -signal.SIGTERM
    assert names(".") == ["in.onnx", "w.bin"]
