"""R's formula syntax → a tree. Nothing in a formula is ever run as Python."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from mvreport.analysis.levels import level_name
from mvreport.errors import MvreportError, quoted

# A bare name runs up to the next operator, so `Pink slip` and `Sold?` need no backticks.
_NAME_CHARACTER = r"""(?:(?!%in%|%%)[^-~+*/^:(),=<>!&|"'`])"""
_TOKEN = re.compile(
    rf"""\s*(?:
      (?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?!\s*(?!\s){_NAME_CHARACTER})
    | `(?P<backticked>(?:[^`\\]|\\.)*)`
    | (?P<text>"[^"]*"|'[^']*')
    | (?P<operator>%in%|%%|\*\*|[<>=!]=|[-~+*/^:(),=<>!&|])
    | (?:\w+::)?(?P<name>{_NAME_CHARACTER}+)
    )""",
    re.VERBOSE | re.DOTALL,
)
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_LOOSEST_FIRST = (("=",), ("~",), ("|",), ("&",), COMPARISONS, ("+", "-"), ("*", "/"), ("%in%", "%%"), (":",))
_BINDING = {operator: at for at, level in enumerate(_LOOSEST_FIRST) for operator in level} | {"^": 10}
_PREFIX_BINDING = {"!": 4, "-": 9, "+": 9}
DEEPEST = 50


@dataclass(frozen=True)
class Node:
    """An operator with its arguments; a `call` of the function `value`; or a leaf holding `value`.

    Leaves are `number`, `text`, `name` and `backticked`. The last two become `column` once they are found.
    """

    operator: str
    arguments: tuple["Node", ...] = ()
    value: str = ""

    def walk(self) -> Iterator["Node"]:
        yield self
        for argument in self.arguments:
            yield from argument.walk()

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(node.value for node in self.walk() if node.operator == "column"))

    def calls(self, *functions: str) -> bool:
        return self.operator == "call" and self.value in functions

    def written(self, name_of: Callable[[str], str] = str) -> str:
        parts = [argument.written(name_of) for argument in self.arguments]
        match self.operator, parts:
            case "column", _:
                return name_of(self.value)
            case "text", _:
                return f'"{self.value}"'
            case "call" | "(", _:
                return f"{self.value}({', '.join(parts)})"
            case _, []:
                return self.value
            case _, [only]:
                return self.operator + only
        return (self.operator if self.operator in "^/:" else f" {self.operator} ").join(parts)


def backticked(name: str) -> str:
    """Any column's name, as a formula can spell it."""
    return "`" + re.sub(r"([`\\])", r"\\\1", name) + "`"


def spelt(name: str) -> str:
    """A column's name with backticks only if it needs them."""
    return name if name.isidentifier() else backticked(name)


def parse(formula: str) -> Node:
    parser = _Parser(formula)
    tree = parser.expression(0, 0)
    if parser.ahead:
        raise parser.fault()
    return tree


class _Parser:
    def __init__(self, formula: str) -> None:
        self.formula = formula.strip()
        self.ahead = list(self._tokens())[::-1]

    def _tokens(self) -> Iterator[tuple[str, str]]:
        at = 0
        while at < len(self.formula):
            found = _TOKEN.match(self.formula, at)
            if not found or not found.lastgroup or not found[0].strip():
                raise MvreportError(f"The formula {quoted(self.formula)} has a quote that is never closed.")
            kind, text, at = found.lastgroup, found[found.lastgroup], found.end()
            if kind == "operator":
                yield text.replace("**", "^"), text
            elif kind == "backticked":
                yield kind, re.sub(r"\\([`\\])", r"\1", text)
            elif kind == "number":
                yield kind, level_name(float(text))
            else:
                yield kind, text[1:-1] if kind == "text" else text.strip()

    def fault(self) -> MvreportError:
        problem = f"has an unexpected {quoted(self.ahead[-1][1])}" if self.ahead else "ends too soon"
        return MvreportError(
            f"The formula {quoted(self.formula)} {problem}. Write it like y ~ x + log(z), "
            "with backticks round a name that holds an operator."
        )

    def take(self, kind: str) -> bool:
        return bool(self.ahead and self.ahead[-1][0] == kind and self.ahead.pop())

    def expression(self, binding: int, depth: int) -> Node:
        left = self.operand(depth + 1)
        while self.ahead and _BINDING.get(self.ahead[-1][0], -1) >= binding:
            operator = self.ahead.pop()[0]
            right = self.expression(_BINDING[operator] + (operator != "^"), depth + 1)
            # A sum stays flat, so that a thousand terms do not make a tree a thousand deep.
            flat = operator == left.operator == "+" and len(left.arguments) > 1
            left = Node(operator, (*left.arguments, right) if flat else (left, right))
        return left

    def operand(self, depth: int) -> Node:
        if depth > DEEPEST:
            raise MvreportError(f"The formula {quoted(self.formula)} is nested too deeply.")
        kind, text = self.ahead[-1] if self.ahead else ("", "")
        if kind not in ("(", "number", "text", "name", "backticked", *_PREFIX_BINDING):
            raise self.fault()
        self.ahead.pop()
        if kind in _PREFIX_BINDING:
            return Node(kind, (self.expression(_PREFIX_BINDING[kind], depth),))
        if kind != "(" and not (kind == "name" and self.take("(")):
            return Node(kind, value=text)
        inside = [self.expression(0, depth)]
        while kind == "name" and self.take(","):
            inside.append(self.expression(0, depth))
        if not self.take(")"):
            raise self.fault()
        return Node("(", tuple(inside)) if kind == "(" else Node("call", tuple(inside), text)
