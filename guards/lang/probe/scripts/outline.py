"""Writes the outlines of Python files, as package probe reads them."""
import ast
import json
import sys

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
SCOPES = FUNCTIONS + (ast.Lambda, ast.ClassDef)
BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def within(node):
    """The nodes of a function's own body, without those of the functions and classes in it."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, SCOPES):
            yield child
            yield from within(child)


def first_line(statement):
    return min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])


def after_docstring(node):
    return node.body[1:] if ast.get_docstring(node) is not None else node.body


class Outline:
    def __init__(self, source):
        self.source = source
        self.sites = []
        self.line_starts = [0, len(BYTE_ORDER_MARK) if source.startswith(BYTE_ORDER_MARK) else 0]
        for line in source[self.line_starts[1]:].splitlines(keepends=True):
            self.line_starts.append(self.line_starts[-1] + len(line))

    def start(self, node):
        return self.line_starts[node.lineno] + node.col_offset

    def end(self, node):
        return self.line_starts[node.end_lineno] + node.end_col_offset

    def add(self, kind, node, edits):
        if edits:
            name = getattr(node, "name", "")
            edits = [{"at": at, "text": text} for at, text in edits]
            self.sites.append({"kind": kind, "name": name, "first": node.lineno, "last": node.end_lineno, "edits": edits})

    def entry(self, function):
        body = after_docstring(function)
        if not body:
            return []
        indent = self.source[self.line_starts[body[0].lineno]:self.start(body[0])].decode()
        if indent.strip():
            return []
        return [(self.line_starts[first_line(body[0])], indent + "if _oac_ran(@ID@): return\n")]

    def result(self, function):
        edits = []
        given = [parameter.arg for parameter in ast.walk(function.args) if isinstance(parameter, ast.arg)]
        for node in within(function):
            value = node.value if isinstance(node, (ast.Return, ast.Yield)) else None
            if value is not None:
                probe = "_oac_handed_back" if isinstance(value, ast.Name) and value.id in given else "_oac_result"
                edits += [(self.start(value), " " + probe + "(@ID@, ("), (self.end(value), "))")]
        return edits

    def add_function(self, function):
        self.add("entry", function, self.entry(function))
        self.add("result", function, self.result(function))
        docstring = function.body[0] if ast.get_docstring(function) is not None else None
        for node in within(function):
            is_simple = isinstance(node, ast.stmt) and not hasattr(node, "body") and not hasattr(node, "cases")
            if is_simple and node is not docstring:
                self.add("statement", node, [(self.start(node), "_oac_ran(@ID@); ")])

    def read(self):
        module = ast.parse(self.source)
        for node in ast.walk(module):
            if isinstance(node, FUNCTIONS):
                self.add_function(node)
        code = [s for s in after_docstring(module) if not (isinstance(s, ast.ImportFrom) and s.module == "__future__")]
        edits = [{"at": self.line_starts[first_line(code[0])], "text": "@HELPER@"}] if code else []
        return {"sites": self.sites, "edits": edits}


outlines = {}
for path in sys.argv[2:]:
    try:
        with open(path, "rb") as file:
            outlines[path] = Outline(file.read()).read()
    except (OSError, SyntaxError, ValueError, RecursionError):
        pass
with open(sys.argv[1], "w") as file:
    json.dump(outlines, file)
