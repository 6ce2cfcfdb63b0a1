#include <tidemark/index.h>

#include <iostream>
#include <vector>

int main()
{
    tidemark::Index index({.percentages = {50}});
    std::cerr << index.description() << '\n';

    // Three stations report in one batch, and each update gets its own result.
    const std::vector<float> first = {1.5F, 1.7F, 2.2F, 2.3F, 2.6F};
    const std::vector<float> second = {2.4F, 2.5F, 2.6F};
    const std::vector<float> third = {2.8F};
    const std::vector<tidemark::Index::Update> updates = {{0, first}, {1, second}, {2, third}};
    const tidemark::Index::Results results = index.batch(updates);
    for (std::size_t i = 0; i < updates.size(); ++i) {
        std::cout << results.counts[i] << " held, median " << results.quantiles(i)[0] << '\n';
    }

    // Station 1 reports again, which replaces its readings.
    const float median = index.update(1, std::vector{2.5F, 2.7F, 2.9F, 3.0F})[0];
    std::cout << index.size() << " held, median " << median << '\n';

    const tidemark::Index::Sorted sorted = index.sorted();
    for (std::size_t i = 0; i < sorted.values.size(); ++i) {
        std::cout << sorted.values[i] << " from station " << sorted.stations[i] << '\n';
    }
    return 0;
}
