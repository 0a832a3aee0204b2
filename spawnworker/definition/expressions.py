"""The little language of fact expressions, translated into ordinary conditions."""

from functools import cache

from lark import Lark, Token, Tree, UnexpectedToken

from spawnworker.definition.limits import MOST_EXPRESSION_LENGTH, MOST_NESTING
from spawnworker.definition.values import Document, read_name, read_number, read_text
from spawnworker.definition.wording import show, unknown

_GRAMMAR = r"""
?any: all ("or"i all)*
?all: term ("and"i term)*
?term: "not"i term -> not
     | "(" any ")"
     | "fact_check"i WORD (WORD | QUOTED) -> fact_check
     | "fact_above"i WORD WORD -> fact_above

WORD: /[^\s()]+/
QUOTED.2: /"[^"]*"|'[^']*'/
%ignore /\s+/
"""


@cache
def _parser() -> Lark:
    # The basic lexer never takes a keyword for an argument, so a missing one is noticed.
    return Lark(_GRAMMAR, start="any", parser="lalr", lexer="basic")


def read_expression(text: str) -> Document:
    """The condition that the expression stands for, as a game file would spell it."""
    if len(text) > MOST_EXPRESSION_LENGTH:
        raise ValueError(f"an expression has at most {MOST_EXPRESSION_LENGTH:,} characters")
    try:
        return _translate(_parser().parse(read_text(text)), depth=1)
    except UnexpectedToken as error:
        raise ValueError(f"in {show(text)}: {_complaint(error)}") from None


def _complaint(error: UnexpectedToken) -> str:
    token, at_end = error.token, error.token.type == "$END"
    place = "at the end" if at_end else f"before {show(str(token))}"
    if "WORD" in error.expected:
        return f"an argument is missing {place}: a test takes a fact's name and a value"
    if "FACT_CHECK" in error.expected:
        if token.type == "WORD":
            aside = " (other conditions are mappings, such as {period: night})"
            words = ("fact_check", "fact_above", "not")
            return unknown("word", str(token), words) + ("" if token.start_pos else aside)
        return f"fact_check or fact_above is missing {place}"
    if at_end:
        return "a bracket is not closed"
    return f"{show(str(token))} is one too many: after a test comes 'and', 'or' or the end"


def _translate(tree: Tree[Token], depth: int) -> Document:
    if depth > MOST_NESTING:
        raise ValueError(f"conditions are nested more than {MOST_NESTING} deep")
    if parts := [_translate(each, depth + 1) for each in tree.children if isinstance(each, Tree)]:
        return {str(tree.data): parts[0] if tree.data == "not" else parts}
    name, value = map(str, tree.children)
    if tree.data == "fact_above":
        return {"fact": read_name(name), "above": read_number(value)}
    return {"fact": read_name(name), "is": _literal(value)}


def _literal(word: str) -> bool | float | str:
    if word[0] in "\"'":
        if len(word) < 2 or word[-1] != word[0]:
            raise ValueError(f"the quote before {show(word[1:])} is not closed")
        return word[1:-1]
    try:
        return read_number(word)
    except ValueError:
        return {"true": True, "false": False}.get(word.lower(), word)
