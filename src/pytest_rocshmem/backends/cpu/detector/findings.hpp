// Makes records of what the detector has found. Each call returns only if the test allows it.
#pragma once

#include "../runtime/allowing.hpp"
#include "objects.hpp"

namespace pytest_rocshmem::detector {

struct Race {
  Word earlier, later;
  Place place;
  const char* missing;  // the edge, by one of the names in checker/races.py
  Word rival = 0;       // an update that could have ended a wait in place of the right one
};

Record describe(Word access);

// Why the actor is not ordered after the access.
const char* missing_edge(const Actor&, Word earlier, const Asker&);

Identity identify_race(Word earlier, Word later);
void report_race(const Race&);
void report_unwritten(Word access, const Place&);
void report_stray(const Access&, const Object* origin);
void report_no_final_quiet(Word operation);
[[noreturn]] void report_concurrent_collectives(Word earlier, Word later);

}  // namespace pytest_rocshmem::detector
