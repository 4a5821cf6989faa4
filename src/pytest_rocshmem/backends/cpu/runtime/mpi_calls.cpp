// Makes a library's calls of MPI known to the detector, since they order the hosts.
//
// The library's table of imported functions is pointed at wrappers. All of MPI's parameters are
// integers or pointers, so one wrapper fits every function.
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>

#include "deadlock.hpp"
#include "events.hpp"
#include "fault.hpp"

namespace pytest_rocshmem {
namespace {

using Argument = uintptr_t;
#define PARAMETERS                                                                                \
  Argument a, Argument b, Argument c, Argument d, Argument e, Argument f, Argument g, Argument h, \
      Argument i, Argument j, Argument k, Argument l, Argument m
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m
using MpiFunction = int (*)(PARAMETERS);

// cpu/mpi_calls.py answers with the place of the communicator among the arguments, if no rank can
// leave the call before all have entered, and otherwise with one of these.
using Classifier = int (*)(const char* symbol);
constexpr int may_communicate = -1, is_local = -2;

struct Wrapped {
  MpiFunction function;
  int communicator;
};

constexpr size_t max_wrapped = 192;
Wrapped wrapped[max_wrapped];
int (*size_of_communicator)(Argument, int*);

__attribute__((noinline)) int call_mpi(PARAMETERS, const Wrapped& one) {
  if (deadlock::is_in_meeting()) return one.function(ARGUMENTS);
  int size = 0;
  if (one.communicator != may_communicate)
    size_of_communicator(std::array{ARGUMENTS}[one.communicator], &size);
  guarded([&] { size == job.size ? events::hosts_arrive(false) : events::host_sends(); });
  const int status = one.function(ARGUMENTS);
  guarded(size == job.size ? events::hosts_depart : events::host_receives);
  return status;
}

template <size_t number> int wrapper(PARAMETERS) { return call_mpi(ARGUMENTS, wrapped[number]); }
#undef PARAMETERS
#undef ARGUMENTS

template <size_t... numbers> constexpr auto list_wrappers(std::index_sequence<numbers...>) {
  return std::array<MpiFunction, sizeof...(numbers)>{wrapper<numbers>...};
}

void wrap(MpiFunction* slot, MpiFunction function, int communicator) {
  static constexpr auto wrappers = list_wrappers(std::make_index_sequence<max_wrapped>());
  size_t number = 0;
  while (number < max_wrapped && wrapped[number].function && wrapped[number].function != function)
    ++number;
  if (number == max_wrapped)
    fail(hipErrorLaunchFailure, Record("checker limit")("of", "MPI functions"));
  wrapped[number] = {function, communicator};
  const uintptr_t page = sysconf(_SC_PAGESIZE);
  if (mprotect((void*)(uintptr_t(slot) & -page), page, PROT_READ | PROT_WRITE))
    fail_with_errno("watch the calls of MPI");
  *slot = wrappers[number];
}

void wrap_imports(void* library, Classifier classify) {
  link_map* map;
  dlinfo(library, RTLD_DI_LINKMAP, &map);
  uintptr_t tags[DT_NUM] = {};
  for (const ElfW(Dyn)* entry = map->l_ld; entry->d_tag; ++entry)
    if (entry->d_tag < DT_NUM) tags[entry->d_tag] = entry->d_un.d_val;
  for (const auto& [table, bytes] : {std::pair(DT_JMPREL, DT_PLTRELSZ), {DT_RELA, DT_RELASZ}}) {
    const auto* first = reinterpret_cast<const ElfW(Rela)*>(tags[table]);
    for (const auto* import = first; import != first + tags[bytes] / sizeof *first; ++import) {
      const ElfW(Sym) & symbol = ((const ElfW(Sym)*)tags[DT_SYMTAB])[ELF64_R_SYM(import->r_info)];
      const char* name = (const char*)tags[DT_STRTAB] + symbol.st_name;
      const int answer = strncmp(name, "MPI_", 4) ? is_local : classify(name);
      if (answer == is_local) continue;
      if (void* function = dlsym(library, name) ?: dlsym(RTLD_DEFAULT, name))
        wrap((MpiFunction*)(map->l_addr + import->r_offset), MpiFunction(function), answer);
    }
  }
}

}  // namespace

// `path` is that of a library that is loaded already.
extern "C" EXPORT int pytest_rocshmem_watch_mpi(const char* path, Classifier classify) {
  return guarded([&] {
    void* library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library) fail_with_errno("find the library that calls MPI");
    void* size = dlsym(library, "MPI_Comm_size") ?: dlsym(RTLD_DEFAULT, "MPI_Comm_size");
    size_of_communicator = decltype(size_of_communicator)(size);
    wrap_imports(library, classify);
    dlclose(library);
  });
}

}  // namespace pytest_rocshmem
