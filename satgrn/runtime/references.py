"""Named tuples by reference, for numba.

Numba passes a tuple field by field, and an array as seven values or more. A sampler's hundreds of them made
most of its code, and of its time to compile.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model


class Reference(types.Type):  # type: ignore[misc]
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"Reference({target})")


class _ReferenceModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, own: Reference) -> None:
        super().__init__(manager, own, manager.lookup(own.target).get_value_type().as_pointer())


class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = Reference

    def generic_resolve(self, own: Reference, name: str) -> Any:
        return _referred(own.target[own.target.fields.index(name)]) if name in own.target.fields else None


def _referred(kind: Any) -> Any:
    return Reference(kind) if isinstance(kind, types.BaseNamedTuple) else kind


def _field(context: Any, builder: Any, own: Reference, pointer: Any, name: str) -> Any:
    at = own.target.fields.index(name)
    place = builder.gep(pointer, [ir.IntType(32)(0), ir.IntType(32)(at)], inbounds=True)
    if isinstance(own.target[at], types.BaseNamedTuple):
        return place
    return impl_ret_borrowed(context, builder, own.target[at], builder.load(place))


def _by_reference(_: Any, arguments: Any) -> Any:
    kinds = types.BaseTuple.from_types([*map(_referred, arguments)])

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        own = zip(kinds, cgutils.unpack_tuple(builder, values[0]), strict=True)
        each = [cgutils.alloca_once_value(builder, v) if isinstance(k, Reference) else v for k, v in own]
        return impl_ret_borrowed(context, builder, kinds, context.make_tuple(builder, kinds, each))

    return kinds(arguments), emit


register_model(Reference)(_ReferenceModel)
infer_getattr(_Fields)
lower_getattr_generic(Reference)(_field)
by_reference = intrinsic(_by_reference)
"""by_reference(arguments): the same tuple, with a reference in place of each named tuple in it."""
