"""What someone in an editor is told of the public names."""

import inspect
import re
from annotationlib import Format

import pytest

import acecs
from acecs import EntityError, Transform, World, hooks


def public():
    """Each public function, class, method and property, by name."""
    names = {name: getattr(acecs, name) for name in acecs.__all__}
    names |= {f"hooks.{name}": each for name, each in vars(hooks).items() if is_ours(each) and name[0].isupper()}
    for name, each in names.items():
        if is_ours(each):
            yield name, each
            for member, value in inspect.getmembers(each) if inspect.isclass(each) else ():
                if not member.startswith("_") and (is_ours(value) or isinstance(value, property)):
                    yield f"{name}.{member}", value


def is_ours(value):
    is_code = inspect.isclass(value) or inspect.isroutine(value)
    return is_code and str(getattr(value, "__module__", "")).startswith("acecs")


PUBLIC = dict(public())


def parameters(function):
    return list(inspect.signature(function, annotation_format=Format.STRING).parameters.values())


def test_no_docstring_cites_a_rule_number():
    assert [name for name, each in PUBLIC.items() if re.search(r"\b[A-Z]\d\d?\b", each.__doc__ or "")] == []


def test_every_call_has_a_docstring_that_names_its_options():
    """A definition or a record is left out: its options are its fields, which its signature lists."""
    unnamed = []
    for name, each in PUBLIC.items():
        call = each.__init__ if inspect.isclass(each) else each
        if inspect.isroutine(call) and is_ours(call) and not hasattr(each, "__match_args__"):
            text = f"{each.__doc__ or ''}{call.__doc__ or ''}"
            options = [p.name for p in parameters(call) if p.default is not p.empty or p.kind is p.VAR_POSITIONAL]
            unnamed += [f"{name}: {option}" for option in options if not re.search(rf"`{option}\b", text)]
            unnamed += [] if text else [name]
    assert unnamed == []


ARGUMENTS = {
    "script": "torch", "emitter": "sparks", "type": 1, "command": "Ready", "hook": hooks.Sound(wave=1), "seconds": 1,
    "position": (0, 0), "origins": [(0, 0, 0)], "kind": Transform, "parent": None, "target": None,
}  # fmt: skip
ON_AN_ENTITY = [
    method
    for name, method in inspect.getmembers(World, inspect.isfunction)
    if not name.startswith("_") and {"entity", "child"} & {each.name for each in parameters(method)}
]


@pytest.mark.parametrize("method", ON_AN_ENTITY)
def test_a_call_on_an_entity_raises_the_entity_error_that_it_names(method):
    required = [p.name for p in parameters(method)[2:] if p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD]
    with World() as world, pytest.raises(EntityError):
        method(world, 9999, *map(ARGUMENTS.get, required))
    assert "`EntityError`" in method.__doc__
