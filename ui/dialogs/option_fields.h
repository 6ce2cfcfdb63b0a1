#pragma once

#include "engine/formats/reading_options.h"

#include <QStringList>

#include <map>

class QFormLayout;
class QWidget;

namespace tidemark {

class SourceForm;

/// The rows of a form for the reading options that do not name columns.
class OptionFields {
public:
    /// Adds the rows to the layout. Every edit makes `form` emit changed().
    OptionFields(SourceForm& form, QFormLayout& layout, bool withBinary);

    void load(const ColumnChoice& choice);
    /// Throws UsageError.
    ColumnChoice addedTo(const ColumnChoice& columns) const;
    /// Shows the details of raw binary if the input is a NumPy file or a binary option is filled in, else hides them.
    void showBinaryDetails(bool isNumpy);

private:
    using Line = std::vector<const ReadingOption*>;

    QWidget* createField(const ReadingOption& option);
    void addSwitches(const Line& line);
    /// Returns the widget that the form's layout holds for the line.
    QWidget* addTexts(const Line& line);

    SourceForm& m_form;
    QFormLayout& m_layout;
    std::map<std::string, QWidget*> m_fields;
    QList<QWidget*> m_binaryDetails;
};

} // namespace tidemark
