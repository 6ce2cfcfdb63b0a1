#include "tests/support/live/peers.h"

#include "engine/net/brokers/kafka_client.h"
#include "tests/support/program.h"

#include <QStandardPaths>
#include <QTcpServer>
#include <QTcpSocket>

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <pwd.h>
#include <unistd.h>

namespace tidemark::test {
namespace {

rd_kafka_t* createQuietHandle(const QString& brokers = {}, const char* group = nullptr)
{
    rd_kafka_conf_t* const configuration = rd_kafka_conf_new();
    rd_kafka_conf_set(configuration, "bootstrap.servers", qPrintable(brokers), nullptr, 0);
    rd_kafka_conf_set_log_cb(configuration, nullptr);
    if (group != nullptr) {
        rd_kafka_conf_set(configuration, "group.id", group, nullptr, 0);
    }
    return rd_kafka_new(group != nullptr ? RD_KAFKA_CONSUMER : RD_KAFKA_PRODUCER, configuration, nullptr, 0);
}

} // namespace

QString findProgram(const QString& name)
{
    const QString found = QStandardPaths::findExecutable(name);
    return found.isEmpty() ? QStandardPaths::findExecutable(name, {"/usr/sbin", QCoreApplication::applicationDirPath()})
                           : found;
}

const QString& pythonWithNumpy()
{
    static const QString found = [] {
        for (const QString& python : {findProgram("python3"), QString("/usr/bin/python3")}) {
            if (!python.isEmpty() && feed(python, {"-c", "import netCDF4, numpy"})) {
                return python;
            }
        }
        return QString();
    }();
    return found;
}

QString freePort()
{
    QTcpServer server;
    server.listen(QHostAddress::LocalHost);
    return QString::number(server.serverPort());
}

bool waitForListener(const QString& port)
{
    return QTest::qWaitFor([&] {
        QTcpSocket socket;
        socket.connectToHost(QHostAddress::LocalHost, port.toUShort());
        return socket.waitForConnected(1000);
    });
}

Peer::Peer(const QString& program, const QStringList& arguments)
{
    start(findProgram(program), arguments);
    waitForStarted();
}

Peer::~Peer()
{
    terminate();
    if (!waitForFinished(3000)) {
        kill();
        waitForFinished();
    }
}

void Peer::send(const QByteArray& bytes)
{
    write(bytes);
    while (bytesToWrite() > 0 && waitForBytesWritten()) {
    }
}

bool feed(const QString& program, const QStringList& arguments, const QByteArray& input)
{
    Peer peer(program, arguments);
    peer.write(input);
    return outcomeOf(peer).status == 0;
}

bool makeCertificate(const ScratchFolder& folder, const QString& name, const QString& subject)
{
    return feed("openssl", {"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes",
                            "-days", "2", "-subj", "/CN=" + name, "-addext", "subjectAltName=" + subject, "-keyout",
                            folder.file(name + ".key"), "-out", folder.file(name + ".crt")});
}

Mosquitto::Mosquitto(const ScratchFolder& folder, const QString& settings)
    // Without the user line, a broker that root starts would switch to a user who cannot read the folder.
    : m_file(folder.file("mosquitto-" + m_port + ".conf",
                         QString("user %1\nlog_dest none\nlistener %2 127.0.0.1\n%3\n")
                             .arg(getpwuid(getuid())->pw_name, m_port, settings) // NOLINT(concurrency-mt-unsafe)
                             .toUtf8()))
{
}

bool Mosquitto::start()
{
    m_process = std::make_unique<Peer>("mosquitto", QStringList{"-c", m_file});
    return waitForListener(m_port);
}

bool Mosquitto::publish(const QString& topic, const QByteArray& payload, const QStringList& more) const
{
    return feed("mosquitto_pub", QStringList{"-h", "127.0.0.1", "-p", m_port, "-q", "1", "-t", topic, "-s"} + more,
                payload);
}

MqttRelay::MqttRelay(const QString& brokerPort, bool only311) : m_server(std::make_unique<QTcpServer>())
{
    m_server->listen(QHostAddress::LocalHost);
    QObject::connect(m_server.get(), &QTcpServer::newConnection, [this, port = brokerPort.toUShort(), only311] {
        relay(m_server->nextPendingConnection(), port, only311);
    });
}

MqttRelay::~MqttRelay()
{
    cut();
}

void MqttRelay::relay(QTcpSocket* client, quint16 brokerPort, bool only311)
{
    auto* const broker = new QTcpSocket(m_server.get());
    broker->connectToHost(QHostAddress::LocalHost, brokerPort);
    QObject::connect(client, &QTcpSocket::readyRead, broker, [=, this] {
        const QByteArray bytes = client->readAll();
        if (only311 && bytes.startsWith('\x10') && bytes.contains("MQTT\x05")) {
            client->write(QByteArray::fromHex("20020001")); // A CONNACK that refuses the version.
        } else if (!m_muted) {
            broker->write(bytes);
        }
    });
    QObject::connect(broker, &QTcpSocket::readyRead, client, [=] { client->write(broker->readAll()); });
    QObject::connect(broker, &QTcpSocket::disconnected, client, &QTcpSocket::disconnectFromHost);
    QObject::connect(client, &QTcpSocket::disconnected, broker, &QTcpSocket::disconnectFromHost);
}

QString MqttRelay::port() const
{
    return QString::number(m_server->serverPort());
}

void MqttRelay::cut()
{
    m_server->pauseAccepting();
    m_muted = false;
    for (QTcpSocket* const socket : m_server->findChildren<QTcpSocket*>()) {
        socket->abort();
    }
}

void MqttRelay::mend()
{
    m_server->resumeAccepting();
}

MockKafka::MockKafka(const char* topic, int partitions, int brokers)
    : m_topic(topic), m_handle(createQuietHandle()), m_cluster(rd_kafka_mock_cluster_new(m_handle, brokers))
{
    rd_kafka_mock_topic_create(m_cluster, topic, partitions, 1);
    for (int partition = 0; partition < partitions; ++partition) {
        rd_kafka_mock_partition_set_leader(m_cluster, topic, partition, partition % brokers + 1);
    }
}

MockKafka::~MockKafka()
{
    rd_kafka_mock_cluster_destroy(m_cluster);
    rd_kafka_destroy(m_handle);
}

QString MockKafka::brokers() const
{
    return rd_kafka_mock_cluster_bootstraps(m_cluster);
}

void MockKafka::setUp(bool up, int broker)
{
    (up ? rd_kafka_mock_broker_set_up : rd_kafka_mock_broker_set_down)(m_cluster, broker + 1);
}

void MockKafka::refuseAsTooLong(int count)
{
    constexpr std::int16_t produceRequest = 0;
    const std::vector errors(count, RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE);
    rd_kafka_mock_push_request_errors_array(m_cluster, produceRequest, errors.size(), errors.data());
}

std::int64_t MockKafka::committed(const char* group, int partition) const
{
    const std::unique_ptr<rd_kafka_t, void (*)(rd_kafka_t*)> consumer(createQuietHandle(brokers(), group),
                                                                      rd_kafka_destroy);
    const KafkaPartitionList list = kafkaPartitionList(m_topic.toStdString(), {partition});
    rd_kafka_committed(consumer.get(), list.get(), 5000);
    return list->elems->offset;
}

bool MockKafka::produceAll(const QList<Message>& messages) const
{
    const std::unique_ptr<rd_kafka_t, void (*)(rd_kafka_t*)> producer(createQuietHandle(brokers()), rd_kafka_destroy);
    const QByteArray topic = m_topic.toUtf8();
    // A new producer would otherwise learn the topic's leaders only at its first scan, after a second.
    const std::unique_ptr<rd_kafka_topic_t, void (*)(rd_kafka_topic_t*)> handle(
        rd_kafka_topic_new(producer.get(), topic.data(), nullptr), rd_kafka_topic_destroy);
    const rd_kafka_metadata_t* leaders = nullptr;
    if (rd_kafka_metadata(producer.get(), 0, handle.get(), &leaders, 30'000) == RD_KAFKA_RESP_ERR_NO_ERROR) {
        rd_kafka_metadata_destroy(leaders);
    }
    for (const auto& [partition, key, payload, time] : messages) {
        if (rd_kafka_producev(producer.get(), RD_KAFKA_VTYPE_TOPIC, topic.data(), RD_KAFKA_VTYPE_PARTITION, partition,
                              RD_KAFKA_VTYPE_KEY, key.data(), static_cast<std::size_t>(key.size()),
                              RD_KAFKA_VTYPE_VALUE, payload.data(), static_cast<std::size_t>(payload.size()),
                              RD_KAFKA_VTYPE_TIMESTAMP, std::int64_t{time.count()},
                              RD_KAFKA_VTYPE_END) != RD_KAFKA_RESP_ERR_NO_ERROR) {
            return false;
        }
    }
    return rd_kafka_flush(producer.get(), 30'000) == RD_KAFKA_RESP_ERR_NO_ERROR;
}

bool MockKafka::produce(const QByteArray& lines, const QStringList& more) const
{
    return feed("kcat", QStringList{"-P", "-b", brokers(), "-t", m_topic, "-K", "|"} + more, lines);
}

} // namespace tidemark::test
