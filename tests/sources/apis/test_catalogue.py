import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_build.errors import InputError
from graph_build.kind import REPEAT
from graph_build.sources.apis.catalogue import read_catalogue
from graph_build.sources.apis.schemas import MAX_PARAMETERS
from tests.apis.tools import fields, get, openapi, tool, write

PET = {"type": "object", "required": ["name"], "properties": {"id": {"readOnly": True}, "name": {"type": "string"}}}


@pytest.fixture
def read(tmp_path):
    return lambda value, name="api.json": read_catalogue([write(tmp_path / name, value)])


def paths(parameters):
    return [parameter.path + "*" * parameter.required for parameter in parameters]


def test_swagger_and_openapi_give_the_same_operation(read):
    shared = [{"name": "shop", "in": "path"}, {"name": "Authorization", "in": "header", "required": True}]
    pet = {"$ref": "#/definitions/Pet"}
    old = {"parameters": [{"name": "pet", "in": "body", "schema": pet}], "responses": {"201": {"schema": pet}}}
    content = {"content": {"application/json": {"schema": pet}}}
    new = {"requestBody": content, "responses": {"201": content, "400": {"schema": fields("why")}}}
    for version, operation in ({"swagger": "2.0"}, old), ({"openapi": "3.1.0"}, new):
        document = {"paths": {"/{shop}/pets": {"parameters": shared, "post": operation}}, "definitions": {"Pet": PET}}
        (found,) = read(version | document).operations
        assert (found.id, set(paths(found.inputs)), paths(found.outputs)) == (
            "POST /{shop}/pets",
            {"shop*", "name*"},
            ["id", "name"],
        )


def test_openapi_3_2_has_more_methods_and_streams(read):
    stream = {"responses": {"200": {"content": {"application/jsonl": {"itemSchema": fields("line")}}}}}
    document = {"openapi": "3.2.0", "paths": {"/log": {"query": stream, "additionalOperations": {"COPY": {}}}}}
    assert [(one.id, paths(one.outputs)) for one in read(document).operations] == [
        ("COPY /log", []),
        ("QUERY /log", ["line"]),
    ]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"tools": [tool("a", ["x"])]}),
        json.dumps({"jsonrpc": "2.0", "result": {"tools": [tool("a", ["x"])]}}),
        json.dumps([{"type": "function", "function": {"name": "a", "parameters": fields("x")}}]),
        json.dumps([{"type": "function", "name": "a", "parameters": fields("x")}]),
        json.dumps({"name": "a", "parameters": {"x": {"type": "string", "required": True}}}),
        json.dumps({"name": "a", "input_schema": {"$ref": "#/$defs/X", "$defs": {"X": fields("x")}}}),
        "\ufeff```json\n[ // typed by hand\r\n" + json.dumps(tool("a", ["x"])) + ",]\n```",
    ],
)
def test_tool_lists_in_their_usual_forms(read, text):
    assert [(one.id, paths(one.inputs)) for one in read(text).operations] == [("a", ["x*"])]


def test_combinations_require_what_every_alternative_requires(read):
    schema = {"allOf": [fields("a"), {"oneOf": [fields("b", "c"), fields("b", "d")]}]}
    assert paths(read([tool("t", schema)]).operations[0].inputs) == ["a*", "b*", "c", "d"]


def test_cyclic_references_end(read):
    node = {"properties": {"id": {}, "children": {"type": "array", "items": {"$ref": "#/components/schemas/Node"}}}}
    routes = {f"/{name}": get({"$ref": f"#/components/schemas/{name}"}) for name in ("Loop", "Node")}
    catalogue = read(openapi(routes, Node=node, Loop={"$ref": "#/components/schemas/Loop"}))
    assert [paths(one.outputs) for one in catalogue.operations] == [[], ["id", "children"]]


def test_a_schema_that_multiplies_is_cut_off(read):
    levels = {
        f"L{n}": {"properties": {f"p{m}": {"$ref": f"#/components/schemas/L{n + 1}"} for m in range(50)}}
        for n in range(9)
    }
    (found,) = read(openapi({"/x": get({"$ref": "#/components/schemas/L0"})}, **levels)).operations
    assert MAX_PARAMETERS <= len(found.outputs) < 2 * MAX_PARAMETERS


def test_references_stay_inside_the_source_folder(tmp_path):
    write(tmp_path / "private.json", fields("private"))
    write(tmp_path / "source/parts/pet.yaml", "properties: {owner: {$ref: '../owner.json#/Owner'}}")
    write(tmp_path / "source/owner.json", {"Owner": fields("name")})
    (tmp_path / "source/.link.json").symlink_to(tmp_path / "private.json")
    references = ["parts/pet.yaml", "../private.json", str(tmp_path / "private.json"), ".link.json", "gone.json"]
    references.append("https://user:secret@schemas.invalid/pet.json?key=secret")
    write(tmp_path / "source/api.json", openapi({f"/{n}": get({"$ref": one}) for n, one in enumerate(references)}))
    catalogue = read_catalogue([str(tmp_path / "source")])
    assert [paths(one.outputs) for one in catalogue.operations] == [["owner.name"], [], [], [], [], []]
    assert len(catalogue.library.unresolved) == 5
    assert "secret" not in str(catalogue.library.unresolved)


def test_yaml_keeps_words_and_dates_as_text_and_merges(read):
    text = "- &a {name: no, description: 2024-13-45, parameters: {on: {}, 200: {}}}\n- {<<: *a, name: other}"
    found = [(one.id, one.description, paths(one.inputs)) for one in read(text, "tools.yml").operations]
    assert found == [(name, "2024-13-45", ["on", "200"]) for name in ("no", "other")]


ALIASES = "l0: &l0 [x]\n" + "".join(f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 10)}]\n" for n in range(1, 10))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", ALIASES, "aliases stand for more than"),
        ("a.yaml", "&a [*a]", "aliases stand for more than"),
        ("a.yaml", "[" * 300 + "]" * 300, "nested more than"),
        ("a.json", "[" * 5000 + "]" * 5000, "nested more than"),
        ("a.yaml", "a: !!python/name:builtins.len", "not valid YAML"),
        ("a.yaml", "a: 1\n\tb: 2", "line 2: this is not valid YAML"),
        ("a.json", '{"openapi": "3.0.0",\n"paths": {', "line 2: this is not valid JSON"),
        ("a.json", "", "the file is empty"),
        ("a.json", '{"name": "package", "version": "1"}', "it holds no operation"),
        ("a.json", '{"openapi": "4.0.0"}', "OpenAPI 4.0.0 is not supported"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_the_cause(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name)


def test_namesakes_are_told_apart_and_copies_and_broken_entries_reported(tmp_path):
    write(tmp_path / "a.json", openapi({"/health": get(), "/a": get()}, "Shop"))
    write(tmp_path / "b.json", openapi({"/health": get()}, "Mail"))
    write(tmp_path / "copy.json", openapi({"/a": get()}, "Shop"))
    write(tmp_path / "tools.json", [tool("t"), tool("t", ["x"]), {"description": "Nameless."}])
    catalogue = read_catalogue([str(tmp_path)])
    assert [one.id for one in catalogue.operations] == ["GET /a", "Mail: GET /health", "Shop: GET /health", "t"]
    reasons = {reject.reason for reject in catalogue.rejects}
    assert reasons == {REPEAT, "it has no name", "another operation of this file has the same name"}


KEYS = ["$ref", "allOf", "oneOf", "items", "properties", "required", "type", "enum", "name", "in", "schema", "content"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "#", "#/paths", "body", "array", "\0", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
)


@given(VALUES, VALUES, VALUES)
def test_a_malformed_part_never_loses_the_operation(read, parameters, schema, body):
    route = get(schema, parameters=[parameters], requestBody=body, tags=body)
    assert read(openapi({"/x": route})).corpus().records["id"].to_list() == ["GET /x"]


def test_a_reference_may_have_the_backslashes_of_windows(read, tmp_path):
    write(tmp_path / "parts" / "pet.json", PET)
    (operation,) = read(openapi({"/pet": get({"$ref": "parts\\pet.json"})})).operations
    assert [output.path for output in operation.outputs] == ["id", "name"]


@pytest.mark.parametrize("broken", [openapi({"/a": {"get": 1}}), openapi({"/a": 1})])
def test_a_description_of_broken_operations_alone_is_an_error(read, broken):
    with pytest.raises(InputError, match="no other operation is usable"):
        read(broken)
