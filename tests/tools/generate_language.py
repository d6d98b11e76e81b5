"""Random expressions of the language itself, for compare-expressions."""

from __future__ import annotations

import random
import re
from collections.abc import Callable

UNKNOWNS = {
    "string": "string",
    "number": "number",
    "bool": "bool",
    "any": "any",
    "list": "list(string)",
    "set": "set(number)",
    "map": "map(object({ a = number }))",
    "object": "object({ a = string, b = list(number) })",
    "tuple": "tuple([number, string])",
}

# A rule's <NAME> is replaced by an expansion of that rule. Each has leaves, and then branches.
Rule = tuple[list[str], list[str]]

# fmt: off
GRAMMAR: dict[str, Rule] = {
    "number": (
        ["0", "1", "2", "3", "-1", "10", "0.5", "0.1", "7.25", "1e20", "9223372036854775807", '"4"',
         'length("abc")', "pow(2, 0.5)"],
        ["(<number> + <number>)", "(<number> - <number>)", "(<number> * <number>)",
         "(<number> / <number>)", "(<number> % <number>)", "(-(<number>))",
         "(<bool> ? <number> : <number>)", "<number> * <number> + <number>"],
    ),
    "bool": (
        ["true", "false", '"true"', "true", "false"],
        ["(<bool> && <bool>)", "(<bool> || <bool>)", "!<bool>", "(<number> < <number>)",
         "(<number> >= <number>)", "(<any> == <any>)", "(<any> != null)", "(<string> == <string>)",
         "(<sequence> == <sequence>)", "can(<any>)", "<bool> && <bool> || <bool>"],
    ),
    "string": (
        ['"a"', '"b"', '""', '"1"', '"x-y"', '"e\\u0301"'],
        ['"${<primitive>}"', '"p-${<primitive>}"', '"${<primitive>}${<primitive>}z"',
         '"%{ if <bool> }t${<primitive>}%{ else }f%{ endif }"', '"a %{~ if <bool> ~} b%{ endif }"',
         '"%{ for k, v in <collection> }${k}=${v},%{ endfor }"', "(<bool> ? <string> : <primitive>)"],
    ),
    "primitive": (["<number>", "<string>", "<bool>"], []),
    "sequence": (
        ["[]", "[1]", '["a", "b"]', "[1, 2, 1]", "[{ a = 1 }, { a = 2 }]", 'tolist(["a"])',
         "toset([2, 1])", "tolist([])", "tolist([{ a = [1] }])", "[null]", "[[], [1]]"],
        ["[<any>]", "[<any>, <any>]", "[<mapping>, <mapping>]", "[<sequence>, <sequence>]",
         "[<primitive>, <primitive>, <primitive>]", "tolist(<sequence>)", "toset(<sequence>)",
         "(<bool> ? <sequence> : <sequence>)", "[for v in <collection> : v]",
         "[for k, v in <collection> : [k, <any>] if <bool>]", "[for v in <collection> : v.a if v != null]",
         "(<any>)[*]", "(<sequence>)[*].a", "(<sequence>).*.a", "(<sequence>)[*].a[0]"],
    ),
    "mapping": (
        ["{}", "{ a = 1 }", '{ a = "x", b = 2 }', "{ b = true }", "tomap({ a = 1 })", "tomap({})",
         "{ a = null }", "{ a = [] }"],
        ["{ a = <any> }", "{ a = <any>, b = <any> }", "{ (<primitive>) = <any> }", "tomap(<mapping>)",
         "{ a = <sequence>, b = <sequence> }", "{ a = <mapping>, c = <mapping> }",
         "(<bool> ? <mapping> : <mapping>)", "{ for k, v in <collection> : k => v }",
         "{ for k, v in <collection> : v => k... }", "{ for v in <collection> : <string> => v if <bool> }"],
    ),
    "collection": (["<sequence>", "<mapping>"], []),
    "any": (
        ["<primitive>", "<primitive>", "<sequence>", "<mapping>", "null"],
        ["<sequence>", "<mapping>", "<primitive>", "(<collection>)[<key>]", "(<mapping>).a",
         "(<bool> ? <any> : <any>)", "try(<any>, <any>)", "(<bool> ? null : <any>)"],
    ),
    "key": (["0", "1", '"a"', '"b"', '"0"', "<primitive>"], []),
    "type": (
        ["string", "string", "number", "bool", "any", "any"],
        ["list(<type>)", "set(<type>)", "map(<type>)", "tuple([<type>, <type>])",
         "object({ a = <type> })", "object({ a = optional(<type>), b = optional(<type>) })",
         'object({ a = optional(string, "d"), b = optional(any, 1) })'],
    ),
    "conversion": (
        [],
        ["convert(<any>, <type>)", "convert(<sequence>, list(<type>))", "convert(<sequence>, set(<type>))",
         "convert(<mapping>, map(<type>))", "convert(<mapping>, object({ a = optional(<type>) }))",
         "tolist([<any>, <any>])", "toset([<collection>, <collection>])",
         "tomap({ a = <collection>, b = <collection> })"],
    ),
    "conditional": (
        [],
        ["<bool> ? <any> : <any>", "<bool> ? <sequence> : <sequence>", "<bool> ? <mapping> : <mapping>"],
    ),
}

UNKNOWN_LEAVES = {
    "number": ["var.number"],
    "bool": ["var.bool"],
    "string": ["var.string"],
    "sequence": ["var.list", "var.set", "var.tuple"],
    "mapping": ["var.map", "var.object"],
    "any": ["var.any"],
}
# fmt: on

MISTAKE_RATE = 0.03
MARK_RATE = 0.02


def expand(rng: random.Random, name: str, depth: int, unknown_rate: float) -> str:
    if name in UNKNOWN_LEAVES:
        if rng.random() < unknown_rate:
            return rng.choice([*UNKNOWN_LEAVES[name], "var.any"])
        if rng.random() < MISTAKE_RATE:
            return rng.choice(["null", "[][0]", "tostring(null)", expand(rng, "any", 0, 0)])
        if rng.random() < MARK_RATE:
            return f"sensitive({expand(rng, name, depth, unknown_rate)})"
    leaves, branches = GRAMMAR[name]
    branching = branches and (not leaves or rng.random() < 0.4 * depth)
    below = depth - 1 if branching else depth
    return re.sub(
        r"<(\w+)>",
        lambda match: expand(rng, match[1], below, unknown_rate),
        rng.choice(branches if branching else leaves),
    )


def generator(names: list[str], unknown_rate: float = 0) -> Callable[[random.Random], str]:
    return lambda rng: expand(rng, rng.choice(names), 3, unknown_rate)


GENERATORS = {
    "operators": generator(["number", "bool"]),
    "templates": generator(["string"]),
    "collections": generator(["sequence", "mapping", "any"]),
    "conditionals": generator(["conditional"]),
    "conversions": generator(["conversion"]),
    "unknowns": generator(["bool", "string", "sequence", "any", "conditional", "conversion"], 0.15),
}
