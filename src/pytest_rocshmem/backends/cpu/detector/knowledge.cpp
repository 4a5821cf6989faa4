#include "knowledge.hpp"

#include "kinds.hpp"

namespace pytest_rocshmem::detector {
namespace {

template <class Visit> void for_each_of(const Knowledge& known, Layer layer, int pe, Visit visit) {
  known.for_each(first_key(pe, layer), layer_shift, visit);
}

unsigned stream_in(uint64_t key) {
  return stream_id(key >> layer_shift >> 3, (key >> route_bits) % max_streams);
}

bool is_complete(const Knowledge& known, Word word, const Asker& asker) {
  const Operation& operation = operation_of(word);
  const Route exact{operation.context, operation.target}, any{operation.context, every_pe};
  const auto either_has = [&](Layer layer) {
    return holds(known, word, layer, any) || holds(known, word, layer, exact);
  };
  if (known.find(run_of(word))) return true;
  if (operation.run && known.value(operation.run) >= operation.position) return true;
  const Kind kind = site_of(word).how.kind;
  if (!is_rocshmem(kind)) return false;
  if (either_has(Layer::completed) || holds(known, word, Layer::drained)) return true;
  if (is_among(kind, Kind::nbi_get_source, Kind::nbi_get_dest)) return false;
  const bool follows = asker.route && asker.pe == pe_of(word) &&
                       asker.route->context == exact.context && asker.route->pe == exact.pe;
  return holds(known, word, Layer::delivered, exact) || (follows && either_has(Layer::fenced));
}

bool has_finished(const Knowledge& known, const Chapter& chapter) {
  return known.value(key_of(Layer::made, chapter.stream_id)) > chapter.task;
}

}  // namespace

Knowledge own_past(Word stamp, Time barrier) {
  const Chapter& chapter = chapter_of(stamp);
  Trie times(key_of_unit(chapter.group, chapter.waves > 1 ? wave_of(stamp) : whole_group),
             time_of(stamp));
  if (barrier) times |= Trie(key_of_unit(chapter.group, whole_group), barrier);
  return {key_of(Layer::made, chapter.stream_id), chapter.task, std::move(times)};
}

Knowledge copy_layer(const Knowledge& known, Layer layer, Route route) {
  Knowledge copy;
  for_each_of(known, Layer::made, job.rank, [&](const Trie::Node& entry) {
    const unsigned stream = stream_in(entry.key);
    // The host may know a part of a running kernel, but has not seen that finish.
    const bool whole_tasks = layer == Layer::drained && stream % max_streams;
    copy |= {key_of(layer, stream, route), entry.value, whole_tasks ? Trie() : entry.inner};
  });
  return copy;
}

Knowledge deliver_fenced(const Knowledge& known, int pe, Route route) {
  Knowledge delivered;
  for_each_of(known, Layer::fenced, pe, [&](const Trie::Node& entry) {
    const unsigned context = uint32_t(entry.key) >> 7;
    const int target = entry.key & every_pe;
    if ((route.context == context || route.context == every_context) &&
        (target == route.pe || target == every_pe))
      delivered |= {key_of(Layer::delivered, stream_in(entry.key), {context, route.pe}),
                    entry.value, entry.inner};
  });
  return delivered;
}

bool holds(const Knowledge& known, Word word, Layer layer, Route route) {
  const Word stamp = stamp_of(word);
  const Chapter& chapter = chapter_of(stamp);
  const Trie::Node* entry = known.find(key_of(layer, chapter.stream_id, route));
  if (!entry || entry->value != chapter.task) return entry && entry->value > chapter.task;
  const auto has = [&](unsigned wave) {
    return entry->inner.value(key_of_unit(chapter.group, wave)) > time_of(stamp);
  };
  if (has(whole_group)) return true;
  if (!site_on(chapter.pe(), word).whole_group) return has(wave_of(stamp));
  for (unsigned wave = 0; wave < chapter.waves; ++wave)
    if (!has(wave)) return false;
  return true;
}

bool is_ordered(const Knowledge& known, Word earlier, const Asker& asker, bool made) {
  const Chapter& chapter = chapter_of(stamp_of(earlier));
  const How how = site_on(chapter.pe(), earlier).how;
  if (!outlasts_call(how.kind)) {
    const bool elsewhere = asker.pe != chapter.pe();
    const bool stored_to_peer =
        chapter.kernel && asker.owner != chapter.pe() && !is_rocshmem(how.kind) && writes(how.kind);
    if (!stored_to_peer || !(elsewhere || asker.is_rocshmem)) {
      if (made || holds(known, earlier)) return true;
    } else if (has_finished(known, chapter) || holds(known, earlier, Layer::flushed)) {
      return true;
    }
    const bool needs_no_flush =
        !writes(how.kind) ||
        (is_coherent(how.kind) && how.reach >= (elsewhere ? Reach::system : Reach::agent));
    if (needs_no_flush && holds(known, earlier, Layer::waited)) return true;
  }
  return is_operation(earlier) && is_complete(known, earlier, asker);
}

}  // namespace pytest_rocshmem::detector
