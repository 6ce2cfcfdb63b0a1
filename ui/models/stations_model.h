#pragma once

#include <QAbstractListModel>

#include <string>
#include <vector>

namespace tidemark {

/// All stations in order of first appearance, with a tick on those whose streams are plotted.
class StationsModel : public QAbstractListModel {
    Q_OBJECT

public:
    static constexpr std::size_t mostChosen = 8;
    /// So many of the first stations are ticked until the user makes a choice.
    static constexpr std::size_t chosenAtFirst = 4;

    /// Keeps the first `kept` names and adds `added`; `total` is how many there will be once all have arrived.
    void update(std::size_t kept, const std::vector<std::string>& added, std::size_t total);

    /// Oldest choice first. One more than mostChosen unticks the oldest.
    const std::vector<std::string>& chosen() const { return m_chosen; }
    void chooseNone();

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

signals:
    void chosenChanged();

private:
    void choose(std::vector<std::string> chosen);

    std::vector<std::string> m_names;
    std::vector<std::string> m_chosen;
    bool m_chosenByUser = false;
    /// The names were replaced, and the choice has not been checked against them.
    bool m_choiceInDoubt = false;
};

} // namespace tidemark
