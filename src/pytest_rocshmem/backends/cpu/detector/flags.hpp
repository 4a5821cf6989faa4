// A flag is a word of memory that is updated atomically or waited on, with its history.
//
// The history is made of *runs*. An update that sets the value starts one, and an update that
// builds on the old value continues it. Whoever sees an update has seen those before it in its run.
#pragma once

#include "agent.hpp"

namespace pytest_rocshmem::detector {

struct Update {
  uint64_t value;  // that it leaves
  Word word;       // zero for the value that the history starts with
  uint64_t run;
  uint32_t position;  // in the run, from 1
  bool adds;
  Releases own;    // only for HIP's read-modify-write, which is no Operation
  Releases total;  // of the run so far, once somebody has asked
};

struct Flag : Pooled {
  std::atomic<uint32_t> owners{0};
  int pe;
  uint8_t bytes;
  bool unwritten;      // the history starts with garbage
  bool rising = true;  // no value is negative, or below the one before
  uint64_t first_operation;
  Vector<Update> updates;
  uint64_t changes = 0;  // of the value

  // While it serves as a lock, which is as long as nothing else has changed it.
  struct Sections : Pooled {
    size_t first_free;  // the update before them
    uint64_t changes;   // after them
    Vector<Section> in_order;
    Map<std::pair<uint64_t, Time>, size_t> by_wave;  // and by when they began
  };
  std::unique_ptr<Sections> sections;

  // `word` is an operation's, or else a stamp whose wave has released `own`.
  void append(uint64_t value, Word word, bool continues_run, bool adds, const Releases& own = {});
  Releases brought_by(size_t index) const;
  const Releases& total(size_t index);

  bool is_known(const Actor&, size_t index) const;
  // The first update that could have given the actor a value that it expects.
  size_t first_acceptable(const Actor&, const Expectation&) const;
};

struct PageFlags : Pooled, Map<uint16_t, Ref<Flag>> {};

// The actor has seen that update. With an expectation, a later one might have served as well.
void observe(const Actor&, Flag&, size_t index, How, const Expectation*);

}  // namespace pytest_rocshmem::detector
