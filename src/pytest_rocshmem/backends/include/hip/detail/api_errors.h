// The results of HIP's host API, with HIP's numbers.
#pragma once

#ifdef __HIP__
#define _HIP_NODISCARD [[nodiscard]]
#else
#define _HIP_NODISCARD
#endif

#define _HIP_FOR_ERRORS(__ROW)                    \
  __ROW(hipSuccess, 0)                            \
  __ROW(hipErrorInvalidValue, 1)                  \
  __ROW(hipErrorOutOfMemory, 2)                   \
  __ROW(hipErrorMemoryAllocation, 2)              \
  __ROW(hipErrorNotInitialized, 3)                \
  __ROW(hipErrorInitializationError, 3)           \
  __ROW(hipErrorDeinitialized, 4)                 \
  __ROW(hipErrorInvalidConfiguration, 9)          \
  __ROW(hipErrorInvalidPitchValue, 12)            \
  __ROW(hipErrorInvalidSymbol, 13)                \
  __ROW(hipErrorInvalidDevicePointer, 17)         \
  __ROW(hipErrorInvalidMemcpyDirection, 21)       \
  __ROW(hipErrorInsufficientDriver, 35)           \
  __ROW(hipErrorMissingConfiguration, 52)         \
  __ROW(hipErrorPriorLaunchFailure, 53)           \
  __ROW(hipErrorInvalidDeviceFunction, 98)        \
  __ROW(hipErrorNoDevice, 100)                    \
  __ROW(hipErrorInvalidDevice, 101)               \
  __ROW(hipErrorInvalidImage, 200)                \
  __ROW(hipErrorInvalidContext, 201)              \
  __ROW(hipErrorContextAlreadyCurrent, 202)       \
  __ROW(hipErrorMapFailed, 205)                   \
  __ROW(hipErrorMapBufferObjectFailed, 205)       \
  __ROW(hipErrorUnmapFailed, 206)                 \
  __ROW(hipErrorAlreadyMapped, 208)               \
  __ROW(hipErrorNoBinaryForGpu, 209)              \
  __ROW(hipErrorAlreadyAcquired, 210)             \
  __ROW(hipErrorNotMapped, 211)                   \
  __ROW(hipErrorNotMappedAsPointer, 213)          \
  __ROW(hipErrorECCNotCorrectable, 214)           \
  __ROW(hipErrorUnsupportedLimit, 215)            \
  __ROW(hipErrorContextAlreadyInUse, 216)         \
  __ROW(hipErrorPeerAccessUnsupported, 217)       \
  __ROW(hipErrorInvalidKernelFile, 218)           \
  __ROW(hipErrorInvalidSource, 300)               \
  __ROW(hipErrorFileNotFound, 301)                \
  __ROW(hipErrorSharedObjectSymbolNotFound, 302)  \
  __ROW(hipErrorSharedObjectInitFailed, 303)      \
  __ROW(hipErrorOperatingSystem, 304)             \
  __ROW(hipErrorInvalidHandle, 400)               \
  __ROW(hipErrorInvalidResourceHandle, 400)       \
  __ROW(hipErrorIllegalState, 401)                \
  __ROW(hipErrorNotFound, 500)                    \
  __ROW(hipErrorNotReady, 600)                    \
  __ROW(hipErrorIllegalAddress, 700)              \
  __ROW(hipErrorLaunchOutOfResources, 701)        \
  __ROW(hipErrorLaunchTimeOut, 702)               \
  __ROW(hipErrorPeerAccessAlreadyEnabled, 704)    \
  __ROW(hipErrorPeerAccessNotEnabled, 705)        \
  __ROW(hipErrorSetOnActiveProcess, 708)          \
  __ROW(hipErrorContextIsDestroyed, 709)          \
  __ROW(hipErrorAssert, 710)                      \
  __ROW(hipErrorHostMemoryAlreadyRegistered, 712) \
  __ROW(hipErrorHostMemoryNotRegistered, 713)     \
  __ROW(hipErrorLaunchFailure, 719)               \
  __ROW(hipErrorCooperativeLaunchTooLarge, 720)   \
  __ROW(hipErrorNotSupported, 801)                \
  __ROW(hipErrorStreamCaptureUnsupported, 900)    \
  __ROW(hipErrorStreamCaptureInvalidated, 901)    \
  __ROW(hipErrorStreamCaptureMerge, 902)          \
  __ROW(hipErrorStreamCaptureUnmatched, 903)      \
  __ROW(hipErrorStreamCaptureUnjoined, 904)       \
  __ROW(hipErrorStreamCaptureIsolation, 905)      \
  __ROW(hipErrorStreamCaptureImplicit, 906)       \
  __ROW(hipErrorCapturedEvent, 907)               \
  __ROW(hipErrorStreamCaptureWrongThread, 908)    \
  __ROW(hipErrorGraphExecUpdateFailure, 910)      \
  __ROW(hipErrorUnknown, 999)                     \
  __ROW(hipErrorRuntimeMemory, 1052)              \
  __ROW(hipErrorRuntimeOther, 1053)

#define _HIP_ENUMERATOR(__name, __number) __name = __number,
enum _HIP_NODISCARD hipError_t : int { _HIP_FOR_ERRORS(_HIP_ENUMERATOR) };
