"""A laboratory for real-time stylized water."""

from wakelab.flow import Flow
from wakelab.hardware import Device, devices
from wakelab.native import lib, text
from wakelab.table import Parameter, parameters

__version__ = text(lib.wake_version())

__all__ = ["Device", "Flow", "Parameter", "devices", "parameters"]
