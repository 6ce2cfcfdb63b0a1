#pragma once

#include "engine/sources/source_spec.h"

namespace tidemark {

// These checks keep an output from harming an input, another output, a recording or an alerts log, by whatever name or
// link it is reached.

enum class OutputKind {
    /// It may replace any other file.
    Plain,
    /// It may also replace a recording. The caller asks the user first.
    Recording,
    /// It is appended to, so it may be an alerts log already.
    AlertsLog,
};

struct OutputPath {
    /// Empty for an option that was not given, which passes every check.
    std::string path;
    OutputKind kind = OutputKind::Plain;
};

/// The files of passwords, keys and settings that a URL names.
std::vector<std::string> filesNamedByUrl(const std::string& url);
/// The files and folders that a source reads, or will once they exist, with those that its URLs name. "-" is standard
/// input.
std::vector<std::string> filesReadBy(const SourceSpec& source);

/// Whether the file is one of `inputs`, or is read with one of those folders, or would be if it existed.
bool isAmongInputs(const std::string& path, const std::vector<std::string>& inputs);

/// Throws UsageError if the file is a recording, an alerts log or still being written, and the output would harm it.
void checkReplaceable(const OutputPath& output);

/// Refuses, before any work is done, outputs that would do harm (UsageError) or cannot be written (std::system_error).
void checkOutputFiles(std::vector<OutputPath> outputs, const std::vector<std::string>& inputs);

/// Throws UsageError if standard output has been redirected to an input or a recording.
void checkStandardOutput(const std::vector<std::string>& inputs);
/// The same for standard error, before anything is printed. So that the refusal does no harm either, standard error
/// then becomes standard output, or /dev/null if that is no better.
void checkStandardError(const std::vector<std::string>& inputs);

} // namespace tidemark
