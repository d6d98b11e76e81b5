"""A stand-in provider for the parts of protocol 6 that no real one at hand shows on demand.

kit_box has every kind of nested block, an identity and an older schema, and misbehaves as its
`fault` says. There is a data source, an ephemeral resource and a function too. Each call that
matters adds a line to the file "calls". It has no TLS.
"""

import json
import os
import signal
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import msgpack

UNKNOWN = msgpack.ExtType(0, b"\0")
FLAGS = {"required": 4, "optional": 5, "computed": 6, "sensitive": 7, "write_only": 11}
SINGLE, LIST, SET, MAP, GROUP = range(1, 6)
finished, meeting, settings = threading.Event(), threading.Barrier(3), {}


def varint(n):
    return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    value = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(value)) + value


def pairs(data):
    rest = iter(data)

    def number(byte):
        return byte if byte < 128 else byte & 127 | number(next(rest)) << 7

    for byte in rest:
        tag, value = number(byte), number(next(rest))
        yield tag >> 3, bytes(next(rest) for _ in range(value)) if tag & 7 == 2 else value


def first(data):
    return dict(pairs(data))[1]


def decode(value):
    return msgpack.unpackb(first(value))


def encode(number, value):
    return field(number, field(1, msgpack.packb(value)))


def identity(number, box):
    return field(number, encode(1, {"name": box["name"]}))


def error(number, summary, *path, severity=1):
    steps = b"".join(field(1, field(3 if isinstance(step, int) else 1, step)) for step in path)
    return field(number, field(1, severity) + field(2, summary) + field(4, steps))


def note(*words):
    with open("calls", "a") as calls:
        calls.write(" ".join(map(str, words)) + "\n")


def attribute(name, kind, *flags):
    return field(2, field(1, name) + field(2, json.dumps(kind)) + b"".join(field(FLAGS[f], 1) for f in flags))


def block(name, nesting, *members, most=0):
    return field(3, field(1, name) + field(2, b"".join(members)) + field(3, nesting) + field(5, most))


def schema(*members, version=0):
    return field(1, version) + field(2, b"".join(members))


def entry(number, name, value):
    return field(number, field(1, name) + field(2, value))


def GetProviderSchema(_):
    note("schema")
    size = attribute("size", "number", "optional")
    box = schema(
        attribute("name", "string", "required"),
        attribute("zone", "string", "computed"),
        attribute("note", "string", "optional"),
        attribute("fault", "string", "optional"),
        attribute("anything", "dynamic", "optional"),
        block("door", SINGLE, size, attribute("key", "string", "optional", "sensitive")),
        block("lid", GROUP, size),
        block("item", LIST, size, most=2),
        block("shelf", MAP, size),
        block("tag", SET, size, attribute("serial", "string", "computed")),
        version=1,
    )
    echo = schema(attribute("text", "string", "required"), attribute("value", "string", "computed"))
    number = field(2, '"number"')
    total = b"".join(field(1, field(1, name) + number) for name in "abcd") + field(2, field(1, "more") + number)
    return (
        field(1, schema(attribute("zone", "string", "optional"), block("login", LIST, attribute("token", "string", "required"))))
        + entry(2, "kit_box", box)
        + entry(2, "kit_crate", schema(attribute("name", "string", "required")))
        + entry(3, "kit_echo", echo)
        + field(5, schema(attribute("author", "string", "optional")))
        + field(6, field(1, 1) + field(2, 1) + field(3, 1))
        + entry(7, "total", total + field(3, field(1, '"number"')))
        + entry(8, "kit_token", echo)
    )


def GetResourceIdentitySchemas(_):
    return entry(1, "kit_box", field(1, 1) + field(2, field(1, "name") + field(2, '"string"') + field(3, 1)))


def ValidateProviderConfig(request):
    return error(2, "no such zone", "zone") if decode(request[1])["zone"] == "nowhere" else b""


def ValidateResourceConfig(request):
    items = decode(request[2]).get("item")
    sizes = [item["size"] for item in items] if isinstance(items, list) else []
    return error(1, "too large", "item", sizes.index(99), "size") if 99 in sizes else b""


def ValidateDataResourceConfig(_):
    return b""


def ValidateEphemeralResourceConfig(_):
    return b""


def ConfigureProvider(request):
    assert not settings, "configured twice"
    settings.update(decode(request[2]))
    return b""


def token():
    return "".join(login["token"] for login in settings["login"]) or "-"


def new_box(name):
    blocks = {"door": None, "lid": {"size": None}, "item": [], "shelf": {}, "tag": []}
    return {"name": name, "zone": settings.get("zone"), "note": None, "fault": None, "anything": None} | blocks


def UpgradeResourceState(request):
    state = json.loads(first(request[3]))
    if request[1] == b"kit_box" and not request.get(2):
        state["name"] = state.pop("title")
    return field(1, field(2, json.dumps(state)))


def UpgradeResourceIdentity(request):
    return identity(1, {"name": json.loads(first(request[3]))["title"]})


def ReadResource(request):
    box = decode(request[2])
    if request[1] == b"kit_crate":
        return encode(1, box)
    if box["fault"] == "meet":
        meeting.wait(timeout=60)
    if decode(first(request[6])) != {"name": box["name"]}:
        return error(2, "the identity was lost")
    return encode(1, None if box["name"] == "absent" else box) + identity(5, box)


def PlanResourceChange(request):
    prior, box = decode(request[2]), decode(request[3])
    if box is None:
        kept = prior.get("fault") == "keep"
        return encode(1, None) + field(3, "doomed") + (error(4, "this box must stay") if kept else b"")
    if request[1] == b"kit_crate":
        return encode(1, box)
    box["zone"] = box["zone"] if prior else UNKNOWN
    for tag in box["tag"] if isinstance(box["tag"], list) else []:
        tag["serial"] = tag["serial"] or UNKNOWN
    if box["fault"] == "overrule":
        box["note"] = "not asked for"
    if box["fault"] == "waver":
        box["zone"] = str(time.time_ns())
    return encode(1, box) + field(2, field(1, field(1, "name"))) + (identity(7, prior) if prior else b"")


def ApplyResourceChange(request):
    prior, box = decode(request[2]), decode(request[3])
    author = (decode(request[6]) or {}).get("author")
    note("delete" if box is None else "update" if prior else "create", (box or prior)["name"], token(), *filter(None, [author]))
    if box is None:
        stuck = os.path.exists("stuck")
        return encode(1, prior | {"note": "half gone"}) + error(3, "it is stuck") if stuck else encode(1, None)
    if request[1] == b"kit_crate":
        return encode(1, box)
    for tag in box["tag"]:
        tag["serial"] = f"s{tag['size']}"
    box["zone"] = box["zone"] if prior else settings["zone"]
    match box["fault"]:
        case "meet":
            meeting.wait(timeout=60)
        case "unknown":
            box["zone"] = UNKNOWN
        case "nothing":
            return encode(1, None)
        case "misfit":
            return encode(1, ["no", "object"])
        case "garbage":
            return b"\xff"
    return encode(1, box) + identity(5, box)


def ImportResourceState(request):
    box = new_box(decode(first(request[4]))["name"] if 4 in request else request[2].decode())
    return field(1, field(1, "kit_box") + encode(2, box) + identity(4, box))


def MoveResourceState(request):
    note("move", request[1].decode(), request[2].decode())
    box = new_box(json.loads(first(request[4]))["name"])
    return encode(1, box) + identity(4, box)


def ReadDataSource(request):
    echo = decode(request[2])
    with open(echo["text"]) as file:
        return encode(1, echo | {"value": file.read().strip()})


def OpenEphemeralResource(request):
    echo = decode(request[2])
    note("open", echo["text"])
    soon = field(2, field(1, int(time.time()))) if echo["text"] == "brief" else b""
    return soon + encode(3, echo | {"value": "hush-" + echo["text"]}) + field(4, echo["text"])


def RenewEphemeralResource(request):
    note("renew", request[2].decode())
    return field(3, request[2] + b"-renewed")


def CloseEphemeralResource(request):
    note("close", request[2].decode())
    return b""


def CallFunction(request):
    terms = [float(decode(value)) for number, value in request["all"] if number == 2]
    if min(terms) < 0:
        return field(2, field(1, "it is negative") + field(2, terms.index(min(terms))))
    return encode(1, sum(terms))


def StopProvider(_):
    return b""


def Shutdown(_):
    finished.set()
    return b""


def service(name, methods):
    def handler(method):
        return grpc.unary_unary_rpc_method_handler(lambda data, _: method(dict(pairs(data), all=list(pairs(data)))))

    return grpc.method_handlers_generic_handler(name, {m.__name__: handler(m) for m in methods})


signal.signal(signal.SIGINT, signal.SIG_IGN)
calls = [value for name, value in dict(globals()).items() if name[0].isupper() and callable(value)]
services = [service("tfplugin6.Provider", calls), service("plugin.GRPCController", [Shutdown])]
server = grpc.server(ThreadPoolExecutor(16), services)
with tempfile.TemporaryDirectory(dir=os.environ.get("PLUGIN_UNIX_SOCKET_DIR")) as folder:
    server.add_insecure_port(f"unix:{folder}/s")
    server.start()
    print(f"1|6|unix|{folder}/s|grpc|", flush=True)
    finished.wait()
    server.stop(0.2).wait()
