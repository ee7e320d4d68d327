"""What routes' inputs and outputs are built from."""

from collections.abc import Iterable
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, GetPydanticSchema, field_validator
from pydantic_core import PydanticUndefined, core_schema

from muster.files.exports import CONTENT_TYPES


class Input(BaseModel):
    """A JSON body. It refuses what it does not know, so that a misspelt "budget" cannot mean no limit."""

    model_config = ConfigDict(extra="forbid", strict=True)

    @field_validator("*", mode="before")
    @classmethod
    def accept_whole_floats(cls, value: object) -> object:
        """Turn 5.0 into 5, because JSON Schema counts it as an integer and strict mode does not."""
        if isinstance(value, list):
            return [cls.accept_whole_floats(each) for each in value]
        if isinstance(value, dict):
            return {key: cls.accept_whole_floats(each) for key, each in value.items()}
        return int(value) if isinstance(value, float) and value.is_integer() else value


class Changes(Input):
    """The body of a PATCH: any field may be left out, and then stays as it is."""

    @classmethod
    def __pydantic_init_subclass__(cls: type[Self], **options: Any) -> None:
        for field in cls.model_fields.values():
            field.default, field.default_factory = PydanticUndefined, lambda: None
        cls.model_rebuild(force=True)

    def given(self) -> dict[str, Any]:
        return self.model_dump(include=self.model_fields_set)


def one_of(choices: Iterable[str]) -> GetPydanticSchema:
    """`Annotated[str, one_of(METHODS)]` is a `Literal` whose choices are listed elsewhere."""
    schema = core_schema.literal_schema(list(choices))
    return GetPydanticSchema(lambda source, handler: schema.copy())


def file_response(*extensions: str) -> dict[str, Any]:
    """The `openapi_extra` of a route that answers with a download."""
    content: dict[str, Any] = {CONTENT_TYPES[each].partition(";")[0]: {"schema": {}} for each in extensions}
    return {"responses": {200: {"description": "A file.", "content": content}}}


def example(**body: Any) -> dict[str, Any]:
    """The `openapi_extra` of a route whose reference shows this body, in place of one made from its types."""
    return {"requestBody": {"content": {"application/json": {"example": body}}}}
