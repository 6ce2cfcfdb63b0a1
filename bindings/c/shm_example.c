// shm_example NAME UPDATES [drop]: ten stations take turns to send three readings to `tidemark shm://NAME`. When the
// ring is full it waits, or with "drop" it discards the update.

#include "tidemark_shm.h"

#include <stdlib.h>

int main(int argc, char** argv)
{
    if (argc < 3) {
        fputs("usage: shm_example NAME UPDATES [drop]\n", stderr);
        return 2;
    }
    tidemark_shm ring;
    const int error = tidemark_shm_open(&ring, argv[1]);
    if (error != 0) {
        fprintf(stderr, "shm_example: cannot open the ring: %s\n", strerror(error));
        return 1;
    }
    const long updates = strtol(argv[2], NULL, 10);
    for (long i = 0; i < updates; ++i) {
        const char station[] = {'b', (char)('0' + i % 10), '\0'};
        const float readings[] = {(float)i, (float)i + 0.25F, (float)i + 0.5F};
        while (tidemark_shm_send(&ring, station, TIDEMARK_ON_ARRIVAL, readings, 3) == EAGAIN) {
            if (argc > 3) {
                tidemark_shm_count_dropped(&ring);
                break;
            }
            usleep(100);
        }
    }
    tidemark_shm_close(&ring);
    return 0;
}
