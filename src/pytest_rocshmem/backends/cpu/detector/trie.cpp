#include "trie.hpp"

namespace pytest_rocshmem::detector {

Trie::Trie(uint64_t key, uint64_t value, Trie inner)
    : root(new Node(key, value, std::move(inner))) {}

const Trie& Trie::inner(uint64_t key) const {
  static const Trie empty;
  const Node* leaf = find(key);
  return leaf ? leaf->inner : empty;
}

// Gives back an existing node wherever it can.
Trie::Node* Trie::merge(Node* a, Node* b) {
  if (a == b || !b) return a;
  if (!a) return b;
  if (a->is_known_to_include(b)) return a;
  if (b->is_known_to_include(a)) return b;
  Node* const merged = merge_parts(a, b);
  merged->replaced.store((merged == a ? b : a)->hash, std::memory_order_relaxed);
  return merged;
}

inline Trie::Node* Trie::merge_parts(Node* a, Node* b) {
  if (a->free_bits < b->free_bits) std::swap(a, b);
  if (!a->covers(b->key)) {
    const unsigned free_bits = 64 - __builtin_clzl(a->key ^ b->key);
    return a->key < b->key ? new Node(free_bits, a, b) : new Node(free_bits, b, a);
  }
  Node* low = a->inner.root.get();
  if (!a->free_bits) {
    if (a->value != b->value) return a->value > b->value ? a : b;
    Node* inner = merge(low, b->inner.root.get());
    if (a->inner.equals(inner)) return a;
    return b->inner.equals(inner) ? b : new Node(a->key, a->value, inner);
  }
  Node* high = a->high.root.get();
  if (a->free_bits > b->free_bits) {
    Node*& side = a->goes_high(b->key) ? high : low;
    side = merge(side, b);
  } else {
    low = merge(low, b->inner.root.get());
    high = merge(high, b->high.root.get());
    if (b->inner.equals(low) && b->high.equals(high)) return b;
  }
  return a->inner.equals(low) && a->high.equals(high) ? a : new Node(a->free_bits, low, high);
}

Trie& Trie::operator|=(const Trie& other) {
  if (Node* merged = merge(root.get(), other.root.get()); merged != root.get()) root = merged;
  return *this;
}

bool Trie::includes(const Trie& other) const {
  const Node *a = root.get(), *b = other.root.get();
  if (!b || (a && a->is_known_to_include(b))) return true;
  if (!a || a->free_bits < b->free_bits || !a->covers(b->key)) return false;
  if (a->free_bits > b->free_bits) return a->side(b->key).includes(other);
  if (a->free_bits) return a->inner.includes(b->inner) && a->high.includes(b->high);
  return a->value > b->value || (a->value == b->value && a->inner.includes(b->inner));
}

}  // namespace pytest_rocshmem::detector
