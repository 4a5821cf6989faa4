// Takes the processor from a thread that keeps it, and turns a kernel's bad access into a fault.
#pragma once

namespace pytest_rocshmem {

void install_signal_handlers();
void prepare_thread_for_signals();

}  // namespace pytest_rocshmem
