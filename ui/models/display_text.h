#pragma once

#include "engine/history/snapshot.h"

#include <QStringList>

namespace tidemark {

QStringList toQt(const std::vector<std::string>& texts);
std::vector<std::string> fromQt(const QStringList& texts);
/// With spaces in place of control characters, which a picture or a page cannot hold.
QString printable(const std::string& text);

QString fileNameOf(const RecordingStatus& recording);

/// "341,000".
QString countText(std::uint64_t count);
/// "1 station", "2 stations".
QString countText(std::uint64_t count, const QString& noun);
/// Rounds to `digits` significant digits, but keeps every digit before the point of a number below 1e9. NaN gives an
/// empty text.
QString numberText(double number, int digits = 6);
/// Like numberText(), but with more digits where those are needed to show a difference of `span`.
QString scaledText(double number, double span, int digits);
/// Every digit of a reading. NaN gives an empty text.
QString readingText(double reading);
/// A reading that changes in a legend. One below 1,000 is rounded to five digits unless it needs a float64, so that a
/// simulator's or a converter's noise does not make the legend jump.
QString legendText(double reading);
/// "2026-01-01 00:00:00 UTC", or with the name of the local zone.
QString timeText(Time time, bool local);
/// "16 µs", "1.2 ms", "3 s".
QString latencyText(double microseconds);
/// "200 ms", "5 min", "3.1 d". NaN gives an empty text.
QString ageText(double seconds);
/// "330/s", "6/h". NaN gives an empty text.
QString rateText(double perSecond);
/// "52.3 MiB".
QString bytesText(std::size_t bytes);

/// Escapes a tooltip, since Qt renders any that looks like HTML.
QString plainToolTip(const QString& text);

/// "playing 42%", "paused", "failed".
QString stateText(const SourceStatus& source);
/// A live source's rate, bytes and losses.
QString countersText(const SourceStatus& source);
/// The source's error or present activity, then its first messages.
QString detailsText(const SourceStatus& source, const Snapshot& snapshot);
/// What the readings are, for an axis: "WTMP (°C)".
QString valueLabel(const Snapshot& snapshot);
QString valueLabel(const std::vector<SourceStatus>& sources, const std::string& variable);
/// "WVHT in North". A variable without a name goes by its column.
QString channelText(const std::vector<SourceStatus>& sources, const ChannelName& channel);
/// What has stopped the engine or the recording; empty if nothing has.
QString failureText(const Snapshot& snapshot);
/// Why there is nothing to plot, and what to do about it.
QString emptyText(const Snapshot& snapshot);
/// What a plot of the selected stations says while none is selected.
QString selectionText(const Snapshot& snapshot);

} // namespace tidemark
