"""Groups of options that several commands share, each written once as a dataclass."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Replace each parameter that is a dataclass by its fields. Put it under ``@app.command()``."""
    declared = inspect.signature(command, eval_str=True).parameters.values()
    groups: dict[str, Any] = {
        each.name: each.annotation for each in declared if dataclasses.is_dataclass(each.annotation)
    }
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @functools.wraps(command)
    def run(**typed: Any) -> None:
        built = {
            name: group(**{field: typed.pop(field) for field in members[name]})
            for name, group in groups.items()
        }
        command(**built, **typed)

    own = [each for each in declared if each.name not in groups]
    shared = [each for fields in members.values() for each in fields.values()]
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *shared)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
