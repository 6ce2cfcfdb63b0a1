#include "engine/formats/binary/npy_header.h"

#include "engine/core/input_error.h"

#include <QRegularExpression>
#include <QtEndian>

#include <algorithm>

namespace tidemark {

NpyHeader::NpyHeader(std::string_view start)
{
    constexpr std::size_t lengthAt = 8;
    if (start.size() < lengthAt + 4) {
        throw InputError("the .npy file is cut short in its header");
    }
    const char version = start[npyStart.size()];
    if (version < 1 || version > 3) {
        throw InputError("the .npy file is of an unknown version");
    }
    const std::size_t textAt = lengthAt + (version == 1 ? 2 : 4);
    bytes = textAt + (version == 1 ? qFromLittleEndian<quint16>(&start[lengthAt])
                                   : qFromLittleEndian<quint32>(&start[lengthAt]));
    if (bytes > start.size()) {
        throw InputError("the .npy file's header is cut short, or too long for an array of numbers");
    }
    const QString text = QString::fromUtf8(QByteArrayView(start.substr(textAt, bytes - textAt)));
    const auto field = [&](const char* pattern) { return QRegularExpression(pattern).match(text); };

    const QRegularExpressionMatch description = field("'descr':\\s*'([<>|=])(\\w+)'");
    const std::string name = description.captured(2).toStdString();
    const auto found = std::ranges::find(sampleTypes(), name == "b1" ? "u1" : name, &SampleType::numpyName);
    if (name.empty() || found == sampleTypes().end()) {
        throw InputError("the .npy file holds records, text, dates or objects; save a plain array of numbers");
    }
    type = &*found;
    bigEndian = description.captured(1) == ">";
    columnsFirst = field("'fortran_order':\\s*True").hasMatch();

    for (const QString& size :
         field("'shape':\\s*\\(([\\d\\s,L]*)\\)").captured(1).remove('L').remove(' ').split(',', Qt::SkipEmptyParts)) {
        shape.push_back(size.toULongLong());
    }
    if (shape.empty() || shape.size() > 2) {
        throw InputError("the .npy file has " + std::to_string(shape.size()) + " dimensions; 1 or 2 are read");
    }
}

} // namespace tidemark
