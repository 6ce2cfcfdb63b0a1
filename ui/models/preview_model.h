#pragma once

#include "engine/sources/files/file_preview.h"

#include <QAbstractTableModel>

namespace tidemark {

/// The first rows of an input, as they would be read.
class PreviewModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { When, Station, Count, Readings, Columns };

    using QAbstractTableModel::QAbstractTableModel;

    void show(const Preview& preview);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::vector<Preview::Sample> m_rows;
    QString m_unit;
    std::vector<Variable> m_variables;
};

/// The detected settings, then a line for each problem and note.
QString findingText(const Preview& preview);

} // namespace tidemark
