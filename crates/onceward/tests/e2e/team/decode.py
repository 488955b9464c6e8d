"""Reads a list of requests from standard input with each format's own library."""

import base64
import json
import sys
from typing import Any

from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
)
from standardwebhooks import Webhook


def webhook(request: dict[str, Any]) -> Any:
    return Webhook(request["secret"]).verify(request["body"], request["headers"])


def protobuf_ids(fields: dict[str, Any]) -> dict[str, Any]:
    """OTLP writes ids in hex, where protobuf's own JSON has base64."""
    for name in fields.keys() & {"traceId", "spanId", "parentSpanId"}:
        fields[name] = base64.b64encode(bytes.fromhex(fields[name])).decode()
    return fields


def otlp(request: dict[str, Any]) -> Any:
    message = json.loads(request["body"], object_hook=protobuf_ids)
    export = json_format.ParseDict(message, ExportTraceServiceRequest())
    return [
        {
            "name": span.name,
            "trace": span.trace_id.hex(),
            "id": span.span_id.hex(),
            "parent": span.parent_span_id.hex(),
            "failure": span.status.message,
            "nanoseconds": span.end_time_unix_nano - span.start_time_unix_nano,
        }
        for resource in export.resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
    ]


if __name__ == "__main__":
    read = {"webhook": webhook, "otlp": otlp}[sys.argv[1]]
    json.dump([read(request) for request in json.load(sys.stdin)], sys.stdout)
