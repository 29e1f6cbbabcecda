"""Prints where the literals of each call are, as JSON for tree.go. The file's text comes on standard input."""
import ast
import itertools
import json
import math
import re
import sys

data = sys.stdin.buffer.read()
line_starts = [0, *itertools.accumulate(map(len, data.splitlines(keepends=True)))]
# What stands between a function's name and its first argument.
OPENING = re.compile(rb"(\s|\)|#.*)*\(")
CLOSING = re.compile(rb"(\s|#.*\n)*\)")
# The classes whose keyword arguments are plain data.
DATA_CLASS = re.compile(r"dict|Alias|ResourceOptions|\w+Args(Dict)?")


def span(node):
    return {"Start": line_starts[node.lineno - 1] + node.col_offset, "End": line_starts[node.end_lineno - 1] + node.end_col_offset}


def name_of(function):
    return getattr(function, "attr", None) or getattr(function, "id", "")


def is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def entry(key, first, last, value):
    return {"Key": key, "Start": span(first)["Start"], "End": span(last)["End"], "Value": literal(value)}


def collection(kind, node, opening, entries, is_partial):
    # An entry's span leaves out any parentheses around its value, so nothing can be added next to it.
    is_partial = is_partial or (kind != "keywords" and any(CLOSING.match(data, entry["End"]) for entry in entries))
    return {"Kind": kind, **span(node), "Open": opening, "Entries": entries, "IsPartial": is_partial}


def call(node):
    entries = [entry(None, argument, argument, argument) for argument in node.args]
    entries += [entry(keyword.arg, keyword, keyword, keyword.value) for keyword in node.keywords]
    has_spread = any(isinstance(argument, ast.Starred) for argument in node.args) or any(keyword.arg is None for keyword in node.keywords)
    opening = OPENING.match(data, span(node.func)["End"])
    return {**collection("keywords", node, opening.end() if opening else 0, entries, has_spread), "Function": name_of(node.func)}


def literal(node):
    opening = span(node)["Start"] + 1
    if isinstance(node, ast.List):
        entries = [entry(None, element, element, element) for element in node.elts]
        return collection("list", node, opening, entries, any(isinstance(element, ast.Starred) for element in node.elts))
    if isinstance(node, ast.Dict):
        entries = [entry(key.value if is_text(key) else None, key or value, value, value) for key, value in zip(node.keys, node.values)]
        return collection("object", node, opening, entries, not all(map(is_text, node.keys)))
    if isinstance(node, ast.Call) and not node.args and DATA_CLASS.fullmatch(name_of(node.func)):
        return call(node)
    is_negative = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub)
    constant = node.operand if is_negative else node
    if isinstance(constant, ast.Constant):
        value = constant.value
        if type(value) is int and abs(value) < 2**63 or type(value) is float and math.isfinite(value):
            return {"Kind": "scalar", **span(node), "Value": -value if is_negative else value}
        if not is_negative and (value is None or isinstance(value, (str, bool))):
            return {"Kind": "scalar", **span(node), "Value": value}
    return {"Kind": "computed", **span(node)}


def declaration(node):
    name = node.args[0] if node.args else node.keywords[0].value
    return {
        "Start": span(node)["Start"], "Line": node.lineno, "LastLine": node.func.end_lineno,
        "Name": name.value if is_text(name) else None, "Type": name_of(node.func), "Root": call(node),
    }


def may_declare(node):
    """A resource's class starts with a capital, and its first argument is its name."""
    if not isinstance(node, ast.Call) or not name_of(node.func)[:1].isupper():
        return False
    return bool(node.args) or (bool(node.keywords) and node.keywords[0].arg == "resource_name")


def imports(module):
    found = {"Module": "", "Imported": [], "Import": "import pulumi", "ImportAt": 0}
    for statement in module.body:
        if isinstance(statement, ast.Import):
            found["Module"] = next((name.asname or name.name for name in statement.names if name.name == "pulumi"), found["Module"])
        elif isinstance(statement, ast.ImportFrom) and statement.module == "pulumi":
            found["Imported"] += [name.name for name in statement.names if not name.asname]
    # The docstring and imports from __future__ must stay first.
    for statement in module.body:
        is_docstring = isinstance(statement, ast.Expr) and is_text(statement.value)
        if not is_docstring and getattr(statement, "module", "") != "__future__":
            found["ImportAt"] = line_starts[min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])]) - 1]
            break
    return found


def describe():
    if sys.version_info < (3, 9):
        return {"Missing": "Python 3.9 or later"}
    try:
        module = ast.parse(data.decode())
    except SyntaxError as error:
        return {"ErrorLine": error.lineno or 1}
    calls = sorted(filter(may_declare, ast.walk(module)), key=lambda node: (node.lineno, node.col_offset))
    return {"Declarations": [declaration(node) for node in calls], **imports(module)}


sys.stdout.write(json.dumps(describe()))
