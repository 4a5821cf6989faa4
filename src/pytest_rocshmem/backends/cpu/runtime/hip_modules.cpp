// HIP's calls that load modules and launch their kernels.
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fault.hpp"
#include "launch.hpp"
#include "memory.hpp"
#include "stream.hpp"

using namespace pytest_rocshmem;

namespace {

int find_segments(dl_phdr_info* info, size_t, void* data) {
  Module& module = *static_cast<Module*>(data);
  link_map* map;
  dlinfo(module.handle, RTLD_DI_LINKMAP, &map);
  if (info->dlpi_addr != map->l_addr) return 0;
  for (auto* segment = info->dlpi_phdr; segment != info->dlpi_phdr + info->dlpi_phnum; ++segment) {
    if (segment->p_type != PT_LOAD) continue;
    module.begin = info->dlpi_addr;
    module.end = info->dlpi_addr + segment->p_vaddr + segment->p_memsz;
    if (segment->p_flags & PF_X) {
      module.code_begin = info->dlpi_addr + segment->p_vaddr;
      module.code_end = module.code_begin + segment->p_memsz;
    }
  }
  return 1;
}

void* find_symbol(hipModule_t module, const char* name) {
  return dlsym(reinterpret_cast<Module*>(module)->handle, name);
}

hipError_t enqueue_launch(hipFunction_t function, Coordinates grid, Coordinates block,
                          unsigned shared_bytes, hipStream_t stream, void** arguments,
                          bool cooperative) {
  const Kernel kernel = *reinterpret_cast<Kernel*>(function);
  if (!arguments && kernel.entry->argument_count)
    return refusal(hipErrorInvalidValue, "the kernel needs a list of its arguments");
  std::vector<char> bytes(kernel.entry->argument_bytes);
  for (uint32_t i = 0; i < kernel.entry->argument_count; ++i) {
    const Entry::Argument& argument = kernel.entry->arguments[i];
    memcpy(&bytes[argument.offset], arguments[i], argument.bytes);
  }
  // A graph keeps a copy of the task, and runs it many times.
  auto task = [=, bytes = std::move(bytes)]() mutable {
    auto launch = std::make_shared<Launch>();
    static_cast<Kernel&>(*launch) = kernel;
    launch->grid = grid;
    launch->block = block;
    launch->shared_bytes = shared_bytes;
    launch->cooperative = cooperative;
    launch->arguments = std::move(bytes);
    launch->run();
  };
  return guarded([&] { Stream::of(stream).enqueue(std::move(task)); });
}

}  // namespace

bool pytest_rocshmem::is_only_the_hosts(const Module& module, const void* address) {
  if (uintptr_t(address) - module.begin < module.end - module.begin) return false;
  // Other binaries of the module are files. Host code is loaded from memory, by way of /proc.
  Dl_info file;
  if (dladdr(address, &file) && strncmp(file.dli_fname, "/proc/", 6)) return false;
  // Where nothing is mapped, as at a null pointer, the access is left to fault.
  void* const page = (void*)(uintptr_t(address) & -uintptr_t(getpagesize()));
  return !is_mapped_for_device(address) && !msync(page, 1, MS_ASYNC);
}

hipError_t hipModuleLoad(hipModule_t* loaded, const char* path) {
  void* handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!handle) return refusal(hipErrorInvalidImage, dlerror());
  auto* module = new Module{handle, 0, 0, 0, 0, nullptr};
  if (checking()) {
    module->list_shared_variables = (void (*)(size_t))dlsym(handle, "pytest_rocshmem_list_shared");
    guarded((void (*)())dlsym(handle, "pytest_rocshmem_list_variables"));
  }
  dl_iterate_phdr(find_segments, module);
  *loaded = reinterpret_cast<hipModule_t>(module);
  return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  const auto* entry = static_cast<const Entry*>(find_symbol(module, name));
  if (!entry) return refusal(hipErrorNotFound, dlerror());
  *function = reinterpret_cast<hipFunction_t>(new Kernel{reinterpret_cast<Module*>(module), entry});
  return hipSuccess;
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* bytes, hipModule_t module,
                              const char* name) {
  *address = find_symbol(module, name);
  if (!*address) return refusal(hipErrorNotFound, dlerror());
  Dl_info file;
  void* symbol = nullptr;
  dladdr1(*address, &file, &symbol, RTLD_DL_SYMENT);
  *bytes = symbol ? static_cast<ElfW(Sym)*>(symbol)->st_size : 0;
  add_variable_range(*address, *bytes);
  return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned x, unsigned y, unsigned z,
                                 unsigned shared_bytes, hipStream_t stream, void** arguments,
                                 void**) {
  return enqueue_launch(function, {grid_x, grid_y, grid_z}, {x, y, z}, shared_bytes, stream,
                        arguments, false);
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x,
                                            unsigned grid_y, unsigned grid_z, unsigned x,
                                            unsigned y, unsigned z, unsigned shared_bytes,
                                            hipStream_t stream, void** arguments) {
  return enqueue_launch(function, {grid_x, grid_y, grid_z}, {x, y, z}, shared_bytes, stream,
                        arguments, true);
}
