#pragma once

#include <cstddef>
#include <vector>

namespace tidemark {

/// A length, or an index, for each dimension of an array.
using Shape = std::vector<std::size_t>;

/// A rectangular part of an array.
struct Box {
    Shape first;
    Shape count;

    bool operator==(const Box&) const = default;
};

/// The product of the lengths. A double cannot overflow.
double volumeOf(const Shape& shape);

/// The largest shape within `whole` that is made of at most `most` units, and at least one. It grows along the last
/// dimension first, and along another only once it spans all later ones.
Shape grownFrom(Shape unit, const Shape& whole, double most);

/// Cuts a box into parts of one shape, which are smaller at its far ends. The last dimension changes fastest.
class BoxParts {
public:
    /// The box must not be empty.
    BoxParts(Box whole, Shape part);

    const Box& current() const { return m_current; }
    /// Returns false after the last part.
    bool advance();

private:
    void moveTo(std::size_t dimension, std::size_t first);

    Box m_whole;
    Shape m_part;
    Box m_current;
};

} // namespace tidemark
