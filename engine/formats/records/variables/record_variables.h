#pragma once

#include "engine/formats/records/variables/long_form.h"
#include "engine/formats/records/variables/reading_fields.h"
#include "engine/formats/records/variables/variable_choice.h"
#include "engine/formats/records/variables/variable_reader.h"

#include <set>

namespace tidemark {

/// Reads records with --variables. Each variable has a reader of its own, from the first record that has it.
///
/// A record in long form gives the variable that it names. Any other gives one for each of its fields that is chosen.
/// record_variables_setup.cpp finds the variables, and record_variables.cpp reads them.
class RecordVariables final : public RecordReader {
public:
    /// If the choice has values, they are the paths of its variables, where those differ from the names.
    RecordVariables(const ParserSetup& setup, const RecordSample& sample);

    const ColumnNames& paths() const override { return m_paths.all(); }
    bool holdsReadings(std::size_t path) const override { return m_paths.holdsReadings(path); }
    bool seeksFields() const override { return !m_patterns.empty(); }
    const RecordRoles& roles() const override { return m_roles; }
    const Layout& layout() const override { return m_layout; }

    bool read(const Record& record) override;
    void startSeries(bool inNewDocument) override;
    void endSeries() override;
    void finish() override;

private:
    /// A variable's reader, or why it has none.
    struct Slot {
        std::unique_ptr<VariableReader> reader = nullptr;
        std::string refusal = {};
        /// The place in --variables of the name or the pattern that has chosen it.
        std::size_t rank = 0;
        bool isListed = false;
        bool hasUnit = false;

        bool isOpen() const { return reader || !refusal.empty(); }
    };

    /// A field that is a variable, or will be once it holds a number.
    struct Field {
        Slot slot;
        /// Its place among the paths. Not for a variable that the user has named, whose reader knows.
        std::size_t place = 0;
        bool hadText = false;
        bool hadNumber = false;

        bool isIn(std::span<const Picked> picked) const
        {
            return slot.reader ? slot.reader->isIn(picked) : slot.isOpen() && picked[place].hits > 0;
        }
    };

    /// One of the fields that hold the readings of long records, and the variables that it has had.
    struct LongValue {
        std::size_t place = 0;
        std::map<std::string, Slot, std::less<>> slots = {};
        Slot unnamed = {};
    };

    struct Fault {
        std::string variable;
        std::string cause;
    };

    void takeNames(const ColumnNames& paths);
    void addField(const std::string& field);
    void survey(std::span<const Picked> picked);
    void openSurveyed();
    std::string nameOfField(const std::string& path) const;
    Slot* slotOfLongRecord(std::span<const Picked> picked, LongValue& value);
    Slot* slotOfUnnamed(std::span<const Picked> picked);
    std::unique_ptr<VariableReader> createReader(const std::string& name, const std::string& path,
                                                 std::optional<Condition> condition = std::nullopt);
    void open(Slot& slot, const std::string& name, const std::string& path,
              std::optional<Condition> condition = std::nullopt);
    void refuseAsTooMany(Slot& slot, std::string_view name) const;
    void list(Slot& slot, std::string_view unitInRecord = {});

    bool isKept(std::span<const Picked> picked);
    LongValue* longValueIn(std::span<const Picked> picked);
    bool hasOnlyGaps(std::span<const Picked> picked) const;
    void readVariable(Slot& slot, const Record& record, std::string_view unitInRecord = {});
    void reportFaults(std::size_t line);
    void forEachReader(const std::function<void(VariableReader&)>& visit);
    void refuseWhatNeverCame();

    ParserSetup m_setup;
    RecordSample m_sample;
    VariableChoice m_choice;
    /// They have no value.
    RecordRoles m_roles;
    LongForm m_longForm;
    std::optional<ReadingFields> m_readingFields;
    RowFilter m_filter;
    Layout m_layout;
    /// The rank of each of the layout's variables.
    std::vector<std::size_t> m_listedRanks;

    SharedPaths m_paths;
    std::vector<std::size_t> m_filterAt;
    std::size_t m_variableAt;
    std::size_t m_unitAt;
    /// The paths that the user has named, and that no record has had yet.
    std::vector<std::size_t> m_unseen;

    /// Each has its rank. For all variables it is a lone *.
    std::vector<std::pair<std::string, std::size_t>> m_patterns;
    std::set<std::string, std::less<>> m_knownFields;
    /// In the order of their rows.
    std::vector<Field> m_fields;
    std::vector<LongValue> m_longValues;
    bool m_anyKept = false;
    bool m_inSeries = false;
    /// The first reader that has read a record without fault.
    VariableReader* m_firstGood = nullptr;

    /// Of the record that is being read.
    std::size_t m_goodVariables = 0;
    std::vector<Fault> m_faults;
};

} // namespace tidemark
