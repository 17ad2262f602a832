"""No output replaces a file that the model needs, and each output goes where its name says."""

import resource
import subprocess
from pathlib import Path

import onnx
import pytest
from models import TOOL, external, model, save, tool

PLAIN = model("{ y = Relu(x) }")


def save_weighted(nodes: str = "y = Add(x, w)") -> dict[Path, bytes]:
    made = model(f"{{ {nodes} }}")
    made.graph.initializer.append(external("w", "a"))
    save(made, "a/m.onnx")
    return {path: path.read_bytes() for path in Path("a").iterdir()}


def another_name(way: str, path: str) -> str:
    if way == "symbolic link":
        Path("link").symlink_to(path)
    elif way == "hard link":
        Path("link").hardlink_to(path)
    elif way == "linked folder":
        Path("link").symlink_to("a")
        return path.replace("a/", "link/")
    else:
        return {"same": path, "detour": f"./a/../{path}", "absolute": str(Path(path).resolve())}[way]
    return "link"


WAYS = ["same", "detour", "absolute", "symbolic link", "hard link", "linked folder"]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("path", "role"), [("a/m.onnx", "the input"), ("a/w.bin", "the input's external data")]
)
def test_a_picture_replaces_neither_the_input_nor_its_data(way: str, path: str, role: str) -> None:
    files = save_weighted()
    # The checker of ONNX 1.22 would refuse data that has a hard link.
    assert f"it is {role}" in tool(
        f"partition --no-check --dry-run --dot {another_name(way, path)} a/m.onnx", 1
    )
    assert all(each.read_bytes() == contents for each, contents in files.items())


@pytest.mark.parametrize("picture", ["out.onnx", "w.bin"])
def test_a_picture_takes_the_place_of_neither_the_output_nor_its_data(picture: str) -> None:
    save_weighted()
    assert "it is the output" in tool(f"partition --dot {picture} a/m.onnx -o out.onnx", 1)
    assert not Path(picture).exists()


@pytest.mark.parametrize("way", WAYS)
def test_the_output_does_not_replace_data_that_only_the_input_needs(way: str) -> None:
    files = save_weighted("dead = Add(x, w) y = Neg(x)")
    assert "external data" in tool(f"prune --no-check a/m.onnx -o {another_name(way, 'a/w.bin')}", 1)
    assert all(each.read_bytes() == contents for each, contents in files.items())


def test_copied_data_does_not_replace_the_input() -> None:
    made = model("{ y = Add(x, w) }")
    made.graph.initializer.append(external("w", "a/b", "m.onnx"))
    save(made, "a/b/in.onnx")
    Path("a/m.onnx").symlink_to("b/in.onnx")
    assert "exists, and differs" in tool("prune a/b/in.onnx -o a/out.onnx", 1)
    assert Path("a/b/in.onnx").read_bytes() == made.SerializeToString()


def test_a_dash_is_a_standard_stream() -> None:
    done = subprocess.run(
        [TOOL, "partition", "-", "-o", "-"], input=PLAIN.SerializeToString(), capture_output=True, check=True
    )
    assert len(onnx.load_from_string(done.stdout).functions) == 1
    assert not list(Path().iterdir())


def test_the_picture_and_the_model_cannot_share_standard_output() -> None:
    assert "it is the output" in tool(f"partition --dot - {save(PLAIN)} -o -", 1)


def test_data_that_cannot_go_along_to_a_stream_gets_a_warning() -> None:
    save_weighted()
    assert "warning: external data cannot go along" in tool("prune a/m.onnx -o /dev/null")


@pytest.mark.parametrize("exists", [True, False])
def test_a_chain_of_links_is_followed(exists: bool) -> None:
    Path("first").symlink_to("second")
    Path("second").symlink_to("real.onnx")
    if exists:
        Path("real.onnx").write_text("old")
    tool(f"partition {save(PLAIN)} -o first")
    assert Path("first").is_symlink()
    assert Path("second").is_symlink()
    assert len(onnx.load("real.onnx").functions) == 1


def test_a_loop_of_links_is_an_error() -> None:
    Path("out.onnx").symlink_to("out.onnx")
    assert "cannot write 'out.onnx'" in tool(f"prune {save(PLAIN)} -o out.onnx", 1)


@pytest.mark.filterwarnings("ignore:The onnxtxt format")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("form", "name"),
    [("json", "JSON"), ("onnxtxt", "ONNX's text syntax"), ("textproto", "protobuf's text format")],
)
def test_a_textual_model_is_named_as_such(form: str, name: str, encoding: str) -> None:
    onnx.save(PLAIN, "in.onnx", format=form)
    Path("in.onnx").write_text(Path("in.onnx").read_text(), encoding=encoding)
    assert f"it looks like {name}" in tool("prune in.onnx -o out.onnx", 1)


def test_running_out_of_memory_is_an_error() -> None:
    def limit_memory() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (100 << 20, 100 << 20))

    # An empty node takes two bytes in the file, and over a hundred in memory.
    graph = onnx.GraphProto(node=[onnx.NodeProto()] * 1000)
    Path("in.onnx").write_bytes(onnx.ModelProto(graph=graph).SerializeToString() * 2000)
    command = [TOOL, "prune", "in.onnx", "-o", "out.onnx"]
    done = subprocess.run(command, preexec_fn=limit_memory, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (1, "regraft-onnx: error: out of memory\n")
    assert [path.name for path in Path().iterdir()] == ["in.onnx"]
