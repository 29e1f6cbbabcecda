"""Runs the program on standard input against a stand-in for the SDKs, and prints what it declares."""
import json
import sys
import types

declared = {}


class ResourceOptions(dict):
    @staticmethod
    def merge(first, second):
        both = {name: first[name] + value for name, value in second.items() if name in first}
        return {**first, **second, **both}


def thing(name, args=None, opts=None, **inputs):
    declared[name] = {"Inputs": args or inputs, "Options": opts}


sys.modules["pulumi"] = types.SimpleNamespace(ResourceOptions=ResourceOptions, Alias=dict)
sys.modules["cloud"] = types.SimpleNamespace(Thing=thing, PartArgs=dict, pulumi=sys.modules["pulumi"])
exec(compile(sys.stdin.buffer.read(), "__main__.py", "exec"), {})
print(json.dumps(declared))
