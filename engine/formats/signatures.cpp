#include "engine/formats/signatures.h"

#include "engine/core/text.h"

#include <QRegularExpression>

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace tidemark {
namespace {

struct Signature {
    /// A regular expression over the first bytes, without groups that capture. No text that could be data may match it,
    /// so a mark made of letters comes with a byte that is none: "PAR1,PAR2" is a header.
    const char* pattern;
    NamedFormat format;
};

constexpr std::string_view openByName = "it is read only from a file, so give the file's name alone";
constexpr std::string_view unpackFirst = "unpack it first, and give the folder";
constexpr std::string_view copyTableOut = "copy its table into a spreadsheet, and save that as CSV or .xlsx";
constexpr std::string_view saveSheet = "save the sheet as CSV, or as .xlsx without a password";
constexpr std::string_view exportAsCsv = "export its readings as CSV with the program that wrote it";

constexpr auto signatures = std::to_array<Signature>({
    {R"(\x1f\x8b\x08)", {"gzipped", "give the file's name alone, or unpack it first with gzip -dc"}},
    {R"(\x28\xb5\x2f\xfd|P\*M\x18)",
     {"compressed with zstd", "give the file's name alone, or unpack it first with zstd -dc"}},
    {R"(\xfd7zXZ\x00)", {"compressed with xz", "give the file's name alone, or unpack it first with xz -dc"}},
    {R"(BZh[1-9]1AY&SY)", {"compressed with bzip2", "give the file's name alone, or unpack it first with bzip2 -dc"}},
    {R"(PK\x03\x04)", {"a zip archive or a workbook", openByName}},
    {R"(.{257}ustar(?:  )?\x00)", {"a tar archive", openByName}},
    {R"(\x93NUMPY)", {"a .npy file", openByName}},
    {R"(CDF[\x01\x02\x05])", {"netCDF", openByName}},
    {R"(MATLAB \d\.\d MAT-file)",
     {"a MATLAB MAT-file", "load it in MATLAB and save the data as CSV, with writetable or writematrix"}},
    {R"(\x89HDF\r\n)", {"netCDF or HDF5", "netCDF is read only from a file, so give the file's name alone"}},
    {R"(.{512}\x89HDF\r\n)", plainHdf5},
    {R"((?:RIF[FX]|RF64)....WAVE|riff\x2e\x91\xcf\x11)",
     {"a WAV file", "give the file's name alone, or pipe in sox FILE -t s16 - and give --raw i16"}},
    {R"(FORM....AIF[FC])", {"an AIFF file", openByName}},
    {R"(fLaC[\x00\x80])", {"a FLAC file", openByName}},
    {R"(SQLite format 3\x00.{52}TdMk)", {"a recording", "one of those is opened only by its own name"}},
    {R"(SQLite format 3\x00)", foreignSqlite},

    {R"(PAR[1E][\x00-\x08\x15])",
     {"Parquet", "convert it to CSV, as with pandas: pandas.read_parquet(FILE).to_csv('out.csv')"}},
    {R"(ARROW1\x00|FEA1\x00)",
     {"Arrow or Feather", "convert it to CSV, as with pandas: pandas.read_feather(FILE).to_csv('out.csv')"}},
    {R"(\xff\xff\xff\xff..\x00\x00\x10\x00\x00\x00\x00\x00\x0a\x00)",
     {"an Arrow stream", "convert it to CSV: pyarrow.ipc.open_stream(FILE).read_pandas().to_csv('out.csv')"}},
    {R"(ORC.{0,60}[\x00-\x08])", {"ORC", "convert it to CSV, as with pandas: pandas.read_orc(FILE).to_csv('out.csv')"}},
    {R"(Obj\x01)", {"Avro", "convert it to JSON lines: fastavro FILE > out.jsonl"}},
    {R"(.{8}DUCK.\x00)",
     {"a DuckDB database", "export a table as CSV: duckdb -csv FILE 'SELECT * FROM name' > out.csv"}},
    {R"(\x80[\x04\x05]\x95.{4}\x00{4}|\x80[\x02\x03](?:c[\w.]+\n|[\]}]q[\x00\x01]))",
     {"a Python pickle", "if you trust it, load it in Python and save the data as CSV"}},
    {R"(RD[AX][23]\nX\n|X\n\x00\x00\x00[\x02\x03])",
     {"R data", "load it in R and save the table as CSV, with write.csv"}},
    {R"(\$FL[23]@\(#\)|<stata_dta>|[qrs][\x01\x02]\x01\x00.{87}[ \d]\d \w{3} \d{4} |\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB)",
     {"a file of SPSS, Stata or SAS", exportAsCsv}},

    {R"(\x0e\x03\x13\x01)", {"HDF4", "convert it to netCDF, as with gdal_translate -of netCDF"}},
    {R"((?:[\x01\r\n\w *]{0,80})GRIB...[\x01\x02])",
     {"GRIB", "convert it to netCDF, as with ecCodes: grib_to_netcdf -o out.nc FILE"}},
    {R"((?:[\x01\r\n\w *]{0,80})BUFR...[\x02-\x04])",
     {"BUFR", "convert it to CSV, as with Python's pdbufr: pdbufr.read_bufr(FILE, columns).to_csv('out.csv')"}},
    {R"(SIMPLE  = {20}[TF])", {"FITS", "save its table as CSV: astropy.table.Table.read(FILE).write('out.csv')"}},
    {R"(TDS[mh].\x00)", {"TDMS", "convert it to CSV: nptdms.TdmsFile.read(FILE).as_dataframe().to_csv('out.csv')"}},
    {R"(\d{6}[DRQM][ \x00][\w ]{12}(?:\x07.|.\x07)|MS\x03)",
     {"miniSEED", "save a trace as .npy, as with ObsPy: numpy.save('out.npy', obspy.read(FILE)[0].data)"}},
    {R"(MDF {5}\d\.|UnFinMF )", {"an ASAM MDF measurement", exportAsCsv}},
    {R"([\x0c\x0e].{7}\.FIT)",
     {"a Garmin FIT file",
      "convert its records to CSV, as with the FIT SDK's FitToCSV-record.bat or FitCSVTool --data record"}},
    {R"(#ROSBAG V2|\x89MCAP0)", {"a ROS bag or MCAP file", "export a topic as CSV"}},
    {R"(\xd4\xc3\xb2\xa1|\xa1\xb2\xc3\xd4|\x4d\x3c\xb2\xa1|\xa1\xb2\x3c\x4d|\x0a\x0d\x0d\x0a.{4}(?:\x4d\x3c\x2b\x1a|\x1a\x2b\x3c\x4d))",
     {"a packet capture (pcap)", "export fields as CSV: tshark -r FILE -T fields -E header=y -E separator=, -e FIELD"}},

    {R"(%PDF-\d)", {"a PDF document", copyTableOut}},
    {R"(\{\\rtf1)", {"an RTF document", copyTableOut}},
    {R"(\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1)",
     {"an old Excel or Office file (.xls), or a workbook with a password", saveSheet}},
    {R"(\x89PNG)", {"a PNG image", exportAsCsv}},
    {R"(\xff\xd8\xff[\xdb\xe0-\xef])", {"a JPEG image", exportAsCsv}},
    {R"(GIF8[79]a)", {"a GIF image", exportAsCsv}},
    {R"(II[*+]\x00|MM\x00[*+])", {"a TIFF image", "convert a GeoTIFF to netCDF, as with gdal_translate -of netCDF"}},
    {R"(BM.{4}\x00{4}..\x00\x00[\x28\x6c\x7c]\x00|RIFF....WEBP)", {"a BMP or WebP image", exportAsCsv}},
    {R"(ID3[\x02-\x04]\x00|\xff[\xfb\xf3].{11,34}(?:Info|Xing)\x00|OggS\x00|\x00...ftyp)",
     {"MP3, Ogg or MP4", "convert its sound to WAV: ffmpeg -i FILE out.wav"}},
    {R"(\x7fELF)", {"a program", "give a file of readings"}},

    {R"(7z\xbc\xaf\x27\x1c)", {"a 7z archive", unpackFirst}},
    {R"(Rar!\x1a\x07)", {"a RAR archive", unpackFirst}},
    {R"(\x04\x22\x4d\x18)", {"compressed with LZ4", "unpack it first with lz4 -dc"}},
    {R"(\x1f\x9d[\x8c-\x90])", {"compressed with compress (.Z)", "unpack it first with gzip -dc"}},
    {R"(\x5d\x00\x00..\xff{8})", {"compressed with LZMA", "unpack it first with xz -dc"}},
    {R"(LZIP\x01)", {"compressed with lzip", "unpack it first with lzip -dc"}},
});

constexpr NamedFormat webPage = {"a web page (HTML)", "a download may have given an error page in place of the data; a "
                                                      "table in it can be opened in a spreadsheet and saved as CSV"};
constexpr NamedFormat xmlText = {"XML",
                                 "ask for CSV or JSON, or convert it, as with pandas.read_xml; a download may also "
                                 "have given an error page in place of the data"};
constexpr NamedFormat nmeaSentences = {"NMEA 0183",
                                       "convert it to JSON lines or CSV first: gpsdecode < FILE does so for GPS and "
                                       "AIS, and Python's pynmea2 parses the instruments' sentences"};
constexpr NamedFormat npzArchive = {"a NumPy .npz archive", "unpack it with unzip, and give one of its .npy files"};

/// Zip files that are documents, by a member that each has. The pattern is that member's name.
constexpr auto documents = std::to_array<Signature>({
    {"META-INF/manifest.xml", {"an OpenDocument file (.ods or .odt)", saveSheet}},
    {"xl/workbook.bin", {"a binary Excel workbook (.xlsb)", saveSheet}},
    {"Index/Document.iwa", {"a document of Apple's Numbers or Pages", saveSheet}},
    {"word/document.xml", {"a Word document (.docx)", copyTableOut}},
    {"ppt/presentation.xml", {"a PowerPoint document (.pptx)", copyTableOut}},
});

QRegularExpressionMatch matchAtStart(const QRegularExpression& pattern, std::string_view bytes)
{
    const QString start = QString::fromLatin1(QByteArrayView(bytes.substr(0, ByteSource::startBytes)));
    return pattern.match(start, 0, QRegularExpression::NormalMatch, QRegularExpression::AnchorAtOffsetMatchOption);
}

/// Its nth group is the nth signature.
QRegularExpression anySignature()
{
    QStringList groups;
    for (const Signature& signature : signatures) {
        groups << '(' + QString(signature.pattern) + ')';
    }
    return QRegularExpression(groups.join('|'), QRegularExpression::DotMatchesEverythingOption);
}

bool isSentence(std::string_view line)
{
    // A logger may put a tag block, or a name and a time, in front. Without a checksum, the talker must be a usual one.
    static const QRegularExpression sentence(
        R"(\s*(?:\\[^\\]*\\|(?:\w+ )?[\[(]?\d[\dTZ:+./ -]*+(?:,\d\d:[\d:.]+)?(?:UTC|[AP]M)?[\])]?(?:;[A-Z])?[,;:\t >-]*+)?)"
        R"([$!](?:[A-Z][A-Z\d]{3,9},[^*]*\*[\dA-Fa-f]{2}\b|(?:G[PNL]|II|WI|SD|H[CE]|YX|AI)[A-Z]{3},))");
    return line.find_first_of("$!") != std::string_view::npos && matchAtStart(sentence, line).hasMatch();
}

} // namespace

std::string NamedFormat::refusal() const
{
    return fmt::format("it is {}; {}", name, advice);
}

const NamedFormat* binaryFormatNamedBy(std::string_view start)
{
    static const QRegularExpression any = anySignature();
    const QRegularExpressionMatch match = matchAtStart(any, start);
    return match.hasMatch() ? &signatures.at(static_cast<std::size_t>(match.lastCapturedIndex() - 1)).format : nullptr;
}

const NamedFormat* markupNamedBy(std::string_view firstLine)
{
    if (!trimmed(firstLine).starts_with('<')) {
        return nullptr;
    }
    // "<TICKER>,<DATE>" is a header.
    static const QRegularExpression markup(
        R"(\s*<(?:(!doctype html|(?:html|head|body|table)\b(?!>[,;\t]))|\?xml|!doctype|!--|[\w:]+ [\w:]+=["']|([\w:]+)>.*</))",
        QRegularExpression::CaseInsensitiveOption);
    const QRegularExpressionMatch match = matchAtStart(markup, firstLine);
    if (!match.hasMatch()) {
        return nullptr;
    }
    return match.hasCaptured(1) ? &webPage : &xmlText;
}

const NamedFormat* sentencesNamedBy(std::span<const std::string_view> lines)
{
    const auto counts = [](std::string_view line) { return !trimmed(line).empty() && !line.starts_with('#'); };
    return 2 * std::ranges::count_if(lines, isSentence) > std::ranges::count_if(lines, counts) ? &nmeaSentences
                                                                                               : nullptr;
}

const NamedFormat* documentNamedBy(std::string_view fileName, std::span<const Archive::Member> members)
{
    for (const Signature& document : documents) {
        if (std::ranges::count(members, std::string_view(document.pattern), &Archive::Member::name) > 0) {
            return &document.format;
        }
    }
    return fileName.ends_with(".npz") ? &npzArchive : nullptr;
}

} // namespace tidemark
