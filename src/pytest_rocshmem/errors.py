"""The exceptions and warnings that users see."""


class SetupError(RuntimeError):
    """The machine lacks something that the run needs."""


class CompileError(RuntimeError):
    """The compiler or linker refused a kernel."""


class UnknownKernelError(AttributeError, LookupError):
    """A module has no kernel by that name."""


class DeviceError(RuntimeError):
    """The device or the library reported a failure."""


class MisuseError(RuntimeError):
    """The test broke a rule of rocSHMEM or HIP."""


class KnownFaultWarning(UserWarning):
    """A kernel is right, but relies on a call that a released rocSHMEM gets wrong."""


class PeerLeft(BaseException):
    """This PE waited for one that will not come.

    Not an Exception, so that a test's own handlers do not take it for the error they expect.
    """
