#pragma once

#include "engine/formats/packed/byte_source.h"

#include <QString>

#include <exception>

class QXmlStreamReader;

namespace tidemark {

/// Walks through one XML file of a workbook. Names are compared without their prefixes, which differ from writer to
/// writer. Its functions throw InputError.
class XmlPart {
public:
    /// It starts inside the root element.
    explicit XmlPart(ByteSource& bytes);
    XmlPart(const XmlPart&) = delete;
    XmlPart& operator=(const XmlPart&) = delete;
    ~XmlPart();

    /// Enters the next child of the element that it is in. If there is none, it leaves that element and returns false.
    bool enterChild();
    /// The same, but it passes over children of other names.
    bool enterChild(QStringView name);
    void leave();
    /// Leaves the element, and returns the text in it.
    QString text();

    /// These two are for the element that has just been entered.
    bool is(QStringView name) const;
    QString attribute(QStringView name) const;

private:
    class Device;

    void step();

    std::unique_ptr<Device> m_device;
    std::unique_ptr<QXmlStreamReader> m_xml;
    std::size_t m_depth = 0;
};

[[noreturn]] void failAsDamagedWorkbook(std::string_view cause);

} // namespace tidemark
