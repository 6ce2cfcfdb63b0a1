#pragma once

#include "engine/formats/records/record_roles.h"

namespace tidemark {

/// Turns records of named fields into rows. The format's parser picks the texts at paths() out of each record.
class RecordReader {
public:
    struct Record {
        /// One for each path.
        std::span<const Picked> picked;
        /// The record as it was written.
        std::string_view text;
        std::size_t line = 0;
        /// The time that the format gives apart from the fields.
        std::optional<Time> stamp = std::nullopt;
        /// Only if seeksFields(): at least those of its fields that may hold readings and are not among the paths.
        std::span<const std::string> fields = {};
    };

    virtual ~RecordReader() = default;

    /// Any call of read() may append to them, even one that throws.
    virtual const ColumnNames& paths() const = 0;
    virtual bool holdsReadings(std::size_t path) const = 0;
    /// Whether a field that is new may be a variable to read.
    virtual bool seeksFields() const { return false; }
    virtual const RecordRoles& roles() const = 0;
    virtual const Layout& layout() const = 0;

    /// False if it needs more paths first. The caller then picks the same record again.
    /// Throws BadRow, or InputError if the input cannot be read on.
    virtual bool read(const Record& record) = 0;
    /// These two are as in PoolingGuard.
    virtual void startSeries(bool inNewDocument) = 0;
    virtual void endSeries() = 0;
    virtual void finish() = 0;

    /// In a message, throws BadRow for a field with a usual name that is new, so that the message gets a new parser.
    void refuseNewFields(std::span<const std::string_view> names) const;

protected:
    explicit RecordReader(Medium medium) : m_medium(medium) {}

    Medium m_medium;
};

/// With --variables the reader keeps a copy of the sample, which must then own its records. Throws ColumnError.
std::unique_ptr<RecordReader> createRecordReader(const ParserSetup& setup, const RecordSample& sample);

} // namespace tidemark
