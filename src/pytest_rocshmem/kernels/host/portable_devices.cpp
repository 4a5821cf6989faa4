// What the cpu and nvshmem backends say about their device. Python knows the figures that differ.

// In the order of portable.py.
struct Figures {
  int wave_size, compute_units, shared_bytes, wall_clock_khz;
};
extern "C" hipError_t __hipGetFigures(Figures*, int device);

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  Figures figures;
  size_t free;
  hipDeviceProp_t& p = *properties = {};
  TRY(__hipGetFigures(&figures, device));
  TRY(hipMemGetInfo(&free, &p.totalGlobalMem));
  TRY(hipDeviceGetName(p.name, sizeof p.name, device));
  p.warpSize = figures.wave_size;
  p.multiProcessorCount = figures.compute_units;
  p.sharedMemPerBlock = p.sharedMemPerBlockOptin = p.sharedMemPerMultiprocessor =
      p.maxSharedMemoryPerMultiProcessor = figures.shared_bytes;
  p.clockInstructionRate = figures.wall_clock_khz;
  p.pciBusID = device;

  // The rest is as on the AMD GPU that the kernels were compiled for.
  strcpy(p.gcnArchName, p.warpSize == 64 ? "gfx942" : "gfx1100");
  p.major = p.warpSize == 64 ? 9 : 11, p.minor = p.warpSize == 64 ? 4 : 0;
  p.maxThreadsPerBlock = p.maxThreadsDim[0] = p.maxThreadsDim[1] = 1024, p.maxThreadsDim[2] = 64;
  p.maxGridSize[0] = INT_MAX, p.maxGridSize[1] = p.maxGridSize[2] = 65535;
  p.maxThreadsPerMultiProcessor = 2048, p.maxBlocksPerMultiProcessor = 32;
  p.regsPerBlock = p.regsPerMultiprocessor = 65536;
  p.totalConstMem = p.memPitch = INT_MAX, p.textureAlignment = 256, p.l2CacheSize = 4 << 20;
  p.clockRate = 2'100'000, p.memoryClockRate = 1'300'000, p.memoryBusWidth = 8192;
  p.asyncEngineCount = p.canMapHostMemory = p.concurrentKernels = p.concurrentManagedAccess =
      p.cooperativeLaunch = p.deviceOverlap = p.managedMemory = p.unifiedAddressing = 1;
  return hipSuccess;
}

hipError_t hipDeviceGetAttribute(int* answer, hipDeviceAttribute_t attribute, int device) {
  hipDeviceProp_t p;
  TRY(hipGetDeviceProperties(&p, device));
  switch (attribute) {
#define ROW(name, value) \
  case hipDeviceAttribute##name: *answer = int(std::min<size_t>(value, INT_MAX)); break;
    ROW(AsyncEngineCount, p.asyncEngineCount)
    ROW(CanMapHostMemory, p.canMapHostMemory)
    ROW(CanUseHostPointerForRegisteredMem, 1)
    ROW(ClockInstructionRate, p.clockInstructionRate)
    ROW(ClockRate, p.clockRate)
    ROW(ComputeCapabilityMajor, p.major)
    ROW(ComputeCapabilityMinor, p.minor)
    ROW(ConcurrentKernels, p.concurrentKernels)
    ROW(ConcurrentManagedAccess, p.concurrentManagedAccess)
    ROW(CooperativeLaunch, p.cooperativeLaunch)
    ROW(FineGrainSupport, 1)
    ROW(HostRegisterSupported, 1)
    ROW(L2CacheSize, p.l2CacheSize)
    ROW(ManagedMemory, p.managedMemory)
    ROW(MaxBlockDimX, p.maxThreadsDim[0])
    ROW(MaxBlockDimY, p.maxThreadsDim[1])
    ROW(MaxBlockDimZ, p.maxThreadsDim[2])
    ROW(MaxBlocksPerMultiProcessor, p.maxBlocksPerMultiProcessor)
    ROW(MaxGridDimX, p.maxGridSize[0])
    ROW(MaxGridDimY, p.maxGridSize[1])
    ROW(MaxGridDimZ, p.maxGridSize[2])
    ROW(MaxPitch, p.memPitch)
    ROW(MaxRegistersPerBlock, p.regsPerBlock)
    ROW(MaxRegistersPerMultiprocessor, p.regsPerMultiprocessor)
    ROW(MaxSharedMemoryPerBlock, p.sharedMemPerBlock)
    ROW(MaxSharedMemoryPerMultiprocessor, p.sharedMemPerMultiprocessor)
    ROW(MaxThreadsPerBlock, p.maxThreadsPerBlock)
    ROW(MaxThreadsPerMultiProcessor, p.maxThreadsPerMultiProcessor)
    ROW(MemoryBusWidth, p.memoryBusWidth)
    ROW(MemoryClockRate, p.memoryClockRate)
    ROW(MultiprocessorCount, p.multiProcessorCount)
    ROW(NumberOfXccs, 1)
    ROW(PciBusId, p.pciBusID)
    ROW(PhysicalMultiProcessorCount, p.multiProcessorCount)
    ROW(SharedMemPerBlockOptin, p.sharedMemPerBlockOptin)
    ROW(SharedMemPerMultiprocessor, p.sharedMemPerMultiprocessor)
    ROW(TotalConstantMemory, p.totalConstMem)
    ROW(TotalGlobalMem, p.totalGlobalMem)
    ROW(UnifiedAddressing, p.unifiedAddressing)
    ROW(WallClockRate, p.clockInstructionRate)
    ROW(WarpSize, p.warpSize)
#undef ROW
    default: *answer = 0;  // the others ask for features that are absent
  }
  return hipSuccess;
}

hipError_t hipDeviceTotalMem(size_t* total, hipDevice_t) {
  size_t free;
  return hipMemGetInfo(&free, total);
}

hipError_t hipDeviceGetPCIBusId(char* text, int room, int device) {
  snprintf(text, room, "0000:%02x:00.0", device);
  return hipSuccess;
}

hipError_t hipDriverGetVersion(int* version) { return *version = HIP_VERSION, hipSuccess; }
hipError_t hipRuntimeGetVersion(int* version) { return hipDriverGetVersion(version); }
hipError_t hipDeviceGet(hipDevice_t* device, int number) { return *device = number, hipSuccess; }

// Every device number stands for the PE's own device, which is set up already.
hipError_t hipInit(unsigned) { return hipSuccess; }
hipError_t hipSetDeviceFlags(unsigned) { return hipSuccess; }
hipError_t hipDeviceCanAccessPeer(int* can, int own, int peer) {
  return *can = own != peer, hipSuccess;
}
hipError_t hipDeviceEnablePeerAccess(int, unsigned) { return hipSuccess; }
hipError_t hipDeviceDisablePeerAccess(int) { return hipSuccess; }
