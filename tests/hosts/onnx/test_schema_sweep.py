"""Every field and operator of the installed ONNX has a rule in the adapter, or is shown to get the safe default."""

from collections.abc import Iterator

import onnx
import pytest
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message
from models import choice, loop, model, save, tool

Path = tuple[FieldDescriptor, ...]

# ONNX's own checker leaves such a model alone, so any field may hold any value.
FUTURE = 1000
NEWEST_WITH_RULES = 13
UNKNOWN = "is unknown to regraft"
COMMANDS = [
    "partition",
    "sink-constants",
    "sink",
    "hoist",
    "schedule --order random",
    "prune --functions",
    "deduplicate",
    "cse",
]


def paths_from(top: Descriptor) -> Iterator[Path]:
    """The shortest way to each field of each message under `top`."""
    pending: list[tuple[Descriptor, Path]] = [(top, ())]
    seen = {top}
    for message, way in pending:
        for field in message.fields:
            yield (*way, field)
            if field.message_type and field.message_type not in seen:
                seen.add(field.message_type)
                pending.append((field.message_type, (*way, field)))


def name_of(path: Path) -> str:
    return path[-1].full_name.removeprefix("onnx.")


def reach(message: Message, path: Path) -> Message:
    """Follows the first entry of each field, and makes one where there is none."""
    for field in path:
        child = getattr(message, field.name)
        message = (child[0] if child else child.add()) if field.is_repeated else child
        message.SetInParent()
    return message


def fill(message: Message, path: Path, number: int = 1) -> None:
    """Gives the path's last field a value that depends on `number`."""
    field = path[-1]
    if field.message_type:
        reach(message, path)
        return
    owner = reach(message, path[:-1])
    text = f"value{number}"
    value = {field.TYPE_STRING: text, field.TYPE_BYTES: text.encode()}.get(field.type, number)
    if field.is_repeated:
        getattr(owner, field.name).append(value)
    else:
        setattr(owner, field.name, value)


def busy_model() -> onnx.ModelProto:
    """Each command has work to do in it."""
    body = loop("h = Neg(x) next = Add(v, h)")
    made = model(
        f"""<float unused = {{1}}> {{ k = Constant<value_float = 2.0>() s = Exp(x) dead = Abs(x) a = {body}
          again = Exp(x) b = l.A(a, x) c = l.B(b, x) y = {choice("t = Sum(s, k, c)", "e = Mul(c, k)")} }}""",
        *(f"{name} (a, idle) => (b) {{ b = Neg(a) }}" for name in ("A", "B", "Uncalled")),
        ir=FUTURE,
    )
    for each in (made, *made.functions):
        each.opset_import[0].version = 16
    return made


def result_of(command: str, before: onnx.ModelProto) -> tuple[onnx.ModelProto, str]:
    said = tool(f"{command} {save(before)} -o out.onnx")
    return onnx.load("out.onnx", load_external_data=False), said


def assert_safe_default(before: onnx.ModelProto, commands: list[str]) -> None:
    for command in commands:
        after, said = result_of(command, before)
        assert UNKNOWN in said
        assert after.SerializeToString() == before.SerializeToString()


ALL_PATHS = list(paths_from(onnx.ModelProto.DESCRIPTOR))
MESSAGES = {path[-1].containing_type: path[:-1] for path in ALL_PATHS}


def test_the_sweep_reaches_every_message_of_the_schema() -> None:
    pending = list(onnx.ModelProto.DESCRIPTOR.file.message_types_by_name.values())
    for message in pending:
        pending += message.nested_types
    assert set(pending) == set(MESSAGES)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_changes_the_busy_model_until_it_has_an_unknown_field(command: str) -> None:
    before = busy_model()
    assert result_of(command, before)[0] != before
    add_unknown_field(before.graph.node[0])
    assert_safe_default(before, [command])


def add_unknown_field(message: Message) -> None:
    message.MergeFromString(b"\xc0\x3e\x01")  # Field 1000 holds the number 1.


@pytest.mark.parametrize("message", MESSAGES, ids=lambda message: message.name)
def test_a_new_field_in_any_message_gets_the_safe_default(message: Descriptor) -> None:
    before = busy_model()
    if message.name == "SparseTensorProto":
        reach(before, MESSAGES[message]).values.name = "sparse"
    add_unknown_field(reach(before, MESSAGES[message]))
    after, said = result_of("prune", before)
    assert f"field 1000 of {message.name} {UNKNOWN}" in said
    assert after == before


def test_a_new_kind_of_attribute_gets_the_safe_default() -> None:
    before = busy_model()
    before.graph.node[0].attribute[0].ClearField("type")
    before.graph.node[0].attribute[0].MergeFromString(b"\xa0\x01\x63")  # Its type is number 99.
    assert_safe_default(before, ["prune"])


# The reader resolves these, so a made-up value is an error. Every other test depends on them.
WIRING = {"NodeProto.input", "FunctionProto.output"}


@pytest.mark.parametrize("path", [path for path in ALL_PATHS if name_of(path) not in WIRING], ids=name_of)
def test_each_field_has_a_rule_or_gets_the_safe_default(path: Path) -> None:
    before = busy_model()
    # A spare node, input or function takes the value, so that the wiring stays whole.
    before.graph.node.insert(0, onnx.NodeProto(op_type="Custom", domain="l", output=["spare"]))
    before.graph.input.insert(0, onnx.ValueInfoProto(name="extra"))
    before.functions.insert(0, onnx.FunctionProto(name="Spare", domain="l"))
    fill(before, path)
    for sparse in before.graph.sparse_initializer:
        sparse.values.name = "sparse"
    before.ir_version = FUTURE
    after, said = result_of("prune", before)
    if UNKNOWN in said:
        assert onnx.IR_VERSION > NEWEST_WITH_RULES
        assert_safe_default(before, COMMANDS)
    else:
        assert after != before


# What twins may differ in. Each other field that a function can hold must keep them apart.
NOTES = {"doc_string", "metadata_props"}
NAMES = {"FunctionProto.name", "NodeProto.name", "GraphProto.name", "TensorProto.name", "ValueInfoProto.name"}
# Other cases show how these count, since a made-up value would break the wiring or change the callee.
STRUCTURE = WIRING | {
    "FunctionProto.domain",
    "FunctionProto.overload",
    "FunctionProto.input",
    "OperatorSetIdProto.domain",
}


def paths_in_function() -> Iterator[Path]:
    """Attributes are reached through a node and as defaults, and entries through each message that has them."""
    node = onnx.FunctionProto.DESCRIPTOR.fields_by_name["node"]
    yield from paths_from(onnx.FunctionProto.DESCRIPTOR)
    yield from ((node, *path) for path in paths_from(onnx.NodeProto.DESCRIPTOR))


def leaves(path: Path) -> Iterator[Path]:
    """The field itself, or the fields of a list of keys and values."""
    held = path[-1].message_type
    if held is None:
        yield path
    elif held.name == "StringStringEntryProto":
        yield from ((*path, field) for field in held.fields)


TWIN_PATHS = {
    ".".join(field.name for field in leaf): leaf
    for path in paths_in_function()
    for leaf in leaves(path)
    # A function with a default graph is never merged.
    if name_of(leaf) not in STRUCTURE and [field.name for field in leaf[:2]] != ["attribute_proto", "g"]
}


@pytest.mark.parametrize("name", TWIN_PATHS)
def test_twins_differ_only_in_names_and_notes(name: str) -> None:
    path = TWIN_PATHS[name]
    body = "(a) => (b) <float[2] spare> { spare = l.Custom(a) b = Neg(a) }"
    before = model("{ y = Neg(x) }", f"A {body}", f"B {body}", ir=FUTURE)
    for number, function in enumerate(before.functions):
        fill(function, path, number)
        if name == "value_info.name":
            function.node[0].output[0] = function.value_info[0].name
        if name == "node.output":
            del function.node[0].output[1 + number :]
        for graph in (each.g for each in function.node[0].attribute if each.HasField("g")):
            for sparse in graph.sparse_initializer:
                sparse.values.name = "sparse"
    after, said = result_of("deduplicate", before)
    may_differ = name_of(path) in NAMES or any(field.name in NOTES for field in path)
    assert len(after.functions) == (1 if may_differ and UNKNOWN not in said else 2)


SCHEMAS = {f"{each.domain}.{each.name}".lstrip("."): each for each in onnx.defs.get_all_schemas()}
RANDOM = {name for name, each in SCHEMAS.items() if "seed" in each.attributes}
RUN_GRAPHS = {
    name
    for name, each in SCHEMAS.items()
    if any(a.type.name.startswith("GRAPH") for a in each.attributes.values())
}
# Defined for every operand of their types: they take at most one, and no axis or shape.
NEED_NO_GUARD = {
    name
    for name, each in SCHEMAS.items()
    if each.max_input <= 1 and not {"axis", "axes", "perm", "kernel_shape"} & set(each.attributes)
}


def test_each_operator_is_known_to_be_pure_or_is_left_alone() -> None:
    before = model(f"{{ y = {loop('next = Neg(v)')} }}", opset=onnx.defs.onnx_opset_version(), ir=FUTURE)
    body = before.graph.node[0].attribute[0].g
    for name, each in SCHEMAS.items():
        body.node.add(op_type=each.name, domain=each.domain, input=["x"] * 3, output=[name], name=name)
    del body.node[
        [node.op_type for node in body.node].index("Gradient")
    ]  # It would keep all else in place too.
    kept = {node.name for node in result_of("prune", before)[0].graph.node[0].attribute[0].g.node}
    assert kept >= RANDOM | RUN_GRAPHS
    if onnx.IR_VERSION <= NEWEST_WITH_RULES and onnx.defs.onnx_opset_version() <= 27:
        assert not {name for name in kept - RANDOM - RUN_GRAPHS if name and ".preview." not in name}
    hoisted = {node.name for node in result_of("hoist", before)[0].graph.node[:-1]}
    assert "Relu" in hoisted
    assert hoisted <= NEED_NO_GUARD - RANDOM - RUN_GRAPHS
