// The operating-system threads that run streams and workgroups. They are made on demand and kept.
#pragma once

#include <functional>

namespace pytest_rocshmem {

enum class Core { any, another };

void run_on_worker(std::function<void()> task, Core = Core::any);

}  // namespace pytest_rocshmem
