#pragma once

#include <QAbstractListModel>

#include <optional>
#include <string>
#include <vector>

namespace tidemark {

/// All stations in order of first appearance, with a tick on those whose streams are plotted.
class StationsModel : public QAbstractListModel {
    Q_OBJECT

public:
    using Names = std::vector<std::string>;

    static constexpr std::size_t mostChosen = 8;
    /// So many of the first stations are ticked while none that the user chose is there.
    static constexpr std::size_t chosenAtFirst = 4;

    /// Keeps the first `kept` names and adds `added`.
    void update(std::size_t kept, const Names& added);

    /// Oldest choice first. One more than mostChosen unticks the oldest.
    const Names& chosen() const { return m_chosen; }
    void chooseNone();
    void chooseAlso(const std::string& name);

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

signals:
    void chosenChanged();

private:
    void wish(const Names& chosen);
    void choose(Names chosen);

    Names m_names;
    Names m_chosen;
    /// What the user chose last.
    std::optional<Names> m_wish;
    bool m_wishIsKnown = false;
};

} // namespace tidemark
