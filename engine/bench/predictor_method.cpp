#include "engine/analysis/predictor/predictor.h"
#include "engine/bench/method.h"
#include "engine/formats/text/line_splitter.h"

namespace tidemark {
namespace {

class PredictorMethod final : public Method {
public:
    PredictorMethod(const Backend& backend, const Workload& workload, const Quantiles& quantiles,
                    const std::string& path)
        : m_predictor(path, decodeText, backend.info()), m_plain(createIndexMethod(backend, workload, quantiles))
    {
        // A predictor that has to give up the batch passes does so here, where the index can start over.
        try {
            Results ignored;
            PredictorMethod::apply(workload.batch(workload.start), ignored);
        } catch (const PredictorNeedsAnotherTry&) {
            m_plain = createIndexMethod(backend, workload, quantiles);
        }
        m_predictor.setState({});
        m_time = {};
    }

    void apply(const Batch& batch, Results& results) override
    {
        m_calls.clear();
        for (std::size_t i = 0; i < batch.updates.size(); ++i) {
            m_calls.push_back({i, m_time += std::chrono::microseconds(3)});
        }
        m_predictor.apply(*index(), batch, m_calls, results, m_values);
    }

    std::size_t outputWidth() const override { return m_predictor.outputs().size(); }
    void takeOutputs(std::vector<double>& outputs) override { outputs.swap(m_values); }
    void finish() override { m_plain->finish(); }
    SortedIndex* index() override { return m_plain->index(); }

private:
    Predictor m_predictor;
    std::unique_ptr<Method> m_plain;
    Time m_time;
    std::vector<Predictor::Call> m_calls;
    std::vector<double> m_values;
};

} // namespace

std::unique_ptr<Method> createPredictorMethod(const Backend& backend, const Workload& workload,
                                              const Quantiles& quantiles, const std::string& path)
{
    return std::make_unique<PredictorMethod>(backend, workload, quantiles, path);
}

} // namespace tidemark
