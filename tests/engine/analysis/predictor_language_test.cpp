// CUDA's names mean the same on both backends.

#include "tests/engine/analysis/predictor_runs.h"

#include <fmt/format.h>

using namespace tidemark;
using namespace tidemark::test;

namespace {

/// Returns the conditions that some thread has found false. They are tried in order, by each thread of scan(), where
/// `t` is its number in the block and `lane` that in the warp. `held()` hides a number from the compiler.
QString falseAmong(const std::vector<std::string>& conditions, const std::string& definitions = "")
{
    std::string tries;
    for (std::size_t i = 0; i < conditions.size(); ++i) {
        tries += fmt::format("if (!({})) atomicOr(&wrong, 1ULL << {});\n", conditions[i], i);
    }
    const auto code = compiledHere(R"(
        TIDEMARK_DOUBLE_OUTPUTS(wrong, threads);
        template <class T> __device__ __forceinline__ T held(T value) { volatile T copy = value; return copy; }
        constexpr unsigned whole = 0xffffffff;
        )" + definitions + R"(
        struct Predictor {
            unsigned long long wrong;
            unsigned threads;
            void predict(const Fleet&, Outputs& out) { out = {double(wrong), double(threads)}; }
            void scan(const Fleet&) {
                const int t = threadIdx.x, lane = t % warpSize;
                )" + tries + "atomicAdd(&threads, 1); } };");
    const std::vector<double> outputs = PredictorRun(*code).play({{0, {1}}}).at(0);
    QStringList wrong(outputs[1] == 65'536 ? 0 : 1, "not every thread has ended");
    for (std::size_t i = 0; outputs[0] > 0 && i < conditions.size(); ++i) {
        if ((static_cast<std::uint64_t>(outputs[0]) >> i & 1) != 0) {
            wrong << conditions[i].c_str();
        }
    }
    return wrong.join("; ");
}

} // namespace

class PredictorLanguageTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { addBackendRows(); }
    void init() { NEED_GPU_IF(triesGpu()); }

    void mathematics()
    {
        QCOMPARE(falseAmong({"held(0.1) * held(10.0) - 1 == 0", "fma(held(0.1), 10.0, -1.0) == 0x1p-54",
                             "sizeof sqrt(2.0F) == 4 && sizeof sqrt(2.0) == 8 && sizeof pow(2.0F, 2) == 4",
                             "sizeof fabs(1.0F) == 4 && abs(held(-2.5)) == 2.5 && abs(held(-3)) == 3",
                             "fabs(exp(log(held(7.0))) - 7) < 1e-14 && fabsf(__expf(held(0.0F)) - 1) < 1e-6F",
                             "min(held(-1), 2U) == 2 && max(held(-1), 2) == 2 && max(held(1.0F), 2.5) == 2.5",
                             "fmaxf(held(nanf(\"\")), 1) == 1 && min(1.0, held(nan(\"\"))) == 1",
                             "signbit(fmin(held(0.0), held(-0.0))) && !signbit(fmax(held(-0.0), held(0.0)))",
                             "isnan(held(0.0F) / 0) && isinf(held(1.0) / 0) && isfinite(held(1.0F))",
                             "rint(held(2.5)) == 2 && roundf(held(2.5F)) == 3 && lround(held(-2.5)) == -3",
                             "fabs(rsqrt(held(4.0)) - 0.5) < 1e-15 && sinpi(held(3.0)) == 0 && cospi(held(1.0)) == -1",
                             "alignof(float4) == 16 && alignof(float3) == 4 && alignof(short4) == 8",
                             "make_double2(1, 2).y == 2 && sizeof(int3) == 12"}),
                 "");
    }

    void aCallHasTheSameTypeOnBothBackends()
    {
        QCOMPARE(falseAmong({"sizeof fmax(0, 1.5F) == 4 && sizeof fmin(1.5F, 1U) == 4 && sizeof fmax(0, 1.5) == 8",
                             "sizeof pow(2, 0.5F) == 4 && sizeof fmod(7.5F, 2) == 4 && pow(held(1.5), 2) == 2.25",
                             "copysign(held(2.0F), -1.0) == -2"}),
                 "");
        QVERIFY_THROWS_EXCEPTION(PredictorError, falseAmong({"sqrt(t) >= 0"}));
    }

    void aFilesOwnNamesMeetNoneOfThePreludes()
    {
        QCOMPARE(falseAmong({"State + Row(1) + Output + measured + blockThreads == 15",
                             "measure(none) + block + sizeof(Value) == 4"},
                            R"(
            #define State 1
            #define Row(i) (i + 1)
            #define Output 3
            #define measured 4
            #define blockThreads 5
            struct Value { char one; };
            constexpr int none = 1, block = 2;
            int measure(int x) { return x; })"),
                 "");
    }

    void intrinsics()
    {
        QCOMPARE(falseAmong({"__float_as_uint(held(1.0F)) == 0x3f800000 && __longlong_as_double(held(1LL << 62)) == 2",
                             "__hiloint2double(__double2hiint(held(-0.1)), __double2loint(held(-0.1))) == -0.1",
                             "__popc(held(0xf0U)) == 4 && __popcll(held(~0ULL)) == 64",
                             "__clz(held(0)) == 32 && __clz(held(1)) == 31 && __clzll(held(0LL)) == 64",
                             "__ffs(held(0)) == 0 && __ffs(held(8)) == 4 && __brev(held(1U)) == 1U << 31",
                             "__umulhi(held(1U << 31), 6) == 3 && __mulhi(held(-1), 1) == -1",
                             "__float2int_rn(held(2.5F)) == 2 && __float2int_ru(held(2.1F)) == 3",
                             "__double2int_rd(held(-2.1)) == -3 && __float2ll_rz(held(-2.9F)) == -2",
                             "__float2int_rz(held(1e20F)) == 0x7fffffff && __float2uint_rn(held(-5.0F)) == 0",
                             "__float2int_rn(held(nanf(\"\"))) == 0",
                             "__fadd_ru(held(1.0F), 1e-20F) == 1 + 0x1p-23F && __fadd_rn(held(1.0F), 1e-20F) == 1",
                             "__ddiv_rd(held(1.0), 3) < __ddiv_ru(held(1.0), 3)",
                             "__double2float_rz(held(0.1)) < 0.1 && __int2float_ru(held(16777217)) == 16777218",
                             "held(1.0F) + held(1e-20F) == 1 && __saturatef(held(7.0F)) == 1"}),
                 "");
    }

    void atomics()
    {
        QCOMPARE(falseAmong({"own() = 5, atomicSub(&own(), 1) == 5 && atomicMax(&own(), 9) == 4",
                             "atomicMin(&own(), 7) == 9 && atomicAnd(&own(), 6) == 7 && atomicXor(&own(), 3) == 6",
                             "atomicCAS(&own(), 4, 0) == 5 && atomicCAS(&own(), 5, 2) == 5 && own() == 2",
                             "atomicInc(&own(), 2) == 2 && atomicDec(&own(), 8) == 0 && atomicExch(&own(), 1) == 8",
                             "__threadfence(), atomicAdd_block(&own(), 1) == 1"},
                            "__device__ unsigned each[gridSize]; unsigned& own() { return each[gridThread()]; }"),
                 "");
    }

    void blocks()
    {
        QCOMPARE(
            falseAmong({"blockDim.x == 256 && gridDim.x == 256 && blockDim.y == 1 && threadIdx.y == 0",
                        "mirrored(gridThread()) == blockIdx.x * 256 + 255 - t", "__syncthreads_count(t % 3 == 0) == 86",
                        "__syncthreads_or(t == 200) && !__syncthreads_or(0)",
                        "__syncthreads_and(1) && !__syncthreads_and(t != 200)",
                        "reduceBlock(unsigned(t), Mix()) == inOrder && reduceBlock(0U, Mix()) == 0"},
                       R"(
            unsigned mirrored(unsigned value) {
                static __shared__ unsigned values[256];
                values[threadIdx.x] = value;
                __syncthreads();
                return values[255 - threadIdx.x];
            }
            struct Mix { constexpr unsigned operator()(unsigned a, unsigned b) const { return a * a + 3 * b; } };
            constexpr unsigned tree(unsigned at, unsigned step) {
                return step == 256 ? at : Mix()(tree(at, 2 * step), tree(at + step, 2 * step));
            }
            constexpr unsigned inOrder = tree(0, 1);)"),
            "");
    }

    void warps()
    {
        QCOMPARE(falseAmong({"__shfl_sync(whole, t + 0.5, 3) == t - lane + 3.5",
                             "__shfl_sync(whole, t, 9, 8) == t - lane % 8 + 1",
                             "__shfl_up_sync(whole, t, 2) == (lane < 2 ? t : t - 2)",
                             "__shfl_down_sync(whole, t, 3, 16) == (lane % 16 > 12 ? t : t + 3)",
                             "__shfl_xor_sync(whole, 1LL * t << 40, 5) == 1LL * (t ^ 5) << 40",
                             "__ballot_sync(whole, lane % 2) == 0xaaaaaaaa",
                             "__any_sync(whole, lane == 7) && !__all_sync(whole, lane != 7) && __all_sync(whole, 1)",
                             "lane >= 4 || __ballot_sync(0xf, lane != 1) == 0xd",
                             "__syncwarp(), __shfl_xor_sync(lane < 16 ? 0xffff : 0xffff0000, t, 1) == (t ^ 1)"}),
                 "");
    }
};

QTEST_GUILESS_MAIN(PredictorLanguageTest)
#include "predictor_language_test.moc"
