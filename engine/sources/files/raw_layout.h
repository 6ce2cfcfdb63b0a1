#pragma once

#include "engine/formats/binary/sample_type.h"
#include "engine/formats/columns.h"
#include "engine/sources/files/raw_bytes.h"

namespace tidemark {

/// Throws NotData if the bytes start with the header of a known format, which would be misread as numbers.
void refuseKnownHeader(std::string_view start);

/// Where the numbers of a raw input are, from the user's options and the header of a .npy or sound file.
struct RawLayout {
    /// Throws InputError.
    RawLayout(RawBytes& bytes, const ColumnChoice& choice);

    /// A block holds one update of each channel.
    std::uint64_t blockValues() const { return length * channels; }
    /// A summary for the user, such as "f32, 1024 values an update".
    std::string description() const;

    std::string format = "Raw binary";
    /// In each channel, if the options or the header state it.
    std::optional<double> rate;
    /// Whether a sound file holds less than its header says.
    bool isCut = false;
    /// What the user is told in the place of the type, if that is not the one stored.
    std::string details;
    const SampleType* type = nullptr;
    bool bigEndian = false;
    std::uint64_t offsetBytes = 0;
    /// The number of values to read. Nothing if they go on until the input ends.
    std::optional<std::uint64_t> count;
    /// The bytes left over after the last whole value.
    std::uint64_t spareBytes = 0;
    std::uint64_t length = 1024;
    std::uint64_t channels = 1;
    /// The shape of an array that is stored column by column; 0 for any other.
    std::uint64_t storedRows = 0;
    std::uint64_t storedColumns = 0;
    /// How far a block moves the clock, in the samples that --rate counts: values of one channel, or rows of an array.
    std::uint64_t samplesInBlock = 0;

private:
    void readNpy(RawBytes& bytes, const ColumnChoice& choice);
    void readSound(const SoundFile::Description& sound, const RawFormat& raw);
};

} // namespace tidemark
