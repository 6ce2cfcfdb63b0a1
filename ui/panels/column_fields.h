#pragma once

#include "line_parser.h"

#include <QStringList>

class QCheckBox;
class QComboBox;
class QFormLayout;

namespace tidemark {

class SourceForm;

/// The rows of a form that choose columns.
class ColumnFields {
public:
    /// Adds them to the layout of `form`, which is told of changes.
    ColumnFields(SourceForm& form, QFormLayout& layout);

    void load(const ColumnChoice& choice);
    ColumnChoice choice() const;
    void offer(const Layout& layout);

private:
    QComboBox* m_value;
    QComboBox* m_station;
    QComboBox* m_time;
    QCheckBox* m_noHeader;
    QStringList m_offered;
};

} // namespace tidemark
