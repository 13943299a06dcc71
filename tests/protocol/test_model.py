"""The generated model, held to a2a-sdk's descriptors."""

import pytest
from a2a.types import a2a_pb2
from google.api import annotations_pb2, field_behavior_pb2
from google.protobuf.descriptor_pb2 import FieldDescriptorProto

from acts_tool.protocol.model import Model, Route, built_in_model, model_for
from acts_tool.protocol.prose import ERRORS, MOVED_FIELDS, REPLACED_FIELDS

SDK, MODEL = a2a_pb2.DESCRIPTOR, built_in_model()


def short(descriptor):
    return descriptor.full_name.removeprefix(SDK.package + ".")


def type_name(field):
    named = field.message_type or field.enum_type
    return short(named) if named else FieldDescriptorProto.Type.Name(field.type)[5:].lower()


def facts(field):
    is_map = bool(field.message_type and field.message_type.GetOptions().map_entry)
    oneof = field.containing_oneof
    behaviors = field.GetOptions().Extensions[field_behavior_pb2.field_behavior]
    found = {
        "type": type_name(field.message_type.fields_by_name["value"] if is_map else field),
        "map": is_map,
        "repeated": field.is_repeated and not is_map,
        "required": field_behavior_pb2.REQUIRED in behaviors,
        "optional": bool(oneof and oneof.name.startswith("_")),
        "oneof": oneof and not oneof.name.startswith("_") and oneof.name,
    }
    return {key: value for key, value in found.items() if value}


def test_messages_and_enums():
    assert MODEL.data["messages"] == {
        name: {field.json_name: facts(field) for field in message.fields}
        for name, message in SDK.message_types_by_name.items()
    }
    enums = SDK.enum_types_by_name.items()
    assert MODEL.data["enums"] == {name: [v.name for v in enum.values] for name, enum in enums}


def test_rpcs():
    [service] = SDK.services_by_name.values()
    assert (MODEL.service, set(MODEL.rpcs)) == (service.full_name, set(service.methods_by_name))
    for method in service.methods:
        rpc, http = (
            MODEL.data["rpcs"][method.name],
            method.GetOptions().Extensions[annotations_pb2.http],
        )
        assert (rpc["request"], rpc["response"]) == (
            short(method.input_type),
            short(method.output_type),
        )
        assert rpc["streaming"] == method.server_streaming
        verb = http.WhichOneof("pattern")
        path = getattr(http, verb).replace("=*", "").replace("task_id", "taskId")
        assert rpc["routes"][0] == f"{verb.upper()} {path}"


def test_the_hand_kept_table_fits_the_model_and_the_schema():
    from acts_tool.language.schema import schema

    for table in (MOVED_FIELDS, REPLACED_FIELDS):
        assert all(MODEL.types[name].fields.keys().isdisjoint(old) for name, old in table.items())
    for name, moved in MOVED_FIELDS.items():
        assert all(new.split(".")[0] in MODEL.types[name].fields for new in moved.values())
    assert schema()["$defs"]["expect_error"]["properties"]["error_type"]["else"]["enum"] == list(
        ERRORS
    )


@pytest.mark.parametrize(
    "spec_ref",
    [
        "docs/specification.md#313-get-task",
        "specification.md#3.1.3",
        "Get Task",
        "A2A §3.1.3",
        "3.1.3. Get Task",
    ],
)
def test_the_ways_to_name_a_section(spec_ref):
    assert MODEL.sections.find(spec_ref).number == "3.1.3"


def test_a_version_picks_its_model():
    imported = Model({**MODEL.data, "version": "1.1"})
    assert [model_for(version) for version in ("1.0", "0.3")] == [MODEL, None]
    assert model_for("1.1", [imported]) is imported
    assert model_for("1.1").draft and not MODEL.draft
    assert str(model_for("1.1").sections.find("3.1.12")) == "3.1.12 Send Live Message"


def test_only_a_clients_artifact_update_may_lack_its_ids():
    draft = built_in_model("1.1")
    assert draft.type("SendMessageRequest").fields["artifactUpdates"].element.required == (
        "artifact",
    )
    assert "taskId" in draft.type("StreamResponse").fields["artifactUpdate"].required


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("/acme/tasks/a.b:cancel", {"tenant": "acme", "id": "a.b"}),
        ("/acme/tasks/:cancel", None),
        ("/acme/tasks/a/cancel", None),
        ("/acme/tasks/a:b:cancel", None),
        ("/tasks/a:cancel", None),
    ],
)
def test_a_field_of_a_route_is_one_whole_segment(path, fields):
    assert Route("POST", "/{tenant}/tasks/{id}:cancel").match(path) == fields
