"""Gives each key of a JSON schema its field's docstring. pydantic would read the sources for that at every start."""

import ast
import inspect
from itertools import pairwise

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core.core_schema import ModelSchema


class Described(GenerateJsonSchema):
    def model_schema(self, schema: ModelSchema) -> JsonSchemaValue:
        made, model = super().model_schema(schema), schema["cls"]
        for base in (base for base in reversed(model.__mro__) if base.__module__.startswith("guard.")):
            (source,) = (node for node in ast.parse(inspect.getsource(base)).body if isinstance(node, ast.ClassDef))
            for pair in pairwise(source.body):
                match pair:
                    case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                        key = model.model_fields[name].alias or name
                        made["properties"][key]["description"] = inspect.cleandoc(text)
        return made
