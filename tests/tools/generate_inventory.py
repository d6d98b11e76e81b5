"""Random Ansible inventories, as a name for the inventory and the text of each file."""

from __future__ import annotations

import json
import random
from dataclasses import dataclass, field

GROUPS = ["web", "db", "shop", "eu", "us", "Edge", "a_1", "cache", "z9", "prod"]
HOSTS = [
    *["alpha", "beta", "gamma.example.test", "db-1", "web_2", "192.0.2.7", "2001:db8::7", "münchen"],
    *["alpha:2200", "192.0.2.8:2201", "[2001:db8::8]:2202", "node[1:3]", "node[2:6:2]", "n[08:11].test:22"],
    *["rack[a:c]-[1:2]", "x[:2]", "[a:b].test", "10.0.0.[1:3]", "k[y:B]", "p[001:003]"],
]
NAMES = ["tier", "size", "zone", "list", "x", "Y"]

# Those that the two formats read differently from each other, or from what they seem.
SCALARS = [
    *["0", "7", "-7", "+7", "007", "010", "08", "00", "1_000", "1__0", "0x1F", "-0x1f", "0o17", "0b101", "0X1F"],
    *["1.5", "1.10", "1.", ".5", "-.5", "1e3", "1.0e3", "1.0e+3", "1E-2", "1_0.0_1", "1.2.3", "12345678901234567890"],
    *["1:30", "22:22", "80:80", "0:30", "1:30.5", "-1:00:00", "true", "True", "TRUE", "tRue", "False", "yes", "No"],
    *["on", "OFF", "y", "n", "None", "null", "Null", "~", "word", "two words", "a=b", "a,b", "1,2", "1,", "é", "e5"],
    *["2020-01-31", "2020-1-31", "2020-01-31 1:02:03", "2020-01-31T10:00:00.50Z", "2020-01-31t10:00:00 -5"],
    *["'5'", '"True"', "'it''s'", '"a\\tb"', "'a\\tb'", '"\\u00e9\\x41"', "''", "a#b", "5 # five", "x # why", "a;b"],
    *["[]", "[1, 2]", "['a', [True, None]]", "[a, b]", "[1,]", "{}", "{'a': 1}", '{"a": {"b": [1.5]}}', "{a: yes}"],
    *["(1)", "(1, 'b')", "()", "r'a\\d'", "u'x'", "--1", "/srv/app", "C:\\app", '"{{ other }}"', "x{{ y }}"],
]
YAML_ONLY = ["!!str 5", "!!float 5", '!!int "5"', "!unsafe '{{ x }}'", "!unsafe 5", "{<<: [{a: 1}, {a: 2, b: 2}], c: 3}"]
CONNECTION = {
    "ansible_host": ["192.0.2.1", "inner.test"],
    "ansible_ssh_host": ["192.0.2.2"],
    "ansible_port": ["22", "2222"],
    "ansible_user": ["deploy", "root"],
    "ansible_password": ["hunter2", "1234"],
    "ansible_become": ["yes", "False"],
}

Variables = dict[str, str]


@dataclass
class Group:
    hosts: dict[str, Variables] = field(default_factory=dict)
    children: list[str] = field(default_factory=list)
    variables: Variables = field(default_factory=dict)


def variables(rng: random.Random, extra: list[str]) -> Variables:
    chosen = {name: rng.choice(SCALARS + extra) for name in rng.sample(NAMES, rng.randint(0, 4))}
    if rng.random() < 0.3:
        name = rng.choice(list(CONNECTION))
        chosen[name] = rng.choice(CONNECTION[name])
    return chosen


def groups(rng: random.Random, extra: list[str]) -> dict[str, Group]:
    names = rng.sample(GROUPS, rng.randint(1, 7))
    made = {}
    for name in ["all", "ungrouped", *names]:
        group = made[name] = Group(variables=variables(rng, extra))
        group.hosts = {host: variables(rng, extra) for host in rng.sample(HOSTS, rng.randint(0, 3))}
        later = names if name == "all" else names[names.index(name) + 1 :] if name in names else []
        group.children = [child for child in later if rng.random() < 0.3]
        if rng.random() < 0.2:
            group.variables["ansible_group_priority"] = str(rng.randint(0, 3))
    return dict(rng.sample(list(made.items()), len(made)))


def shell_word(rng: random.Random, text: str) -> str:
    forms = ['"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"', "'" + text.replace("'", "'\\''") + "'"]
    return rng.choice(forms if " " in text else [*forms, text, text])


def ini_text(rng: random.Random) -> str:
    sections = []
    for name, group in groups(rng, []).items():
        hosts = [
            " ".join([host, *(f"{key}={shell_word(rng, value)}" for key, value in own.items())])
            for host, own in group.hosts.items()
        ]
        settings = [f"{key}{rng.choice(['=', ' = '])}{value}" for key, value in group.variables.items()]
        sections += [[f"[{name}]", *hosts], [f"[{name}:children]", *group.children], [f"[{name}:vars]", *settings]]
    rng.shuffle(sections)
    lines = rng.sample(HOSTS, rng.randint(0, 2))
    for section in sections:
        lines += [section[0] + rng.choice(["", "", " # note"]), *section[1:], rng.choice(["", "# note", "; note"])]
    return "".join(rng.choice(["", "", "  ", "\t"]) + line + "\n" for line in lines)


def yaml_variables(values: Variables, indent: str) -> str:
    return "".join(f"{indent}{key}: {value}\n" for key, value in values.items())


def yaml_text(rng: random.Random) -> str:
    left = groups(rng, YAML_ONLY)

    def definition(name: str, indent: str) -> str:
        if name not in left or (indent and rng.random() < 0.5):
            return f"{indent}{name}:\n"
        group, inner = left.pop(name), indent + "    "
        hosts = "".join(f"{inner}{json.dumps(h)}:\n" + yaml_variables(v, inner + " ") for h, v in group.hosts.items())
        parts = [
            f"{indent}  hosts:\n{hosts}",
            f"{indent}  vars:\n{yaml_variables(group.variables, inner)}",
            f"{indent}  children:\n" + "".join(definition(child, inner) for child in group.children),
        ]
        return f"{indent}{name}:\n" + "".join(rng.sample(parts, 3))

    text = rng.choice(["", "---\n", "# note\n"])
    while left:
        text += definition(next(iter(left)), "")
    return text


def variable_files(rng: random.Random) -> dict[str, str]:
    owners = [f"group_vars/{name}" for name in ["all", "ungrouped", *GROUPS]]
    owners += [f"host_vars/{name}" for name in ["alpha", "beta", "node2", "gamma.example.test", "192.0.2.7"]]
    endings = [
        *[[""], [".yml"], [".yaml"], [".yml", ".yaml"], [".txt"]],
        *[["/a.yml", "/B", "/c/d.yaml", "/e.txt", "/.f.yml", "/g~"], ["/a.yml", ".yml"]],
    ]
    files = {}
    for owner in rng.sample(owners, rng.randint(0, 8)):
        for ending in rng.choice(endings):
            files[owner + ending] = yaml_variables(variables(rng, YAML_ONLY), "")
        if rng.random() < 0.3:
            files[owner + ".json"] = '{\n\t"size": 1e3, "x": ["yes", null, "\\ud83d\\ude00"]\n}'
    return files


def generate(rng: random.Random, kind: str) -> tuple[str, dict[str, str]]:
    files = variable_files(rng)
    if kind == "folder":
        return ".", files | {"10-first": ini_text(rng), "20/second.yml": yaml_text(rng), "README.md": "No [hosts."}
    name = rng.choice(["hosts", "hosts.ini"] if kind == "ini" else ["hosts", "hosts.yml", "hosts.yaml"])
    return name, files | {name: ini_text(rng) if kind == "ini" else yaml_text(rng)}


KINDS = ["ini", "yaml", "folder"]
