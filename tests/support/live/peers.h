#pragma once

#include "tests/support/scratch_folder.h"

#include <QProcess>
#include <QTest>

#include <chrono>

class QTcpServer;
class QTcpSocket;
struct rd_kafka_s;
struct rd_kafka_mock_cluster_s;

namespace tidemark::test {

// The other ends of links. All of them are on loopback.

/// Returns the program's path, or an empty string if it is not installed.
QString findProgram(const QString& name);
/// A Python that has NumPy and netCDF4; empty if there is none.
const QString& pythonWithNumpy();
/// Returns a port that nothing listens on at the moment.
QString freePort();
bool waitForListener(const QString& port);

/// A program that is ended with this object.
class Peer : public QProcess {
public:
    Peer(const QString& program, const QStringList& arguments);
    ~Peer() override;

    void send(const QByteArray& bytes);
    /// All that the program has printed so far, on standard output and on standard error.
    const QByteArray& printed() { return m_printed += readAllStandardOutput(); }
    const QString& printedErrors() { return m_printedErrors += readAllStandardError(); }

private:
    QByteArray m_printed;
    QString m_printedErrors;
};

/// Runs the program to its end with this input, and returns whether it succeeded.
bool feed(const QString& program, const QStringList& arguments, const QByteArray& input = {});

/// Writes a self-signed certificate to NAME.crt and its key to NAME.key. A `subject` looks like "IP:127.0.0.1".
bool makeCertificate(const ScratchFolder& folder, const QString& name, const QString& subject);

class Mosquitto {
public:
    /// `settings` are lines of its configuration.
    Mosquitto(const ScratchFolder& folder, const QString& settings = "allow_anonymous true");

    bool start();
    void stop() { m_process.reset(); }
    const QString& port() const { return m_port; }
    bool publish(const QString& topic, const QByteArray& payload, const QStringList& more = {}) const;

private:
    QString m_port = freePort();
    QString m_file;
    std::unique_ptr<Peer> m_process;
};

/// Stands between one MQTT client at a time and its broker, so that the link can be broken. It runs while the test's
/// thread processes events.
class MqttRelay {
public:
    /// With `only311`, the broker seems not to know MQTT 5.
    MqttRelay(const QString& brokerPort, bool only311);
    ~MqttRelay();

    QString port() const;
    /// Keeps what the client sends, such as its acknowledgements, from the broker until the next cut.
    void muteClient() { m_muted = true; }
    /// Breaks the connection, and accepts no other until mend().
    void cut();
    void mend();

private:
    void relay(QTcpSocket* client, quint16 brokerPort, bool only311);

    bool m_muted = false;
    std::unique_ptr<QTcpServer> m_server;
};

/// librdkafka's mock cluster, with one topic. It keeps the last 5 MB of each partition.
class MockKafka {
public:
    /// Partition n is led by broker n modulo `brokers`, counting from 0.
    explicit MockKafka(const char* topic, int partitions = 4, int brokers = 1);
    MockKafka(const MockKafka&) = delete;
    MockKafka& operator=(const MockKafka&) = delete;
    ~MockKafka();

    QString brokers() const;
    QString url(const QString& settings = {}) const { return "kafka://" + brokers() + '/' + m_topic + settings; }
    void setUp(bool up, int broker = 0);
    /// The next `count` requests to produce are refused as too long.
    void refuseAsTooLong(int count);
    /// The offset that the group has committed in the partition, or a negative number.
    std::int64_t committed(const char* group, int partition) const;
    /// Uses kcat to produce a message for each line of the form key|payload.
    bool produce(const QByteArray& lines, const QStringList& more = {}) const;

    struct Message {
        int partition = 0;
        QByteArray key;
        QByteArray payload;
        /// Since 1970. Zero stands for now.
        std::chrono::milliseconds time = {};
    };
    /// Each partition's messages go in few batches, as a broker serves a backlog.
    bool produceAll(const QList<Message>& messages) const;

private:
    QString m_topic;
    rd_kafka_s* m_handle;
    rd_kafka_mock_cluster_s* m_cluster;
};

} // namespace tidemark::test

#define NEED_PROGRAM(name)                                                                                             \
    do {                                                                                                               \
        if (tidemark::test::findProgram(name).isEmpty()) {                                                             \
            QSKIP(name " is not installed");                                                                           \
        }                                                                                                              \
    } while (false)

#define NEED_NUMPY()                                                                                                   \
    do {                                                                                                               \
        if (tidemark::test::pythonWithNumpy().isEmpty()) {                                                             \
            QSKIP("NumPy and netCDF4 are not installed");                                                              \
        }                                                                                                              \
    } while (false)
