// Passes a number round the ring. It frees nothing.
#include <getopt.h>
#include <mpi.h>

#include <rocshmem/rocshmem.hpp>
#include <string>

using namespace rocshmem;

__device__ int launches = 10;
__device__ int zeroed;
int runs;
struct Greeter {
  Greeter() { printf("constructed\n"); }
  ~Greeter() { printf("destroyed\n"); }
} greeter;

__global__ void pass(int* inbox, int value) {
  const int next = (rocshmem_my_pe() + 1) % rocshmem_n_pes();
  rocshmem_int_p(inbox, value + ++launches + zeroed++, next);
}

int main(int argc, char** argv) {
  int value = 0, status = 0, received;
  bool careless = false;
  for (int option; (option = getopt(argc, argv, "v:x:c")) != -1;) {
    if (option == 'v') value = std::stoi(optarg);
    if (option == 'x') status = atoi(optarg);
    if (option == 'c') careless = true;
  }
  MPI_Init(&argc, &argv);
  rocshmem_init();
  if (status && rocshmem_my_pe() == 1) exit(status);
  int* inbox = static_cast<int*>(rocshmem_malloc(sizeof(int)));
  void* ballast = rocshmem_malloc(12 << 20);
  rocshmem_team_t team;
  if (!ballast || rocshmem_team_split_strided(ROCSHMEM_TEAM_WORLD, 0, 1, 2, nullptr, 0, &team))
    return 9;
  pass<<<1, 1>>>(inbox, value + runs++);
  (void)hipDeviceSynchronize();
  if (!careless) MPI_Barrier(MPI_COMM_WORLD);
  (void)hipMemcpy(&received, inbox, sizeof received, hipMemcpyDeviceToHost);
  printf("PE %d received %d\n", rocshmem_my_pe(), received);
  rocshmem_finalize();
  MPI_Finalize();
}
