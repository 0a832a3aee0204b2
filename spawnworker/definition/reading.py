"""From the bytes of a YAML or JSON file to plain data, and from paths in it back to lines."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from spawnworker.definition.layout import Layout, layout_of
from spawnworker.definition.limits import MOST_FILE_BYTES, TOO_LARGE_FILE
from spawnworker.definition.model import Game, Spawner
from spawnworker.definition.problems import InvalidGame, OversizedGame, Problem, leads
from spawnworker.definition.values import Json
from spawnworker.definition.wording import show
from spawnworker.definition.yaml_tree import TOO_DEEP, YamlTree

# JSON is YAML too, but for these characters and escapes.
_ONLY_IN_JSON = re.compile(r"\\u[dD][89a-fA-F]..|[\x7f-\x9f\u2028\u2029\ufffe\uffff]")


@dataclass
class Reading:
    """A file that could be read. Its only problems so far are keys given twice."""

    source: str
    text: str
    layout: Layout
    is_json: bool = False
    document: Json = None
    problems: list[Problem] = field(default_factory=list)

    def locate(self, problems: list[Problem]) -> list[Problem]:
        """All of the file's problems, these included, with their lines and in order."""
        if not problems and not self.problems:
            return []
        text = _ONLY_IN_JSON.sub("?", self.text.strip("\t")) if self.is_json else self.text
        wanted = {lead for problem in problems for lead in leads(problem.path)}
        tree = YamlTree(text, self.source, self.layout, wanted)
        with suppress(InvalidGame):  # Odd JSON keeps the lines that were found up to there.
            tree.read()
        located = tree.repeats or [replace(each, line=1) for each in self.problems]
        for problem in problems:
            line = next((tree.lines[at] for at in leads(problem.path) if at in tree.lines), 1)
            located.append(replace(problem, file=self.source, line=line))
        return sorted(located, key=lambda problem: (not problem.path, problem.line))


def read_document(data: bytes, source: str) -> Json:
    """Raises InvalidGame, which names `source` as the file."""
    reading = read(data, source)
    if reading.problems:
        raise InvalidGame(reading.locate([]))
    return reading.document


def read(data: bytes, source: str, holds: object = Game | Spawner) -> Reading:
    """`holds` is the type that the document is meant for, which says where it has text."""
    layout = layout_of(holds)
    text = decode(data, source)
    named_json = source.lower().endswith(".json")
    if re.match(r"\s*\S" if named_json else r"\s*[{\[]", text):
        try:
            return _read_json(Reading(source, text, layout, is_json=True))
        except RecursionError:
            raise InvalidGame([Problem(source, 1, (), TOO_DEEP)]) from None
        except json.JSONDecodeError as error:
            if named_json:
                raise InvalidGame([Problem(source, error.lineno, (), _complaint(error))]) from None
        except ValueError:
            pass  # A number of thousands of digits. Read as YAML, it is refused with its line.
    tree = YamlTree(text, source, layout)
    return Reading(source, text, layout, document=tree.read(), problems=tree.repeats)


def read_json(data: bytes, source: str) -> Json:
    """A file of another program's. Raises InvalidGame."""
    try:
        return json.loads(decode(data, source))
    except json.JSONDecodeError as error:
        problem = Problem(source, error.lineno, (), _complaint(error))
    except (RecursionError, ValueError):
        problem = Problem(source, None, (), "it is nested too deep, or has a huge number")
    raise InvalidGame([problem])


def decode(data: bytes, source: str, advice: str = "") -> str:
    if len(data) > MOST_FILE_BYTES:
        raise OversizedGame([Problem(source, None, (), TOO_LARGE_FILE)])
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidGame([Problem(source, line, (), f"this is not UTF-8 text{advice}")]) from None


def _complaint(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos : error.pos + 20].partition("\n")[0]
    if rest.startswith(("//", "/*", "#")):
        cause = "JSON has no comments; YAML has"
    elif rest.startswith(("}", "]")) and error.doc[: error.pos].rstrip().endswith(","):
        cause = f"remove the comma before this {rest[0]}"
    else:
        place = show(rest) if rest else "the end of the line"
        cause = f"{error.msg.lower().removesuffix(' at')} at {place}"
    return f"not valid JSON at column {error.colno}: {cause}"


def _read_json(reading: Reading) -> Reading:
    def mapping(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
        entries = dict(pairs)
        if len(entries) < len(pairs):
            reading.problems = [Problem(reading.source, None, (), "a key is given twice")]
        return entries

    reading.document = json.loads(reading.text, object_pairs_hook=mapping)
    return reading
