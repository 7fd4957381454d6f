#include "Collectors/PrintStage.h"

#include "Support/Text.h"

#include <algorithm>

using namespace kybos;
using namespace kybos::detail;

PrintStage::PrintStage(const Signature &signature) : kernel(signature.name) {
  for (const std::string &text : signature.prints) {
    patterns.push_back(Pattern::parse(text));
    words = std::max(words, 2 + patterns.back().fields.size());
  }
}

std::unique_ptr<Stage> PrintStage::makeEmpty() const {
  auto empty = std::make_unique<PrintStage>(Signature{kernel});
  empty->patterns = patterns;
  empty->words = words;
  return empty;
}

/// It keeps one more than it shows, to know that there were more.
void PrintStage::keepFirst() {
  if (prints.size() <= maxPrints + 1)
    return;
  prints.sort();
  prints.resize(maxPrints + 1);
  cutoff = prints.back().item;
}

void PrintStage::take(Entries entries) {
  for (size_t i = 0; i < entries.count; ++i) {
    Print print{static_cast<int64_t>(entries.column(0)[i]),
                entries.column(1)[i]};
    if (print.item >= cutoff)
      continue;
    for (size_t j = 0; j < patterns.at(print.pattern).fields.size(); ++j)
      print.values.push_back(entries.column(2 + j)[i]);
    prints.push_back(std::move(print));
    if (prints.size() > 2 * maxPrints)
      keepFirst();
  }
}

void PrintStage::absorb(Stage &other) {
  prints.splice(prints.end(), static_cast<PrintStage &>(other).prints);
  keepFirst();
}

std::string PrintStage::text(int64_t lastItem) {
  prints.sort();
  std::string text;
  size_t shown = 0;
  for (const Print &print : prints) {
    if (print.item > lastItem)
      break;
    if (shown++ == maxPrints)
      return concat(text, text.ends_with('\n') ? "" : "\n", "[kernel `", kernel,
                    "` prints more, from item ", print.item,
                    " on, but a launch shows only ", maxPrints, " prints]\n");
    text += patterns[print.pattern].fill(print.values);
  }
  return text;
}
