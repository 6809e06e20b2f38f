"""Devices and streams. Only the CPU exists, and it finishes each evaluation before returning."""

import _thread

from frit import _core

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from frit import _Place


class DeviceType:
    """A kind of device: frit.cpu or frit.gpu. Wherever a device is taken, it stands for the first such."""

    __module__ = "frit"
    __slots__ = ("name",)

    cpu: "ClassVar[DeviceType]"
    gpu: "ClassVar[DeviceType]"
    name: str

    def __new__(cls, name: "str | DeviceType", /) -> "DeviceType":
        if isinstance(name, DeviceType):
            return name
        if not isinstance(name, str) or name not in _TYPES:
            raise ValueError(f"DeviceType: {name!r} is neither 'cpu' nor 'gpu'")
        return _TYPES[name]

    def __reduce__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"DeviceType.{self.name}"


def _new_type(name: str) -> DeviceType:
    made = object.__new__(DeviceType)
    made.name = name
    return made


cpu = DeviceType.cpu = _new_type("cpu")
gpu = DeviceType.gpu = _new_type("gpu")
_TYPES = {"cpu": cpu, "gpu": gpu}


class Device:
    """Names a device, which need not exist; see is_available. The first of a type equals that type."""

    __module__ = "frit"
    __slots__ = ("_index", "_type")

    def __init__(self, type: DeviceType | str, index: int = 0) -> None:
        if not isinstance(index, int) or index < 0:
            raise ValueError(f"Device: the index must be an int of at least 0, not {index!r}")
        self._type = DeviceType(type)
        self._index = index

    @property
    def type(self) -> DeviceType:
        """frit.cpu or frit.gpu."""
        return self._type

    @property
    def index(self) -> int:
        """Its position among the devices of its type."""
        return self._index

    def __eq__(self, other: object, /) -> bool:
        if isinstance(other, DeviceType):
            other = Device(other)
        if not isinstance(other, Device):
            return NotImplemented
        return self._type is other._type and self._index == other._index

    def __hash__(self) -> int:
        return hash(self._type) + self._index

    def __reduce__(self) -> tuple[object, ...]:
        return Device, (self._type, self._index)

    def __repr__(self) -> str:
        return f"Device({self._type.name}, {self._index})"


class Stream:
    """A queue of work on a device, from default_stream or new_stream. The CPU's all run in program order."""

    __module__ = "frit"
    __slots__ = ("_device", "_index")

    _device: Device
    _index: int

    def __init__(self) -> None:
        raise TypeError("Stream: call new_stream to make one")

    @property
    def device(self) -> Device:
        """The device that it runs on."""
        return self._device

    def __repr__(self) -> str:
        return f"Stream({self._device}, {self._index})"


DEVICES = (Device(cpu),)
_stream_indices = iter(range(2**62))


def _named_device(op: str, what: str, place: object) -> Device:
    if isinstance(place, Stream):
        return place.device
    if isinstance(place, Device):
        return place
    if not isinstance(place, DeviceType | str):
        raise TypeError(f"{op}: {what} must be a Device, DeviceType or Stream, not {type(place).__name__}")
    if isinstance(place, str) and place not in _TYPES:
        raise ValueError(f"{op}: {what} {place!r} is neither 'cpu' nor 'gpu'")
    return Device(place)


def resolve(op: str, what: str, place: object) -> Device:
    """The device that the argument `what` stands for, which must exist."""
    device = DEVICES[0] if place is cpu else _named_device(op, what, place)
    if device not in DEVICES:
        raise ValueError(f"{op}: {device} is not available; this version of Frit runs only on {DEVICES[0]}")
    return device


def is_available(device: Device | DeviceType | str) -> bool:
    """Whether work can run on the device."""
    return _named_device("is_available", "device", device) in DEVICES


def device_count(device_type: DeviceType | str) -> int:
    """How many devices of this type are available."""
    wanted = _named_device("device_count", "device_type", device_type).type
    return sum(device.type is wanted for device in DEVICES)


def default_device() -> Device:
    """The device of operations that name none."""
    return DEVICES[0]


def set_default_device(device: Device | DeviceType | str) -> None:
    """Sets the device of operations that name none. Raises ValueError if it is not available."""
    resolve("set_default_device", "device", device)


def new_stream(device: Device | DeviceType | str) -> Stream:
    """A new stream on the device."""
    made = object.__new__(Stream)
    made._device = resolve("new_stream", "device", device)
    made._index = next(_stream_indices)
    return made


class _ThreadState(_thread._local):
    default = new_stream(cpu)


_this_thread = _ThreadState()


def default_stream(device: Device | DeviceType | str) -> Stream:
    """The stream of this thread's operations on the device, where they name none."""
    resolve("default_stream", "device", device)
    return _this_thread.default


def set_default_stream(stream: Stream) -> None:
    """Makes the stream this thread's default on its device."""
    if not isinstance(stream, Stream):
        raise TypeError(f"set_default_stream: stream must be a Stream, not {type(stream).__name__}")
    _this_thread.default = stream


class StreamContext:
    """Sets the default device and stream for a with block; see stream."""

    __module__ = "frit"

    def __init__(self, s: Stream | Device | DeviceType | str) -> None:
        device = resolve("stream", "s", s)
        self._stream = s if isinstance(s, Stream) else default_stream(device)
        self._outer: list[Stream] = []

    def __enter__(self) -> None:
        self._outer.append(_this_thread.default)
        set_default_stream(self._stream)

    def __exit__(self, *exception: object) -> None:
        set_default_stream(self._outer.pop())


def stream(s: Stream | Device | DeviceType | str) -> StreamContext:
    """A context manager that makes a stream, or a device and its default stream, the default."""
    return StreamContext(s)


def synchronize(stream: "_Place" = None) -> None:
    """Waits for the evaluations that were started on a stream. On the CPU they have already finished."""
    if stream is not None:
        resolve("synchronize", "stream", stream)


def async_eval(*trees: object) -> None:
    """Starts computing the arrays, which it takes as eval does. On the CPU it also waits for them."""
    _core.eval(*trees)


_core._adopt_devices(DEVICES[0], resolve)
