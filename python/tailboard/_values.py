"""Makes NumPy arrays of what frameworks hand over, without importing any of them."""

from __future__ import annotations

import io
import numbers
import sys
from typing import Any

import numpy as np
import numpy.typing as npt

from ._guard import Unloggable

Array = npt.NDArray[Any]

_NOT_NUMBERS = {
    "resource": "it has dtype resource: a handle to a variable or a table, with no values in it",
    "variant": "it has dtype variant: an opaque object, such as a dataset or a tensor list",
    "string": "it holds strings, not numbers",
}


def to_numpy(value: Any) -> Array:
    """An array of any dtype. It may share memory with the value."""
    variable_type = getattr(sys.modules.get("keras"), "Variable", None)
    if variable_type and isinstance(value, variable_type):
        value = value.value

    torch = sys.modules.get("torch")
    tf = sys.modules.get("tensorflow")
    if torch and isinstance(value, torch.Tensor):
        value = _from_torch(torch, value)
    elif tf and not isinstance(value, np.ndarray) and tf.is_tensor(value):
        value = _from_tensorflow(tf, value)
    elif isinstance(value, (list, tuple)) and _holds_arrays(value):
        value = [to_array(item) for item in value]
    return np.asarray(value)


def to_array(value: Any) -> Array:
    """An array of booleans, integers or floats. It may share memory with the value."""
    array = to_numpy(value)
    kind = array.dtype.kind
    if array.dtype.type.__module__ == "ml_dtypes":  # bfloat16 and narrower, which .npy cannot name
        return array.astype(np.float32)
    if kind in "biuf" and array.itemsize <= 8:
        return array
    if kind == "f" or (kind == "O" and all(map(_is_real, array.flat))):
        with np.errstate(over="ignore"):
            return array.astype(np.float64)

    held = f"values of dtype {array.dtype}" if array.ndim else f"a {type(value).__name__}"
    raise Unloggable(f"it needs real numbers, and got {held}")


def _holds_arrays(items: list[Any] | tuple[Any, ...]) -> bool:
    return not set(map(type, items)) <= {float, int} and any(
        _holds_arrays(each) if isinstance(each, (list, tuple)) else hasattr(each, "shape")
        for each in items
    )


def _is_real(item: object) -> bool:
    return isinstance(item, numbers.Number) and not isinstance(item, complex)


def is_freed(torch: Any, tensor: Any) -> bool:
    """To read a tensor whose memory FSDP has freed would crash the process."""
    is_dense = type(tensor) in (torch.Tensor, torch.nn.Parameter) and tensor.layout == torch.strided
    return bool(is_dense and tensor.numel() and not tensor.untyped_storage().nbytes())


def _from_torch(torch: Any, tensor: Any) -> object:
    if hasattr(tensor, "_local_tensor"):  # a DTensor, which only all ranks together could gather
        if not all(each.is_replicate() for each in tensor.placements):
            raise Unloggable("this rank has only a part of it: log its to_local() or full_tensor()")
        tensor = tensor._local_tensor

    if is_freed(torch, tensor):
        raise Unloggable("its memory has been freed, as FSDP does between a layer's passes")

    tensor = tensor.detach()
    if tensor.is_quantized:
        tensor = tensor.dequantize()
    if tensor.layout != torch.strided:
        tensor = tensor.to_dense()

    # A tensor that has lent its memory to NumPy can never be resized again, as FSDP needs.
    tensor = tensor.to("cpu", copy=True)
    has_numpy_dtype = tensor.dtype in (torch.float16, torch.float32, torch.float64)
    if tensor.is_floating_point() and not has_numpy_dtype:
        tensor = tensor.float()
    return tensor.resolve_conj().resolve_neg().numpy()


def _from_tensorflow(tf: Any, tensor: Any) -> object:
    reason = _NOT_NUMBERS.get(getattr(tensor.dtype, "name", ""))
    if reason:
        raise Unloggable(reason)
    if not tf.executing_eagerly():
        raise Unloggable("inside tf.function it has no value yet: return it, and log it outside")

    if isinstance(tensor, tf.SparseTensor):
        tensor = tf.sparse.to_dense(tf.sparse.reorder(tensor))
    elif isinstance(tensor, tf.RaggedTensor):
        tensor = tensor.flat_values
    return tf.convert_to_tensor(tensor).numpy()


def to_number(value: object) -> int | float:
    if type(value) is int or type(value) is float:
        return value

    array = to_array(value)
    if array.size != 1:
        raise Unloggable(f"it needs one number, and got an array of shape {array.shape}")
    number: int | float = array.item()
    return number


def to_step(value: object) -> int:
    """A fraction is cut off, as PyTorch's writer does."""
    number = int(value) if isinstance(value, str) else to_number(value)
    if not -(2**63) <= number < 2**63:
        raise Unloggable(f"its step, {number}, does not fit a 64-bit integer")
    return int(number)


def to_text(value: object) -> str:
    """Spells out what UTF-8 cannot hold, such as the lone surrogates of a file's name."""
    if getattr(getattr(value, "dtype", None), "name", None) == "string":
        value = np.asarray(value).tolist()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value).encode(errors="backslashreplace").decode()


def to_hparam(value: object) -> bool | int | float | str:
    if isinstance(value, bool):
        return value
    try:
        return to_text(value) if isinstance(value, (str, list, tuple)) else to_number(value)
    except Unloggable:
        return to_text(value)


def to_npy(array: Array) -> tuple[bytes, bytes]:
    """A .npy file's header and data. The data is a copy, so the training may change the array."""
    header = io.BytesIO()
    fields = {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
    np.lib.format.write_array_header_1_0(header, fields)
    return header.getvalue(), array.tobytes()
