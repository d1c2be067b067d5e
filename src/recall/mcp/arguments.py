"""What each tool takes.

The descriptions are in every conversation of an agent, so they are short.
"""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from recall.results import Filters, Mode

OneOrMore = str | list[str] | None
Wordings = Annotated[
    list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given or [])
]
_MAX_RESULTS = 50
_ALSO = "Give 2 or 3 other wordings, in the terms and language that the notes would use"


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt filter would search everything

    def filters(self) -> Filters:
        return Filters(
            **{name: value for name, value in self if name in Filters.__annotations__ and value}
        )

    @classmethod
    def compact_schema(cls) -> dict[str, Any]:
        schema = cls.model_json_schema()
        properties = {name: _compact(field) for name, field in schema.get("properties", {}).items()}
        required = schema.get("required", [])
        in_order = {name: properties[name] for name in (*required, *properties)}
        return {"type": "object", "properties": in_order} | (
            {"required": required} if required else {}
        )


def _compact(field: dict[str, Any]) -> dict[str, Any]:
    kinds = [kind for kind in field.get("anyOf", [field]) if kind["type"] != "null"]
    # A string is taken too, but clients for Gemini's models garble a union of types.
    compact = {"type": "array", "items": {"type": "string"}} if len(kinds) > 1 else dict(kinds[0])
    compact |= {key: field[key] for key in ("default", "description") if field.get(key)}
    return {
        key: value
        for key, value in compact.items()
        if key != "title" and value not in (None, False, [])
    }


class Hidden(Arguments):
    include_superseded: bool = False
    include_forgotten: bool = False


class Filtered(Hidden):
    scope: OneOrMore = None
    kind: OneOrMore = None
    tag: OneOrMore = None
    project: OneOrMore = None
    path: OneOrMore = None
    where: OneOrMore = None
    since: str | None = None
    until: str | None = None


class Context(Filtered):
    question: str | None = None
    also: Wordings = Field([], description=_ALSO)
    tokens: int = Field(1500, ge=50, le=8000)


class Ask(Filtered):
    question: str
    top: int = Field(3, ge=1, le=_MAX_RESULTS)


class Search(Filtered):
    query: str = Field(description='A "phrase" must occur; a -word must not')
    also: Wordings = Field([], description=_ALSO)
    top: int = Field(5, ge=1, le=_MAX_RESULTS)
    mode: Mode = "hybrid"
    dedupe: bool = True
    rerank: bool | None = None
    min_score: float = 0


class Get(Arguments):
    ref: str = Field(description="path, path:line, path:from-to or path#Heading")
    max_chars: int = Field(8000, ge=200, le=100_000)


class Recent(Filtered):
    top: int = Field(10, ge=1, le=_MAX_RESULTS)
    days: int | None = Field(None, ge=0)


class Decisions(Filtered):
    topic: str | None = None
    top: int = Field(20, ge=1, le=_MAX_RESULTS)


class Tasks(Decisions):
    owner: str | None = None
    done: bool = False


class About(Hidden):
    name: str
    top: int = Field(10, ge=1, le=_MAX_RESULTS)
    history: bool = Field(False, description="Oldest first, with superseded notes")


class Remember(Arguments):
    text: str
    kind: str = Field("fact", description="or decision, preference, warning")
    title: str | None = None
    project: str | None = None
    tag: OneOrMore = None
    supersedes: OneOrMore = Field(None, description="Path of a note that it replaces")


class Forget(Arguments):
    ref: str
