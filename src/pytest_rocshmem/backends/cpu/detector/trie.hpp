// An immutable map that is cheap to copy and to merge: a Patricia trie whose versions share nodes.
//
// Vector clocks are made of these. A clock may have an entry for each of a million workgroups, but
// merging two of them costs only as much as they differ. When news passes from PE to PE, each of
// them would find the same differences again, so a node also remembers what it was found to
// replace.
#pragma once

#include "pool.hpp"

namespace pytest_rocshmem::detector {

// Maps a key to a value, and to an inner trie that says more about that value.
class Trie {
 public:
  struct Node;

  Trie() = default;
  Trie(uint64_t key, uint64_t value, Trie inner = {});

  explicit operator bool() const { return bool(root); }
  bool is(const Trie& other) const { return root.get() == other.root.get(); }

  const Node* find(uint64_t key) const;
  uint64_t value(uint64_t key) const;     // zero if the key is missing
  const Trie& inner(uint64_t key) const;  // empty if it is
  // Visits each entry whose key has these bits above its `free_bits` lowest.
  template <class Visit> void for_each(uint64_t prefix, unsigned free_bits, Visit visit) const;

  // Where both have a key, the greater value wins. Of equal values, the inner tries are merged.
  Trie& operator|=(const Trie& other);
  friend Trie operator|(Trie one, const Trie& other) { return std::move(one |= other); }
  // Whether merging would add nothing.
  bool includes(const Trie& other) const;

 private:
  Trie(Node* node) : root(node) {}
  uint64_t hash() const;
  bool equals(const Node*) const;
  static Node* merge(Node*, Node*);
  static Node* merge_parts(Node*, Node*);

  Ref<Node> root;
};

struct Trie::Node : Pooled {
  std::atomic<uint32_t> owners{0};
  uint32_t free_bits;  // the keys below differ only in that many low bits; 0 in a leaf
  uint64_t key;        // in a branch, any of those keys
  uint64_t hash;       // of all that is below, so that equal parts need no visit
  std::atomic<uint64_t> replaced{0};  // the hash of some node that this one includes
  Trie inner;                         // in a branch, the keys whose highest free bit is 0
  union {
    uint64_t value;
    Trie high;
  };

  Node(uint64_t key, uint64_t value, Trie inner)
      : free_bits(0),
        key(key),
        hash(mix(mix(key, value), inner.hash())),
        inner(std::move(inner)),
        value(value) {}
  Node(unsigned free_bits, Node* low, Node* high)
      : free_bits(free_bits),
        key(low->key),
        hash(mix(low->hash, high->hash)),
        inner(low),
        high(high) {}
  ~Node() {
    if (free_bits) high.~Trie();
  }

  static uint64_t mix(uint64_t one, uint64_t other) { return scramble(scramble(one) + other); }
  static uint64_t scramble(uint64_t bits) {  // SplitMix64
    bits += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }
  bool is_known_to_include(const Node* other) const {
    return hash == other->hash || replaced.load(std::memory_order_relaxed) == other->hash;
  }
  bool covers(uint64_t other) const { return !((key ^ other) >> free_bits); }  // keys have 63 bits
  bool goes_high(uint64_t other) const { return other >> (free_bits - 1) & 1; }
  const Trie& side(uint64_t other) const { return goes_high(other) ? high : inner; }
};

inline uint64_t Trie::hash() const { return root ? root->hash : 0; }

inline bool Trie::equals(const Node* node) const { return hash() == (node ? node->hash : 0); }

inline const Trie::Node* Trie::find(uint64_t key) const {
  const Node* node = root.get();
  while (node && node->free_bits) node = node->side(key).root.get();
  return node && node->key == key ? node : nullptr;
}

inline uint64_t Trie::value(uint64_t key) const {
  const Node* leaf = find(key);
  return leaf ? leaf->value : 0;
}

template <class Visit> void Trie::for_each(uint64_t prefix, unsigned free_bits, Visit visit) const {
  if (!root || (root->key ^ prefix) >> max(free_bits, root->free_bits)) return;
  if (!root->free_bits) return visit(*root.get());
  root->inner.for_each(prefix, free_bits, visit);
  root->high.for_each(prefix, free_bits, visit);
}

}  // namespace pytest_rocshmem::detector
