"""Makes copies of a kernel that each lack one barrier or one bounds guard.

A guard is a comparison by <, <=, > or >= that reads no array element. Each part of an `and`, an
`or` or a chain is a guard of its own. A loop's only condition is not one. A clamp, `min(x, end)`
or `max(x, start)`, is a guard too, and gives way to `x`.
"""

import ast
import inspect
import linecache
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from types import ModuleType

from kernels.emulator import cuda

BARRIERS = ("syncthreads", "syncwarp")
ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
CLAMPS = ("min", "max")
EXITS = (ast.Return, ast.Break, ast.Continue)

_serial = count()


@dataclass(frozen=True)
class Removal:
    """Node number `node` of `function` gives way to the source `replacement`."""

    name: str
    function: object
    node: int
    replacement: str


def _parse(function):
    return ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]


def _namespace(function):
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    return function.__globals__ | dict(zip(function.__code__.co_freevars, cells, strict=True))


def _callees(function) -> Iterator[tuple[tuple[str, ...], object]]:
    """The device functions that it names, as (name,) or (module, name)."""
    namespace = _namespace(function)
    for node in ast.walk(_parse(function)):
        if isinstance(node, ast.Name):
            path, value = (node.id,), namespace.get(node.id)
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            module = namespace.get(node.value.id)
            members = vars(module) if isinstance(module, ModuleType) else {}
            path, value = (node.value.id, node.attr), members.get(node.attr)
        else:
            continue
        if hasattr(value, "py_func") and value.py_func is not function:
            yield path, value


def functions_of(kernel) -> list:
    """The kernel's Python function, and those of every device function that it reaches."""
    found = [kernel.py_func]
    for function in found:
        found += {d.py_func: None for _, d in _callees(function) if d.py_func not in found}
    return found


def _reads_memory(*nodes) -> bool:
    return any(
        isinstance(inner, ast.Subscript)
        and isinstance(inner.ctx, ast.Load)
        and getattr(inner.value, "attr", "") not in ("shape", "strides")
        for node in nodes
        for inner in ast.walk(node)
    )


def _loads(*nodes) -> bool:
    """Whether the code reads an element, by index or through a call such as `load4`."""
    calls = [inner for node in nodes for inner in ast.walk(node) if isinstance(inner, ast.Call)]
    return _reads_memory(*nodes) or any("load" in ast.unparse(call.func) for call in calls)


def _unguarded_value(node) -> bool:
    """The value of an `if`'s test that lets the guarded code run."""
    body, other = (a if isinstance(a, list) else [a] for a in (node.body, node.orelse))
    if _loads(*body):
        return True
    return not (_loads(*other) or (isinstance(body[-1], EXITS) and not other))


def _guards(test, value: bool) -> Iterator[tuple[ast.AST, str, str]]:
    """Each guard in a condition, as (node, its text, what replaces the node)."""
    if isinstance(test, ast.BoolOp):
        for part in test.values:
            yield from _guards(part, value)
    elif isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        yield from _guards(test.operand, not value)
    elif isinstance(test, ast.Compare):
        sides = [test.left, *test.comparators]
        links = [ast.Compare(a, [op], [b]) for a, op, b in zip(sides, test.ops, sides[1:])]  # noqa: B905
        for link in links:
            if isinstance(link.ops[0], ORDERINGS) and not _reads_memory(link):
                parts = (ast.unparse(other) if other is not link else str(value) for other in links)
                yield test, ast.unparse(link), " and ".join(parts)


def _candidates(node) -> Iterator[tuple[ast.AST, str, str]]:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        if ast.unparse(node.value.func).endswith(BARRIERS):
            yield node.value, ast.unparse(node), "None"
    elif isinstance(node, ast.Call) and ast.unparse(node.func) in CLAMPS and len(node.args) == 2:
        yield node, ast.unparse(node), ast.unparse(node.args[0])
    elif isinstance(node, ast.If | ast.IfExp):
        yield from _guards(node.test, _unguarded_value(node))
    elif isinstance(node, ast.While) and isinstance(node.test, ast.BoolOp):
        yield from _guards(node.test, isinstance(node.test.op, ast.And))
    elif isinstance(node, ast.Assign):
        yield from _guards(node.value, not isinstance(getattr(node.value, "op", None), ast.Or))


def removals(function) -> list[Removal]:
    """Named like "tiled: row < m". A second guard with the same text gets " #2"."""
    nodes = list(ast.walk(_parse(function)))
    found = [candidate for node in nodes for candidate in _candidates(node)]
    found.sort(key=lambda candidate: (candidate[0].lineno, candidate[0].col_offset))
    seen, result = Counter(), []
    for node, text, replacement in found:
        seen[text] += 1
        name = f"{function.__name__}: {text}" + (f" #{seen[text]}" if seen[text] > 1 else "")
        result.append(Removal(name, function, nodes.index(node), replacement))
    return result


def _mutated_source(function, removal: Removal) -> str:
    tree = _parse(function)
    target = list(ast.walk(tree))[removal.node] if function is removal.function else None

    class Replace(ast.NodeTransformer):
        def visit(self, node):
            if node is target:
                return ast.parse(removal.replacement, mode="eval").body
            return self.generic_visit(node)

    tree = Replace().visit(tree)
    tree.decorator_list = []
    return ast.unparse(tree) + "\n"


def mutant(dispatcher, removal: Removal):
    """A copy of a kernel or device function, whose calls lead to the mutated function."""
    function = dispatcher.py_func
    if removal.function not in functions_of(dispatcher):
        return dispatcher
    namespace = _namespace(function)
    for (*module, name), callee in dict(_callees(function)).items():
        members = namespace
        if module:
            copy = ModuleType(module[0])
            vars(copy).update(vars(namespace[module[0]]))
            namespace[module[0]], members = copy, vars(copy)
        members[name] = mutant(callee, removal)
    source, file = _mutated_source(function, removal), f"<mutant {next(_serial)}>"
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    defined = {}
    exec(compile(source, file, "exec"), namespace, defined)
    copy = cuda.jit(defined[function.__name__])
    copy.targetoptions = dispatcher.targetoptions
    copy.declared_signatures = cuda.jit(dispatcher).declared_signatures
    return copy
