// Sends updates to `tidemark shm://NAME` through shared memory. C99 or C++, on Linux, with GCC or clang; there is
// nothing to link. Include it before any system header, or define _GNU_SOURCE. docs/wire-formats.md has the layout.
//
//     tidemark_shm ring;
//     if (tidemark_shm_open(&ring, "buoys") != 0) { ... }
//     while (tidemark_shm_send(&ring, "b2", TIDEMARK_ON_ARRIVAL, readings, count) == EAGAIN) { usleep(100); }
//     tidemark_shm_close(&ring);
//
// A ring has one producer, which must use it from one thread. Functions that return int return 0 or an errno value.

#ifndef TIDEMARK_SHM_H
#define TIDEMARK_SHM_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): the C library's switch
#endif

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/// Pass this in place of a time, and Tidemark stamps the update when it arrives.
#define TIDEMARK_ON_ARRIVAL INT64_MIN

#define TIDEMARK_SHM_MAGIC "TMSHMv1"
enum { TIDEMARK_SHM_HEADER_BYTES = 4096, TIDEMARK_SHM_CAPACITY = 8 << 20 };
/// The roles. Each is the offset of a byte in the file, which the process with that role locks.
enum { TIDEMARK_SHM_SETUP, TIDEMARK_SHM_PRODUCER, TIDEMARK_SHM_READER };

/// The counters only grow, and have cache lines of their own. Byte n of the stream is at n % capacity.
typedef struct {
    char magic[8];
    uint64_t capacity;
    char pad0[112];
    uint64_t written;
    char pad1[120];
    uint64_t read;
    char pad2[120];
    /// The producer adds to it, and the reader exchanges it for 0.
    uint64_t dropped;
} tidemark_shm_header;

typedef struct {
    int descriptor;
    tidemark_shm_header* header;
    char* bytes;
    /// The producer's own copies of the header's counters.
    uint64_t written;
    uint64_t read;
} tidemark_shm;

static inline int tidemark_shm_lock(int descriptor, int command, int role, short type)
{
    struct flock lock;
    memset(&lock, 0, sizeof lock);
    lock.l_type = type;
    lock.l_start = role;
    lock.l_len = 1;
    if (fcntl(descriptor, command, &lock) != 0) {
        return errno == EAGAIN ? EBUSY : errno;
    }
    return command == F_OFD_GETLK && lock.l_type != F_UNLCK ? EBUSY : 0;
}

/// Whether some other process has this role now.
static inline int tidemark_shm_has(const tidemark_shm* ring, int role)
{
    return tidemark_shm_lock(ring->descriptor, F_OFD_GETLK, role, F_WRLCK) == EBUSY;
}

/// What has been sent stays in the ring until it is read.
static inline void tidemark_shm_close(tidemark_shm* ring)
{
    if (ring->header) {
        munmap(ring->header, TIDEMARK_SHM_HEADER_BYTES + TIDEMARK_SHM_CAPACITY);
    }
    if (ring->descriptor >= 0) {
        close(ring->descriptor);
    }
    ring->header = NULL;
    ring->descriptor = -1;
}

/// Gives the file its size and a header, with both counters at `position`. Call it with the setup lock held.
static inline int tidemark_shm_format(int descriptor, uint64_t position)
{
    tidemark_shm_header header;
    memset(&header, 0, sizeof header);
    memcpy(header.magic, TIDEMARK_SHM_MAGIC, 8);
    header.capacity = TIDEMARK_SHM_CAPACITY;
    header.written = header.read = position;
    const int error = posix_fallocate(descriptor, 0, TIDEMARK_SHM_HEADER_BYTES + TIDEMARK_SHM_CAPACITY);
    return error != 0 || pwrite(descriptor, &header, sizeof header, 0) == (ssize_t)sizeof header ? error : EIO;
}

/// Call it with the setup lock held. Returns ESTALE if the file has been removed since it was opened. It does not touch
/// the mapping, which would raise SIGBUS if the file were being truncated.
static inline int tidemark_shm_map(tidemark_shm* ring)
{
    const off_t size = TIDEMARK_SHM_HEADER_BYTES + TIDEMARK_SHM_CAPACITY;
    struct stat file;
    if (fstat(ring->descriptor, &file) != 0 || file.st_nlink == 0) {
        return ESTALE;
    }
    const int error = file.st_size == 0 ? tidemark_shm_format(ring->descriptor, 0) : 0;
    if (error != 0 || (file.st_size != 0 && file.st_size != size)) {
        return error != 0 ? error : EPROTO;
    }
    tidemark_shm_header header;
    if (pread(ring->descriptor, &header, sizeof header, 0) != (ssize_t)sizeof header ||
        memcmp(header.magic, TIDEMARK_SHM_MAGIC, 8) != 0) {
        return EPROTO;
    }
    void* const memory = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->descriptor, 0);
    if (memory == MAP_FAILED) {
        return ENOMEM;
    }
    ring->header = (tidemark_shm_header*)memory;
    ring->bytes = (char*)memory + TIDEMARK_SHM_HEADER_BYTES;
    ring->written = header.written;
    ring->read = header.read;
    return 0;
}

static inline int tidemark_shm_attach(tidemark_shm* ring, const char* name, int role)
{
    char path[256];
    memset(ring, 0, sizeof *ring);
    ring->descriptor = -1;
    if (snprintf(path, sizeof path, "/tidemark-%s", name) >= (int)sizeof path) {
        return ENAMETOOLONG;
    }
    ring->descriptor = shm_open(path, O_RDWR | O_CREAT, 0600);
    if (ring->descriptor < 0) {
        return errno;
    }
    int error = EBUSY;
    for (int tries = 0; error == EBUSY && tries < 200; ++tries) {
        usleep(tries > 0 ? 1000 : 0);
        error = tidemark_shm_lock(ring->descriptor, F_OFD_SETLK, TIDEMARK_SHM_SETUP, F_WRLCK);
    }
    error = error != 0 ? error : tidemark_shm_lock(ring->descriptor, F_OFD_SETLK, role, F_WRLCK);
    error = error != 0 ? error : tidemark_shm_map(ring);
    error = error != 0 ? error : tidemark_shm_lock(ring->descriptor, F_OFD_SETLK, TIDEMARK_SHM_SETUP, F_UNLCK);
    if (error != 0) {
        tidemark_shm_close(ring);
    } else if (role == TIDEMARK_SHM_PRODUCER) { // The reader may be moving its counter, so the first write loads it.
        ring->read = ring->written - TIDEMARK_SHM_CAPACITY;
    }
    return error;
}

/// Creates the ring if it does not exist. Returns EBUSY if it already has a producer, and EPROTO if it is not a ring of
/// this version.
static inline int tidemark_shm_open(tidemark_shm* ring, const char* name)
{
    const int error = tidemark_shm_attach(ring, name, TIDEMARK_SHM_PRODUCER);
    return error == ESTALE ? tidemark_shm_attach(ring, name, TIDEMARK_SHM_PRODUCER) : error;
}

static inline int tidemark_shm_fits(tidemark_shm* ring, size_t size)
{
    if (ring->written - ring->read + size > TIDEMARK_SHM_CAPACITY) {
        ring->read = __atomic_load_n(&ring->header->read, __ATOMIC_ACQUIRE);
    }
    if (ring->written - ring->read + size <= TIDEMARK_SHM_CAPACITY) {
        return 1;
    }
    // If the counter has been overwritten, both ends would otherwise wait for each other.
    if (__atomic_load_n(&ring->header->written, __ATOMIC_RELAXED) != ring->written) {
        __atomic_store_n(&ring->header->written, ring->written, __ATOMIC_RELEASE);
    }
    return 0;
}

static inline void tidemark_shm_put(tidemark_shm* ring, const void* bytes, size_t size)
{
    const size_t at = ring->written % TIDEMARK_SHM_CAPACITY;
    const size_t first = size < TIDEMARK_SHM_CAPACITY - at ? size : TIDEMARK_SHM_CAPACITY - at;
    if (size > 0) {
        memcpy(ring->bytes + at, bytes, first);
        memcpy(ring->bytes, (const char*)bytes + first, size - first);
    }
    ring->written += size;
}

/// Sends raw bytes: frames, or lines of text. It sends all of them, or none and returns EAGAIN if the ring is too full.
static inline int tidemark_shm_write(tidemark_shm* ring, const void* bytes, size_t size)
{
    if (size > TIDEMARK_SHM_CAPACITY || !tidemark_shm_fits(ring, size)) {
        return size > TIDEMARK_SHM_CAPACITY ? EINVAL : EAGAIN;
    }
    tidemark_shm_put(ring, bytes, size);
    __atomic_store_n(&ring->header->written, ring->written, __ATOMIC_RELEASE);
    return 0;
}

/// What an update may say besides its station. Leave at zero what it does not say.
typedef struct {
    const char* variable;
    const char* unit;
    const char* group;
    int has_position;
    /// In degrees north and east.
    float latitude;
    float longitude;
} tidemark_shm_labels;

/// Sends one update with labels, which Tidemark 0.1 does not read. `width` is sizeof(float) or sizeof(double), for the
/// type of the readings. `labels` may be NULL. It fails as tidemark_shm_send_double() does, and with EINVAL for a label
/// of over 256 bytes.
static inline int tidemark_shm_send_labelled(tidemark_shm* ring, const char* station, const tidemark_shm_labels* labels,
                                             int64_t time, const void* readings, uint32_t count, size_t width)
{
    const char* const texts[4] = {station, labels ? labels->variable : NULL, labels ? labels->unit : NULL,
                                  labels ? labels->group : NULL};
    uint16_t lengths[5] = {0, 0, 0, 0, 0};
    size_t text_bytes = 0;
    for (int i = 0; i < 4; ++i) {
        const size_t length = texts[i] ? strlen(texts[i]) : 0;
        if (length > 256) {
            return EINVAL;
        }
        lengths[i] = (uint16_t)length;
        text_bytes += length;
    }
    const int labelled = text_bytes > lengths[0];
    const int placed = labels && labels->has_position;
    const size_t padding = (4 - text_bytes % 4) % 4;
    const size_t frame_bytes =
        20 + (labelled ? 8U : 0U) + (placed ? 8U : 0U) + text_bytes + padding + count * width + 4;
    if (count > 1048576 || frame_bytes > TIDEMARK_SHM_CAPACITY || (width != sizeof(float) && width != sizeof(double))) {
        return EINVAL;
    }
    if (!tidemark_shm_fits(ring, frame_bytes)) {
        return EAGAIN;
    }
    unsigned char start[20] = {0xff, 'T', 'M', 'F', 1};
    start[5] = (unsigned char)((time == TIDEMARK_ON_ARRIVAL ? 1 : 0) | (width == sizeof(double) ? 4 : 0) |
                               (labelled ? 8 : 0) | (placed ? 16 : 0));
    memcpy(start + 6, lengths, 2);
    memcpy(start + 8, &count, 4);
    memcpy(start + 12, &time, 8);
    tidemark_shm_put(ring, start, sizeof start);
    tidemark_shm_put(ring, lengths + 1, labelled ? 8U : 0U);
    if (placed) {
        tidemark_shm_put(ring, &labels->latitude, 4);
        tidemark_shm_put(ring, &labels->longitude, 4);
    }
    for (int i = 0; i < 4; ++i) {
        tidemark_shm_put(ring, texts[i], lengths[i]);
    }
    tidemark_shm_put(ring, "\0\0\0", padding);
    tidemark_shm_put(ring, readings, count * width);
    return tidemark_shm_write(ring, "\377END", 4);
}

/// Sends one update, stamped in nanoseconds since the Unix epoch. EAGAIN while the ring is too full; EINVAL for a name
/// of over 256 bytes or over 1,048,576 readings.
static inline int tidemark_shm_send(tidemark_shm* ring, const char* station, int64_t time, const float* readings,
                                    uint32_t count)
{
    return tidemark_shm_send_labelled(ring, station, NULL, time, readings, count, sizeof(float));
}

/// The same for float64 readings, which Tidemark 0.1 does not read. Also EINVAL if the frame is larger than the ring,
/// as it can be past 1,048,541 readings.
static inline int tidemark_shm_send_double(tidemark_shm* ring, const char* station, int64_t time,
                                           const double* readings, uint32_t count)
{
    return tidemark_shm_send_labelled(ring, station, NULL, time, readings, count, sizeof(double));
}

/// For a producer that cannot wait for room: counts an update that it has discarded, for Tidemark to show.
static inline void tidemark_shm_count_dropped(tidemark_shm* ring)
{
    __atomic_fetch_add(&ring->header->dropped, 1, __ATOMIC_RELAXED);
}

#endif
