#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <surefoot/matrix.hpp>

namespace surefoot::detail {

// The newest rows of a stream, each of `width` items. It grows until it is full, and from then on
// reuses the oldest row and allocates nothing.
template <class Item>
class Ring {
 public:
  explicit Ring(Index capacity, Index width = 1) : capacity_(capacity), width_(width) {}

  Index capacity() const { return capacity_; }
  Index width() const { return width_; }
  Index count() const { return count_; }  // Of all rows that it has ever taken.
  Index size() const { return std::min(count_, capacity_); }

  void reserve(Index rows) { items_.reserve(rows * width_); }

  // The place of a new row, which the caller overwrites. While it grows, that holds `blank`.
  Item* push(const Item& blank = {}) {
    if (count_ < capacity_) {
      if (items_.size() == items_.capacity()) reserve(std::min(2 * count_ + 16, capacity_));
      items_.resize(items_.size() + width_, blank);
    }
    ++count_;
    newest_ = newest_ + 1 < capacity_ ? newest_ + 1 : 0;
    return &items_[newest_ * width_];
  }

  // Age 0 is the newest row.
  const Item* row(Index age) const {
    return &items_[(newest_ - age + (age > newest_ ? capacity_ : 0)) * width_];
  }

  // Row t lies at t modulo the capacity.
  const std::vector<Item>& items() const { return items_; }

  // Takes what `count` and `items` gave. Returns false, and stays as it is, if they disagree.
  bool restore(Index count, std::vector<Item> items) {
    if (static_cast<Index>(items.size()) != std::min(count, capacity_) * width_) return false;
    items_ = std::move(items);
    count_ = count;
    newest_ = count > 0 ? (count - 1) % capacity_ : -1;
    return true;
  }

 private:
  Index capacity_;
  Index width_;
  Index count_ = 0;
  Index newest_ = -1;
  std::vector<Item> items_;
};

}  // namespace surefoot::detail
