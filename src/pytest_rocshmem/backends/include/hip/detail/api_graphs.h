// The host API: capturing, building and launching graphs.
#pragma once

#include "../driver_types.h"

enum hipStreamCaptureMode {
  hipStreamCaptureModeGlobal,
  hipStreamCaptureModeThreadLocal,
  hipStreamCaptureModeRelaxed
};
enum hipStreamCaptureStatus {
  hipStreamCaptureStatusNone,
  hipStreamCaptureStatusActive,
  hipStreamCaptureStatusInvalidated
};
enum hipGraphInstantiateFlags { hipGraphInstantiateFlagAutoFreeOnLaunch = 1 };
enum hipGraphExecUpdateResult {
  hipGraphExecUpdateSuccess,
  hipGraphExecUpdateError,
  hipGraphExecUpdateErrorTopologyChanged
};
enum hipGraphNodeType {
  hipGraphNodeTypeKernel,
  hipGraphNodeTypeMemcpy,
  hipGraphNodeTypeMemset,
  hipGraphNodeTypeHost,
  hipGraphNodeTypeGraph,
  hipGraphNodeTypeEmpty,
  hipGraphNodeTypeWaitEvent,
  hipGraphNodeTypeEventRecord
};

struct hipKernelNodeParams {
  dim3 blockDim;
  void** extra;
  void* func;
  dim3 gridDim;
  void** kernelParams;
  unsigned sharedMemBytes;
};
// HIP's name for one member is a common name for a macro.
#pragma push_macro("value")
#undef value
struct hipMemsetParams {
  void* dst;
  unsigned elementSize;
  size_t height, pitch;
  unsigned value;
  size_t width;
};
#pragma pop_macro("value")
struct hipGraphEdgeData;
struct hipHostNodeParams {
  hipHostFn_t fn;
  void* userData;
};

extern "C" {
hipError_t hipStreamBeginCapture(hipStream_t, hipStreamCaptureMode);
hipError_t hipStreamBeginCaptureToGraph(hipStream_t, hipGraph_t, const hipGraphNode_t* __after,
                                        const hipGraphEdgeData*, size_t, hipStreamCaptureMode);
hipError_t hipStreamEndCapture(hipStream_t, hipGraph_t*);
hipError_t hipStreamIsCapturing(hipStream_t, hipStreamCaptureStatus*);
hipError_t hipStreamGetCaptureInfo(hipStream_t, hipStreamCaptureStatus*, unsigned long long* __id);
hipError_t hipStreamGetCaptureInfo_v2(hipStream_t, hipStreamCaptureStatus*,
                                      unsigned long long* __id = nullptr, hipGraph_t* = nullptr,
                                      const hipGraphNode_t** __after = nullptr, size_t* = nullptr);
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode*);

hipError_t hipGraphCreate(hipGraph_t*, unsigned __flags);
hipError_t hipGraphClone(hipGraph_t*, hipGraph_t);
hipError_t hipGraphDestroy(hipGraph_t);
hipError_t hipGraphGetNodes(hipGraph_t, hipGraphNode_t*, size_t* __count);
hipError_t hipGraphNodeGetType(hipGraphNode_t, hipGraphNodeType*);
hipError_t hipGraphDebugDotPrint(hipGraph_t, const char* __path, unsigned __flags);
hipError_t hipGraphAddDependencies(hipGraph_t, const hipGraphNode_t* __from,
                                   const hipGraphNode_t* __to, size_t);
hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t, hipKernelNodeParams*);
hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t, const hipKernelNodeParams*);

// The new node, its graph, and the nodes that it waits for.
#define _HIP_NEW_NODE hipGraphNode_t*, hipGraph_t, const hipGraphNode_t*, size_t
hipError_t hipGraphAddEmptyNode(_HIP_NEW_NODE);
hipError_t hipGraphAddKernelNode(_HIP_NEW_NODE, const hipKernelNodeParams*);
hipError_t hipGraphAddHostNode(_HIP_NEW_NODE, const hipHostNodeParams*);
hipError_t hipGraphAddMemsetNode(_HIP_NEW_NODE, const hipMemsetParams*);
hipError_t hipGraphAddChildGraphNode(_HIP_NEW_NODE, hipGraph_t);
hipError_t hipGraphAddMemcpyNode1D(_HIP_NEW_NODE, void* __to, const void* __from, size_t,
                                   hipMemcpyKind);

hipError_t hipGraphInstantiate(hipGraphExec_t*, hipGraph_t, hipGraphNode_t* __culprit, char* __log,
                               size_t __room);
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t*, hipGraph_t, unsigned long long __flags);
hipError_t hipGraphExecUpdate(hipGraphExec_t, hipGraph_t, hipGraphNode_t* __culprit,
                              hipGraphExecUpdateResult*);
hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t, hipGraphNode_t,
                                           const hipKernelNodeParams*);
hipError_t hipGraphExecDestroy(hipGraphExec_t);
hipError_t hipGraphUpload(hipGraphExec_t, hipStream_t);
hipError_t hipGraphLaunch(hipGraphExec_t, hipStream_t);
}
