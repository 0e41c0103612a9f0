"""The validator and the JSON Schema of each definition, derived from its annotations."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import EnumType
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, cast, get_args, get_origin

import msgspec

from acecs.assets.base import INT32_MAX, ContentError, Definition, Fault, Spelling, Within, checked_rotation
from acecs.assets.definitions.emitters import EmitterDef
from acecs.assets.definitions.hooks import HOOK_TYPES, BaseHook, Hook
from acecs.assets.definitions.keyframes import AxisAngle, FrameNumber, WrittenAnimation
from acecs.assets.definitions.meshes import Mesh
from acecs.assets.definitions.objects import Animation, ScriptTable, TableRow
from acecs.assets.ids import suggestion
from acecs.assets.packs import validators
from acecs.assets.packs.constraints import check_constraints
from acecs.assets.packs.shorthands import expand_flat_vectors, expand_ranges
from acecs.assets.packs.validators import Schema, Validator, expected, is_list, is_table


@dataclass
class Field:
    validator: Validator
    required: bool
    default: Any = None
    description: str = ""

    def schema(self, shared: Schema) -> Schema:
        default = {} if self.default in (None, msgspec.NODEFAULT) else {"default": self.default}
        return {"description": self.description, **self.validator.schema(shared), **default}


# What other engines call our keys. By spelling alone, the nearest key would mislead.
_SYNONYMS = {
    **dict.fromkeys(("life", "lifetime"), ("lifespan",)),
    **dict.fromkeys(("color", "colour", "tint"), ("color", "color_over_life")),
    **dict.fromkeys(("size", "scale"), ("size", "scale_over_life")),
    **dict.fromkeys(("alpha", "opacity"), ("opacity_over_life",)),
    **dict.fromkeys(("count", "amount"), ("burst",)),
    "gravity": ("acceleration",),
    "speed": ("velocity",),
}
# Keys that people put on one of these, and that belong on the other.
_NEIGHBOURS: dict[type[Definition], tuple[type[Definition], str]] = {
    EmitterDef: (Mesh, 'a mesh; put it in `[meshes.NAME]`, and give the emitter `mesh = "NAME"`'),
    Mesh: (EmitterDef, "an emitter; put it in the `[emitters.NAME]` that uses this mesh"),
}


class StructValidator(Validator):
    """A table with the fields of one definition class, or an instance of that class."""

    def __init__(self, cls: type[Definition]) -> None:
        self.cls = cls
        self.fields = {
            field.name: Field(
                validator_for(field.type),
                field.required,
                field.default,
                next((note for note in reversed(_split(field.type)[1]) if isinstance(note, str)), ""),
            )
            for field in msgspec.structs.fields(cls)
        }
        self._required = [name for name, field in self.fields.items() if field.required]
        self._ranges, self._flat_vectors = (
            [field.name for field in msgspec.structs.fields(cls) if spelling in _split(field.type)[1]]
            for spelling in (Spelling.RANGE, Spelling.FLAT)
        )

    def read(self, value: Any) -> Any:
        built = isinstance(value, self.cls)
        if built:
            value = {
                name: item for name, field in self.fields.items() if (item := getattr(value, name)) is not field.default
            }
        elif not is_table(value):
            raise expected(f"a table or {self.cls.__name__}", value)
        check_keys(value, self.fields, self.cls)
        for name in self._required:
            if name not in value:
                raise Fault(f"{name!r} is required")
        values = {name: self.fields[name].validator.read_at(name, item) for name, item in value.items()}
        if self._ranges:
            expand_ranges(values, self._ranges)
            expand_flat_vectors(values, self._flat_vectors)
        definition = self.cls(**values)
        # An instance does not show which of its default values were written out.
        given = [
            name
            for name, item in values.items()
            if item is not None and not (built and item == self.fields[name].default)
        ]
        if built and values.get("pixels_per_meter") and "size" in given:  # `Assets.mesh` fills that in.
            given.remove("size")
        check_constraints(definition, given)
        return definition

    def schema(self, shared: Schema) -> Schema:
        name = self.cls.__name__.removeprefix("Written")
        if name not in shared:
            shared[name] = self.table_schema(shared, {})
        return {"allOf": [{"$ref": f"#/definitions/{name}"}]}  # Keys that stand beside a bare $ref are ignored.

    def table_schema(self, shared: Schema, extra: Mapping[str, Field]) -> Schema:
        fields = {**extra, **self.fields}
        return {
            "type": "object",
            "description": re.sub(r" \(rules? [^)]*\)", "", inspect.getdoc(self.cls) or ""),
            "properties": {name: field.schema(shared) for name, field in fields.items()},
            "required": [name for name, field in fields.items() if field.required],
            "additionalProperties": False,
        }


class AnyHook(Validator):
    """A hook of any type. With `framed` it has a `frame` too, and reads as (frame, hook)."""

    def __init__(self, *, framed: bool = False) -> None:
        self._types = validators.Choice({cls.__name__: cls for cls in HOOK_TYPES}, "hook type")
        self._extra = (
            {"frame": Field(validator_for(FrameNumber), True, None, "The hook fires as this frame is left.")}
            if framed
            else {}
        )

    def read(self, value: Any) -> Any:
        if isinstance(value, HOOK_TYPES) and not self._extra:
            return _record(type(value)).read(value)
        if not is_table(value):
            raise expected("a hook", value)
        for key in ("type", *self._extra):
            if key not in value:
                raise Fault(f"{key!r} is required")
        rest = dict(value)
        record = _record(self._types.read_at("type", rest.pop("type")))
        extra = [field.validator.read_at(name, rest.pop(name)) for name, field in self._extra.items()]
        hook = record.read(rest)
        return (*extra, hook) if extra else hook

    def schema(self, shared: Schema) -> Schema:
        name = "FrameHook" if self._extra else "Hook"
        if name not in shared:
            shared[name] = {"anyOf": [self._schema_of(cls, shared) for cls in HOOK_TYPES]}
        return {"$ref": f"#/definitions/{name}"}

    def _schema_of(self, cls: type[BaseHook], shared: Schema) -> Schema:
        tag = Field(validators.Choice({cls.__name__: cls}), True, None, "What the hook does.")
        return _record(cls).table_schema(shared, {"type": tag, **self._extra})


class ScriptTableValidator(Validator):
    """A script table, which a pack writes as its `types` alone."""

    def __init__(self) -> None:
        self._types = _record(ScriptTable).fields["types"].validator

    def read(self, value: Any) -> ScriptTable:
        return ScriptTable(types=self._types.read(value.types if isinstance(value, ScriptTable) else value))

    def schema(self, shared: Schema) -> Schema:
        return self._types.schema(shared)


class AnimationValidator(Validator):
    """An animation, frame by frame or as keyframes."""

    def __init__(self) -> None:
        self._written = StructValidator(WrittenAnimation)
        hooks = self._written.fields["hooks"]
        hooks.validator = validators.List(AnyHook(framed=True))

    def read(self, value: Any) -> Animation:
        written: WrittenAnimation = self._written.read(
            {"frames": value.frames} if isinstance(value, Animation) else value
        )
        animation = written.animation()
        check_constraints(animation, ())
        return animation

    def schema(self, shared: Schema) -> Schema:
        return self._written.schema(shared)


def check_keys(table: Mapping[Any, Any], known: Mapping[str, Any], owner: type[Definition] = Definition) -> None:
    for key in table:
        if key not in known:
            raise Fault(f"unknown key{_key_hint(str(key), known, owner)}", str(key))


def _key_hint(key: str, known: Mapping[str, Any], owner: type[Definition]) -> str:
    synonym = next((name for name in _SYNONYMS.get(key, ()) if name in known), None)
    neighbour, advice = _NEIGHBOURS.get(owner, (Definition, ""))
    if key in neighbour.__struct_fields__:
        return f"; it belongs to {advice}" + (f"; or did you mean {synonym!r}?" if synonym else "")
    return suggestion(synonym or key, known) or f"; the keys are {', '.join(known)}"


def check_hook(hook: Hook) -> Hook:
    """Check a hook built in Python as a pack's would be, and return it normalised. Raises `ContentError`."""
    try:
        return cast(Hook, _any_hook().read_at(type(hook).__name__, hook))
    except Fault as fault:
        raise ContentError(str(fault)) from None


def validator_for(annotation: Any) -> Validator:
    base, notes = _split(annotation)
    meta = next((note for note in notes if isinstance(note, msgspec.Meta)), msgspec.Meta())
    origin, args = get_origin(base), get_args(base)
    names = next((_names_of(note) for note in notes if isinstance(note, EnumType)), None)
    if base is int or names:
        low, high = (0, INT32_MAX) if meta.ge is None or meta.le is None else (meta.ge, meta.le)
        return validators.Code(validators.Number(low, high, whole=True), names)
    if base is float:
        bounds = next((note for note in notes if isinstance(note, Within)), meta)
        assert bounds.ge is not None and bounds.le is not None, "every float needs a range"
        number = validators.Number(bounds.ge, bounds.le)
        if Spelling.RANGE in notes:
            return validators.Either(is_list, validators.FixedList((number, number)), number)
        return number
    if base is bool:
        return validators.Boolean()
    if Spelling.COLOR in notes:
        return validators.HexColor()
    if base is str:
        return validators.FileName()
    if origin is Literal:
        return validators.Choice({option: option for option in args})
    if origin is dict:
        return validators.Dictionary(validator_for(args[0]), validator_for(args[1]), meta.max_length)
    if origin is tuple:
        validator = _tuple_validator(args, meta, notes)
        return validators.Bulk(validator, annotation) if _is_plain(annotation) else validator
    if origin in (Union, UnionType):
        return _union_validator(args, notes)
    return _definition_validator(base)


def _split(annotation: Any) -> tuple[Any, list[Any]]:
    base, *notes = get_args(annotation) if get_origin(annotation) is Annotated else (annotation,)
    return base, notes


def _is_plain(annotation: Any) -> bool:
    """Whether it is numbers in tuples, with no rule that msgspec cannot see."""
    base, notes = _split(annotation)
    if not all(isinstance(note, str | msgspec.Meta) for note in notes):
        return False
    if get_origin(base) is tuple:
        return all(arg is Ellipsis or _is_plain(arg) for arg in get_args(base))
    return base in (int, float) and any(isinstance(note, msgspec.Meta) for note in notes)


def _names_of(enum: EnumType) -> validators.Choice:
    members: Mapping[str, Any] = enum.__members__
    return validators.Choice({name: member.value for name, member in members.items()}, enum.__name__)


def _tuple_validator(args: tuple[Any, ...], meta: msgspec.Meta, notes: list[Any]) -> Validator:
    first = validator_for(args[0])
    validator: Validator
    if args[-1] is Ellipsis:
        validator, length = validators.List(first, meta.min_length or 0, meta.max_length), 1
    else:
        validator, length = validators.FixedList(tuple(map(validator_for, args))), len(args)
    if Spelling.FLAT in notes:
        validator = validators.Either(_is_pair, validators.FixedList((first, first)), validator)
    if Spelling.ROTATION in notes:
        turn = validators.Converted(_record(AxisAngle), AxisAngle.quaternion)
        about_z = validators.Converted(first, lambda degrees: AxisAngle(degrees=degrees).quaternion())
        quaternion = validators.Converted(validator, checked_rotation)
        return validators.Either(is_table, turn, validators.Either(validators.is_number, about_z, quaternion))
    if Spelling.ONE_OR_MANY in notes:
        # A list is always the many, so a curve's lone value cannot be a key.
        one = first.other if isinstance(first, validators.Either) and first.test is is_list else first
        return validators.Either(is_list, validator, validators.Converted(one, lambda item: (item,) * length))
    return validator


def _is_pair(value: Any) -> bool:
    return is_list(value) and len(value) == 2


def _union_validator(args: tuple[Any, ...], notes: list[Any]) -> Validator:
    members = [arg for arg in args if arg is not NoneType]
    optional = NoneType in args
    validator: Validator
    if set(members) == {int, str}:
        zero_is_none = optional and Spelling.ZERO_IS_KEPT not in notes
        validator = validators.Converted(validators.Id(), lambda id: id or None) if zero_is_none else validators.Id()
    elif set(members) == set(HOOK_TYPES):
        validator = _any_hook()
    elif Spelling.SWITCH in notes:
        switch = validators.Converted(validators.Boolean(), lambda on: members[0]() if on else None)
        validator = validators.Either(lambda value: isinstance(value, bool), switch, validator_for(members[0]))
    elif len(members) == 1:
        validator = validator_for(members[0])
    else:
        other, listed = sorted(members, key=lambda member: get_origin(_split(member)[0]) is tuple)
        validator = validators.Either(is_list, validator_for(listed), validator_for(other))
    return validators.Nullable(validator) if optional else validator


@cache
def _definition_validator(cls: type[Definition]) -> Validator:
    if cls is Animation:
        return AnimationValidator()
    if cls is ScriptTable:
        return ScriptTableValidator()
    if cls is TableRow:
        script_alone = validators.Converted(validators.Id(), lambda script: TableRow(script=script))
        return validators.Either(lambda row: isinstance(row, str | int), script_alone, _record(cls))
    return _record(cls)


_record = cache(StructValidator)
_any_hook = cache(AnyHook)
