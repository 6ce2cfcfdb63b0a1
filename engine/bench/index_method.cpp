#include "engine/bench/method.h"

namespace tidemark {
namespace {

class IndexMethod final : public Method {
public:
    explicit IndexMethod(std::unique_ptr<SortedIndex> index) : m_index(std::move(index)) {}

    void apply(const Batch& batch, Results& results) override { m_index->apply(batch, results); }
    void finish() override { m_index->finish(); }
    SortedIndex* index() override { return m_index.get(); }

private:
    std::unique_ptr<SortedIndex> m_index;
};

} // namespace

std::unique_ptr<Method> createIndexMethod(const Backend& backend, const Workload& workload, const Quantiles& quantiles)
{
    auto method = std::make_unique<IndexMethod>(backend.createIndex(quantiles));
    Results ignored;
    method->apply(workload.batch(workload.start), ignored);
    return method;
}

} // namespace tidemark
