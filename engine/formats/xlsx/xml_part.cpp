#include "engine/formats/xlsx/xml_part.h"

#include "engine/core/input_error.h"

#include <QIODevice>
#include <QXmlStreamReader>

#include <utility>

namespace tidemark {
namespace {

/// A cell holds at most 32,767 characters, and an entity takes up to 8 bytes for one.
constexpr qsizetype mostTokenBytes = 512 << 10;
constexpr std::size_t mostXmlDepth = 64;
constexpr qsizetype mostXmlAttributes = 256;

QStringView withoutPrefix(QStringView name)
{
    return name.sliced(name.indexOf(u':') + 1);
}

} // namespace

class XmlPart::Device final : public QIODevice {
public:
    explicit Device(ByteSource& bytes) : m_bytes(bytes) { open(ReadOnly | Unbuffered); }

    bool isSequential() const override { return true; }

    /// An exception must not pass through Qt, so it is kept until the token has been read.
    void endToken()
    {
        m_tokenBytes = 0;
        if (m_failure) {
            std::rethrow_exception(m_failure);
        }
    }

private:
    qint64 readData(char* data, qint64 most) override
    {
        try {
            if (m_tokenBytes > mostTokenBytes) {
                failAsDamagedWorkbook("a tag or a text is too long");
            }
            m_piece = m_piece.empty() ? m_bytes.next() : m_piece;
        } catch (...) {
            m_failure = std::current_exception();
            return -1;
        }
        const std::size_t size = m_piece.copy(data, static_cast<std::size_t>(most));
        m_piece.remove_prefix(size);
        m_tokenBytes += static_cast<qsizetype>(size);
        return static_cast<qint64>(size);
    }

    qint64 writeData(const char* /*data*/, qint64 /*size*/) override { return -1; }

    ByteSource& m_bytes;
    std::string_view m_piece;
    qsizetype m_tokenBytes = 0;
    std::exception_ptr m_failure;
};

XmlPart::XmlPart(ByteSource& bytes)
    : m_device(std::make_unique<Device>(bytes)), m_xml(std::make_unique<QXmlStreamReader>(m_device.get()))
{
    m_xml->setNamespaceProcessing(false);
    enterChild();
}

XmlPart::~XmlPart() = default;

void XmlPart::step()
{
    const QXmlStreamReader::TokenType token = m_xml->readNext();
    m_device->endToken();
    if (token == QXmlStreamReader::StartElement) {
        if (++m_depth > mostXmlDepth || m_xml->attributes().size() > mostXmlAttributes) {
            failAsDamagedWorkbook("its XML is too deep or too wide");
        }
    } else if (token == QXmlStreamReader::EndElement) {
        --m_depth;
    } else if (token == QXmlStreamReader::DTD) {
        failAsDamagedWorkbook("its XML declares a document type");
    } else if (m_xml->atEnd()) {
        failAsDamagedWorkbook("its XML is not well formed");
    }
}

bool XmlPart::enterChild()
{
    const std::size_t depth = m_depth;
    while (m_depth == depth) {
        step();
    }
    return m_depth > depth;
}

bool XmlPart::enterChild(QStringView name)
{
    while (enterChild()) {
        if (is(name)) {
            return true;
        }
        leave();
    }
    return false;
}

void XmlPart::leave()
{
    for (const std::size_t depth = m_depth; m_depth >= depth;) {
        step();
    }
}

QString XmlPart::text()
{
    QString all;
    for (const std::size_t depth = m_depth; m_depth >= depth;) {
        step();
        all += m_xml->isCharacters() ? m_xml->text() : QStringView();
        if (all.size() > mostTokenBytes) {
            failAsDamagedWorkbook("a text is too long");
        }
    }
    return all;
}

bool XmlPart::is(QStringView name) const
{
    return withoutPrefix(m_xml->qualifiedName()) == name;
}

QString XmlPart::attribute(QStringView name) const
{
    const QXmlStreamAttributes attributes = m_xml->attributes();
    for (const QXmlStreamAttribute& each : attributes) {
        if (withoutPrefix(each.qualifiedName()) == name) {
            return each.value().toString();
        }
    }
    return {};
}

void failAsDamagedWorkbook(std::string_view cause)
{
    throw InputError("the workbook is damaged: " + std::string(cause));
}

} // namespace tidemark
