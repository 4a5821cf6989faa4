"""The exceptions and warnings that users see."""


class SetupError(RuntimeError):
    """The machine lacks something that the run needs."""


class CompileError(RuntimeError):
    """The compiler or linker refused a kernel."""


class UnknownKernelError(AttributeError, LookupError):
    """A module has no kernel, host function or variable by that name."""


class DeviceError(RuntimeError):
    """The device or the library reported a failure."""


class HostCodeError(RuntimeError):
    """A host function or a program threw, ended its process, or made a call that is not offered."""


class MisuseError(RuntimeError):
    """The test broke a rule of rocSHMEM or HIP."""


class KnownFaultWarning(UserWarning):
    """A kernel is right, but relies on a call that a released rocSHMEM gets wrong."""


class PeerLeft(BaseException):
    """This PE waited for one that will not come.

    Not an Exception, so that a test's own handlers do not take it for the error they expect.
    """
