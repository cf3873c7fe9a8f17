#!/usr/bin/env python3
"""Holds the library's and the command's interface to interface.txt, which has one fact of it a line.

usage: tests/compatibility/interface.py [--record] BUILD_FOLDER

A fact may never go or change, but for a descriptor's size. A new one fails too, until --record has written it down.
"""

import argparse
import ctypes
import json
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

RECORD = Path(__file__).resolve().with_name("interface.txt")
ROOT = RECORD.parents[2]
INCLUDE = ROOT / "include"
HEADERS = "".join(f"#include <luxel/{header.name}>\n" for header in sorted(INCLUDE.glob("luxel/*.h")))

Facts = dict[str, str]  # From what is named, such as "field lx_light.range", to what holds of it.
Node = dict[str, Any]  # Of clang's syntax tree.


def run(*words: str | Path, source: str = "") -> str:
    return subprocess.run(words, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout


def clang(*flags: str | Path, source: str = "") -> str:
    return run("clang", "-w", "-I", INCLUDE, *flags, "-xc", "-", source=HEADERS + source)


def children(node: Node, kind: str) -> list[Node]:
    return [child for child in node.get("inner", []) if child["kind"] == kind]


def type_of(node: Node) -> str:
    return str(node["type"]["qualType"]).replace("_Bool", "bool")


def say(name: str, form: str, *values: str) -> str:
    """A C statement that prints a fact."""
    return f'printf({", ".join([json.dumps(f"{name}: {form}"), *values])}), puts("");'


def describe_struct(node: Node, macros: dict[str, str]) -> Iterator[str]:
    name = node["name"]
    yield say(f"struct {name}", "%zu bytes", f"sizeof(struct {name})")
    for field in children(node, "FieldDecl"):
        member = field["name"]
        total = re.search(rf"\.{member} = (LX_\w+_ALL)\b", macros.get(f"{name}_DEFAULTS", ""))  # Its value may grow.
        form = f"{type_of(field)} at %zu" + (f", default {total[1]}" if total else "")
        yield say(f"field {name}.{member}", form, f"offsetof(struct {name}, {member})")
        if f"{name}_DEFAULTS" in macros and not total and member != "struct_size" and "*" not in type_of(field):
            value = f"LX_DESC({name}).{member}"
            yield f'printf("default {name}.{member}: "), dump(&{value}, sizeof {value});'


def describe_declarations() -> Iterator[str]:
    macros = dict(re.findall(r"^#define ((?:LX|lx)_\w+) ?(.*)", clang("-E", "-dM"), re.MULTILINE))
    for name, body in macros.items():
        if re.fullmatch(r"[-(]*\d.*", body):
            yield say(f"constant {name}", "%.17g", f"(double)({name})")
    for node in json.loads(clang("-fsyntax-only", "-Xclang", "-ast-dump=json"))["inner"]:
        name = node.get("name", "")
        for constant in children(node, "EnumConstantDecl"):
            if constant["name"].startswith("LX_"):
                yield say(f"enum {name or 'unnamed'}.{constant['name']}", "%lld", f"(long long){constant['name']}")
        if not name.startswith("lx_"):
            continue
        if node["kind"] == "FunctionDecl":
            yield say(f"function {name}", type_of(node))
        elif node["kind"] == "TypedefDecl" and not type_of(node).endswith(f" {name}"):
            yield say(f"type {name}", type_of(node))
        elif node["kind"] == "RecordDecl" and node.get("completeDefinition"):
            yield from describe_struct(node, macros)


def parse(text: str) -> Facts:
    return {name: fact for name, _, fact in (line.partition(": ") for line in text.splitlines())}


def readable(data: bytes, c_type: str) -> str:
    if re.fullmatch(r"float.*|lx_(vec\d|quat|viewport|bounds)", c_type):
        return ", ".join(f"{number:.7g}" for (number,) in struct.iter_unpack("f", data))
    if c_type == "double":
        return repr(struct.unpack("d", data)[0])
    return str(int.from_bytes(data, "little"))


def header_facts() -> Facts:
    """The compiler works out the sizes and values, in a program that prints them."""
    program = r"""
        #include <stdio.h>
        static void dump(const void *bytes, size_t size) {
            for (size_t i = 0; i < size; i++) printf("%02x", ((const unsigned char *)bytes)[i]);
            puts("");
        }"""
    with tempfile.TemporaryDirectory() as folder:
        clang("-o", f"{folder}/facts", source=f"{program} int main(void) {{ {' '.join(describe_declarations())} }}")
        facts = parse(run(f"{folder}/facts"))
    for name in [name for name in facts if name.startswith("default ")]:
        field = name.replace("default", "field", 1)
        facts[field] += f", default {readable(bytes.fromhex(facts.pop(name)), facts[field].rpartition(' at ')[0])}"
    return facts


def command_facts(luxel: Path) -> Facts:
    facts = {}
    for command in re.findall(r"^  luxel (\w+)", run(luxel, "--help"), re.MULTILINE):
        for flag, form in re.findall(r"^  (-\S+) (\S*)", run(luxel, command, "--help"), re.MULTILINE):
            facts[f"flag {command} {flag}"] = "takes a value" if form else "takes none"
            for choice in re.findall(r"(?:^|(?<=\|))[a-z][-\w.]*(?=\||$)", form):
                facts[f"flag {command} {flag} {choice}"] = "is a choice"
    return facts


def size_facts(old: Facts, new: Facts, library: Path) -> Facts:
    """What the library makes of each size that a descriptor has, or has ever had."""
    get_defaults = ctypes.CDLL(str(library)).lx_get_defaults
    sizes = {(name.split()[1], int(name.split()[2])) for name in old if name.startswith("size ")}
    sizes |= {(name.split()[1], leading(fact)) for name, fact in new.items() if is_descriptor(name, new)}
    facts = {}
    for name, size in sorted(sizes):
        failed = get_defaults(name.encode(), ctypes.create_string_buffer(size), ctypes.c_size_t(size))
        facts[f"size {name} {size}"] = "refused" if failed else "accepted"
    return facts


def is_descriptor(name: str, facts: Facts) -> bool:
    return name.startswith("struct ") and f"field {name.split()[1]}.struct_size" in facts


def export_faults(facts: Facts, library: Path) -> Iterator[str]:
    exported = set(run("nm", "-j", "--dynamic", "--defined-only", library).split())
    declared = {name.split()[1] for name in facts if name.startswith("function ")}
    yield from (f"{name} is exported, and no header declares it" for name in sorted(exported - declared))
    yield from (f"{name} is declared, and not exported" for name in sorted(declared - exported))


def breaks(old: Facts, new: Facts) -> Iterator[str]:
    """What would go wrong for a program or a script that was written against `old`."""
    for name, fact in old.items():
        may_grow = is_descriptor(name, old) or (name.startswith("enum ") and name.endswith(("_ALL", "_COUNT")))
        if name not in new:
            yield f"{name} has gone"
        elif new[name] != fact and not (may_grow and leading(new[name]) > leading(fact)):
            yield f"{name} was {fact}, and is now {new[name]}"
    for name in sorted(new.keys() - old.keys()):
        old_size = old.get(name.replace("field", "struct", 1).partition(".")[0]) if name.startswith("field ") else None
        if old_size and leading(new[name].rpartition(" at ")[2]) < leading(old_size):
            yield f"{name} lies within the {old_size} that older programs pass, whose padding may hold anything"


def leading(fact: str) -> int:
    return int(re.split("[ ,]", fact)[0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--record", action="store_true", help="write down what has been added")
    parser.add_argument("build", type=Path, metavar="BUILD_FOLDER")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    run(ROOT / "scripts/install-packages", "sanitize")  # For clang, whose syntax tree has the declarations.
    run("cmake", "--build", build, "--target", "luxel_command", "luxel_shared")

    new = header_facts() | command_facts(build / "luxel")
    old = parse(RECORD.read_text()) if RECORD.exists() else {}
    new |= size_facts(old, new, build / "libluxel.so")
    faults = [*export_faults(new, build / "libluxel.so"), *breaks(old, new)]
    faults += [f"{name} is refused" for name in new.keys() - old.keys() if new[name] == "refused"]
    if not faults and arguments.record:
        RECORD.write_text("".join(f"{name}: {fact}\n" for name, fact in new.items()))
    elif not faults and new != old:
        faults = [f"{name} is new" for name in new if new[name] != old.get(name)]
        faults.append(f"to keep these for good, run {sys.argv[0]} --record {arguments.build}")
    print("\n".join(f"FAILED: {fault}" for fault in faults) or f"passed: all {len(new)} facts of the interface hold")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
