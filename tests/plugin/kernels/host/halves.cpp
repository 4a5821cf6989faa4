// The even and the odd ranks each start a rocSHMEM of their own, with their ranks reversed.
#include <mpi.h>

#include <rocshmem/rocshmem.hpp>

using namespace rocshmem;

// Each PE gets `value` from both members of its world: by an alltoall, and by a put.
__global__ void exchange(int* inbox, int* outbox, int value, bool waits) {
  const int own = rocshmem_my_pe();
  outbox[0] = outbox[1] = value;
  rocshmem_int_alltoall_wg(ROCSHMEM_TEAM_WORLD, inbox, outbox, 1);
  rocshmem_int_p(inbox + 2, value, 1 - own);
  if (waits) rocshmem_barrier_all();
  inbox[3] = inbox[2] + *static_cast<int*>(rocshmem_ptr(outbox, 1 - own));
}

int main(int, char** argv) {
  const auto has = [&](const char* word) { return strstr(argv[1], word); };
  int world_rank, rank, size;
  MPI_Comm half;
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  const int is_odd = world_rank % 2, partner = world_rank ^ 2;
  MPI_Comm_split(MPI_COMM_WORLD, is_odd, -world_rank, &half);
  MPI_Comm_rank(half, &rank);
  MPI_Comm_size(half, &size);
  if (is_odd && has("alone")) return MPI_Finalize();

  rocshmem_uniqueid_t id;
  rocshmem_init_attr_t attributes;
  rocshmem_get_uniqueid(&id);
  MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, half);
  rocshmem_set_attr_uniqueid_args(rank, size, &id, &attributes);
  if (is_odd) rocshmem_init(half);
  else rocshmem_init_attr(ROCSHMEM_INIT_WITH_UNIQUEID, &attributes);
  if (rocshmem_my_pe() != rank || rocshmem_n_pes() != 2) return 2;

  for (int i = 0; i <= is_odd; ++i) rocshmem_malloc(4096);
  if (has("asymmetric")) rocshmem_malloc(1 + rank);
  int *inbox = (int*)rocshmem_calloc(4, sizeof(int)), *outbox = (int*)rocshmem_malloc(8);
  exchange<<<1, 1>>>(inbox, outbox, world_rank, !has("racy"));
  (void)hipDeviceSynchronize();
  if (inbox[rank] != world_rank || inbox[1 - rank] != partner || inbox[3] != 2 * partner) return 3;
  if (!has("unfinished")) rocshmem_finalize();
  return MPI_Finalize();
}
