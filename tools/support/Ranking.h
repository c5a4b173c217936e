// Orders a list so that equal items keep their order, and output is the same on
// every run. libstdc++ 12's stable_sort does not compile without a warning.

#ifndef PPPROFILER_TOOLS_SUPPORT_RANKING_H
#define PPPROFILER_TOOLS_SUPPORT_RANKING_H

#include <functional>
#include <map>
#include <vector>

namespace ppprofiler {

/// The greatest key first, unless Order says otherwise.
template <typename Order = std::greater<>, typename Item, typename KeyFunction>
void rankBy(std::vector<Item> &Items, KeyFunction KeyOf) {
  std::multimap<std::invoke_result_t<KeyFunction, const Item &>, Item, Order>
      Ranked;
  for (Item &One : Items) {
    auto Key = KeyOf(One);
    Ranked.emplace(Key, std::move(One));
  }
  Items.clear();
  for (auto &Entry : Ranked)
    Items.push_back(std::move(Entry.second));
}

} // namespace ppprofiler

#endif
